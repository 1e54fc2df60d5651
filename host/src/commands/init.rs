//! `hookcage init`.

use anyhow::{Context, Result, anyhow, bail};

use super::all_done;
use super::target::{Target, require_project};
use crate::agent::{Agent, Gravity, Problem, Review, Settings, claude};
use crate::binary;
use crate::home::Home;
use crate::plan::Workshop;
use crate::sandbox::Sandbox;
use crate::site::{Site, Tier};
use crate::supply::{Config, Scope};
use crate::terminal::{self, say};

/// Register hookcage with each agent that it finds, with the standard guards on
#[derive(clap::Args)]
#[command(
    after_help = "With --project it adds, for committing, an entry that tells teammates to set hookcage up. \
    With --managed, as root, it guards every user, in Claude Code and Copilot CLI in a way that their settings and \
    their projects' cannot switch off.\n\nExample: hookcage init"
)]
pub struct Args {
    /// Guard this agent, whether or not it is found
    #[arg(long, value_enum, value_delimiter = ',')]
    agent: Vec<Agent>,
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { agent, target }: Args, home: &Home) -> Result<()> {
    let agents = match (&agent[..], target.project) {
        ([] | [Agent::Claude], true) => vec![Agent::Claude],
        (_, true) => {
            bail!("a project's policies apply in every agent, so `--project` takes no `--agent`")
        }
        // Root cannot tell what other users have installed.
        ([], _) if target.managed => Agent::all().collect(),
        ([], _) => Agent::found(home),
        _ => agent,
    };
    let site = target.new_site(home)?;
    let binary = binary::stable_path()?;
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
    if site.tier == Tier::Project {
        let settings = Settings::read(Agent::Claude, &site)?;
        settings.register(binary)?;
        say(format!(
            "{} tells each teammate who has not set hookcage up how to.",
            settings.path.display()
        ))?;
        return say("Commit it and .hookcage/. Add policies with `hookcage add --project SOURCE`.");
    }
    // One agent's broken file must not leave the others unguarded.
    let results = Vec::from_iter(agents.iter().map(|agent| guard(*agent, &site, binary)));
    if results.iter().any(Result::is_ok) {
        let names = Vec::from_iter(scope.config.policies.into_keys());
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        say(format!("Policies: {names}. They are set in {}.", site.config().display()))?;
        advise(&site, agents.contains(&Agent::Claude))?;
    }
    all_done(results)
}

fn guard(agent: Agent, site: &Site, binary: &str) -> Result<()> {
    let register =
        || Settings::read(agent, site).and_then(|one| Ok((one.register(binary)?, one.path)));
    let title = agent.title();
    let (is_new, path) = register()
        .map_err(|error| anyhow!("{title} is not guarded: {error:#}. Fix that, and try again."))?;
    let Review { problems, .. } = Review::of(agent, &site.home, &[]);
    if let Some(Problem { what, fix, .. }) =
        problems.iter().find(|one| one.gravity == Gravity::Failure)
    {
        bail!("hookcage is registered with {title}, but {what}. {fix}");
    }
    let standing = match (problems.iter().any(|one| one.gravity == Gravity::Waiting), is_new) {
        (true, _) => "is registered with",
        (_, true) => "now guards",
        (_, false) => "already guards",
    };
    say(format!("hookcage {standing} {title}, through {}.", path.display()))?;
    problems.iter().try_for_each(|Problem { what, fix, .. }| say(format!("  {what}. {fix}")))
}

fn advise(site: &Site, has_claude: bool) -> Result<()> {
    let allows_others =
        || Settings::read(Agent::Claude, site).is_ok_and(|one| one.allows_other_hooks());
    let is_only = site.tier == Tier::System && !allows_others();
    say(match site.tier {
        Tier::System if has_claude && is_only => {
            "In Claude Code only managed hooks run now. This one also runs each user's and each project's policies."
        }
        Tier::System if has_claude => {
            "\"allowManagedHooksOnly\" is off in Claude Code, so a project's own hook can change a call after it is judged."
        }
        Tier::System => "It also runs each user's and each project's policies.",
        _ => {
            "A project's own agent settings can switch off any hook of yours. `hookcage scan` finds that, and only `init --managed` withstands it."
        }
    })?;
    let others = neighbours(&site.home);
    if has_claude && !others.hooks.is_empty() {
        say(match is_only {
            true => "Of these other hooks, only the managed ones still run:",
            false => "These other hooks still run. Remove each once a policy does its work:",
        })?;
        let row = |[event, what, source]: [String; 3]| [String::new(), event, what, source];
        terminal::table(&Vec::from_iter(others.hooks.iter().cloned().map(row)))?;
        others.hookify_advice().iter().try_for_each(say)?;
    }
    say(
        "Restart any agent that is running. Then try `hookcage doctor`, and `hookcage check --write .env`.",
    )
}

pub(super) fn neighbours(home: &Home) -> claude::Neighbours {
    claude::Neighbours::of(&Site::user(home), require_project(home).ok().as_deref())
}
