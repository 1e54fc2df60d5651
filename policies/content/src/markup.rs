//! HTML, and the text within a Markdown block.

use std::ops::Range;

use crate::budget::Budget;
use crate::bytes::{marks, next, past, run, seek};
use crate::document::{Kind, Outline, Spot};

/// How each thing starts and ends whose content is not markup.
const HIDDEN: [(&str, &str); 5] = [
    ("<!--", "-->"),
    ("<script", "</script"),
    ("<style", "</style"),
    ("<textarea", "</textarea"),
    ("{/*", "*/"),
];

/// How many bytes are searched for the end of a title or heading.
const LONGEST_TITLE: usize = 4096;

pub struct Scanner<'a> {
    pub text: &'a str,
    pub kind: Kind,
    pub budget: &'a Budget,
    pub outline: Outline<'a>,
    /// A bit for each of [`HIDDEN`] that has no end from here on, so that none is looked for twice.
    unclosed: u8,
    /// A drawing has titles of its own.
    past_svg: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, kind: Kind, budget: &'a Budget) -> Self {
        let (outline, unclosed) = Default::default();
        Self { text, kind, budget, outline, unclosed, past_svg: false }
    }

    pub fn scan(&mut self, range: Range<usize>, is_markdown: bool) {
        let (text, mut at) = (&self.text[..range.end], range.start);
        let other = if self.kind == Kind::Mdx { b'{' } else { b'<' };
        self.budget.spend(200 + range.len() * if is_markdown { 9 } else { 4 });
        while at < text.len() && self.budget.spend(130) {
            at = match is_markdown {
                true => seek(text, at, |word| {
                    marks(word, b'<') | marks(word, b'`') | marks(word, b'!') | marks(word, other)
                }),
                false => next(text, at, b'<'),
            };
            let end = match text.as_bytes().get(at) {
                None => break,
                Some(_) if is_markdown && is_escaped(text, at) => None,
                Some(b'`') => Some(self.code(text, at)),
                Some(b'!') => self.image(text, at),
                // In a paragraph, `<style>` with no end is only a word.
                Some(_) => (self.hidden(at).filter(|&end| !is_markdown || end <= text.len()))
                    .or_else(|| self.tag(text, at)),
            };
            at = end.unwrap_or(at + 1);
        }
    }

    /// Whether a comment or script has had no end, so that later text could change what it means.
    pub fn has_unclosed(&self) -> bool {
        self.unclosed != 0
    }

    /// The end of the comment or script that starts here.
    pub fn hidden(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text.as_bytes()[at..];
        if !matches!(rest, [_, b'!' | b'/', b'-' | b'*', ..])
            && !matches!(rest.get(1..3)?, [b's' | b'S' | b't' | b'T', b] if b"cte".contains(&(b | 32)))
        {
            return None;
        }
        self.budget.spend(1500);
        let index = HIDDEN.iter().position(|(open, _)| {
            rest.get(..open.len()).is_some_and(|start| start.eq_ignore_ascii_case(open.as_bytes()))
        })?;
        let (open, close) = HIDDEN[index];
        let is_other_tag = close.starts_with('<') && !ends_name(*rest.get(open.len())?);
        if is_other_tag
            || self.unclosed >> index & 1 == 1
            || rest[0] == b'{' && self.kind != Kind::Mdx
        {
            return None;
        }
        let end = past(self.text, at + 2, close, self.budget);
        self.unclosed |= u8::from(end.is_none()) << index;

        end
    }

    /// The end of a code span, or else of the backticks that fail to start one.
    fn code(&self, text: &str, at: usize) -> usize {
        let length = run(text, at, b'`');
        let mut end = at + length;
        while end < text.len() {
            let start = next(text, end, b'`');
            let found = run(text, start, b'`');
            if !self.budget.spend(200 + 5 * (start - end) + 20 * found) || found == length {
                return start + found;
            }
            end = start + found;
        }
        at + length
    }

    fn image(&mut self, text: &'a str, at: usize) -> Option<usize> {
        let alt = text[at..].strip_prefix("![")?;
        let target = alt.trim_start();
        self.budget.spend(400 + 100 * (alt.len() - target.len()));
        let target = target.strip_prefix(']')?;
        let close = match target.bytes().next()? {
            b'(' => b')',
            // `vec![][0]` is no image.
            b'[' if !text[..at].ends_with(char::is_alphanumeric) => b']',
            _ => return None,
        };
        let end = next(target, 0, close);
        self.budget.spend(900 + 5 * end);
        if end < target.len() {
            self.outline.images.push(Spot { at, text: &target[1..end] });
        }
        Some(text.len() - target.len() + end)
    }

    /// Notes a tag, and returns its end, if it is one of those that matter.
    fn tag(&mut self, text: &'a str, at: usize) -> Option<usize> {
        self.budget.spend(130);
        let rest = text.as_bytes().get(at + 1..)?;
        let name = match [rest.first()? | 32, rest.get(1)? | 32] {
            [b'h', b'1'] => "h1",
            [b'i', b'm'] => "img",
            [b't', b'i'] => "title",
            [b'm', b'e'] => "meta",
            [b's', b'v'] => "svg",
            _ => return None,
        };
        let (given, after) = rest.split_at_checked(name.len())?;
        // In MDX a capital starts the name of a component.
        let is_component = self.kind == Kind::Mdx && given[0].is_ascii_uppercase();
        let is_tag = text.as_bytes()[at] == b'<' && given.eq_ignore_ascii_case(name.as_bytes());
        if !is_tag || is_component || !ends_name(*after.first()?) {
            return None;
        }
        let (attributes, end) = self.attributes(text, at + 1 + name.len())?;
        let get = |key: &str| {
            attributes.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|pair| pair.1)
        };
        let content = |close: &str| {
            let text = &text[..text.floor_char_boundary(end + LONGEST_TITLE)];
            &text[end..past(text, end, close, self.budget)
                .map_or(text.len(), |stop| stop - close.len())]
        };
        let (outline, is_html) = (&mut self.outline, self.kind == Kind::Html);
        match name {
            "h1" => outline.headings.push(Spot { at, text: content("</h1") }),
            // A bare `<img>` in Markdown is prose about the tag.
            "img" if attributes.is_empty() && !is_html => {}
            "img" if !attributes.iter().any(gives_alt) => {
                outline.images.push(Spot { at, text: get("src").unwrap_or_default() });
            }
            "title" if is_html && !self.past_svg && outline.title.is_none() => {
                outline.title = Some(content("</title"));
            }
            "meta"
                if is_html
                    && get("name").is_some_and(|name| name.eq_ignore_ascii_case("description")) =>
            {
                outline.description = outline.description.or(get("content"));
            }
            "svg" => self.past_svg = true,
            _ => {}
        }
        Some(end)
    }

    /// A tag's attributes and its end.
    fn attributes(&self, text: &'a str, at: usize) -> Option<(Vec<(&'a str, &'a str)>, usize)> {
        let (mut found, mut rest) = (Vec::new(), &text[at..]);
        while self.budget.spend(1200) {
            rest = rest.trim_ascii_start();
            match rest.bytes().next()? {
                b'>' => return Some((found, text.len() - rest.len() + 1)),
                b'<' if !rest.starts_with("<?") && !rest.starts_with("<%") => return None,
                b'/' | b'=' => rest = &rest[1..],
                _ => {
                    let (name, after) = self.word(rest, b'=')?;
                    let (value, after) = match after.trim_ascii_start().strip_prefix('=') {
                        Some(value) => self.word(value.trim_ascii_start(), b'>')?,
                        None => ("", after),
                    };
                    found.push((name, value));
                    rest = after;
                }
            }
        }
        None
    }

    /// Splits off a quoted string, an expression in braces, or else a bare word.
    fn word(&self, text: &'a str, stop: u8) -> Option<(&'a str, &'a str)> {
        if let quote @ (b'"' | b'\'') = text.bytes().next()? {
            let end = next(text, 1, quote);
            self.budget.spend(5 * end);
            return Some((&text[1..end], text.get(end + 1..)?));
        }
        let mut depth = 0;
        let end = text.bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            !self.budget.spend(70) || depth <= 0 && (byte <= b' ' || byte == b'>' || byte == stop)
        })?;
        text.split_at_checked(end)
    }
}

/// `alt=""` marks decoration. A template's `:alt`, or its `{...props}`, may give the text too.
fn gives_alt(&(name, value): &(&str, &str)) -> bool {
    let bare = name.trim_matches(['[', ']']).rsplit([':', '.']).next().unwrap_or(name);
    name.starts_with('{')
        || bare.eq_ignore_ascii_case("alt") && (value.is_empty() || !value.trim().is_empty())
}

fn ends_name(byte: u8) -> bool {
    byte <= b' ' || byte == b'>' || byte == b'/'
}

#[inline(always)]
fn is_escaped(text: &str, at: usize) -> bool {
    let before = &text.as_bytes()[..at];
    before.last() == Some(&b'\\')
        && before.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}
