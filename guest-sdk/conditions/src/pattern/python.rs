//! Rewrites a pattern from Python's dialect into ECMAScript's, in its Unicode mode.

use std::mem;

type Result<T> = std::result::Result<T, String>;

const WORD: &str = r"\p{L}\p{N}_";

/// The most `|`s in a pattern. The engine compiles them by recursion, and in quadratic time.
const MAX_BARS: usize = 1024;

pub struct Translation {
    pub text: String,
    pub ignores_case: bool,
    /// Every match has one of these in it, once it is in lower case.
    pub clues: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    dot_all: bool,
    multiline: bool,
    verbose: bool,
    /// Whether `\w`, `\d` and `\b` know more than ASCII.
    wide: bool,
}

struct Group {
    start: usize,
    outer: Flags,
    is_atomic: bool,
}

#[derive(Default)]
struct Run {
    characters: String,
    /// In the translation.
    start: usize,
}

#[derive(Default)]
struct Translator<'a> {
    rest: &'a str,
    text: String,
    flags: Flags,
    ignores_case: bool,
    groups: Vec<Group>,
    /// Of each group that captures. All are named `gN` in the translation, which has more groups.
    names: Vec<&'a str>,
    atomics: usize,
    bars: usize,
    /// Where the last thing that can be repeated starts in `text`.
    atom: usize,
    /// Whether it has a back-reference, which holds only if groups are matched from left to right.
    refers: bool,
    /// Where the current branch at the top starts in `text`.
    branch: usize,
    /// The plain characters that have just been passed, and the longest such run in this branch.
    run: Run,
    clue: Run,
    clues: Vec<String>,
}

