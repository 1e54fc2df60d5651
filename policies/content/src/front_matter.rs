//! The top-level keys of YAML or TOML front matter. It reads values, and does not validate them.

use crate::budget::Budget;
use crate::bytes::{next, run};

#[derive(Default)]
pub struct FrontMatter<'a> {
    /// Each key, and all the text up to the next one.
    entries: Vec<(&'a str, &'a str)>,
    /// Where the rest of the file starts, which is 0 if there is no front matter.
    pub end: usize,
}

impl<'a> FrontMatter<'a> {
    pub fn parse(text: &'a str, budget: &Budget) -> Self {
        let Some((fence, block, end)) = block(text, budget) else { return Self::default() };
        if !budget.spend(250 * block.len()) {
            return Self::default();
        }
        Self { entries: if fence == "+++" { toml(block) } else { yaml(block) }, end }
    }

    /// A key's value, unless it is empty or null.
    pub fn get(&self, key: &str, budget: &Budget) -> Option<String> {
        budget.spend(100 * self.entries.len()).then_some(())?;
        let (_, raw) = self.entries.iter().rfind(|(name, _)| *name == key)?;
        budget.spend(300 * raw.len()).then_some(())?;
        Some(value(raw).trim().to_owned()).filter(|value| !value.is_empty())
    }
}

/// The fence, the text between the fences, and the end of the second.
fn block<'a>(text: &'a str, budget: &Budget) -> Option<(&'a str, &'a str, usize)> {
    let start = text.len() - text.trim_ascii_start().len();
    let first = next(text, start, b'\n');
    let fence = text[start..first].trim_ascii_end();
    let mut end = first;
    while matches!(fence, "---" | "+++") && end < text.len() {
        let from = end + 1;
        end = next(text, from, b'\n');
        let line = text[from..end].trim_ascii_end();
        if line == fence || fence == "---" && line == "..." {
            return Some((fence, &text[first..from], end));
        }
        if !budget.spend(300 + 5 * (end - from)) {
            break;
        }
    }
    None
}

fn yaml(block: &str) -> Vec<(&str, &str)> {
    let (mut entries, mut top, mut at, mut value_start) = (Vec::new(), None, 0, 0);
    for line in block.split_inclusive('\n') {
        let (indent, content) = (run(line, 0, b' '), line.trim_ascii());
        at += line.len();
        if !content.is_empty()
            && !content.starts_with(['#', '-'])
            && indent <= *top.get_or_insert(indent)
            && let Some((key, rest)) = key(&line[indent..], ':')
        {
            entries.push((key, ""));
            value_start = at - rest.len();
        }
        if let Some((_, raw)) = entries.last_mut() {
            *raw = &block[value_start..at];
        }
    }
    entries
}

fn toml(block: &str) -> Vec<(&str, &str)> {
    let (mut entries, mut at, mut is_top) = (Vec::new(), 0, true);
    while at < block.len() {
        let mut end = next(block, at, b'\n');
        let line = block[at..end].trim_ascii_start();
        if line.starts_with('[') {
            is_top = false;
            entries.extend(key(line.trim_start_matches('['), ']').map(|(key, _)| (key, line)));
        } else if let Some((key, rest)) = key(line, '=').filter(|_| !line.starts_with('#')) {
            let start = end - rest.len();
            end = toml_value_end(block, start);
            entries.extend(is_top.then_some((key, &block[start..end])));
        }
        at = end + 1;
    }
    entries
}

/// The first line break that is in no string or array.
fn toml_value_end(block: &str, mut at: usize) -> usize {
    let mut depth = 0;
    while let Some(&byte) = block.as_bytes().get(at) {
        match byte {
            b'\n' if depth <= 0 => break,
            b'#' => at = next(block, at, b'\n') - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'"' | b'\'' => at += quoted(&block[at..]).1 - 1,
            _ => {}
        }
        at += 1;
    }
    at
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
        return quoted(raw).0;
    }
    let lines = raw.lines().filter(|line| !line.trim_ascii().is_empty());
    if raw.starts_with(['|', '>']) {
        let mut lines = lines.skip(1).peekable();
        let indent = lines.peek().map_or(1, |line| run(line, 0, b' ').max(1));
        let inside = lines.take_while(|line| run(line, 0, b' ') >= indent);
        return Vec::from_iter(inside.map(str::trim_ascii)).join(" ");
    }
    let lines = lines.map(uncommented).filter(|line| !line.is_empty());
    let plain = Vec::from_iter(lines).join(" ");
    let bare = String::from_iter(plain.split(' '));
    if ["~", "null", "Null", "NULL", "[]", "{}"].contains(&&*bare) { String::new() } else { plain }
}

fn uncommented(line: &str) -> &str {
    let starts = |&(at, _): &(usize, _)| at == 0 || line.as_bytes()[at - 1] <= b' ';
    line[..line.match_indices('#').find(starts).map_or(line.len(), |(at, _)| at)].trim_ascii()
}

/// The string that `raw` starts with, and its length there. Only the number of characters is
/// right, since an escape is not decoded.
fn quoted(raw: &str) -> (String, usize) {
    let quote = raw.as_bytes()[0];
    let is_triple = run(raw, 0, quote) == 3 || run(raw, 0, quote) == 6;
    let fence = &raw[..if is_triple && !is_yaml_quote(raw) { 3 } else { 1 }];
    let (mut text, mut rest) = (String::new(), raw[fence.len()..].chars());
    loop {
        let here = rest.as_str();
        if fence == "'" && here.starts_with("''") {
            rest.next();
        } else if let Some(after) = here.strip_prefix(fence) {
            return (text, raw.len() - after.len());
        }
        match rest.next() {
            None => return (text, raw.len()),
            Some('\n') => {
                text.push(' ');
                rest = rest.as_str().trim_ascii_start().chars();
            }
            Some('\\') if quote == b'"' => match rest.next() {
                Some('\n') => rest = rest.as_str().trim_ascii_start().chars(),
                Some('n' | 't' | 'r' | ' ') => text.push(' '),
                escape => {
                    let digits = [('x', 2), ('u', 4), ('U', 8)].into_iter();
                    digits
                        .filter(|&(c, _)| Some(c) == escape)
                        .for_each(|(_, n)| _ = rest.nth(n - 1));
                    text.push('?');
                }
            },
            Some(c) => text.push(c),
        }
    }
}

/// `'''Tis the season'` is YAML for a string that starts with an apostrophe.
fn is_yaml_quote(raw: &str) -> bool {
    raw.starts_with('\'') && !raw[3..].contains("'''")
}
