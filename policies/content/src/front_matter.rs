//! The top-level keys of YAML or TOML front matter. It reads values, and does not validate them.

use crate::document::squeezed;

#[derive(Default)]
pub struct FrontMatter<'a> {
    /// Each key, and all the text up to the next one.
    entries: Vec<(&'a str, &'a str)>,
    /// Where the rest of the file starts, which is 0 if there is no front matter.
    pub end: usize,
}

impl<'a> FrontMatter<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut lines = text.trim_ascii_start().split_inclusive('\n');
        let first = lines.next().unwrap_or_default();
        let fence @ ("---" | "+++") = first.trim_ascii() else { return Self::default() };
        let (is_yaml, mut at) =
            (fence == "---", text.len() - text.trim_ascii_start().len() + first.len());
        let (mut entries, mut start, mut top) = (Vec::new(), 0, None);
        let (mut in_string, mut in_table) = (false, false);
        for line in lines {
            let content = line.trim_ascii_start();
            at += line.len();
            if line.trim_ascii_end() == fence || is_yaml && line.trim_ascii_end() == "..." {
                return Self { entries, end: at };
            }
            let (indent, bare) = (line.len() - content.len(), content.trim_start_matches('['));
            let entry = if in_string || content.is_empty() || content.starts_with(['#', '-']) {
                None
            } else if is_yaml {
                key(content, ':').filter(|_| indent <= *top.get_or_insert(indent))
            } else if bare.len() < content.len() && bare.starts_with(char::is_alphabetic) {
                in_table = true;
                key(bare, ']').map(|(key, _)| (key, content))
            } else {
                key(content, '=').filter(|_| !in_table)
            };
            let quotes = || line.matches("\"\"\"").count() + line.matches("'''").count();
            in_string ^= !is_yaml && quotes() % 2 == 1;
            if let Some((key, rest)) = entry {
                entries.push((key, ""));
                start = at - rest.len();
            }
            if let Some((_, raw)) = entries.last_mut() {
                *raw = &text[start..at];
            }
        }
        Self::default()
    }

    /// A key's value, unless it is empty or null.
    pub fn get(&self, key: &str) -> Option<String> {
        let (_, raw) = self.entries.iter().rfind(|(name, _)| *name == key)?;
        Some(squeezed(&value(raw))).filter(|value| !value.is_empty())
    }
}

/// A line's key, and what follows its separator. In TOML, `a.b` is the key `a`.
fn key(line: &str, separator: char) -> Option<(&str, &str)> {
    if let Some(quote @ ("\"" | "'")) = line.get(..1) {
        let (key, rest) = line[1..].split_once(quote)?;
        return Some((key, rest.split_once(separator)?.1));
    }
    if separator == ':' {
        let ends = |&(at, _): &(usize, _)| line.as_bytes().get(at + 1).is_none_or(|&b| b <= b' ');
        let (at, _) = line.match_indices(':').find(ends)?;
        return Some((line[..at].trim_ascii(), &line[at + 1..]));
    }
    let (key, rest) = line.split_once(separator)?;
    Some((key.split('.').next()?.trim_ascii(), rest))
}

fn value(raw: &str) -> String {
    let mut raw = raw.trim_ascii_start();
    // Comments, anchors and tags come before the value itself.
    while raw.starts_with(['#', '&', '!']) {
        let is_end = |c: char| c == '\n' || c == ' ' && !raw.starts_with('#');
        raw = raw[raw.find(is_end).unwrap_or(raw.len())..].trim_ascii_start();
    }
    if raw.starts_with(['"', '\'']) {
        return quoted(raw);
    }
    if raw.starts_with(['|', '>']) {
        return raw.split_inclusive('\n').skip(1).filter(|line| line.starts_with(' ')).collect();
    }
    let mut plain = String::new();
    for line in raw.split_inclusive('\n').filter(|line| !line.trim_ascii_start().starts_with('#')) {
        plain += line.split_once(" #").map_or(line, |(value, _comment)| value);
    }
    let is_null =
        ["~", "null", "Null", "NULL", "[]", "[ ]", "{}", "{ }"].contains(&plain.trim_ascii());
    if is_null { String::new() } else { plain }
}

/// The string that `raw` starts with. Only its length is right, since an escape is not decoded.
fn quoted(raw: &str) -> String {
    // In YAML, `'''Tis the season'` starts with an apostrophe.
    let triple = ["\"\"\"", "'''"].into_iter().find(|q| raw.starts_with(q) && raw[3..].contains(q));
    let fence = triple.unwrap_or(&raw[..1]);
    let (mut text, mut rest) = (String::new(), raw[fence.len()..].chars());
    loop {
        if fence == "'" && rest.as_str().starts_with("''") {
            rest.next();
        } else if rest.as_str().starts_with(fence) {
            return text;
        }
        match rest.next() {
            None => return text,
            Some('\\') if raw.starts_with('"') => match rest.next() {
                Some('\n') => rest = rest.as_str().trim_ascii_start().chars(),
                Some('n' | 't' | 'r' | ' ') => text.push(' '),
                Some('x') => text.extend(rest.nth(1)),
                Some('u') => text.extend(rest.nth(3)),
                Some('U') => text.extend(rest.nth(7)),
                escaped => text.extend(escaped),
            },
            Some(c) => text.push(c),
        }
    }
}
