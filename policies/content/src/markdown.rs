//! Markdown's blocks, as far as it takes to tell headings and prose from code.
//!
//! A full parser needs about 100 fuel a byte, and a 1 MB file on disk leaves less than that.

use crate::bytes::{next, run};
use crate::document::{Kind, Spot};
use crate::markup::Scanner;

/// Deeper quotations and lists are read as text, which bounds the work for a line.
const MAX_DEPTH: usize = 16;

/// Tags that start a block of HTML even if text follows them on their line.
const BLOCK_TAGS: &str = "div p h1 h2 h3 h4 h5 h6 table tr td th ul ol li dl details summary \
    center figure section blockquote header footer nav";

#[derive(Clone, Copy)]
enum Container {
    Quote,
    /// A list item, with the indentation of its content.
    Item(usize),
}

#[derive(Clone, Copy)]
enum Block {
    None,
    Paragraph(usize),
    Html(usize),
    /// A code block's character, and how many of it there were.
    Fence(u8, usize),
}

struct Blocks<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    containers: Vec<Container>,
    open: Block,
    /// Indenting by this much makes code, which MDX has no way to do.
    code_indent: usize,
}

/// Reads the text from `start` on, and returns where it stopped. It asks `stops` at each fresh
/// start: a line that means the same, as does all that follows it, whatever came before.
pub fn scan(
    scanner: &mut Scanner,
    mut start: usize,
    stops: &mut dyn FnMut(usize) -> bool,
) -> usize {
    let (text, budget) = (scanner.text, scanner.budget);
    let code_indent = if scanner.kind == Kind::Mdx { usize::MAX } else { 4 };
    let mut blocks = Blocks { scanner, containers: Vec::new(), open: Block::None, code_indent };
    while start < text.len() {
        let end = next(text, start, b'\n');
        let is_fresh = match (blocks.open, &text.as_bytes()[start..end]) {
            (Block::None, [first, ..]) => *first > b' ' && *first != b'>',
            (Block::Paragraph(_), [b'-' | b'*', b' ', ..]) => true,
            _ => false,
        };
        if !budget.spend(300 + 4 * (end - start))
            || is_fresh && !blocks.scanner.has_unclosed() && budget.spend(80) && stops(start)
        {
            break;
        }
        start = blocks.line(&text[..end], start) + 1;
    }
    let end = start.min(text.len());
    blocks.close(end);
    end
}

/// A place in a line, and the columns of white space before it that nothing has claimed.
struct Cursor {
    at: usize,
    indent: usize,
    /// The byte there, or a line break at the end.
    byte: u8,
}

impl Cursor {
    #[inline(always)]
    fn new(text: &str, mut at: usize) -> Self {
        let mut indent = 0;
        loop {
            match text.as_bytes().get(at).copied().unwrap_or(b'\n') {
                b' ' => indent += 1,
                b'\t' => indent += 4 - indent % 4,
                byte => return Self { at, indent, byte },
            }
            at += 1;
        }
    }

    fn after_quote(&self, text: &str) -> Self {
        let next = Self::new(text, self.at + 1);
        Self { indent: next.indent.saturating_sub(1), ..next }
    }
}

