//! The command line.

use std::env;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::commands::{add, check, hook, init, inspect, list, remove, sign, uninstall, verify};
use crate::home::Home;
use crate::{sandbox, terminal};

/// Guards a coding agent's tool calls with signed, sandboxed WebAssembly policies
#[derive(Parser)]
#[command(name = "hookcage", version, after_help = "Start with `hookcage init`.")]
enum Command {
    Init(init::Args),
    Uninstall(uninstall::Args),
    Check(check::Args),
    Hook(hook::Args),
    Add(add::Args),
    Remove(remove::Args),
    List(list::Args),
    Inspect(inspect::Args),
    Verify(verify::Args),
    Sign(sign::Args),
    #[command(name = sandbox::COMPILE_COMMAND, hide = true)]
    Compile,
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    // The hook must answer in the agent's terms even if its arguments are wrong.
    if env::args_os().nth(1).is_some_and(|first| first == "hook") {
        hook::main(env::args_os().skip(1).collect());
    }
    let command = match Command::try_parse() {
        Ok(command) => command,
        // Not clap's own exit code, 2, which means a deny.
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    run(command).unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_none_or(|error| error.kind() != ErrorKind::BrokenPipe)
        {
            let _ = writeln!(io::stderr(), "hookcage: {}", terminal::lines(&format!("{error:#}")));
        }
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    let home = Home::from_env;
    match command {
        Command::Check(args) => return check::run(args, &home()?),
        Command::Hook(args) => hook::run(args),
        Command::Init(args) => init::run(args, &home()?),
        Command::Uninstall(args) => uninstall::run(args, &home()?),
        Command::Add(args) => add::run(args, &home()?),
        Command::Remove(args) => remove::run(args, &home()?),
        Command::List(args) => list::run(args, &home()?),
        Command::Inspect(args) => inspect::run(args, &home()?),
        Command::Verify(args) => verify::run(args, &home()?),
        Command::Sign(args) => sign::run(args, &home()?),
        Command::Compile => sandbox::compile_from_stdin(),
    }?;
    Ok(ExitCode::SUCCESS)
}
