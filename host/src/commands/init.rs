//! `hookcage init`.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use super::target::{Target, require_project};
use crate::agent::{Agent, claude};
use crate::home::Home;
use crate::plan::Workshop;
use crate::sandbox::Sandbox;
use crate::site::{Site, Tier};
use crate::supply::{Config, Scope};
use crate::terminal::{self, say};

/// Register hookcage with the agent, with the standard guards on
#[derive(clap::Args)]
#[command(
    after_help = "With --project it adds, for committing, an entry that tells teammates to set hookcage up. \
    With --managed, as root, it guards every user in a way that their settings and their projects' cannot \
    switch off.\n\nExample: hookcage init"
)]
pub struct Args {
    /// The agent to guard
    #[arg(long, value_enum, default_value_t)]
    agent: Agent,
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { agent: Agent::Claude, target }: Args, home: &Home) -> Result<()> {
    let site = target.new_site(home)?;
    let binary = stable_path()?;
    let binary =
        binary.to_str().with_context(|| format!("the binary's path {binary:?} is not UTF-8"))?;
    let sandbox = Sandbox::default();
    let workshop = Workshop::for_a_change(&site, &sandbox)?;

    // The agent also writes its settings, so they are read last, once the hook is known to work.
    let mut scope = Scope::read(&site)?;
    if !site.config().exists() {
        if site.tier == Tier::System {
            scope.config = Config::standard(&site.config())?;
        }
        scope.save()?;
    }
    for (_, step) in terminal::spinning("Compiling the policies", |_| workshop.build())?.steps {
        step.program.map_err(|cause| anyhow!("the policy `{}` is broken: {cause}", step.name))?;
    }
    let settings = claude::Settings::read(&site)?;
    let changed = settings.register(binary)?;

    let path = settings.path.display();
    ensure!(
        !settings.disables_hooks(),
        "hookcage is registered, but \"disableAllHooks\" in {path} switches it off; remove that setting"
    );
    if site.tier == Tier::Project {
        say(format!("{path} tells each teammate who has not set hookcage up how to."))?;
        return say("Commit it and .hookcage/. Add policies with `hookcage add --project SOURCE`.");
    }
    say(format!(
        "hookcage {} Claude Code, through {path}.",
        if changed { "now guards" } else { "already guards" }
    ))?;
    let names = Vec::from_iter(scope.config.policies.into_keys());
    let names = if names.is_empty() { "none".into() } else { names.join(", ") };
    say(format!("Policies: {names}. They are set in {}.", site.config().display()))?;
    say(match site.tier {
        Tier::System if settings.allows_other_hooks() => {
            "\"allowManagedHooksOnly\" is off there, so a project's own hook can change a call after it is judged."
        }
        Tier::System => {
            "Only managed hooks run now. This one also runs each user's and each project's policies."
        }
        _ => {
            "A project's own Claude Code settings can switch off any hook of yours. Only `init --managed` withstands that."
        }
    })?;
    let others = neighbours(home);
    if !others.hooks.is_empty() {
        say(match site.tier {
            Tier::System if !settings.allows_other_hooks() => {
                "Of these other hooks, only the managed ones still run:"
            }
            _ => "These other hooks still run. Remove each once a policy does its work:",
        })?;
        let row = |[event, what, source]: [String; 3]| [String::new(), event, what, source];
        terminal::table(&Vec::from_iter(others.hooks.iter().cloned().map(row)))?;
        others.hookify_advice().iter().try_for_each(say)?;
    }
    say("Try: hookcage check --write .env")
}

pub(super) fn neighbours(home: &Home) -> claude::Neighbours {
    claude::Neighbours::of(&Site::user(home), require_project(home).ok().as_deref())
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
