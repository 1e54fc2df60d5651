//! Turns a program into a tree of tokens that has the same shape in every language.

mod strings;

use crate::Language::{self, *};
use crate::{MAX_DEPTH, listed};

/// Signs of more than one character, longest first.
const SIGNS: &[&str] = &[
    "===", "!==", "...", "==", "!=", "<=", ">=", "=>", "->", "::", "?.", "&.", "&&", "||", "??",
    "+=", ".=", "/=", ":=", "=~", "!~", "..", "++", "--",
];
/// The words after which `/` starts a regular expression.
const BEFORE_OPERAND: &str = "return if elsif unless while until and or not when split grep print";

pub enum Token<'a> {
    /// A word or number, with its sigil.
    Name(&'a str),
    /// Punctuation, or the `\n` that ends a statement.
    Sign(&'a str),
    Text(String),
    Group(Bracket, Vec<Token<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
    /// Python's indented lines, or Ruby's lines up to `end`.
    Block,
    /// A string with expressions in it.
    Quote,
    /// A string that is run by the shell.
    Command,
}

impl<'a> Token<'a> {
    /// How a name or sign is spelled.
    pub fn word(&self) -> &'a str {
        match self {
            Token::Name(word) | Token::Sign(word) => word,
            _ => "",
        }
    }

    /// Whether it is one of these names or signs.
    pub fn is(&self, words: &str) -> bool {
        listed(words, self.word())
    }
}

/// What ends a run of tokens.
#[derive(Clone, Copy, PartialEq)]
enum Until {
    /// `)` or `]`.
    Bracket,
    Brace,
    /// The end of a field in an f-string.
    Field,
    /// A line that is indented less than this.
    Dedent(usize),
    /// Ruby's `end`.
    End,
}

struct Lexer<'a> {
    language: Language,
    rest: &'a str,
    /// What follows the here-documents that this line has opened.
    after_documents: Option<&'a str>,
    depth: usize,
    is_whole: bool,
}