impl<'a> Blocks<'_, 'a> {
    /// Reads the last line of `text`, and returns the end of what it has read.
    fn line(&mut self, text: &'a str, start: usize) -> usize {
        let (mut here, mut depth) = (Cursor::new(text, start), 0);
        for container in &self.containers {
            match *container {
                Container::Quote if here.byte == b'>' => here = here.after_quote(text),
                Container::Item(_) if here.byte == b'\n' => {}
                Container::Item(width) if here.indent >= width => here.indent -= width,
                _ => break,
            }
            depth += 1;
        }
        self.scanner.budget.spend(30 * (here.at - start) + 50 * depth);
        let goes_on = depth == self.containers.len();
        match self.open {
            Block::Fence(byte, length) if goes_on => {
                if here.byte == byte && here.indent < self.code_indent {
                    self.scanner.budget.spend(30 * (text.len() - here.at));
                    if run(text, here.at, byte) >= length && is_all(text, here.at, byte) {
                        self.open = Block::None;
                    }
                }
                return text.len();
            }
            Block::Html(_) if goes_on && here.byte != b'\n' => return text.len(),
            Block::Paragraph(at)
                if goes_on && here.byte == b'=' && here.indent < self.code_indent =>
            {
                self.scanner.budget.spend(30 * (text.len() - here.at));
                if is_all(text, here.at, b'=') {
                    self.scanner.outline.headings.push(Spot { at, text: &text[at..start] });
                    self.close(start);
                    return text.len();
                }
            }
            _ => {}
        }
        while here.indent < self.code_indent && depth < MAX_DEPTH {
            let container = match here.byte {
                b'>' => {
                    here = here.after_quote(text);
                    Container::Quote
                }
                b'-' | b'*' | b'+' | b'0'..=b'9' => match list_item(text, &here) {
                    Some((width, content)) => {
                        here = content;
                        Container::Item(width)
                    }
                    None => break,
                },
                _ => break,
            };
            self.leave(depth, start);
            self.containers.push(container);
            self.scanner.budget.spend(400);
            depth += 1;
        }
        self.leaf(text, start, &here, depth)
    }

    fn leaf(&mut self, text: &'a str, start: usize, here: &Cursor, depth: usize) -> usize {
        let (at, in_paragraph) = (here.at, matches!(self.open, Block::Paragraph(_)));
        let block = match here.byte {
            b'\n' => Some(Block::None),
            _ if here.indent >= self.code_indent => (!in_paragraph).then_some(Block::None),
            b'<' | b'{' if let Some(end) = self.scanner.hidden(at) => {
                self.leave(depth, start);
                let line_end = next(self.scanner.text, end, b'\n');
                self.scanner.scan(end..line_end, false);
                return line_end;
            }
            b'#' | b'`' | b'~' | b'-' | b'*' | b'_' | b'<' => self.marked(text, start, here, depth),
            _ => None,
        };
        if block.is_some() || !in_paragraph {
            self.leave(depth, start);
            self.open = block.unwrap_or(Block::Paragraph(at));
        }
        text.len()
    }

    /// The block that a line's first character starts, if it starts one.
    fn marked(
        &mut self,
        text: &'a str,
        start: usize,
        here: &Cursor,
        depth: usize,
    ) -> Option<Block> {
        let (at, length) = (here.at, run(text, here.at, here.byte));
        let rest = &text[at + length..];
        self.scanner.budget.spend(350 + 20 * length);
        match here.byte {
            b'#' if length <= 6 && rest.bytes().next().is_none_or(|byte| byte <= b' ') => {
                self.leave(depth, start);
                if length == 1 {
                    self.scanner.outline.headings.push(Spot { at, text: rest });
                }
                self.scanner.scan(at..text.len(), true);
                Some(Block::None)
            }
            b'~' if length >= 3 => Some(Block::Fence(b'~', length)),
            b'`' if length >= 3 && next(rest, 0, b'`') == rest.len() => {
                Some(Block::Fence(b'`', length))
            }
            b'-' | b'*' | b'_' if length >= 3 && rest.trim_ascii().is_empty() => Some(Block::None),
            b'<' if self.scanner.kind != Kind::Mdx => {
                self.scanner.budget.spend(2000 + 5 * rest.len());
                let tag = rest.strip_prefix('/').unwrap_or(rest);
                let name = &tag[..tag.bytes().take_while(u8::is_ascii_alphanumeric).count()];
                let is_alone = !name.is_empty()
                    && !tag[name.len()..].starts_with([':', '@', '.'])
                    && next(tag, 0, b'>') + 1 == tag.trim_ascii_end().len()
                    && !matches!(self.open, Block::Paragraph(_));
                (is_alone || hookcage_sdk::listed(BLOCK_TAGS, name)).then_some(Block::Html(at))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn leave(&mut self, depth: usize, end: usize) {
        self.close(end);
        self.containers.truncate(depth);
    }

    #[inline(always)]
    fn close(&mut self, end: usize) {
        match std::mem::replace(&mut self.open, Block::None) {
            Block::Paragraph(start) => self.scanner.scan(start..end, true),
            Block::Html(start) => self.scanner.scan(start..end, false),
            _ => {}
        }
    }
}

fn is_all(text: &str, from: usize, byte: u8) -> bool {
    text[from + run(text, from, byte)..].trim_ascii().is_empty()
}

/// The indentation of an item's content, and where that starts.
fn list_item(text: &str, here: &Cursor) -> Option<(usize, Cursor)> {
    let rest = &text.as_bytes()[here.at..];
    let digits = rest.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
    if digits > 0 && !matches!(rest.get(digits), Some(b'.' | b')')) {
        return None;
    }
    let mut content = Cursor::new(text, here.at + digits + 1);
    let gap = match content.indent {
        _ if content.byte == b'\n' => 1,
        0 => return None,
        gap @ 1..=4 => gap,
        _ => 1,
    };
    content.indent = content.indent.saturating_sub(gap);
    Some((here.indent + digits + 1 + gap, content))
}
