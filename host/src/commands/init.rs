//! `hookcage init`.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use crate::agent::{Agent, claude};
use crate::home::Home;
use crate::plan::Workshop;
use crate::sandbox::Sandbox;
use crate::supply::Scope;
use crate::terminal::say;

/// Register hookcage with the agent, with the standard policies on
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage init")]
pub struct Args {
    /// The agent to guard
    #[arg(long, value_enum, default_value_t)]
    agent: Agent,
}

pub fn run(Args { agent: Agent::Claude }: Args, home: &Home) -> Result<()> {
    let binary = stable_path()?;
    let binary =
        binary.to_str().with_context(|| format!("the binary's path {binary:?} is not UTF-8"))?;
    let sandbox = Sandbox::default();
    let workshop = Workshop::enter(home, &sandbox)?;
    workshop.forget_failures();

    // The agent also writes its settings, so they are read last, once the hook is known to work.
    let mut scope = Scope::read(home)?;
    if !home.config().exists() {
        scope.save()?;
    }
    let mut names = Vec::new();
    for (_, step) in workshop.build()? {
        step.program.map_err(|cause| anyhow!("the policy `{}` is broken: {cause}", step.name))?;
        names.push(step.name);
    }
    let settings = claude::Settings::read(home)?;
    let changed = settings.register(binary, home)?;

    let path = settings.path.display();
    ensure!(
        !settings.disables_hooks(),
        "hookcage is registered, but \"disableAllHooks\" in {path} switches it off; remove that setting"
    );
    say(format!(
        "hookcage {} Claude Code, through {path}.",
        if changed { "now guards" } else { "already guards" }
    ))?;
    let names = if names.is_empty() { "none".into() } else { names.join(", ") };
    say(format!("Policies: {names}. They are set in {}.", home.config().display()))?;
    say("A project's own Claude Code settings can switch off any hook of yours, this one too.")?;
    say("Try: hookcage check --write .env")
}

/// The path that the binary was started by. A package manager's link outlives its target.
fn stable_path() -> Result<PathBuf> {
    let real = fs::canonicalize(env::current_exe()?).context("cannot find the hookcage binary")?;
    let started_as = || {
        let path = path_clean::clean(
            std::path::absolute(which::which(env::args_os().next()?).ok()?).ok()?,
        );
        (fs::canonicalize(&path).ok()? == real).then_some(path)
    };
    Ok(started_as().unwrap_or(real))
}
