//! Cuts source code into words, strings and marks, and drops its comments.

use super::Language::{self, Go, JavaScript, Python, Rust};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// What is between the quotes.
    Text(&'a str),
    Mark(u8),
}

use Token::{Mark, Text, Word};

pub struct Tokens<'a> {
    source: &'a str,
    language: Language,
    at: usize,
    /// The token that was given last, and whether it is the first on its line.
    last: Token<'a>,
    pub starts_line: bool,
    /// For each `${` of a template that is open, the braces that are open in it.
    templates: Vec<u32>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, language: Language) -> Self {
        Self { source, language, at: 0, last: Mark(b';'), starts_line: true, templates: Vec::new() }
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.source.as_bytes().get(self.at + ahead).copied().unwrap_or(b'\n')
    }

    fn rest(&self) -> &'a [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn skip_while(&mut self, goes_on: impl Fn(u8) -> bool) {
        let rest = self.rest();
        self.at += rest.iter().position(|byte| !goes_on(*byte)).unwrap_or(rest.len());
    }

    fn since(&self, start: usize) -> &'a str {
        self.source.get(start..self.at).unwrap_or_default()
    }

    /// Whether the `/*` here is that of `src/*.js` in the text of JSX.
    fn is_in_glob(&self) -> bool {
        self.language == JavaScript
            && matches!(self.rest(), [b'*', b'.' | b'<', ..] | [b'*', b'*', b'/', b'*', ..])
    }

    fn block_comment(&mut self) {
        let mut depth = 1;
        self.at += 1;
        while depth > 0 && !self.rest().is_empty() {
            match self.rest() {
                [b'*', b'/', ..] => (depth, self.at) = (depth - 1, self.at + 2),
                [b'/', b'*', ..] if self.language == Rust => {
                    (depth, self.at) = (depth + 1, self.at + 2)
                }
                _ => self.at += 1,
            }
        }
    }

    /// A string that must end on its line ends there, so that an apostrophe in JSX spoils no more.
    fn string(&mut self, end: &[u8], escapes: bool, spans_lines: bool) -> Token<'a> {
        let (start, first) = (self.at, end[0]);
        loop {
            self.skip_while(|byte| byte != first && byte != b'\\' && byte != b'\n');
            match self.rest() {
                [] => return Mark(first),
                [b'\n', ..] if !spans_lines => return Mark(first),
                [b'\\', ..] if escapes => self.at += 2,
                rest if rest.starts_with(end) => {
                    let text = self.since(start);
                    self.at += end.len();
                    return Text(text);
                }
                _ => self.at += 1,
            }
        }
    }

    /// A template up to its end or its next `${`.
    fn template(&mut self) -> Token<'a> {
        let start = self.at;
        loop {
            self.skip_while(|byte| !matches!(byte, b'`' | b'\\' | b'$'));
            let text = Text(self.since(start));
            let rest = self.rest();
            self.at += if matches!(rest, [b'\\', ..] | [b'$', b'{', ..]) { 2 } else { 1 };
            match rest {
                [] | [b'`', ..] => return text,
                [b'$', b'{', ..] => {
                    self.templates.push(0);
                    // Only a whole folder's name, as in `moment/locale/${name}`, tells the package.
                    return if self.since(start).contains('/') { text } else { Mark(b'{') };
                }
                _ => {}
            }
        }
    }

    fn expects_value(&self) -> bool {
        match self.last {
            Mark(mark) => b"(,=:[!&|?{;>".contains(&mark),
            Word(word) => word == "return",
            Text(_) => false,
        }
    }

    fn regular_expression(&mut self) -> Token<'a> {
        let mut in_class = false;
        while self.peek(0) != b'\n' {
            let byte = self.peek(0);
            self.at += if byte == b'\\' { 2 } else { 1 };
            match byte {
                b'[' | b']' => in_class = byte == b'[',
                b'/' if !in_class => break,
                _ => {}
            }
        }
        Mark(b'/')
    }

    fn word(&mut self) -> Token<'a> {
        let start = self.at - 1;
        self.skip_while(is_in_word);
        let word = self.since(start);
        if self.language == Rust && matches!(word, "r" | "br" | "cr") {
            let hashes = self.at;
            self.skip_while(|byte| byte == b'#');
            if self.peek(0) == b'"' {
                let end = format!("\"{}", self.since(hashes));
                self.at += 1;
                return self.string(end.as_bytes(), false, true);
            }
        }
        Word(word)
    }

    fn mark(&mut self, byte: u8) -> Token<'a> {
        match (self.language, byte) {
            (Python, b'"' | b'\'') if self.rest().starts_with(&[byte; 2]) => {
                self.at += 2;
                self.string(&[byte; 3], true, true)
            }
            // A lifetime, and not a character.
            (Rust, b'\'')
                if self.peek(0).is_ascii() && is_in_word(self.peek(0)) && self.peek(1) != b'\'' =>
            {
                Mark(byte)
            }
            (_, b'"' | b'\'') => self.string(&[byte], true, self.language == Rust),
            (Go, b'`') => self.string(b"`", false, true),
            (JavaScript, b'`') => self.template(),
            (JavaScript, b'/') if self.expects_value() => self.regular_expression(),
            (JavaScript, b'{' | b'}') => {
                match (self.templates.pop(), byte) {
                    (Some(0), b'}') => return self.template(),
                    (Some(open), b'}') => self.templates.push(open - 1),
                    (Some(open), _) => self.templates.push(open + 1),
                    (None, _) => {}
                }
                Mark(byte)
            }
            _ => Mark(byte),
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.starts_line = self.at == 0;
        let is_python = self.language == Python;
        self.last = loop {
            let byte = *self.source.as_bytes().get(self.at)?;
            self.at += 1;
            match byte {
                b'\n' => self.starts_line = true,
                b' ' | b'\t' => {}
                b'\\' if self.peek(0) == b'\n' => self.at += 1,
                b'#' if is_python => self.skip_while(|byte| byte != b'\n'),
                b'/' if !is_python && self.peek(0) == b'/' => self.skip_while(|byte| byte != b'\n'),
                b'/' if !is_python && self.peek(0) == b'*' && !self.is_in_glob() => {
                    self.block_comment()
                }
                _ if is_in_word(byte) => break self.word(),
                _ => break self.mark(byte),
            }
        };
        Some(self.last)
    }
}

#[inline(always)]
fn is_in_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
}
