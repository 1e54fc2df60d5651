//! Works out what a short Python, JavaScript, Perl, Ruby or PHP program plainly does.
//!
//! It is meant to catch accidents: a program that hides what it does is not seen through.

mod lexer;
mod machine;
mod object;
mod table;

/// How deep brackets, blocks and calls are followed.
const MAX_DEPTH: usize = 64;

/// The language of a program.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
    Php,
}

/// A part of a string that the program builds.
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// Plain text.
    Text(String),
    /// Text whose wildcards match files, as given to `glob`. Listing a folder is `FOLDER/*`.
    Pattern(String),
    /// An environment variable. The home directory is `HOME`, and the working directory `PWD`.
    Variable(String),
    /// A command-line argument of the program, counted from 0.
    Argument(usize),
    /// Something that only running the program would show.
    Unknown,
    /// The same, where that is because a string or a list is too long.
    TooLong,
}

/// A string that the program builds.
pub type Value = Vec<Piece>;

/// How a file is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// What it held is lost.
    Replace,
    /// What it held is kept.
    Append,
    /// It is changed in place, or read and then written back.
    Edit,
}

/// Where what is read from a file may go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// It stays in the program.
    Used,
    /// It is printed.
    Printed,
    /// It is sent to the network.
    Sent,
}

/// One thing that a program does.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each case documents its fields")]
pub enum Effect {
    /// Reads a file.
    Read { path: Value, fate: Fate },
    /// Writes a file.
    Write { path: Value, mode: Mode },
    /// Deletes a path, with all below it if `recursive`.
    Delete { path: Value, recursive: bool },
    /// Copies a file or folder.
    Copy { from: Value, to: Value },
    /// Renames a file or folder.
    Move { from: Value, to: Value },
    /// Changes the working directory.
    ChangeDirectory(Value),
    /// Runs shell text.
    Shell(Value),
    /// Starts a program with these words, and no shell.
    Spawn(Vec<Value>),
    /// Sends a database this statement, or makes this call on one, such as `drop_all()`.
    Query(String),
    /// Runs, as code, text that it has downloaded.
    RunDownloaded,
    /// Runs, as code, text that it has decoded.
    RunDecoded,
    /// Runs its standard input as code.
    RunInput,
    /// Forks without end.
    ForkLoop,
    /// Passes the limit that this names, so that not all of it is followed.
    Beyond(String),
}

/// What `code` plainly does, in order.
///
/// A string of more than 16 KiB is [`Piece::TooLong`].
/// A command given its own working directory is reported as a
/// [`Effect::Spawn`] of `env -C FOLDER ...`.
pub fn effects(language: Language, code: &str) -> Vec<Effect> {
    let (tokens, is_whole) = lexer::tokens(language, code);
    let mut effects = machine::run(language, &tokens);
    if !is_whole {
        effects
            .push(Effect::Beyond(format!("its inline code is nested more than {MAX_DEPTH} deep")));
    }
    effects
}

/// Whether `name` is in a list that is parted by spaces.
fn listed(list: &str, name: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|item| item == name.as_bytes())
}
