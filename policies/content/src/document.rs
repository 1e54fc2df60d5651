//! One version of a file, which is parsed only as far as a check asks.

use std::cell::OnceCell;

use hookcage_sdk::File;

use crate::budget::Budget;
use crate::bytes::shared;
use crate::front_matter::FrontMatter;
use crate::markdown;
use crate::markup::Scanner;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Markdown,
    Mdx,
    Html,
    Text,
}

const KINDS: [(&str, Kind); 3] = [
    ("*.{md,markdown,mdown,mkd,mdc,qmd,rmd}", Kind::Markdown),
    ("*.mdx", Kind::Mdx),
    ("*.{html,htm,xhtml}", Kind::Html),
];

impl Kind {
    pub fn of(file: &File) -> Self {
        KINDS.iter().find(|(glob, _)| file.matches(glob)).map_or(Self::Text, |&(_, kind)| kind)
    }
}

/// Something that was found, and its offset in the file.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub at: usize,
    pub text: &'a str,
}

#[derive(Default)]
pub struct Outline<'a> {
    /// The top headings.
    pub headings: Vec<Spot<'a>>,
    /// The address of each image that has no alt text.
    pub images: Vec<Spot<'a>>,
    pub title: Option<&'a str>,
    pub description: Option<&'a str>,
    /// The lines of Markdown at which a scan can start or stop.
    fresh_starts: Vec<usize>,
}

pub struct Document<'a> {
    pub text: &'a str,
    pub kind: Kind,
    pub budget: &'a Budget,
    front_matter: OnceCell<FrontMatter<'a>>,
    outline: OnceCell<Outline<'a>>,
    /// Another version, whose outline serves for the parts that are the same.
    like: Option<&'a Self>,
    shared: OnceCell<(usize, usize)>,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str, kind: Kind, budget: &'a Budget, like: Option<&'a Self>) -> Self {
        let (front_matter, outline, shared) = Default::default();
        Self { text, kind, budget, front_matter, outline, like, shared }
    }

    pub fn front_matter(&self) -> &FrontMatter<'a> {
        self.front_matter.get_or_init(|| FrontMatter::parse(self.text, self.budget))
    }

    pub fn outline(&self) -> &Outline<'a> {
        self.outline.get_or_init(|| {
            let mut scanner = Scanner::new(self.text, self.kind, self.budget);
            let start = self.front_matter().end;
            match self.kind {
                Kind::Markdown | Kind::Mdx => match self.like {
                    Some(other) => self.scan_difference(&mut scanner, start, other),
                    None => {
                        let mut starts = Vec::new();
                        markdown::scan(&mut scanner, start, &mut |at| {
                            starts.push(at);
                            false
                        });
                        scanner.outline.fresh_starts = starts;
                    }
                },
                Kind::Html => scanner.scan(start..self.text.len(), false),
                Kind::Text => {}
            }
            scanner.outline
        })
    }

    fn scan_difference(&self, scanner: &mut Scanner<'a>, start: usize, other: &Self) {
        let Outline { headings, images, fresh_starts, .. } = other.outline();
        let (same_start, same_end) = self.shared();
        let (length, other_length) = (self.text.len(), other.text.len());
        let early = &fresh_starts[..fresh_starts.partition_point(|&at| at + 2 <= same_start)];
        let from = early.last().copied().filter(|&at| at >= start);
        let to = markdown::scan(scanner, from.unwrap_or(start), &mut |at| {
            length - at <= same_end
                && self.budget.spend(600)
                && fresh_starts.binary_search(&(other_length - (length - at))).is_ok()
        });
        let own = &mut scanner.outline;
        for (own, others) in [(&mut own.headings, headings), (&mut own.images, images)] {
            if !self.budget.spend(150 * others.len()) {
                return;
            }
            let head = others.iter().take_while(|spot| Some(spot.at) < from).copied();
            let tail = others.iter().filter(|spot| other_length - spot.at <= length - to);
            let tail = tail.map(|&spot| Spot { at: length - (other_length - spot.at), ..spot });
            *own = head.chain(own.drain(..)).chain(tail).collect();
        }
    }

    /// How many bytes at its start and at its end are as in the version that it is like.
    pub fn shared(&self) -> (usize, usize) {
        let measure = || shared(self.text, self.like.map_or("", |other| other.text), self.budget);
        *self.shared.get_or_init(measure)
    }

    pub fn field(&self, key: &str) -> Option<String> {
        self.front_matter().get(key, self.budget)
    }

    /// The title's length in characters, which is 0 if there is none.
    pub fn title(&self) -> usize {
        self.length("title").unwrap_or_else(|| {
            let Outline { title, headings, .. } = self.outline();
            let heading = || Some(self.shown(headings.first()?.text, self.kind != Kind::Html));
            title.map(|title| self.shown(title, false)).or_else(heading).unwrap_or(0)
        })
    }

    /// The description's length in characters, which is 0 if there is none.
    pub fn description(&self) -> usize {
        let meta = || Some(self.shown(self.outline().description?, false));
        self.length("description").or_else(meta).unwrap_or(0)
    }

    pub fn tokens(&self) -> usize {
        self.text.trim_ascii_start().len().div_ceil(4)
    }

    fn length(&self, key: &str) -> Option<usize> {
        Some(self.field(key)?.chars().count())
    }

    fn shown(&self, markup: &str, is_markdown: bool) -> usize {
        if self.budget.spend(500 * markup.len()) { shown(markup, is_markdown) } else { 0 }
    }
}

/// How many characters a reader sees of some markup.
fn shown(markup: &str, is_markdown: bool) -> usize {
    let mut rest = markup.trim_ascii_end();
    if is_markdown && rest.trim_end_matches('#').ends_with(' ') {
        rest = rest.trim_end_matches('#');
    }
    let (mut text, mut in_code) = (String::new(), false);
    while let Some(c) = rest.chars().next() {
        let after = &rest[c.len_utf8()..];
        let upto = |close: u8, most: usize| {
            let end = after.bytes().take(most).position(|byte| byte == close)?;
            Some(&after[end + 1..])
        };
        let next = after.chars().next().unwrap_or(' ');
        let spaced = next == ' ' && text.ends_with(' ');
        let in_word = next.is_alphanumeric() && text.ends_with(char::is_alphanumeric);
        let (seen, skipped) = match c {
            '`' if is_markdown => {
                in_code = !in_code;
                (None, Some(after.trim_start_matches('`')))
            }
            _ if in_code => (None, None),
            '<' if next.is_ascii_alphabetic() || next == '/' => (None, upto(b'>', 500)),
            '&' if next != ' ' => (Some('&'), upto(b';', 9)),
            _ if !is_markdown => (None, None),
            '\\' if next.is_ascii_punctuation() => (Some(next), Some(&after[1..])),
            '!' if next == '[' => {
                let target = upto(b']', 500).and_then(|target| target.strip_prefix('('));
                (None, target.and_then(|target| Some(target.split_once(')')?.1)))
            }
            ']' if next == '(' => (None, upto(b')', 500)),
            ']' if next == '[' => (None, upto(b']', 500)),
            '{' if next == '#' => (None, upto(b'}', 500)),
            '[' | ']' => (None, Some(after)),
            '*' if !spaced => (None, Some(after)),
            '_' if !spaced && !in_word => (None, Some(after)),
            _ => (None, None),
        };
        text.extend(if skipped.is_some() { seen } else { Some(c) });
        rest = skipped.unwrap_or(after);
    }
    text.split_ascii_whitespace().map(|word| word.chars().count() + 1).sum::<usize>().max(1) - 1
}