pub fn translate(source: &str, wide: bool) -> Result<Translation> {
    let flags = Flags { wide, ..Flags::default() };
    let mut this = Translator { rest: source, flags, ..Translator::default() };
    while let Some(c) = this.next() {
        this.step(c)?;
    }
    if !this.groups.is_empty() {
        return Err("a `(` is not closed".into());
    }
    this.end_branch();
    Ok(Translation { text: this.text, ignores_case: this.ignores_case, clues: this.clues })
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: char) -> Result<&'a str> {
        let found;
        (found, self.rest) = self.rest.split_once(end).ok_or(format!("a `{end}` is missing"))?;
        Ok(found)
    }

    fn step(&mut self, c: char) -> Result<()> {
        match c {
            ' ' | '\t' | '\n' | '\r' if self.flags.verbose => {}
            '#' if self.flags.verbose => {
                self.rest = self.rest.split_once('\n').unwrap_or_default().1
            }
            '(' => self.open()?,
            ')' => {
                let group = self.groups.pop().ok_or("a `)` closes nothing")?;
                (self.atom, self.flags) = (group.start, group.outer);
                self.text.push(')');
                if group.is_atomic {
                    self.make_atomic();
                }
            }
            '|' if self.bars == MAX_BARS => return Err(format!("it has more than {MAX_BARS} `|`")),
            '|' => {
                self.bars += 1;
                if self.groups.is_empty() {
                    self.end_branch();
                }
                self.text.push('|');
            }
            '*' | '+' | '?' => self.repeat(&c.to_string()),
            '{' => match self.counts() {
                Some(counts) => self.repeat(&counts),
                None => self.literal(c),
            },
            '.' => self.put(if self.flags.dot_all { "[^]" } else { r"[^\n]" }),
            '^' => self.put(if self.flags.multiline { r"(?<![^\n])" } else { "^" }),
            '$' => self.put(if self.flags.multiline { r"(?![^\n])" } else { r"(?=\n?$)" }),
            '[' => {
                let class = self.class()?;
                self.put(&class);
            }
            '\\' => self.escape()?,
            _ => self.literal(c),
        }
        Ok(())
    }

    fn put(&mut self, atom: &str) {
        self.end_run();
        self.atom = self.text.len();
        self.text += atom;
    }

    fn literal(&mut self, c: char) {
        if c.is_ascii() && self.groups.is_empty() {
            if self.run.characters.is_empty() {
                self.run.start = self.text.len();
            }
            self.run.characters.push(c);
        } else {
            self.end_run();
        }
        self.atom = self.text.len();
        self.text += &spelt(c);
    }

    fn end_run(&mut self) {
        let run = mem::take(&mut self.run);
        if run.characters.len() > self.clue.characters.len() {
            self.clue = run;
        }
    }

    /// Puts the branch's clue first, and looks behind that for the rest. A search then tries only
    /// where the clue is, so `.*x` or `\w+x` costs no more than `x`.
    fn end_branch(&mut self) {
        self.end_run();
        let Run { characters, start } = mem::take(&mut self.clue);
        if start > self.branch && !characters.is_empty() && !self.refers {
            let clue = String::from_iter(characters.chars().map(spelt));
            self.text.insert(start + clue.len(), ')');
            self.text.insert_str(self.branch, &format!("{clue}(?<="));
        }
        self.clues.push(characters.to_ascii_lowercase());
        (self.atom, self.branch) = (self.text.len(), self.text.len() + 1);
    }

    fn repeat(&mut self, quantifier: &str) {
        self.run.characters.pop();
        self.end_run();
        // A look-around can be repeated only in a group.
        if self.text[self.atom..].starts_with("(?") && self.text.ends_with(')') {
            self.text.insert_str(self.atom, "(?:");
            self.text.push(')');
        }
        let atom = &self.text[self.atom..];
        let is_single = atom.starts_with(['[', '\\']) && !["\\b", "\\B"].contains(&atom)
            || atom == format!("(?:(?-i:[{WORD}]))");
        let single = (is_single && self.groups.is_empty() && self.atom == self.branch)
            .then(|| atom.to_owned());
        self.text += quantifier;
        if self.eat("?") {
            self.text.push('?');
        } else if self.eat("+") {
            return self.make_atomic();
        }
        // A search would go through a leading run again from each of its characters.
        match single {
            Some(_) if quantifier == "*" && !self.rest.starts_with(['*', '+', '?', '{']) => {
                self.text.truncate(self.atom)
            }
            Some(single) if quantifier == "+" || quantifier.ends_with(",}") => {
                self.text.insert_str(self.atom, &format!("(?<!{single})"));
            }
            _ => {}
        }
    }

    /// What a look-ahead has matched is never given back.
    fn make_atomic(&mut self) {
        (self.atomics, self.refers) = (self.atomics + 1, true);
        let (atom, number) = (self.text.split_off(self.atom), self.atomics);
        self.text += &format!(r"(?:(?=(?<a{number}>{atom}))\k<a{number}>)");
    }

    /// After a `{`, which is otherwise text.
    fn counts(&mut self) -> Option<String> {
        let (counts, rest) = self.rest.split_once('}')?;
        let digits = counts.replacen(',', "", 1);
        (!counts.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| {
            self.rest = rest;
            format!("{{{}{counts}}}", if counts.starts_with(',') { "0" } else { "" })
        })
    }

    fn open(&mut self) -> Result<()> {
        let (outer, is_atomic) = (self.flags, self.eat("?>"));
        let kept =
            ["?:", "?=", "?!", "?<=", "?<!"].into_iter().find(|kind| self.rest.starts_with(kind));
        let kind = if is_atomic {
            "?:".into()
        } else if let Some(kind) = kept {
            self.eat(kind);
            kind.into()
        } else if self.eat("?#") {
            return self.until(')').map(drop);
        } else if self.eat("?P=") {
            let name = self.until(')')?;
            let index = self.names.iter().position(|known| *known == name);
            return self.refer(index.ok_or(format!("no group is named `{name}`"))? + 1);
        } else if self.rest.starts_with("?P<") || !self.eat("?") {
            let is_named = self.eat("?P<");
            let name = if is_named { self.until('>')? } else { "" };
            self.names.push(name);
            format!("?<g{}>", self.names.len())
        } else {
            let Some(kind) = self.set_flags()? else { return Ok(()) };
            kind
        };
        self.put(&format!("({kind}"));
        self.groups.push(Group { start: self.atom, outer, is_atomic });
        Ok(())
    }

    /// After `(?`. It gives the start of the group that they are for, if they are for one.
    fn set_flags(&mut self) -> Result<Option<String>> {
        let (mut is_on, mut case) = (true, "");
        loop {
            match self.next().ok_or("a `(` is not closed")? {
                '-' => is_on = false,
                'i' => case = if is_on { "i" } else { "-i" },
                's' => self.flags.dot_all = is_on,
                'm' => self.flags.multiline = is_on,
                'x' => self.flags.verbose = is_on,
                'a' => self.flags.wide = false,
                'u' => {}
                ':' => return Ok(Some(format!("?{case}:"))),
                ')' if is_on => {
                    self.ignores_case |= case == "i";
                    return Ok(None);
                }
                other => return Err(format!("`(?{other}` is not supported")),
            }
        }
    }

    fn refer(&mut self, number: usize) -> Result<()> {
        self.refers = true;
        self.put(&format!(r"\k<g{number}>"));
        if number > self.names.len() { Err(format!("there is no group {number}")) } else { Ok(()) }
    }

    fn escape(&mut self) -> Result<()> {
        let digits = self.rest.bytes().take(3).take_while(u8::is_ascii_digit).count();
        if digits > 0 && !self.rest.starts_with('0') && digits < 3 {
            let number;
            (number, self.rest) = self.rest.split_at(digits);
            return self.refer(number.parse().unwrap_or_default());
        }
        let word = format!("(?-i:[{WORD}])");
        match (self.next().ok_or(r"it ends in a `\`")?, self.flags.wide) {
            ('A', _) => self.put("^"),
            ('Z' | 'z', _) => self.put("$"),
            ('b', true) => self.put(&format!("(?:(?<={word})(?!{word})|(?<!{word})(?={word}))")),
            ('B', true) => self.put(&format!("(?:(?<={word})(?={word})|(?<!{word})(?!{word}))")),
            ('w', true) => self.put(&word),
            ('W', true) => self.put(&format!("(?-i:[^{WORD}])")),
            (c @ ('b' | 'B'), false) => self.put(&format!(r"\{c}")),
            (c, _) => match self.set(c) {
                Some(set) => self.put(&set),
                None => self.escaped(c).map(|c| self.literal(c))?,
            },
        }
        Ok(())
    }

    /// The set of characters that an escape stands for, as it is written in brackets.
    fn set(&self, c: char) -> Option<String> {
        Some(match (c, self.flags.wide) {
            ('w', true) => WORD.into(),
            ('d', true) => r"\p{Nd}".into(),
            ('D', true) => r"\P{Nd}".into(),
            ('w' | 'W' | 'd' | 'D' | 's' | 'S', _) => format!(r"\{c}"),
            _ => return None,
        })
    }

    /// The one character that an escape stands for.
    fn escaped(&mut self, c: char) -> Result<char> {
        let (radix, first, length) = match c {
            'x' => (16, 0, 2),
            'u' => (16, 0, 4),
            'U' => (16, 0, 8),
            '0'..='7' => {
                let more = self.rest.chars().take(2).take_while(|c| c.is_digit(8)).count();
                (8, c as u32 - '0' as u32, more)
            }
            _ if !c.is_ascii_alphanumeric() => return Ok(c),
            // These are the characters 7 to 13.
            _ => {
                let code = "abtnvfr".find(c).ok_or(format!(r"`\{c}` is not an escape"))?;
                return Ok(char::from(7 + code as u8));
            }
        };
        let code = (0..length)
            .try_fold(first, |code, _| Some(code * radix + self.next()?.to_digit(radix)?));
        code.and_then(char::from_u32)
            .ok_or(format!(r"`\{c}` is not followed by a character's code"))
    }

    /// After a `[`.
    fn class(&mut self) -> Result<String> {
        let mut class = String::from(if self.eat("^") { "[^" } else { "[" });
        let (start, mut can_start_range) = (class.len(), false);
        loop {
            let c = self.next().ok_or("a `[` is not closed")?;
            let is_range = c == '-' && can_start_range && !self.rest.starts_with(']');
            can_start_range = !is_range && !class.ends_with('-');
            class += &match c {
                ']' if class.len() > start => return Ok(class + "]"),
                '-' if is_range => "-".into(),
                '\\' => {
                    let c = self.next().ok_or("a `[` is not closed")?;
                    let set = self.set(c).inspect(|_| can_start_range = false);
                    set.map_or_else(|| self.escaped(c).map(spelt), Ok)?
                }
                _ => spelt(c),
            };
        }
    }
}

/// A character as it is text anywhere in a pattern.
fn spelt(c: char) -> String {
    if c.is_alphanumeric() { c.into() } else { format!(r"\u{{{:x}}}", c as u32) }
}
