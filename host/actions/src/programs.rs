//! What well-known programs do with their arguments.

mod archives;
mod editors;
mod files;
mod filters;
mod find;
mod guess;
mod interpreters;
mod launchers;
mod network;
mod printers;
mod remote;
mod table;

pub(crate) use editors::apply;
pub(crate) use files::read;
use hookcage_contract::WriteMode;

use crate::options::{self, Arguments, listed};
use crate::shell::{Change, Flow, Result, Shell, Stream, Word};

/// One line of the [table](table::PROGRAMS). Lists of names and options are parted by spaces.
/// Names are in lower case.
struct Program {
    names: &'static str,
    /// The options that take a value.
    valued: &'static str,
    effect: Effect,
}

/// One call of a program.
struct Call<'a> {
    /// The arguments as they were given.
    words: &'a [Word],
    args: &'a Arguments,
    stdin: &'a Stream,
}

/// Records what a call does, and returns its output.
type Follower = fn(&mut Shell, &Call) -> Result<Stream>;

/// What a program does with its operands.
#[derive(Clone, Copy)]
enum Effect {
    /// Prints some form of each operand's content, or else of its input.
    Read,
    /// Reads each operand, and prints nothing of it.
    Measure,
    /// Prints some form of its input.
    Pass,
    /// Reads like [`Read`](Self::Read). With one of these options, or if none is listed, it decodes.
    Decode(&'static str),
    /// Takes a script or pattern, and reads or edits the other operands.
    Filter(filters::Filter),
    /// Writes each operand.
    Write(WriteMode),
    /// Writes the files that these options name, unless it is given one of `unless`.
    Output {
        files: &'static str,
        unless: &'static str,
    },

    /// Deletes each operand, with all below it if given one of these options.
    Delete(&'static str),
    /// Deletes each operand, with all below it.
    DeleteTree,
    Transfer(files::Transfer),
    /// Starts the command that follows its options and `skip` operands, in the folder named by one
    /// of `chdir`.
    Wrap {
        skip: usize,
        chdir: &'static str,
    },
    /// Runs the values of these options as shell text.
    ShellOption(&'static str),
    /// Runs code in another language.
    Interpret(interpreters::Interpreter),
    /// Sends its input, the files in these options and, past `skip`, its operands to the network.
    Send {
        files: &'static str,
        skip: usize,
    },
    /// Prints a path.
    Print(printers::Printer),
    /// Its first operand is a subcommand from this table, which runs in the folder named by one of
    /// these options.
    Subcommands(&'static [Program], &'static str),
    /// Something of its own.
    Own(Follower),
    /// The same, for a program whose options end at the first operand.
    Launch(Follower),
}

/// Records what a program would do, and returns its output. `path` is `name` as it was written.
pub(crate) fn follow(
    shell: &mut Shell,
    path: &Word,
    name: &str,
    args: &[Word],
    stdin: &Stream,
) -> Result<Stream> {
    if path.text().contains('/')
        && let Some(output) = launchers::fresh_script(shell, path, args, stdin)?
    {
        return Ok(output);
    }
    // On macOS `RM` starts `rm`, and `ECHO` a program that does what the builtin does.
    let (written, name) = (name, &*name.to_ascii_lowercase());
    if written != name && listed("echo printf pwd", name) {
        return shell.run(&[&[Word::literal(name)], args].concat(), stdin);
    }
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match find(table::PROGRAMS, name).or_else(|| find(table::PROGRAMS, unversioned)) {
        Some(program) => program.follow(shell, args, stdin),
        None => guess::follow(shell, args, stdin),
    }
}

fn find(table: &'static [Program], name: &str) -> Option<&'static Program> {
    table.iter().find(|program| listed(program.names, name))
}

/// The output of a program whose use of its input is not known.
fn unknown_output(stdin: &Stream) -> Stream {
    Stream::carrying(stdin.flow.clone().obscured())
}

impl Program {
    fn follow(&self, shell: &mut Shell, words: &[Word], stdin: &Stream) -> Result<Stream> {
        use Effect as E;
        let options_lead = matches!(
            self.effect,
            E::Wrap { .. } | E::Launch(_) | E::Interpret(_) | E::Subcommands(..)
        );
        let args = &options::sort(words, self.valued, options_lead);
        let (call, operands) = (&Call { words, args, stdin }, &args.operands[..]);
        match self.effect {
            E::Read => return Ok(Stream::carrying(files::read(shell, operands, stdin)?.flow)),
            E::Measure => drop(files::read(shell, operands, stdin)?),
            E::Pass => return Ok(Stream::carrying(stdin.flow.clone())),
            E::Decode(options) => {
                let flow = files::read(shell, operands, stdin)?.flow;
                let decodes = options.is_empty() || args.has(options);
                return Ok(Stream::carrying(if decodes { flow.decoded() } else { flow }));
            }
            E::Filter(filter) => return filter.follow(shell, call),
            E::Write(mode) => {
                operands.iter().try_for_each(|word| shell.write(word, Change::new(mode)))?
            }
            E::Output { files, unless } => {
                let output = unknown_output(stdin);
                for file in args.values(files).filter(|_| !args.has(unless)) {
                    files::deliver(shell, Some(file), output.clone())?;
                }
                return Ok(output);
            }

            E::Delete(recursive) => {
                operands.iter().try_for_each(|word| shell.delete(word, args.has(recursive)))?
            }
            E::DeleteTree => operands.iter().try_for_each(|word| shell.delete(word, true))?,
            E::Transfer(kind) => files::transfer(shell, args, kind)?,

            E::Wrap { skip, chdir } => {
                let command = operands.get(skip..).unwrap_or_default();
                return launchers::wrap(shell, command, args.value(chdir), stdin);
            }
            E::ShellOption(options) => {
                return launchers::each_as_code(shell, args.values(options), stdin);
            }
            E::Interpret(interpreter) => return interpreter.follow(shell, call),
            E::Send { files, skip } => {
                let mut sent = Flow::NONE;
                for word in args.values(files).chain(operands.iter().skip(skip)) {
                    sent.join(shell.read(word)?.flow);
                }
                return Ok(network::exchange(shell, sent, call));
            }
            E::Print(printer) if let Some(path) = printer(shell, args) => {
                return Ok(Stream::of(path.line()));
            }
            E::Print(_) => {}
            E::Subcommands(table, chdir) => {
                let Some((verb, rest)) = operands.split_first() else {
                    return Ok(unknown_output(stdin));
                };
                let Some(subcommand) = find(table, &verb.text()) else {
                    return guess::follow(shell, rest, stdin);
                };
                return shell.subshell(|shell| {
                    args.values(chdir).for_each(|folder| shell.cd(Some(folder)));
                    subcommand.follow(shell, rest, stdin)
                });
            }
            E::Own(follow) | E::Launch(follow) => return follow(shell, call),
        }
        Ok(Stream::UNKNOWN)
    }
}
