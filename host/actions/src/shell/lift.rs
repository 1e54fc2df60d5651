//! Takes command substitutions and here-documents out of shell text, before it is parsed.
//!
//! brush-parser misreads both: it takes a quote or bracket in the body of `"$(cat <<'EOF' … )"` for
//! syntax, loses a substitution on a here-document's line, and needs exponential time for nested
//! ones. So each is replaced by a marker, `$(@INDEX)`, and parsed on its own. The same pass drops
//! comments.

use std::rc::Rc;

use super::{Error, MAX_CODE, MAX_NESTING, MAX_WORDS, Result};

const MARKER: &str = "$(@";

/// Characters that end a word.
pub const BREAKS: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>'];

/// What a marker stands for.
#[derive(Debug)]
pub enum Part {
    /// Lifted shell text.
    Command(String),
    /// A lifted part of a word.
    Word(String),
    /// The body of a here-document. If it `expands`, it is lifted too.
    Document { body: String, expands: bool },
}

/// Returns `source` with markers in it, and adds what they stand for to `parts`.
pub fn lift(source: &str, parts: &mut Vec<Rc<Part>>) -> Result<String> {
    Lifter { rest: source, parts, depth: 0 }.commands(false)
}

/// The indices of the markers in lifted text.
pub fn markers(text: &str) -> impl Iterator<Item = usize> {
    text.split(MARKER).skip(1).filter_map(|rest| rest.split_once(')')?.0.parse().ok())
}

/// The index, if this is what a marker has in its brackets.
pub fn index_in(text: &str) -> Option<usize> {
    text.strip_prefix('@')?.parse().ok()
}

/// Adds a part, and writes its marker.
pub fn mark(parts: &mut Vec<Rc<Part>>, part: Part, out: &mut String) -> usize {
    let index = parts.len();
    parts.push(Rc::new(part));
    out.extend([MARKER, &index.to_string(), ")"]);
    index
}

struct Lifter<'a> {
    rest: &'a str,
    parts: &'a mut Vec<Rc<Part>>,
    depth: usize,
}

/// A here-document whose body starts on the next line.
struct Pending {
    index: usize,
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

/// A construct that has begun and not ended.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Bracket,
    /// Its patterns end in a `)` that closes nothing.
    Case,
    /// `[[`, whose brackets may be a regular expression's.
    Test,
    Block,
}

impl<'a> Lifter<'a> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn next_before(&mut self, closer: char) -> Result<char> {
        self.next().ok_or_else(|| Error::missing(closer))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// A lifter for text that was cut out of this one's.
    fn over<'b>(&'b mut self, text: &'b str) -> Lifter<'b> {
        Lifter { rest: text, parts: self.parts, depth: self.depth }
    }

