//! One version of a file, which is parsed only if a check asks.

use std::cell::OnceCell;

use crate::front_matter::FrontMatter;
use crate::{html, markdown};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Markdown,
    Mdx,
    Html,
}

pub const KINDS: [(&str, Kind); 3] = [
    ("*.{md,markdown,mdown,mkd,mdc,qmd,rmd}", Kind::Markdown),
    ("*.mdx", Kind::Mdx),
    ("*.{html,htm,xhtml}", Kind::Html),
];

/// The line of something that was found, and its text.
pub type Spot = (usize, String);

#[derive(Default)]
pub struct Outline {
    /// The top headings.
    pub headings: Vec<Spot>,
    /// The address of each image that has no alt text.
    pub images: Vec<Spot>,
    pub title: Option<String>,
    pub description: Option<String>,
}

pub struct Document<'a> {
    pub text: &'a str,
    /// `None` for plain text.
    pub kind: Option<Kind>,
    pub front: FrontMatter<'a>,
    outline: OnceCell<Outline>,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str, kind: Option<Kind>) -> Self {
        Self { text, kind, front: FrontMatter::parse(text), outline: OnceCell::new() }
    }

    pub fn outline(&self) -> &Outline {
        let body =
            || "\n".repeat(lines(self.text)(self.front.end) - 1) + &self.text[self.front.end..];
        self.outline.get_or_init(|| match self.kind {
            Some(kind @ Kind::Html) => html::outline(&body(), kind),
            Some(kind) => markdown::outline(body(), kind),
            None => Outline::default(),
        })
    }

    pub fn title(&self) -> Option<String> {
        let heading = || Some(self.outline().headings.first()?.1.clone());
        self.front.get("title").or_else(|| self.outline().title.clone()).or_else(heading)
    }

    pub fn description(&self) -> Option<String> {
        self.front.get("description").or_else(|| self.outline().description.clone())
    }
}

/// Turns offsets into line numbers. They must come in order.
pub fn lines(text: &str) -> impl FnMut(usize) -> usize {
    let (mut from, mut line) = (0, 1);
    move |at| {
        line += text[std::mem::replace(&mut from, at)..at]
            .bytes()
            .filter(|byte| *byte == b'\n')
            .count();
        line
    }
}

/// A text with one space between its words.
pub fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_ascii_whitespace()).join(" ")
}
