//! The command line.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use hookcage_actions::PROJECT_VARIABLE;

use crate::commands::{
    add, approve, build, check, doctor, hook, init, inspect, list, log, manual, new, pause,
    publish, remove, replay, scan, sign, signers, sync, test, trust, uninstall, untrust, update,
    verify, why,
};
use crate::home::Home;
use crate::{binary, named, sandbox, terminal};

const ABOUT: &str = "The policies are set in ~/.config/hookcage/hookcage.toml, a project's .hookcage/ and /etc/hookcage/. \
    The audit log and all else that hookcage keeps are in ~/.local/share/hookcage/. Errors exit 1.\n\n\
    Start with `hookcage init`. When a call is refused, run `hookcage why`.";

/// Guards a coding agent's tool calls with signed, sandboxed WebAssembly policies
#[derive(Parser)]
#[command(name = "hookcage", version, after_help = ABOUT)]
enum Command {
    Init(init::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Check(check::Args),
    Hook(hook::Args),
    Log(log::Args),
    Why(why::Args),
    Approve(approve::Args),
    Pause(pause::Args),
    Resume(pause::Resume),
    Replay(replay::Args),
    Scan(scan::Args),
    Add(add::Args),
    Remove(remove::Args),
    Update(update::Args),
    Sync(sync::Args),
    List(list::Args),
    Inspect(inspect::Args),
    Verify(verify::Args),
    Trust(trust::Args),
    Untrust(untrust::Args),
    Signers(signers::Args),
    New(new::Args),
    Build(build::Args),
    Test(test::Args),
    Sign(sign::Args),
    Publish(publish::Args),
    Completions(manual::Completions),
    Man(manual::Page),
    #[command(name = sandbox::COMPILE_COMMAND, hide = true)]
    Compile {
        cpu_seconds: u64,
    },
    #[command(name = named::DETACHED_COMMAND, hide = true)]
    Detached,
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    // Before an upgrade can put another file in its place.
    binary::stamp();
    // The hook must answer in the agent's terms even if its arguments are wrong.
    if env::args_os().nth(1).is_some_and(|first| first == "hook") {
        hook::main(env::args_os().skip(1).collect());
    }
    // An agent that borrows Claude Code's entries may drop their arguments. Only a hook has this variable.
    if env::args_os().len() == 1
        && env::var_os(PROJECT_VARIABLE).is_some()
        && !io::stdin().is_terminal()
    {
        hook::main(vec!["hook".into()]);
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
        Command::Log(args) => log::run(args, &home()?),
        Command::Doctor(args) => doctor::run(args, &home()?),
        Command::Why(args) => why::run(args, &home()?),
        Command::Approve(args) => approve::run(args, &home()?),
        Command::Pause(args) => pause::run(args, &home()?),
        Command::Resume(_) => pause::resume(&home()?),
        Command::Replay(args) => replay::run(args, &home()?),
        Command::Scan(args) => scan::run(args, &home()?),
        Command::Completions(args) => manual::completions(args, Command::command()),
        Command::Man(_) => manual::page(Command::command()),
        Command::Add(args) => add::run(args, &home()?),
        Command::Remove(args) => remove::run(args, &home()?),
        Command::List(args) => list::run(args, &home()?),
        Command::Inspect(args) => inspect::run(args, &home()?),
        Command::Verify(args) => verify::run(args, &home()?),
        Command::Sign(args) => sign::run(args, &home()?),
        Command::Update(args) => update::run(args, &home()?),
        Command::Sync(args) => sync::run(args, &home()?),
        Command::Trust(args) => trust::run(args, &home()?),
        Command::Untrust(args) => untrust::run(args, &home()?),
        Command::Signers(args) => signers::run(args, &home()?),
        Command::New(args) => new::run(args),
        Command::Build(args) => build::run(args),
        Command::Test(args) => test::run(args),
        Command::Publish(args) => publish::run(args),
        Command::Compile { cpu_seconds } => sandbox::compile_from_stdin(cpu_seconds),
        Command::Detached => named::run_from_stdin(),
    }?;
    Ok(ExitCode::SUCCESS)
}