    fn deeper<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let result = if self.depth > MAX_NESTING { Err(Error::TooDeep) } else { body(self) };
        self.depth -= 1;
        result
    }

    /// Lifts commands up to the end of the text or, `in_substitution`, to the bracket that ends it.
    fn commands(&mut self, in_substitution: bool) -> Result<String> {
        let (mut out, mut open, mut pending) = (String::new(), Vec::new(), Vec::new());
        let mut at_word_start = true;
        loop {
            if at_word_start {
                let word = self.rest.split(BREAKS).next().unwrap_or_default();
                track_keyword(word, &out, &mut open);
                // The parser has no `select`, whose body runs on the same values as a `for`'s.
                if word == "select" && starts_command(&out) && self.eat(word) {
                    out.push_str("for");
                }
            }
            if self.depth + open.len() > MAX_NESTING {
                return Err(Error::TooDeep);
            }
            if out.len() > MAX_CODE {
                return Err(Error::TooLong);
            }
            if self.parts.len() > MAX_WORDS {
                return Err(Error::TooLarge);
            }
            if self.rest.is_empty() && !in_substitution {
                return Ok(out);
            }
            if self.eat("\\\n") {
                continue;
            }
            let c = self.next_before(')')?;
            match c {
                '#' if at_word_start => {
                    self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
                }
                '\n' => {
                    out.push(c);
                    for document in pending.drain(..) {
                        self.document(&document, in_substitution)?;
                    }
                }
                '<' if self.eat("<<") => out.push_str("<<<"),
                '<' if self.eat("<") => pending.push(self.document_start(&mut out)?),
                '(' if open.contains(&Open::Test) => {
                    open.push(Open::Bracket);
                    out.push(c);
                }
                '(' if is_arithmetic(self.rest) => self.arithmetic(&mut out)?,
                '(' => {
                    open.push(Open::Bracket);
                    out.push(c);
                }
                ')' => {
                    match open.iter().rposition(|open| matches!(open, Open::Bracket | Open::Case)) {
                        Some(index) if open[index] == Open::Bracket => open.truncate(index),
                        None if in_substitution => return Ok(out),
                        _ => {}
                    }
                    out.push(c);
                }
                _ => self.unquoted(c, &mut out)?,
            }
            at_word_start = BREAKS.contains(&c);
        }
    }

    /// Copies the piece of a word that starts with `c`.
    fn unquoted(&mut self, c: char, out: &mut String) -> Result<()> {
        match c {
            '\'' => self.single_quoted(false, out),
            '$' if self.eat("'") => {
                out.push(c);
                self.single_quoted(true, out)
            }
            '"' => {
                out.push(c);
                self.until('"', true, out)
            }
            _ => self.expanding(c, false, out),
        }
    }

    fn single_quoted(&mut self, has_escapes: bool, out: &mut String) -> Result<()> {
        out.push('\'');
        loop {
            let c = self.next_before('\'')?;
            out.push(c);
            match c {
                '\'' => return Ok(()),
                '\\' if has_escapes => out.extend(self.next()),
                _ => {}
            }
        }
    }

    /// Copies up to and including `closer`.
    fn until(&mut self, closer: char, quoted: bool, out: &mut String) -> Result<()> {
        loop {
            match self.next_before(closer)? {
                c if c == closer => break out.push(c),
                '\'' if quoted => out.push('\''),
                c if quoted && c != '"' => self.expanding(c, quoted, out)?,
                c => self.unquoted(c, out)?,
            }
        }
        Ok(())
    }

    /// Copies the escape, expansion or plain character that starts with `c`.
    fn expanding(&mut self, c: char, quoted: bool, out: &mut String) -> Result<()> {
        match c {
            '\\' if self.eat("\n") => {}
            '\\' => out.extend([c, self.next().unwrap_or(c)]),
            '`' => {
                let source = self.backquoted()?;
                let text = self.over(&source).deeper(|inner| inner.commands(false))?;
                mark(self.parts, Part::Command(text), out);
            }
            '$' if self.eat("$") => out.push_str("$$"),
            '$' if self.eat("{") => {
                out.push_str("${");
                self.deeper(|this| this.until('}', quoted, out))?;
            }
            '$' if self.eat("(") => {
                if is_arithmetic(self.rest) {
                    out.push(c);
                    return self.arithmetic(out);
                }
                let text = self.deeper(|this| this.commands(true))?;
                mark(self.parts, Part::Command(text), out);
            }
            _ => out.push(c),
        }
        Ok(())
    }

    fn backquoted(&mut self) -> Result<String> {
        let mut source = String::new();
        loop {
            match self.next_before('`')? {
                '`' => return Ok(source),
                '\\' if self.rest.starts_with(['`', '\\', '$']) => source.extend(self.next()),
                c => source.push(c),
            }
        }
    }

    /// Copies a bracketed expression, in which `<<` is a shift, from after its opening bracket.
    fn arithmetic(&mut self, out: &mut String) -> Result<()> {
        out.push('(');
        loop {
            match self.next_before(')')? {
                ')' => break out.push(')'),
                '(' => self.deeper(|this| this.arithmetic(out))?,
                c => self.unquoted(c, out)?,
            }
        }
        Ok(())
    }

    /// Reads the delimiter after `<<`, and writes a here-string of a marker in its place.
    fn document_start(&mut self, out: &mut String) -> Result<Pending> {
        let strips_tabs = self.eat("-");
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let (mut delimiter, mut expands) = (String::new(), true);
        while !self.rest.starts_with(BREAKS)
            && let Some(c) = self.next()
        {
            expands &= !matches!(c, '\'' | '"' | '\\');
            match c {
                '\'' | '"' => {
                    while !self.eat(c.encode_utf8(&mut [0])) {
                        delimiter.push(self.next_before(c)?);
                    }
                }
                '\\' => delimiter.extend(self.next()),
                _ => delimiter.push(c),
            }
        }
        if delimiter.is_empty() && expands {
            return Err(Error::syntax("a here-document has no delimiter"));
        }
        out.push_str("<<<");
        let index = mark(self.parts, Part::Document { body: String::new(), expands: false }, out);
        Ok(Pending { index, delimiter, expands, strips_tabs })
    }

    /// Reads a here-document's body. As in bash, the end of the text also ends it.
    fn document(&mut self, pending: &Pending, in_substitution: bool) -> Result<()> {
        let mut body = String::new();
        while !self.rest.is_empty() {
            if pending.strips_tabs {
                self.rest = self.rest.trim_start_matches('\t');
            }
            if let Some(after) = self.rest.strip_prefix(&pending.delimiter)
                && (after.is_empty()
                    || after.starts_with('\n')
                    || in_substitution && after.starts_with(')'))
            {
                self.rest = after.strip_prefix('\n').unwrap_or(after);
                break;
            }
            let end = self.rest.find('\n').map_or(self.rest.len(), |index| index + 1);
            body.push_str(&self.rest[..end]);
            self.rest = &self.rest[end..];
        }
        if pending.expands {
            let (mut inner, mut lifted) = (self.over(&body), String::new());
            while let Some(c) = inner.next() {
                inner.expanding(c, true, &mut lifted)?;
            }
            body = lifted;
        }
        self.parts[pending.index] = Rc::new(Part::Document { body, expands: pending.expands });
        Ok(())
    }
}

