//! The outline of Markdown and MDX.

use pulldown_cmark::{Event, HeadingLevel::H1, Parser, Tag, TagEnd};

use crate::document::{Kind, Outline, Spot, lines, squeezed};
use crate::html;

pub fn outline(text: String, kind: Kind) -> Outline {
    let text = if kind == Kind::Mdx { from_mdx(&text) } else { text };
    let (mut headings, mut images, mut line) = (Vec::new(), Vec::new(), lines(&text));
    let (mut without_code, mut shown) = (text.clone().into_bytes(), String::new());
    let mut events = Parser::new(&text).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
            without_code[range.clone()].iter_mut().filter(|b| **b != b'\n').for_each(|b| *b = b' ');
        }
        match event {
            Event::Start(Tag::Heading { level: H1, .. }) => {
                headings.push((line(range.start), String::new()));
                shown.clear();
            }
            Event::End(TagEnd::Heading(H1)) if let Some((_, title)) = headings.last_mut() => {
                *title = squeezed(shown.split_once("{#").map_or(&shown, |(title, _id)| title));
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                let alt = events
                    .by_ref()
                    .take_while(|(event, _)| !matches!(event, Event::End(TagEnd::Image)));
                if alt.filter(|(_, part)| !text[part.clone()].trim().is_empty()).count() == 0 {
                    images.push((line(range.start), dest_url.into_string()));
                }
            }
            Event::Text(part) | Event::Code(part) => shown.push_str(&part),
            Event::SoftBreak => shown.push(' '),
            _ => {}
        }
    }
    drop(events);
    let tags = html::outline(str::from_utf8(&without_code).unwrap_or_default(), kind);
    let (headings, images) = (merged(headings, tags.headings), merged(images, tags.images));
    Outline { headings, images, ..Outline::default() }
}

/// Two sorted lists as one. A sort would make the component larger.
fn merged(one: Vec<Spot>, other: Vec<Spot>) -> Vec<Spot> {
    let (mut all, mut other) = (Vec::new(), other.into_iter().peekable());
    for spot in one {
        all.extend(std::iter::from_fn(|| other.next_if(|(line, _)| *line < spot.0)));
        all.push(spot);
    }
    all.extend(other);
    all
}

/// In MDX indentation makes no code, a tag starts no block of HTML, and comments are JavaScript's.
fn from_mdx(text: &str) -> String {
    let mut markdown = String::new();
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches([' ', '\t']);
        markdown += &"   "[..3.min(line.len() - rest.len())];
        if rest.starts_with('<') && !rest.starts_with("<!--") {
            // After any text, a tag is part of a paragraph.
            markdown += ".";
        }
        markdown += rest;
    }
    markdown.replace("{/*", "<!--").replace("*/}", "-->").replace("*/ }", "-->")
}
