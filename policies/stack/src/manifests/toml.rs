//! Builds a tree from TOML's tokens, and goes on past a mistake, so that a manifest in mid-edit
//! still shows its entries. The `toml` crate would lose them, and add a quarter to the component.

use serde_json::Value;
use toml_parser::Source;
use toml_parser::lexer::TokenKind::{self, *};

/// The most parts of a key, and the most levels of a value, that are kept.
const DEEPEST: usize = 12;

struct Reader<'a> {
    tokens: Vec<(TokenKind, &'a str)>,
    at: usize,
    /// The places of the braces that nothing closes, in order.
    unclosed: Vec<usize>,
}

/// A document's tables, lists, strings and `true`s. Any other value is null.
pub fn parse(text: &str) -> Value {
    let mut reader = Reader { tokens: Vec::new(), at: 0, unclosed: Vec::new() };
    for token in Source::new(text).lex() {
        match token.kind() {
            Whitespace | Comment => continue,
            LeftCurlyBracket => reader.unclosed.push(reader.tokens.len()),
            RightCurlyBracket => drop(reader.unclosed.pop()),
            _ => {}
        }
        reader.tokens.push((token.kind(), &text[token.span().start()..token.span().end()]));
    }
    let mut root = Value::Null;
    let mut table = &mut root;
    while reader.peek(0) != Eof {
        if reader.eat(LeftSquareBracket) {
            reader.eat(LeftSquareBracket);
            table = reader.key().iter().fold(&mut root, |table, key| child(table, key));
        } else {
            reader.entry(table, 0);
        }
        while !reader.eat(Newline) && reader.peek(0) != Eof {
            reader.at += 1;
        }
    }
    root
}

impl Reader<'_> {
    fn peek(&self, ahead: usize) -> TokenKind {
        self.tokens.get(self.at + ahead).map_or(Eof, |(kind, _)| *kind)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_next = self.peek(0) == kind;
        self.at += usize::from(is_next);
        is_next
    }

    fn text(&mut self) -> Option<String> {
        let &(kind, raw) = self.tokens.get(self.at)?;
        let bare = || raw.trim_matches(['"', '\'']).into();
        let text = match kind {
            // JSON has the same escapes.
            BasicString if raw.contains('\\') => serde_json::from_str(raw)
                .ok()
                .and_then(|text: Value| text.as_str().map(String::from))
                .unwrap_or_else(bare),
            Atom | BasicString | LiteralString | MlBasicString | MlLiteralString => bare(),
            _ => return None,
        };
        self.at += 1;
        Some(text)
    }

    fn key(&mut self) -> Vec<String> {
        let mut parts = Vec::new();
        while let Some(part) = self.text() {
            parts.push(part);
            if parts.len() == DEEPEST || !self.eat(Dot) {
                break;
            }
        }
        parts
    }

    fn entry(&mut self, table: &mut Value, depth: usize) {
        let key = self.key();
        if !key.is_empty() && self.eat(Equals) {
            *key.iter().fold(table, |table, key| child(table, key)) = self.value(depth + 1);
        }
    }

    fn value(&mut self, depth: usize) -> Value {
        let opening = self.at;
        if depth < DEEPEST && self.eat(LeftSquareBracket) {
            let mut items = Vec::new();
            while !self.eat(RightSquareBracket) && !self.is_at_statement() {
                let start = self.at;
                items.push(self.value(depth + 1));
                self.at = self.at.max(start + 1);
            }
            items.into()
        } else if depth < DEEPEST && self.eat(LeftCurlyBracket) {
            let end = if self.unclosed.binary_search(&opening).is_ok() { Newline } else { Eof };
            let mut table = Value::Null;
            while !self.eat(RightCurlyBracket) && ![end, Eof].contains(&self.peek(0)) {
                let start = self.at;
                self.entry(&mut table, depth);
                self.at = self.at.max(start + 1);
            }
            table
        } else if self.peek(0) == Atom {
            self.text().filter(|word| word == "true").map_or(Value::Null, |_| true.into())
        } else {
            self.text().map_or(Value::Null, Value::from)
        }
    }

    /// Whether a header or an entry comes next, which ends a list that was left open.
    fn is_at_statement(&self) -> bool {
        matches!(
            [0, 1, 2].map(|ahead| self.peek(ahead)),
            [Eof, ..] | [Newline, Atom, Equals] | [Newline, LeftSquareBracket, Atom]
        )
    }
}

fn child<'a>(table: &'a mut Value, key: &str) -> &'a mut Value {
    if !table.is_object() {
        *table = Value::Null;
    }
    &mut table[key]
}
