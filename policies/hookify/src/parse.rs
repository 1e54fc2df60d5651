//! Reads a rule file. Its front matter only looks like YAML: a value is the rest of its line, with
//! no escapes and no comments.

use std::collections::BTreeMap;

use crate::rule::{Condition, Fault, Rule, Value};

const CONDITION_KEYS: [&str; 3] = ["field", "operator", "pattern"];

type Table<'a> = BTreeMap<&'a str, Value<'a>>;

/// A file with a fault still gives as much of its rule as can be made out.
pub fn rule<'a>(text: &'a str) -> Rule<'a> {
    let is_fence = |(_, line): &(usize, &str)| line.trim_end() == "---";
    let lines = (1..).zip(text.split_inclusive('\n'));
    let mut lines = lines.skip_while(|(_, line)| line.trim().is_empty()).peekable();
    let first = lines.peek().map_or(1, |(number, _)| *number);
    let is_opened = lines.next_if(|(_, line)| line.trim() == "---").is_some();
    let (top, items) = tables(lines.clone().take_while(|line| !is_fence(line)));
    let folded = folded(&Vec::from_iter(lines.clone().take_while(|line| !is_fence(line))));
    let mut body = lines.skip_while(|line| !is_fence(line));
    let fault = match (is_opened, body.next()) {
        (true, Some(_)) => folded.map(|line| (line, "a pattern must be on the line of its key")),
        (true, None) => Some((first, "its front matter does not end in a line of `---`")),
        (false, _) => Some((first, "it does not start with a line of `---`")),
    };
    let get = |key| top.get(key).map(|value| value.text);
    let condition = |(line, item): &(usize, Table<'a>)| {
        let [field, operator, pattern] = CONDITION_KEYS.map(|key| item.get(key).copied());
        Condition { line: *line, field, operator, pattern }
    };
    let length: usize = body.map(|(_, line)| line.len()).sum();
    Rule {
        name: get("name").unwrap_or("unnamed"),
        is_enabled: get("enabled").is_none_or(|text| !text.eq_ignore_ascii_case("false")),
        event: top.get("event").copied().filter(|value| !value.text.is_empty()),
        blocks: get("action") == Some("block"),
        tools: get("tool_matcher").filter(|tools| !["", "*"].contains(tools)),
        pattern: top.get("pattern").copied().filter(|value| !value.text.is_empty()),
        conditions: items.iter().map(condition).collect(),
        body: text[text.len() - length..].trim(),
        fault: fault.map(|(line, cause)| Fault { line, cause: cause.into() }),
    }
}

/// The line of a pattern that goes on below, as YAML would let it.
fn folded(lines: &[(usize, &str)]) -> Option<usize> {
    lines.iter().zip(lines.iter().skip(1)).find_map(|((number, line), (_, next))| {
        let (before, value) = line.split_once("pattern:")?;
        let is_mark = ["", "|", "|-", ">", ">-"].contains(&value.trim());
        let is_deeper = next.find(|c: char| !c.is_whitespace())? > before.len();
        (is_mark && is_deeper && !before.contains('#')).then_some(*number)
    })
}

/// The keys at the top, and the items of `conditions`, each with its first line.
fn tables<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> (Table<'a>, Vec<(usize, Table<'a>)>) {
    let (mut top, mut items, mut list) = (Table::new(), Vec::<(usize, Table)>::new(), "");
    for (line, whole) in lines {
        let (text, is_indented) = (whole.trim(), whole.starts_with([' ', '\t']));
        let pair = |text: &'a str| {
            let (key, value) = text.split_once(':')?;
            Some((key.trim(), Value { line, text: unquoted(value.trim()) }))
        };
        if let Some(item) = text.strip_prefix('-') {
            let pairs = inline(item.trim()).into_iter().filter_map(pair);
            items.extend((list == "conditions").then(|| (line, pairs.collect())));
        } else if let Some((key, value)) = pair(text).filter(|_| !text.starts_with('#')) {
            match items.last_mut().filter(|_| list == "conditions" && CONDITION_KEYS.contains(&key))
            {
                Some((_, item)) if is_indented || !item.contains_key(key) => {
                    item.insert(key, value);
                }
                _ if is_indented && !list.is_empty() && !["action", "event"].contains(&key) => {}
                _ => {
                    list = if value.text.is_empty() { key } else { "" };
                    items.retain(|_| key != "conditions");
                    top.insert(key, value);
                }
            }
        }
    }
    (top, items)
}

/// The pairs on an item's first line. Only a comma before a key parts them, so a pattern keeps its own.
fn inline(item: &str) -> Vec<&str> {
    let item = item.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(item);
    let starts_pair = |rest: &str| {
        CONDITION_KEYS.iter().any(|key| {
            rest.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':'))
        })
    };
    let (mut pairs, mut start) = (Vec::new(), 0);
    for (at, _) in item.match_indices(',').filter(|(at, _)| starts_pair(&item[at + 1..])) {
        pairs.push(&item[start..at]);
        start = at + 1;
    }
    pairs.push(&item[start..]);
    pairs
}

fn unquoted(text: &str) -> &str {
    let inner = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inner('"').or(inner('\'')).unwrap_or(text)
}
