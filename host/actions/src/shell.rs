//! Follows a shell command without running it.
//!
//! The text is [lifted](lift), cut into [tokens], parsed by brush-parser, and walked in order.
//! Every branch is taken, and variables, functions and the working directory are tracked.

mod braces;
mod builtins;
mod conditions;
mod escapes;
mod expand;
mod flow;
mod lift;
mod nesting;
mod pieces;
mod redirect;
mod scope;
mod secret_files;
mod simple;
mod states;
mod stream;
mod targets;
mod tokens;
mod walk;
mod word;

use std::collections::BTreeMap;
use std::rc::Rc;

use brush_parser::ParserOptions;
pub(crate) use flow::Flow;
use hookcage_contract::{Delete, Unresolved};
use lift::Part;
pub use scope::PROJECT_VARIABLE;
pub(crate) use scope::Place;
use scope::{Directory, Scope};
pub(crate) use stream::Stream;
pub(crate) use targets::{Change, FRESH_FOLDER};
pub(crate) use word::{Kind, Word};

use crate::{Actions, Name, Surroundings};

/// The deepest nesting of brackets, blocks and substitutions in one text.
const MAX_NESTING: usize = 16;

/// The most steps from a command to the innermost one, through wrappers, subshells and scripts.
const MAX_DEPTH: usize = 96;

/// The most words that a command may expand to, over all its loops and calls.
const MAX_WORDS: usize = 200_000;

/// The most text that a command may expand to, in bytes.
const MAX_EXPANSION: usize = 256 << 20;

/// The most code that is parsed for a command, in bytes. Comments and here-documents are not code.
const MAX_CODE: usize = 1 << 20;

/// The most names in folders that are looked at for a command.
const MAX_NAMES: usize = 1_000_000;

/// Why shell text cannot be followed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Syntax(String),
    #[error("it is nested more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("it has more than {} operators in one test, or coprocesses", nesting::MAX_LINKS)]
    TooLinked,
    #[error("its wrappers and scripts are nested more than {MAX_DEPTH} deep")]
    TooWrapped,
    #[error("it expands to more than {MAX_WORDS} words or {} MiB", MAX_EXPANSION >> 20)]
    TooLarge,
    #[error("it has more than {} MiB of code", MAX_CODE >> 20)]
    TooLong,
    #[error("its patterns and folders have more than {MAX_NAMES} names to look at")]
    TooWide,
}

impl Error {
    fn syntax(cause: impl ToString) -> Self {
        Self::Syntax(cause.to_string())
    }

    fn missing(closer: char) -> Self {
        Self::Syntax(format!("a closing {closer} is missing"))
    }

    fn ambiguous() -> Self {
        Self::syntax("its quoting is ambiguous")
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A shell that records what it would do.
pub(crate) struct Shell<'a> {
    pub around: Surroundings<'a>,
    pub actions: &'a mut Actions,
    scope: Scope,
    /// The other [states](states) that the shell may be in, after a branch.
    others: Vec<Scope>,
    /// What the parts of words that are a command's output carry.
    flows: Vec<Flow>,
    /// The index of each of those, by where it comes from.
    carriers: BTreeMap<String, usize>,
    /// What the files that have been sourced carry, and so the variables that they set.
    pub sourced: Flow,
    /// What the command itself has put into files, by their paths.
    written: BTreeMap<String, Stream>,
    parts: Vec<Rc<Part>>,
    /// The functions being called, innermost last.
    calls: Vec<Call>,
    /// How many pipelines and background jobs the current command is in.
    forks: usize,
    /// How many `$(…)` it is in.
    substitutions: usize,
    /// The `run` actions of the programs that are being followed, innermost last.
    running: Vec<usize>,
    /// Files that a test has shown to be missing, wherever the current command runs at all.
    absent: Vec<String>,
    depth: usize,
    words_left: usize,
    bytes_left: usize,
    code_left: usize,
    names_left: usize,
}

/// A function, and how things stood when it was called.
struct Call {
    name: String,
    forks: usize,
    actions: usize,
}

/// Adds the actions of `source`. What cannot be followed becomes an unknown action.
pub(crate) fn analyse(source: &str, around: Surroundings, actions: &mut Actions) {
    follow(around, actions, |shell| shell.source(source, &Stream::INHERITED));
}

/// Adds those of a patch, which are the same whether a tool or a command applies it.
pub(crate) fn analyse_patch(text: &str, around: Surroundings, actions: &mut Actions) {
    follow(around, actions, |shell| crate::programs::apply(shell, text));
}

/// Adds the reads of the secret files that a search tool's `glob` picks out below an absolute `folder`.
pub(crate) fn analyse_search(
    folder: &str,
    glob: &str,
    around: Surroundings,
    actions: &mut Actions,
) {
    follow(around, actions, |shell| {
        let files = shell.secret_files_picked(&[Word::literal(folder)], glob)?;
        crate::programs::read(shell, &files, &Stream::SILENT)
    });
}

/// Adds the reads of a tool that sends an absolute path, which may be a folder's.
pub(crate) fn analyse_upload(path: &str, around: Surroundings, actions: &mut Actions) {
    follow(around, actions, |shell| {
        let mut sent = shell.read(&Word::literal(path))?.flow;
        sent.join(shell.read_env_files(&Word::literal(path))?);
        shell.send(&sent);
        Ok(Stream::SILENT)
    });
}

/// Adds a tool's delete, and those of the secret files that go with it.
pub(crate) fn analyse_delete(delete: Delete, around: Surroundings, actions: &mut Actions) {
    follow(around, actions, |shell| shell.take_away(delete).map(|()| Stream::SILENT));
}

fn follow(
    around: Surroundings,
    actions: &mut Actions,
    work: impl FnOnce(&mut Shell) -> Result<Stream>,
) {
    let mut shell = Shell {
        around,
        actions,
        scope: Scope::new(around),
        parts: Vec::new(),
        others: Vec::new(),
        flows: Vec::new(),
        carriers: BTreeMap::new(),
        sourced: Flow::NONE,
        written: BTreeMap::new(),
        calls: Vec::new(),
        forks: 0,
        substitutions: 0,
        running: Vec::new(),
        absent: Vec::new(),
        depth: 0,
        words_left: MAX_WORDS,
        bytes_left: MAX_EXPANSION,
        code_left: MAX_CODE,
        names_left: MAX_NAMES,
    };
    match work(&mut shell) {
        Ok(output) => shell.show(&output.flow),
        Err(error) => shell.actions.unknown(Unresolved::Syntax, error.to_string()),
    }
}

impl Shell<'_> {
    /// Follows a word as shell text, in this shell.
    pub fn eval(&mut self, code: &Word, stdin: &Stream) -> Result<Stream> {
        self.require(code);
        if !code.is_known() {
            self.actions.unknown(Unresolved::Program, code.text());
        }
        self.source(&code.as_code(), stdin)
    }

