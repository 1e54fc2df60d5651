//! The manifests that have one dependency a line.

use crate::dependency::{Dependency, Ecosystem, Role, until};

pub fn requirements(text: &str) -> Vec<Dependency> {
    let request = |line| {
        let spec = option(line, "-e", "--editable").unwrap_or(line);
        let rest = spec[until(spec, " \t[(<>=!~;@").len()..].trim_start();
        // A `requirements.txt` can be prose, where one word follows another.
        let is_prose = rest.starts_with(char::is_alphanumeric) && !spec.contains("://");
        Ecosystem::Python.requested(spec).filter(|_| !is_prose)
    };
    uncommented(text).filter_map(request).collect()
}

/// The other requirements files that one names.
pub fn includes(text: &str) -> impl Iterator<Item = &str> {
    uncommented(text).filter_map(|line| option(line, "-r", "--requirement"))
}

fn uncommented(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(|line| {
        let starts_comment = |at: &usize| *at == 0 || line[..*at].ends_with([' ', '\t']);
        let comment = line.match_indices('#').map(|(at, _)| at).find(starts_comment);
        line[..comment.unwrap_or(line.len())].trim().trim_end_matches('\\')
    })
}

fn option<'a>(line: &'a str, short: &str, long: &str) -> Option<&'a str> {
    let value = line.strip_prefix(long).or(line.strip_prefix(short))?;
    Some(value.trim_start_matches([' ', '\t', '=']))
}

pub fn go_mod(text: &str) -> Vec<Dependency> {
    let (mut found, mut replaced_locally) = (Vec::new(), Vec::new());
    let mut block = "";
    for line in text.lines() {
        let line = line.split_once("//").map_or(line, |(code, _)| code);
        let words = line.split([' ', '\t', '"', '(', ')']).filter(|word| !word.is_empty());
        let words = Vec::from_iter(words);
        let (verb, rest) = match &words[..] {
            [verb @ ("module" | "require" | "replace" | "exclude" | "tool"), rest @ ..] => {
                (*verb, rest)
            }
            rest => (block, rest),
        };
        let named = |path: &str| Ecosystem::Go.named(path);
        match (verb, rest) {
            ("module", [path]) => found.extend(named(path).map(|own| own.with(Role::Local))),
            ("replace", [path, .., "=>", _]) => replaced_locally.push(*path),
            ("require", [path, ..]) | ("replace", [.., "=>", path, _]) if path.contains('.') => {
                found.extend(named(path));
            }
            _ => {}
        }
        if line.contains(')') {
            block = "";
        } else if line.contains('(') {
            block = verb;
        }
    }
    for module in found.iter_mut().filter(|module| replaced_locally.contains(&&*module.name)) {
        module.role = Role::Local;
    }
    found
}
