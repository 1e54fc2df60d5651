//! Reads JSON, and makes out the entries of a manifest that does not parse.

use serde_json::Value;

use crate::dependency::until;

pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| salvage(text))
}

/// Each `"key": "version"` of each object at the top.
fn salvage(text: &str) -> Value {
    let mut root = Value::Null;
    let mut open: Vec<&str> = Vec::new();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    for line in lines {
        // Quotes are paired afresh on each line, so that a missing one spoils only its own.
        let (mut rest, mut key) = (line, None::<&str>);
        while let Some(at) = rest.find(['"', '\'', '{', '}']) {
            let (gap, mark) = (&rest[..at], &rest[at..=at]);
            let named = key.take().filter(|_| gap.trim() == ":");
            rest = &rest[at + 1..];
            match (mark, named) {
                ("{", Some(name)) => {
                    // A dependency section is never inside another, so a brace is missing.
                    if name.ends_with("ependencies")
                        || open.last().is_some_and(|last| last.ends_with("ependencies"))
                    {
                        open.clear();
                    }
                    open.push(name);
                }
                ("{", None) => {}
                ("}", _) => drop(open.pop()),
                (quote, named) => {
                    let string = until(rest, quote);
                    rest = rest.get(string.len() + 1..).unwrap_or_default();
                    match (named, &open[..]) {
                        (Some(name), [section]) if is_version(string) => {
                            root[*section][name] = string.into();
                        }
                        (Some(_), _) => {}
                        (None, _) => key = Some(string),
                    }
                }
            }
        }
    }
    root
}

/// Tells a dependency from the scripts and fields that follow a section that was left open.
fn is_version(text: &str) -> bool {
    text.is_empty()
        || text.starts_with(|first: char| first.is_ascii_digit() || "^~*<>=$".contains(first))
        || hookcage_sdk::listed("latest next beta canary", text)
        || text.contains(':') && !text.contains(' ')
}