/// Updates `open` for a word that follows the text `before`.
fn track_keyword(word: &str, before: &str, open: &mut Vec<Open>) {
    let (construct, begins) = match word {
        "case" | "esac" => (Open::Case, word == "case"),
        "[[" | "]]" => (Open::Test, word == "[["),
        "{" | "if" | "do" => (Open::Block, true),
        "}" | "fi" | "done" => (Open::Block, false),
        _ => return,
    };
    if !begins {
        open.pop_if(|last| *last == construct);
    } else if starts_command(before) {
        open.push(construct);
    }
}

/// Whether a word after this text is a command's first.
fn starts_command(before: &str) -> bool {
    let previous = before.trim_end_matches([' ', '\t']).rsplit(BREAKS).next().unwrap_or_default();
    previous.is_empty() || leads_command(previous)
}

/// Whether a command follows this keyword.
pub fn leads_command(word: &str) -> bool {
    matches!(word, "{" | "!" | "if" | "then" | "elif" | "else" | "while" | "until" | "do" | "time")
}

/// Whether the text after a `(` continues `(…))`, which is arithmetic and not two subshells.
fn is_arithmetic(rest: &str) -> bool {
    let Some(inner) = rest.strip_prefix('(') else {
        return false;
    };
    let mut depth = 0_usize;
    for (index, bracket) in inner.match_indices(['(', ')']) {
        match (bracket, depth) {
            (")", 0) => return inner[index + 1..].starts_with(')'),
            (")", _) => depth -= 1,
            _ => depth += 1,
        }
    }
    false
}
