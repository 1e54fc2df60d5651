//! `hookcage check`: the verdict on a call, with no agent.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;

use crate::agent::{self, Hint};
use crate::call::MAX_EVENT;
use crate::home::Home;
use crate::judge::{Judgement, Mode, judge};
use crate::spelling::describe;
use crate::verdict::{Decision, Verdict};
use crate::{files, terminal};

/// Explain the verdict on a command, a file or an event, and run nothing
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("call").required(true).args(["command", "read", "write", "event"]),
    after_help = "Exits 0 for pass or warn, 2 for deny and 3 for ask.\n\nExample: hookcage check 'echo DEBUG=1 >> .env'"
)]
pub struct Args {
    /// A shell command, in quotes
    command: Option<String>,
    /// Judge reading this file
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::FilePath)]
    read: Option<String>,
    /// Judge writing this file
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::FilePath)]
    write: Option<String>,
    /// Judge any agent's event in this file, or on standard input for `-`
    #[arg(long, value_name = "FILE")]
    event: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let event = match &args.event {
        Some(path) => {
            read_event(path).with_context(|| format!("cannot read {}", path.display()))?
        }
        None => {
            let (tool, input) = match (args.command, args.read) {
                (Some(command), _) => ("Bash", json!({"command": command})),
                (_, Some(path)) => ("Read", json!({"file_path": path})),
                _ => ("Write", json!({"file_path": args.write, "content": ""})),
            };
            let cwd = std::env::current_dir().context("cannot find the working directory")?;
            let cwd = cwd.to_string_lossy();
            serde_json::to_vec(
                &json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": tool, "tool_input": input}),
            )?
        }
    };
    let (caller, call) = agent::decode(event, Hint::default()).context("bad event")?;
    let Judgement { verdict, actions, .. } =
        judge(home, caller, call, Mode::Dry).unwrap_or_else(|error| {
            Verdict::host_failure(caller.moment.kind, format!("{error:#}.")).into()
        });

    let decision = verdict.decision();
    let actions: Vec<_> = actions.iter().map(describe).collect();
    if args.json {
        let actions: Vec<_> = actions
            .iter()
            .map(|[kind, target]| json!({"action": kind, "target": target}))
            .collect();
        terminal::json(&json!({
            "verdict": decision,
            "findings": verdict.objections,
            "notices": verdict.notices,
            "actions": actions,
            "approval": verdict.approval(),
            "context": verdict.context,
            "holds": verdict.holds,
            "input": verdict.input,
        }))?;
    } else {
        let reasons = if decision == Decision::Pass {
            "Pass: no policy objects.".into()
        } else {
            verdict.reasons()
        };
        let more = (verdict.approval().map(|why| format!("Approved: {why}")).into_iter())
            .chain(verdict.holds.iter().map(|why| format!("Kept working: {why}")))
            .chain(verdict.context.iter().map(|text| format!("For the model: {text}")));
        for text in [reasons].into_iter().chain(more).chain(verdict.notices) {
            text.lines().try_for_each(terminal::say)?;
        }
        terminal::table(&Vec::from_iter(
            actions.into_iter().map(|[kind, target]| [String::new(), kind, target]),
        ))?;
    }
    Ok(ExitCode::from(match decision {
        Decision::Pass | Decision::Warn => 0,
        Decision::Deny => 2,
        Decision::Ask => 3,
    }))
}

fn read_event(path: &Path) -> Result<Vec<u8>> {
    if path == "-" {
        files::read_at_most(io::stdin(), MAX_EVENT)
    } else {
        files::read_at_most(File::open(path)?, MAX_EVENT)
    }
}
