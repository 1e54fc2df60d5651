//! Strings, regular expressions and here-documents.

use super::{Bracket, Lexer, Token, Until, expects_operand, in_name};
use crate::Language::*;
use crate::listed;

/// What a regular expression is read as.
const REGEX: Token = Token::Name("<regex>");

#[derive(Clone, Copy)]
struct Style {
    escapes: bool,
    interpolates: bool,
    bracket: Bracket,
}

const RAW: Style = Style { escapes: false, interpolates: false, bracket: Bracket::Quote };
const PLAIN: Style = Style { escapes: true, ..RAW };
const TEMPLATE: Style = Style { interpolates: true, ..PLAIN };
const COMMAND: Style = Style { bracket: Bracket::Command, ..TEMPLATE };

impl<'a> Lexer<'a> {
    /// Reads the literal that starts with the sign `c`, if one does.
    pub(super) fn literal(&mut self, c: char, last: Option<&Token>) -> Option<Token<'a>> {
        Some(match (self.language, c) {
            (Python | JavaScript, '\'' | '"') => self.string(PLAIN),
            (JavaScript, '`') | (_, '"') => self.string(TEMPLATE),
            (_, '\'') => self.string(RAW),
            (Python, _) => return None,
            (_, '`') => self.string(COMMAND),
            (JavaScript | Perl | Ruby, '/') if expects_operand(last) => self.regex(),
            (Perl | Ruby | Php, '<') if let Some(document) = self.here_document() => document,
            (Perl, '<')
                if expects_operand(last) || last.is_some_and(|last| last.is("unlink eval")) =>
            {
                let (name, inside) = match self.string(TEMPLATE) {
                    Token::Text(text) if text.chars().all(in_name) => {
                        ("readline", Token::Text(text))
                    }
                    Token::Group(_, mut parts) if parts.len() == 1 => ("readline", parts.remove(0)),
                    pattern => ("glob", pattern),
                };
                Token::Group(
                    Bracket::Round,
                    vec![Token::Name(name), Token::Group(Bracket::Round, vec![inside])],
                )
            }
            (Ruby, '%') => {
                let after = &self.rest[1..];
                let kind = usize::from(after.starts_with(['q', 'Q', 'w', 'W', 'i', 'x', 'r']));
                let opens = after[kind..].starts_with(['(', '[', '{', '<', '|', '!', '/']);
                if !opens || kind == 0 && !expects_operand(last) {
                    return None;
                }
                let name = self.take(1 + kind);
                self.quote(name)
            }
            _ => return None,
        })
    }

    /// Reads a Python string whose prefix is `name`.
    pub(super) fn prefixed(&mut self, name: &str) -> Option<Token<'a>> {
        (name.len() <= 2
            && self.rest.starts_with(['\'', '"'])
            && name.chars().all(|c| "rbfutRBFUT".contains(c)))
        .then(|| {
            let interpolates = name.contains(['f', 'F', 't', 'T']);
            self.string(Style { escapes: !name.contains(['r', 'R']), interpolates, ..RAW })
        })
    }

    /// Reads a Perl quote, such as `qq(..)` or `s/../../`, whose operator is `name`.
    pub(super) fn perl_quote(&mut self, name: &str) -> Option<Token<'a>> {
        let delimiter = |c: char| c.is_ascii_punctuation() && !",;=)]}_".contains(c);
        if !listed("q qq qw qx qr m s y tr", name) || !self.rest.trim_start().starts_with(delimiter)
        {
            return None;
        }
        self.rest = self.rest.trim_start();
        Some(self.quote(name))
    }

    fn quote(&mut self, operator: &str) -> Token<'a> {
        match operator {
            "q" | "%q" => self.string(RAW),
            "qq" | "%Q" | "%" => self.string(TEMPLATE),
            "qx" | "%x" => self.string(COMMAND),
            "qw" | "%w" | "%W" | "%i" => {
                let Token::Text(text) = self.string(RAW) else { return REGEX };
                let words = text
                    .split_whitespace()
                    .flat_map(|word| [Token::Text(word.into()), Token::Sign(",")]);
                let bracket = if self.language == Perl { Bracket::Round } else { Bracket::Square };
                Token::Group(bracket, words.collect())
            }
            _ => {
                let start = self.rest;
                self.string(RAW);
                if listed("s y tr", operator) {
                    if start.starts_with(['(', '[', '{', '<']) {
                        self.rest = self.rest.trim_start();
                    } else if !self.rest.is_empty() {
                        // The delimiter that ends the pattern also starts the replacement.
                        self.rest = &start[start.len() - self.rest.len() - 1..];
                    }
                    self.string(RAW);
                }
                self.take_while(in_name);
                REGEX
            }
        }
    }

    fn regex(&mut self) -> Token<'a> {
        self.next();
        let mut in_class = false;
        while (self.language != JavaScript || !self.rest.starts_with('\n'))
            && let Some(c) = self.next()
        {
            match c {
                '\\' => _ = self.next(),
                '[' | ']' => in_class = c == '[' && self.language != Perl,
                '/' if !in_class => break,
                _ => {}
            }
        }
        self.take_while(in_name);
        REGEX
    }

    fn here_document(&mut self) -> Option<Token<'a>> {
        let marker = self.rest.strip_prefix(if self.language == Php { "<<<" } else { "<<" })?;
        let marker = marker.strip_prefix(['~', '-']).unwrap_or(marker);
        let quoted = marker.strip_prefix(['\'', '"']);
        self.rest = quoted.or(marker.starts_with(char::is_alphabetic).then_some(marker))?;
        let name = self.take_while(in_name);
        _ = quoted.and_then(|_| self.next());
        let start = self
            .after_documents
            .unwrap_or_else(|| self.rest.split_once('\n').map_or("", |(_, rest)| rest));
        let ends = |line: &str| {
            let after = line.trim().strip_prefix(name);
            after.is_some_and(|after| {
                after.is_empty() || self.language == Php && !after.starts_with(in_name)
            })
        };
        let length = start.split_inclusive('\n').take_while(|line| !ends(line)).map(str::len).sum();
        let (body, after) = start.split_at(length);
        self.after_documents = Some(after.trim_start().strip_prefix(name).unwrap_or(""));
        let interpolates =
            if self.language == Ruby { body.contains("#{") } else { body.contains('$') };
        Some(if interpolates && !marker.starts_with('\'') {
            Token::Name("?")
        } else {
            Token::Text(body.replace("\r\n", "\n"))
        })
    }

    /// Reads a string from its opening delimiter.
    fn string(&mut self, style: Style) -> Token<'a> {
        let triple = self.language == Python
            && (self.rest.starts_with("'''") || self.rest.starts_with("\"\"\""));
        let open = self.take(if triple { 3 } else { self.rest.ceil_char_boundary(1) });
        let pairs = [("(", ")"), ("[", "]"), ("{", "}"), ("<", ">")];
        let close = pairs.iter().find(|pair| pair.0 == open).map_or(open, |pair| pair.1);
        let one_line = matches!(self.language, Python | JavaScript) && matches!(open, "'" | "\"");
        let (mut parts, mut text, mut nested) = (Vec::new(), String::new(), 0);
        while !(nested == 0 && self.eat(close) || one_line && self.rest.starts_with('\n')) {
            if style.interpolates
                && let Some(field) = self.field()
            {
                parts.extend((!text.is_empty()).then(|| Token::Text(std::mem::take(&mut text))));
                parts.push(field);
                continue;
            }
            match self.next() {
                None => break,
                Some('\\') => self.escape(style, close, &mut text),
                Some('\r') if self.rest.starts_with('\n') => {}
                Some(c) => {
                    if self.language == Python && style.interpolates && matches!(c, '{' | '}') {
                        self.eat(if c == '{' { "{" } else { "}" });
                    }
                    nested += i64::from(open.starts_with(c)) - i64::from(close.starts_with(c));
                    text.push(c);
                }
            }
        }
        if parts.is_empty() && style.bracket == Bracket::Quote {
            return Token::Text(text);
        }
        parts.extend((!text.is_empty()).then_some(Token::Text(text)));
        Token::Group(style.bracket, parts)
    }

    fn escape(&mut self, style: Style, close: &str, text: &mut String) {
        _ = self.rest.starts_with("\r\n") && self.eat("\r");
        let Some(c) = self.next() else { return };
        let digits = if c == 'x' { 2 } else { 4 };
        let code = self.rest.get(..digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        match c {
            _ if !style.escapes
                && self.language != Python
                && (c == '\\' || close.starts_with(c)) =>
            {
                text.push(c)
            }
            _ if !style.escapes => text.extend(['\\', c]),
            '\n' => {}
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            'x' | 'u' if let Some(decoded) = code.and_then(char::from_u32) => {
                self.take(digits);
                text.push(decoded);
            }
            _ if matches!(self.language, Python | Php) && !"\\'\"$".contains(c) => {
                text.extend(['\\', c])
            }
            _ => text.push(c),
        }
    }

    /// Reads the expression that starts here inside a string, if one does.
    fn field(&mut self) -> Option<Token<'a>> {
        let braced = |lexer: &mut Self| lexer.group(Bracket::Round, Until::Brace);
        let language = self.language;
        let sigils: &[char] = if language == Perl { &['$', '@'] } else { &['$'] };
        match language {
            Python if !self.rest.starts_with("{{") && self.eat("{") => {
                Some(self.group(Bracket::Round, Until::Field))
            }
            JavaScript | Perl if self.eat("${") => Some(braced(self)),
            Ruby if self.eat("#{") => Some(braced(self)),
            Php if self.rest.starts_with("{$") && self.eat("{") => Some(braced(self)),
            Perl | Php if self.rest.strip_prefix(sigils)?.starts_with(in_name) => {
                let mut tokens = vec![Token::Name(self.name())];
                let key = self
                    .rest
                    .strip_prefix(['{', '['])
                    .map(|key| key.trim_start_matches(|c| in_name(c) || "'$".contains(c)));
                if key.is_some_and(|after| after.starts_with(['}', ']'])) {
                    let bracket =
                        if self.next() == Some('{') { Bracket::Curly } else { Bracket::Square };
                    tokens.push(self.group(bracket, Until::Bracket));
                }
                Some(Token::Group(Bracket::Round, tokens))
            }
            _ => None,
        }
    }
}
