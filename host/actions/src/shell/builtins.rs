//! The builtins that change the shell's own state, and the ways in which programs do.

use std::rc::Rc;

use hookcage_contract::Input;

use super::scope::Directory;
use super::{Result, Shell, Stream, Word, escapes};
use crate::machine::clean;
use crate::options;

/// The longest working directory, in bytes.
const MAX_PATH: usize = 4096;

/// The most folders in it, since each `cd` goes through all of them.
const MAX_FOLDERS: usize = 64;

/// `printf` repeats its format for each value. Past this many bytes its output is left unknown.
const MAX_PRINTED: usize = 16 << 20;

impl Shell<'_> {
    /// Follows `name` if it is a builtin that matters, and returns its output.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        args: &[Word],
        stdin: &Stream,
    ) -> Result<Option<Stream>> {
        let is_option = |word: &&Word| word.len() > 1 && word.text().starts_with('-');
        let mut operands = args.iter().filter(|word| !is_option(word));
        let mut printed = Word::EMPTY;
        match name {
            "cd" => self.cd(operands.next()),
            "pushd" => {
                Rc::make_mut(&mut self.scope.pushed_directories).push(self.scope.directory.clone());
                self.cd(operands.next());
            }
            "popd" => {
                if let Some(directory) = Rc::make_mut(&mut self.scope.pushed_directories).pop() {
                    self.scope.directory = directory;
                }
            }
            "export" => {
                for name in operands.map(Word::text) {
                    if self.scope.get(&name).is_some() {
                        self.scope.variable(&name).exported = true;
                    }
                }
            }
            "unset" => operands.for_each(|name| self.scope.variable(&name.text()).values.clear()),
            "read" => self.read_line(args, stdin),
            "mapfile" | "readarray" => {
                let input = self.as_word(stdin);
                let name = operands.next_back().map_or("MAPFILE".into(), Word::text);
                self.scope.variable(&name).values = input.trim_end('\n').split(|c| c == '\n');
            }
            ":" | "true" | "false" => {}
            "set" => self.set(args),
            "exit" | "return" | "break" | "continue" => self.scope.has_left = true,
            "source" | "." => {
                // fish's reads its input if it is given no file.
                let input = Word::literal("/dev/stdin");
                let file = operands.next().unwrap_or(&input);
                let code =
                    if file.text() == "/dev/stdin" { stdin.clone() } else { self.read(file)? };
                self.sourced.join(code.flow.clone());
                return self.eval_stream(&code, file.text(), &Stream::UNKNOWN).map(Some);
            }
            "test" | "[" => return Ok(Some(self.test(args))),
            "shift" => {
                let count =
                    operands.next().and_then(|count| count.text().parse().ok()).unwrap_or(1);
                self.scope.arguments = self.scope.arguments.get(count..).unwrap_or_default().into();
            }
            "eval" => return self.eval(&Word::join(args, " "), stdin).map(Some),
            "trap" => {
                if let (Some(code), Some(_signal)) = (operands.next(), operands.next()) {
                    self.subshell(|shell| shell.eval(code, stdin))?;
                }
            }
            "pwd" => printed = self.scope.directory.path.line(),
            "echo" => printed = echo(args),
            "printf" => {
                let flow = self.printed_flow(args);
                let text = printf(args).unwrap_or_else(|| self.carrier(flow.clone()));
                return Ok(Some(Stream::new(Input::Unknown, Some(text), flow)));
            }
            _ => return Ok(None),
        }
        Ok(Some(Stream {
            flow: self.printed_flow(std::slice::from_ref(&printed)),
            ..Stream::of(printed)
        }))
    }

    fn set(&mut self, args: &[Word]) {
        for (index, word) in args.iter().map(Word::text).enumerate() {
            if word == "--" {
                self.scope.arguments = args[index + 1..].into();
                return;
            }
            let sets = |letter, name| {
                word.starts_with(['-', '+'])
                    && (word.contains(letter)
                        || args.get(index + 1).is_some_and(|next| next.text() == name))
            };
            if sets('u', "nounset") {
                self.scope.refuses_unset = word.starts_with('-');
            }
            if sets('e', "errexit") {
                self.scope.stops_on_error = word.starts_with('-');
            }
            if word.ends_with('o')
                && args.get(index + 1).is_some_and(|next| next.text() == "pipefail")
            {
                self.scope.fails_pipes = word.starts_with('-');
            }
        }
    }

    fn read_line(&mut self, args: &[Word], stdin: &Stream) {
        let args = options::sort(args, "-d -i -n -N -p -t -u", false);
        let line = stdin
            .text
            .as_ref()
            .map(|text| text.split_once('\n').map_or(text.clone(), |(line, _)| line));
        match (&args.operands[..], line) {
            ([name], Some(line)) if !args.has("-a -n -N -u") => self.scope.set(&name.text(), line),
            ([names @ .., name], None) => {
                names.iter().for_each(|name| self.forget(&name.text()));
                let line = self.carrier(stdin.flow.clone());
                self.scope.set(&name.text(), line);
            }
            (names, _) => names.iter().for_each(|name| self.forget(&name.text())),
        }
    }

    /// Notes that a variable has a value, and that it is not known.
    pub(super) fn forget(&mut self, name: &str) {
        self.scope.set(name, Word::opaque(&format!("${name}")));
    }

    /// Changes directory as `cd` does, which goes home if it is given nothing.
    pub fn cd(&mut self, target: Option<&Word>) {
        let home = self.scope.value("HOME").unwrap_or_default();
        let target = target.unwrap_or(&home);
        let next = if target.text() == "-" {
            self.scope.previous_directory.clone().unwrap_or(Directory::unknown("$OLDPWD"))
        } else {
            let path = self.absolute(target);
            let known = path.known().map(|known| clean(&known));
            let depth = known.as_ref().map_or(0, |known| known.matches('/').count());
            match known {
                Some(known) if known.len() > MAX_PATH || depth > MAX_FOLDERS => {
                    let limit = format!(
                        "it enters a path of over {MAX_FOLDERS} folders or {MAX_PATH} bytes"
                    );
                    self.actions.unknown(hookcage_contract::Unresolved::Syntax, limit);
                    Directory::unknown("$PWD")
                }
                None if path.len() > MAX_PATH => Directory::unknown("$PWD"),
                Some(known) if path.glob().is_none() => Directory::at(&known),
                _ => Directory { path, if_unset: self.absolute_if_unset(target) },
            }
        };
        self.scope.previous_directory = Some(std::mem::replace(&mut self.scope.directory, next));
    }

    /// Sets a variable for the programs that are started from here on.
    pub fn export(&mut self, name: &str, value: Word) {
        self.scope.export(name, value);
    }

    /// A variable as the command would expand it.
    pub fn variable(&self, name: &str) -> Word {
        self.scope.value(name).unwrap_or_else(|| Word::new(super::Kind::Unset, &format!("${name}")))
    }
}