/// The tokens, and whether they are all there. They end at a bracket that is nested too deep.
pub fn tokens(language: Language, code: &str) -> (Vec<Token<'_>>, bool) {
    let rest = code.trim_start_matches('\u{feff}').trim_start_matches("<?php");
    let mut lexer = Lexer { language, rest, after_documents: None, depth: 0, is_whole: true };
    (lexer.sequence(Until::Dedent(0)), lexer.is_whole)
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Lexer<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()))
    }

    fn next(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|c| _ = self.take(c.len_utf8()))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn skip_past(&mut self, end: &str) {
        self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
    }

    fn group(&mut self, bracket: Bracket, until: Until) -> Token<'a> {
        if self.depth == MAX_DEPTH {
            (self.rest, self.after_documents, self.is_whole) = ("", None, false);
        }
        self.depth += 1;
        let tokens = self.sequence(until);
        self.depth -= 1;
        Token::Group(bracket, tokens)
    }

    fn sequence(&mut self, until: Until) -> Vec<Token<'a>> {
        let language = self.language;
        let slashes = matches!(language, JavaScript | Php);
        let mut tokens: Vec<Token> = Vec::new();
        // Whether this is the first line of a Ruby statement that runs to `end`.
        let mut heading = false;
        while let Some(c) = self.rest.chars().next() {
            let last = tokens.last();
            let token = match c {
                '\n' | ';' if std::mem::take(&mut heading) => {
                    self.group(Bracket::Block, Until::End)
                }
                '\n' => match self.end_line(until, &mut tokens) {
                    true => continue,
                    false => break,
                },
                _ if c.is_whitespace() => {
                    self.next();
                    continue;
                }
                '\\' if self.eat("\\\n") || self.eat("\\\r\n") => continue,
                '#' | '/' if c == '#' && language != JavaScript || slashes && self.eat("//") => {
                    self.take_while(|c| c != '\n');
                    continue;
                }
                '/' if slashes && self.eat("/*") => {
                    self.skip_past("*/");
                    continue;
                }
                ':' | '!' if until == Until::Field && !self.rest.starts_with("!=") => {
                    self.take_while(|c| c != '}');
                    continue;
                }
                ')' | ']' | '}' => {
                    self.next();
                    match until {
                        Until::Bracket | Until::Brace | Until::Field => break,
                        _ => continue,
                    }
                }
                '(' if self.eat("(") => self.group(Bracket::Round, Until::Bracket),
                '[' if self.eat("[") => self.group(Bracket::Square, Until::Bracket),
                '{' if self.eat("{") => self.group(Bracket::Curly, Until::Brace),
                _ if let Some(literal) = self.literal(c, last) => literal,
                _ if in_name(c) || c == '$' || c == '@' && matches!(language, Perl | Ruby) => {
                    let name = self.name();
                    let member = last.is_some_and(|last| last.is(". &. -> :: : -"));
                    match (language, name) {
                        (Python, _) => self.prefixed(name).unwrap_or(Token::Name(name)),
                        _ if member => Token::Name(name),
                        (Perl | Ruby, "__END__" | "__DATA__") => break,
                        (Perl, _) => self.perl_quote(name).unwrap_or(Token::Name(name)),
                        (Ruby, _) if self.rest.starts_with(':') => Token::Name(name),
                        (Ruby, "end") if until == Until::End => break,
                        (Ruby, "do" | "begin") | (Ruby, "then") if heading || name != "then" => {
                            heading = false;
                            self.group(Bracket::Block, Until::End)
                        }
                        (Ruby, _) => {
                            heading |=
                                listed("if unless while until for def class module case", name)
                                    && last.is_none_or(|last| last.is("\n ; = | else"));
                            Token::Name(name)
                        }
                        _ => Token::Name(name),
                    }
                }
                _ => {
                    let sign = SIGNS.iter().find(|sign| self.rest.starts_with(**sign));
                    Token::Sign(self.take(sign.map_or(c.len_utf8(), |sign| sign.len())))
                }
            };
            tokens.push(token);
        }
        tokens
    }

    fn name(&mut self) -> &'a str {
        let start = self.rest;
        let sigil = self.next() == Some('$');
        let language = self.language;
        if self.take_while(|c| in_name(c) || c == '$' && language == JavaScript).is_empty()
            && sigil
            && matches!(language, Perl | Ruby)
            && self.rest.starts_with(['#', '\'', '"', '`', '/', ';', ',', '.', '\\'])
        {
            self.next();
        }
        if language == Ruby && !self.rest.starts_with("!=") {
            _ = self.eat("?") || self.eat("!");
        }
        &start[..start.len() - self.rest.len()]
    }

    /// Passes a line break, unless the block ends at it.
    fn end_line(&mut self, until: Until, tokens: &mut Vec<Token<'a>>) -> bool {
        let pending = self.after_documents.take().filter(|after| after.len() < self.rest.len());
        let line = pending.unwrap_or(&self.rest[1..]);
        let code = line.trim_start_matches([' ', '\t', '\r']);
        let indent = line.len() - code.len();
        let blank = code.starts_with(['\n', '#']) || code.starts_with("//");
        if !blank && matches!(until, Until::Dedent(own) if indent < own) {
            return false;
        }
        self.rest = code;
        let open = |last: &Token| last.is(", . = + += => && || ? : ??");
        match (self.language, until) {
            _ if blank => {}
            (Perl | Ruby, _) if line.starts_with("=begin") => self.skip_past("\n=end"),
            (Perl, _) if line.starts_with("=pod") || line.starts_with("=head") => {
                self.skip_past("\n=cut")
            }
            (Python, Until::Dedent(own))
                if indent > own && tokens.last().is_some_and(|t| t.is(":")) =>
            {
                tokens.push(self.group(Bracket::Block, Until::Dedent(indent)));
            }
            (Python, Until::Dedent(_)) => tokens.push(Token::Sign("\n")),
            (Python | Perl | Php, _) | (_, Until::Bracket) => {}
            _ if tokens.last().is_none_or(open) || code.starts_with(['.', '?', ':', '+', '{']) => {}
            _ => tokens.push(Token::Sign("\n")),
        }
        true
    }
}

/// Whether an operand, and not an operator, comes after `last`.
fn expects_operand(last: Option<&Token>) -> bool {
    last.is_none_or(|last| {
        matches!(last, Token::Sign(_)) && !last.is("++ --") || last.is(BEFORE_OPERAND)
    })
}
