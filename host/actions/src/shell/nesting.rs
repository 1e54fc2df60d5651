//! Bounds the depth and the work of brush-parser's grammar, from the tokens that it is about to get.
//!
//! Where a word may or may not be a keyword, it is taken to begin a construct and not to end one.

use super::lift::leads_command;
use super::{Error, MAX_NESTING, Result};

/// The most operators in one `[[`, and the most `coproc`s in one text. Each is a level of the tree.
pub const MAX_LINKS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Bracket,
    Brace,
    If,
    /// From `while` or `until` to its `do`.
    Condition,
    Loop,
    Case,
    /// `[[`, with its operators so far.
    Test(usize),
}

#[derive(Default)]
pub struct Nesting<'a> {
    /// Each with how many times the parser may read what is in it.
    open: Vec<(Open, usize)>,
    /// The last two tokens, latest first.
    last: [&'a str; 2],
    /// Whether the last token surely ends a command.
    has_ended: bool,
    coprocesses: usize,
    /// Whether the pipeline so far has an `esac`.
    pub follows_case: bool,
    /// How many tokens the parser may read again.
    pub rereads: usize,
}

impl<'a> Nesting<'a> {
    pub fn take(&mut self, token: &'a str, is_operator: bool) -> Result<()> {
        let top = self.open.last().map(|(open, _)| *open);
        let reads = self.open.last().map_or(1, |(_, reads)| *reads);
        self.rereads += reads - 1;
        self.follows_case &= !is_operator || token == "|";
        let has_ended = std::mem::take(&mut self.has_ended);
        match (token, top) {
            // What fails in a test, in arithmetic or in `<(…)` is tried in a second way.
            ("(", _) if reads > 1 || ["(", "<", ">"].contains(&self.last[0]) => {
                self.open.push((Open::Bracket, 2 * reads));
            }
            ("(", _) => self.open.push((Open::Bracket, reads)),
            (")", _) => {
                let is_closed = |(open, _): &(Open, _)| matches!(open, Open::Bracket | Open::Case);
                if let Some(at) = self.open.iter().rposition(is_closed) {
                    self.open.truncate(at + usize::from(self.open[at].0 == Open::Case));
                }
                self.has_ended = true;
            }
            ("!" | "&&" | "||", _) => self.link()?,
            (";" | "&" | "\n" | ";;" | ";&" | ";;&", _) => self.has_ended = true,
            ("]]", Some(Open::Test(_))) => self.close(),
            ("}", Some(Open::Brace)) | ("fi", Some(Open::If)) | ("done", Some(Open::Loop))
                if has_ended =>
            {
                self.close();
            }
            ("esac", Some(Open::Case)) if has_ended => {
                self.close();
                self.follows_case = true;
            }
            _ if is_operator || !(has_ended || self.may_start_command()) => {}
            ("do", Some(Open::Condition)) => {
                self.open.pop();
                self.open.push((Open::Loop, reads));
            }
            ("do", _) => self.open.push((Open::Loop, reads)),
            ("while" | "until", _) => self.open.push((Open::Condition, reads)),
            ("{", _) => self.open.push((Open::Brace, reads)),
            ("if", _) => self.open.push((Open::If, reads)),
            // Its last arm is tried with a `;;` and then without.
            ("case", _) => self.open.push((Open::Case, 2 * reads)),
            ("[[", _) => self.open.push((Open::Test(0), 2 * reads)),
            ("coproc", _) => self.coprocesses += 1,
            _ => {}
        }
        self.last = [token, self.last[0]];
        if self.coprocesses > MAX_LINKS {
            return Err(Error::TooLinked);
        }
        if self.open.len() > MAX_NESTING {
            return Err(Error::TooDeep);
        }
        Ok(())
    }

    fn close(&mut self) {
        self.open.pop();
        self.has_ended = true;
    }

    fn link(&mut self) -> Result<()> {
        for (open, _) in &mut self.open {
            match open {
                Open::Test(MAX_LINKS..) => return Err(Error::TooLinked),
                Open::Test(links) => *links += 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn may_start_command(&self) -> bool {
        let [last, before] = self.last;
        matches!(last, "" | "(" | "|" | "|&" | "&&" | "||" | "coproc")
            || leads_command(last)
            || matches!(before, "function" | "coproc" | "for" | "time")
    }
}