    /// Follows `code` as shell text if that is known, in this shell. `name` says where it is from.
    pub fn eval_stream(&mut self, code: &Stream, name: String, stdin: &Stream) -> Result<Stream> {
        match &code.text {
            Some(text) => self.eval(text, stdin),
            None => {
                self.execute(&code.flow, name);
                Ok(Stream::UNKNOWN)
            }
        }
    }

    fn source(&mut self, source: &str, stdin: &Stream) -> Result<Stream> {
        let lifted = lift::lift(source, &mut self.parts);
        let followed = lifted.and_then(|text| self.lifted(&text, stdin));
        self.recover(followed)
    }

    fn lifted(&mut self, text: &str, stdin: &Stream) -> Result<Stream> {
        self.charge_code(text.len())?;
        let (tokens, rereads) = tokens::tokens(text, &mut self.parts)?;
        self.charge(rereads, 0)?;
        let program = brush_parser::parse_tokens(&tokens, &ParserOptions::default())
            .map_err(Error::syntax)?;
        self.nested(|shell| {
            let lists = program.complete_commands.iter().flat_map(|list| &list.0);
            shell.sequence(lists, stdin)
        })
    }

    /// Notes a syntax error and carries on, so that a broken part hides nothing after it.
    fn recover(&mut self, result: Result<Stream>) -> Result<Stream> {
        match result {
            Err(Error::Syntax(cause)) => {
                self.actions.unknown(Unresolved::Syntax, cause);
                Ok(Stream::UNKNOWN)
            }
            other => other,
        }
    }

    /// Runs `body` one level deeper.
    fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > MAX_DEPTH {
            return Err(Error::TooWrapped);
        }
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        result
    }

    /// Runs `body`, then undoes its changes to variables and the working directory.
    pub fn subshell<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = (self.scope.clone(), std::mem::take(&mut self.others));
        let result = self.nested(body);
        (self.scope, self.others) = outer;
        result
    }

    /// Follows `body` in a new shell process, with `arguments` as `$1` onwards.
    pub fn child_shell(
        &mut self,
        arguments: &[Word],
        body: impl FnOnce(&mut Self) -> Result<Stream>,
    ) -> Result<Stream> {
        self.subshell(|shell| {
            shell.scope.enter_child(arguments);
            body(shell)
        })
    }

    /// Follows `body` on another machine or in a container, starting in `directory`. Home is taken
    /// to have the same path there, so that what holds for `~` holds there too.
    pub fn elsewhere(
        &mut self,
        place: Place,
        directory: &Word,
        body: impl FnOnce(&mut Self) -> Result<Stream>,
    ) -> Result<Stream> {
        self.subshell(|shell| {
            shell.scope = Scope::new(shell.around);
            shell.scope.place = Some(Rc::new(place));
            shell.scope.directory =
                Directory { path: directory.clone(), if_unset: directory.if_unset() };
            body(shell)
        })
    }

    /// Counts work against the limits.
    pub fn charge(&mut self, words: usize, bytes: usize) -> Result<()> {
        self.words_left = self.words_left.checked_sub(words).ok_or(Error::TooLarge)?;
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Error::TooLarge)?;
        Ok(())
    }

    /// The same for work that cannot stop half-way. Past a limit, the next charge fails.
    fn spend(&mut self, words: usize, bytes: usize) {
        if self.charge(words, bytes).is_err() {
            (self.words_left, self.bytes_left) = (0, 0);
        }
    }

    /// Counts code before it is parsed, which takes some hundred times its size in memory.
    pub fn charge_code(&mut self, bytes: usize) -> Result<()> {
        self.code_left = self.code_left.checked_sub(bytes).ok_or(Error::TooLong)?;
        self.charge(1, bytes)
    }

    /// The names in a folder, which count against the limit.
    pub fn names_in(&mut self, folder: &str) -> Result<Vec<Name>> {
        let names = self.around.machine.list(&format!("{}/", folder.trim_end_matches('/')));
        self.names_left = self.names_left.checked_sub(names.len() + 1).ok_or(Error::TooWide)?;
        Ok(names)
    }
}