fn echo(args: &[Word]) -> Word {
    let is_flags = |word: &&Word| {
        word.text()
            .strip_prefix('-')
            .is_some_and(|flags| !flags.is_empty() && flags.chars().all(|c| "neE".contains(c)))
    };
    let flags: Vec<_> = args.iter().take_while(is_flags).map(Word::text).collect();
    let has = |flag| flags.iter().any(|flags| flags.contains(flag));
    let mut text = Word::join(&args[flags.len()..], " ");
    if has('e')
        && let Some(known) = text.known()
    {
        text = Word::literal(&escapes::decode(&known));
    }
    if has('n') { text } else { text.line() }
}

/// What `printf` prints, for a format with no conversion but `%s`.
fn printf(args: &[Word]) -> Option<Word> {
    let (format, values) = args.split_first()?;
    let format = escapes::decode(&format.known()?);
    let parts: Vec<_> = format.split("%s").map(Word::literal).collect();
    let repeats = values.len().div_ceil((parts.len() - 1).max(1)).max(1);
    if format.starts_with('-')
        || format.replace("%s", "").contains('%')
        || format.len() * repeats > MAX_PRINTED
    {
        return None;
    }
    let (mut printed, mut values) = (Word::EMPTY, values.iter());
    for _ in 0..if parts.len() == 1 { 1 } else { repeats } {
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                printed.append(values.next().unwrap_or(&Word::EMPTY));
            }
            printed.append(part);
        }
    }
    Some(printed)
}
