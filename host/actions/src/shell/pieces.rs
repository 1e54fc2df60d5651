//! Parts lifted text into quotes, expansions and plain text.
//!
//! brush-parser's grammar of words backtracks, so that a few dozen open brackets take it hours, and
//! it panics on a long number. This never goes back.

use super::{Error, MAX_NESTING, Result, lift};

/// The parameters whose name is one sign.
const SPECIAL: [char; 8] = ['@', '*', '#', '?', '-', '$', '!', '0'];

/// What a text stands in.
#[derive(Clone, Copy, PartialEq)]
pub enum Quotes {
    None,
    Double,
    Document,
}

pub enum Piece<'a> {
    Text(&'a str),
    /// What was in single quotes, or after a backslash.
    Literal(&'a str),
    /// What was in `$'…'`.
    Escaped(&'a str),
    /// What was in double quotes.
    Quoted(&'a str),
    /// What follows a `$`, without its braces.
    Parameter(&'a str),
    Arithmetic,
    /// The index of a [`Part`](lift::Part).
    Marker(usize),
}

pub struct Scanner<'a> {
    pub rest: &'a str,
    depth: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, depth: 0 }
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.ceil_char_boundary(length));
        taken
    }

    /// What has been read since `start` was the rest.
    pub fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    /// The next piece. Plain text has at least one character, and ends before any of `stops`.
    pub fn piece(&mut self, quotes: Quotes, stops: &[char]) -> Result<Piece<'a>> {
        let (start, is_bare) = (self.rest, quotes == Quotes::None);
        Ok(match self.take(1) {
            "'" if is_bare => {
                let inner = self.take(self.rest.find('\'').ok_or_else(|| Error::missing('\''))?);
                self.take(1);
                Piece::Literal(inner)
            }
            "\"" if quotes != Quotes::Document => Piece::Quoted(self.until('"', Quotes::Double)?),
            "\\" => match self.take(1) {
                "" => Piece::Text("\\"),
                sign @ ("$" | "`" | "\\") => Piece::Literal(sign),
                sign if is_bare || sign == "\"" && quotes == Quotes::Double => Piece::Literal(sign),
                _ => Piece::Text(self.since(start)),
            },
            "`" => return Err(Error::ambiguous()),
            "$" => self.expansion(quotes)?,
            _ => {
                let ends = |c| matches!(c, '\'' | '"' | '\\' | '`' | '$') || stops.contains(&c);
                self.take(self.rest.find(ends).unwrap_or(self.rest.len()));
                Piece::Text(self.since(start))
            }
        })
    }

    /// The piece that a `$` starts.
    fn expansion(&mut self, quotes: Quotes) -> Result<Piece<'a>> {
        let inner = if quotes == Quotes::None { quotes } else { Quotes::Double };
        Ok(if quotes == Quotes::None && self.eat("'") {
            let start = self.rest;
            while !self.rest.starts_with('\'') {
                self.eat("\\");
                if self.take(1).is_empty() {
                    return Err(Error::missing('\''));
                }
            }
            let text = self.since(start);
            self.take(1);
            Piece::Escaped(text)
        } else if quotes == Quotes::None && self.eat("\"") {
            Piece::Quoted(self.until('"', Quotes::Double)?)
        } else if self.eat("{") {
            Piece::Parameter(self.until('}', inner)?)
        } else if self.eat("[") {
            self.until(']', Quotes::None).map(|_| Piece::Arithmetic)?
        } else if self.eat("(") {
            let text = self.until(')', Quotes::None)?;
            match lift::index_in(text) {
                Some(index) => Piece::Marker(index),
                None if text.starts_with('(') && text.ends_with(')') => Piece::Arithmetic,
                None => return Err(Error::ambiguous()),
            }
        } else {
            let is_digit = self.rest.starts_with(|c: char| c.is_ascii_digit());
            match self.take(if is_digit { 1 } else { name_length(self.rest) }) {
                "" => Piece::Text("$"),
                name => Piece::Parameter(name),
            }
        })
    }

    /// Reads up to and including `closer`, and gives what is before it. `(` and `[` nest.
    pub fn until(&mut self, closer: char, quotes: Quotes) -> Result<&'a str> {
        let opener = match closer {
            ')' => '(',
            ']' => '[',
            other => other,
        };
        // Each level may be in quotes, and so may the innermost text.
        if self.depth > 2 * MAX_NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let start = self.rest;
        while !self.rest.starts_with(closer) {
            match self.rest.strip_prefix(opener) {
                Some(rest) => {
                    self.rest = rest;
                    self.until(closer, quotes)?;
                }
                None if self.rest.is_empty() => return Err(Error::missing(closer)),
                None => _ = self.piece(quotes, &[opener, closer])?,
            }
        }
        self.depth -= 1;
        let inner = self.since(start);
        self.take(1);
        Ok(inner)
    }
}

/// How long the variable's name, number or special parameter is that a text starts with.
pub fn name_length(text: &str) -> usize {
    let is_number = text.starts_with(|c: char| c.is_ascii_digit());
    let belongs =
        |c: char| c.is_ascii_digit() || !is_number && (c.is_ascii_alphabetic() || c == '_');
    match text.find(|c| !belongs(c)).unwrap_or(text.len()) {
        0 => text.starts_with(SPECIAL).into(),
        length => length,
    }
}

/// Whether a parameter's name is that of a variable.
pub fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// What is in `${…}`.
pub struct Parameter<'a> {
    pub name: &'a str,
    pub subscript: Option<&'a str>,
    /// What is done with it, such as `:-default`.
    pub operation: &'a str,
}

impl<'a> Parameter<'a> {
    /// `None` for a length or an indirection, whose value is never worked out.
    pub fn parse(text: &'a str) -> Result<Option<Self>> {
        if text.strip_prefix(['#', '!']).is_some_and(|rest| name_length(rest) > 0) {
            return Ok(None);
        }
        let mut scanner = Scanner::new(text);
        let name = scanner.take(name_length(text));
        let subscript = scanner.eat("[").then(|| scanner.until(']', Quotes::None)).transpose()?;
        let operation = scanner.rest;
        let is_defined = operation.chars().next().is_none_or(|c| ":-=?+#%/^,@".contains(c));
        if name.is_empty() || !is_defined {
            return Err(Error::syntax("it has a parameter expansion that bash does not define"));
        }
        Ok(Some(Self { name, subscript, operation }))
    }
}
