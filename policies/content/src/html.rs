//! The outline of HTML, which may be a template's or JSX.

use crate::document::{Kind, Outline, lines, squeezed};

/// How each thing starts and ends whose content is not markup.
const HIDDEN: [(&str, &str); 4] =
    [("<!--", "-->"), ("<script", "</script"), ("<style", "</style"), ("<textarea", "</textarea")];

pub fn outline(text: &str, kind: Kind) -> Outline {
    // In MDX a capital starts the name of a component.
    let lower = &if kind == Kind::Mdx { text.into() } else { text.to_ascii_lowercase() };
    let (mut outline, mut line) = (Outline::default(), lines(text));
    let (mut hidden, mut skip_to, mut past_svg) = (HIDDEN.to_vec(), 0, false);
    for (at, _) in lower.match_indices('<') {
        if at < skip_to || kind != Kind::Html && text[..at].ends_with('\\') {
            continue;
        }
        let rest = &lower[at..];
        let is_in_name = |byte: &u8| *byte > b' ' && !matches!(byte, b'/' | b'>' | b'<');
        let name = &rest[1..][..rest.bytes().skip(1).take_while(is_in_name).count()];
        let opens = |open: &str| open[1..] == *name || open == "<!--" && rest.starts_with(open);
        if let Some(index) = hidden.iter().position(|(open, _)| opens(open)) {
            match rest.find(hidden[index].1) {
                Some(end) => skip_to = at + end,
                None => _ = hidden.remove(index),
            }
        }
        past_svg |= name == "svg";
        if !matches!(name, "h1" | "img" | "title" | "meta") {
            continue;
        }
        let Some((all, after)) = attributes(&text[at + 1 + name.len()..]) else { continue };
        skip_to = text.len() - after.len();
        let get = |key| all.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|a| a.1);
        // An element ends at its closing tag, or else at the next of its kind.
        let is_end = |tag: &str| tag.trim_start_matches(['<', '/']).starts_with(name);
        let mut tags = lower[skip_to..].match_indices('<').map(|(at, _)| at);
        let mut content = || {
            shown(&after[..tags.find(|at| is_end(&lower[skip_to + at..])).unwrap_or(after.len())])
        };
        match name {
            "h1" => outline.headings.push((line(at), content())),
            // A bare `<img>` in Markdown is prose about the tag.
            "img" if (kind == Kind::Html || !all.is_empty()) && !all.iter().any(gives_alt) => {
                outline.images.push((line(at), get("src").unwrap_or_default().into()));
            }
            // A drawing has titles of its own.
            "title" if !past_svg => _ = outline.title.get_or_insert_with(content),
            "meta" if get("name").is_some_and(|name| name.eq_ignore_ascii_case("description")) => {
                outline.description = outline.description.or(get("content").map(shown));
            }
            _ => {}
        }
    }
    outline
}

/// A tag's attributes, and what follows the tag.
fn attributes(mut rest: &str) -> Option<(Vec<(&str, &str)>, &str)> {
    let mut found = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c| c <= ' ' || c == '/' || c == '=');
        match rest.as_bytes() {
            [b'>', ..] => return Some((found, &rest[1..])),
            [b'<', next, ..] if !b"?%".contains(next) => return None,
            _ => {}
        }
        let (name, after) = word(rest, b'=')?;
        let value = after.trim_ascii_start().strip_prefix('=').map(str::trim_ascii_start);
        let (value, after) = value.map_or(Some(("", after)), |value| word(value, b'>'))?;
        found.push((name, value));
        rest = after;
    }
}

/// Splits off a quoted string, an expression in braces, or else a bare word.
fn word(text: &str, stop: u8) -> Option<(&str, &str)> {
    if let quote @ ('"' | '\'') = text.chars().next()? {
        return text[1..].split_once(quote);
    }
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth <= 0 && (byte <= b' ' || byte == b'>' || byte == stop)
    });
    text.split_at_checked(end?)
}

/// `alt=""` marks decoration. A template's `:alt`, or its `{...props}`, may give the text too.
fn gives_alt(&(name, value): &(&str, &str)) -> bool {
    let name = name.to_ascii_lowercase();
    let prefix = name.strip_suffix(']').unwrap_or(&name).strip_suffix("alt");
    name.starts_with('{')
        || matches!(prefix.map(str::as_bytes), Some([] | [.., b':' | b'.' | b'[']))
            && (value.is_empty() || !value.trim().is_empty())
}

/// What a reader sees, with `&` in place of each entity.
fn shown(markup: &str) -> String {
    let (mut text, mut rest) = (String::new(), markup);
    while let Some(at) = rest.find(['<', '&']) {
        let (is_tag, after) = (rest[at..].starts_with('<'), &rest[at + 1..]);
        let starts_tag = is_tag && after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
        text += &rest[..at + usize::from(!starts_tag)];
        let entity = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
        rest = match starts_tag {
            true => after.split_once('>').map_or("", |(_, rest)| rest),
            false => entity.strip_prefix(';').unwrap_or(after),
        };
    }
    squeezed(&(text + rest))
}
