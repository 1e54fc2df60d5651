//! What well-known programs do with their arguments.

mod files;
mod find;
mod launchers;
mod printers;
mod table;

use hookcage_contract::WriteMode;

use crate::options::{Arguments, listed};
use crate::shell::{Change, Result, Shell, Stream, Word};

/// One line of the [table](table::PROGRAMS). Lists of names and options are parted by spaces.
struct Program {
    names: &'static str,
    /// The options that take a value.
    valued: &'static str,
    effect: Effect,
}

/// What a program does with its operands.
#[derive(Clone, Copy)]
enum Effect {
    /// Reads each operand.
    Read,
    /// Reads each operand, or else passes its input on.
    Concatenate,
    /// Takes a script or pattern, from the first operand or one of `script`, and reads the other
    /// operands. With one of `in_place` it writes them.
    Filter {
        script: &'static str,
        in_place: &'static str,
    },
    /// Writes each operand.
    Write(WriteMode),
    /// Writes its input to each operand.
    Tee,
    /// Writes the file named by one of these options.
    Output(&'static str),
    /// `dd`'s `if=` and `of=`.
    BlockCopy,
    /// Deletes each operand, with all below it if given one of these options.
    Delete(&'static str),
    /// Deletes each operand, with all below it.
    DeleteTree,
    Copy,
    Move,
    Link,
    /// Starts the command that follows its options and `skip` operands, in the folder named by one
    /// of `chdir`. With one of `inert` it starts nothing.
    Wrap {
        skip: usize,
        chdir: &'static str,
        inert: &'static str,
    },
    /// Runs shell text from `-c` or its input.
    Shell,
    /// Runs the value of one of these options as shell text.
    ShellOption(&'static str),
    Xargs,
    Find,
    /// Prints a path.
    Print(printers::Printer),
}

/// Records what a program would do, and returns what it would print if that is known.
pub(crate) fn follow(
    shell: &mut Shell,
    name: &str,
    args: &[Word],
    stdin: &Stream,
) -> Result<Option<Word>> {
    let Some(&Program { valued, effect, .. }) =
        table::PROGRAMS.iter().find(|program| listed(program.names, name))
    else {
        return Ok(None);
    };
    let options_lead = matches!(effect, Effect::Wrap { .. } | Effect::Shell | Effect::Xargs);
    let parsed = Arguments::parse(args, valued, options_lead);
    let operands = &parsed.operands[..];
    match effect {
        Effect::Concatenate if operands.iter().all(|word| word.text() == "-") => {
            return Ok(stdin.text.clone());
        }
        Effect::Read | Effect::Concatenate => files::read(shell, operands)?,
        Effect::Filter { script, in_place } => files::filter(shell, &parsed, script, in_place)?,
        Effect::Write(mode) => {
            operands.iter().try_for_each(|word| shell.write(word, Change::new(mode)))?
        }
        Effect::Tee => return files::tee(shell, &parsed, stdin),
        Effect::Output(options) => files::output(shell, &parsed, options)?,
        Effect::BlockCopy => files::block_copy(shell, operands)?,
        Effect::Delete(recursive) => {
            operands.iter().try_for_each(|word| shell.delete(word, parsed.has(recursive)))?
        }
        Effect::DeleteTree => operands.iter().try_for_each(|word| shell.delete(word, true))?,
        Effect::Copy | Effect::Move | Effect::Link => files::transfer(shell, &parsed, effect)?,
        Effect::Wrap { inert, .. } if parsed.has(inert) => {}
        Effect::Wrap { skip, chdir, .. } => {
            return launchers::wrap(shell, &parsed, skip, chdir, stdin);
        }
        Effect::Shell => return launchers::shell(shell, &parsed, stdin),
        Effect::ShellOption(options) => {
            if let Some(code) = parsed.value(options) {
                shell.child_shell(code, &[], stdin)?;
            }
        }
        Effect::Xargs => launchers::xargs(shell, &parsed, stdin)?,
        Effect::Find => return find::follow(shell, args),
        Effect::Print(printer) => return Ok(printer(shell, &parsed).map(|path| path.line())),
    }
    Ok(None)
}
