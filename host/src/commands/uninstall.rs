//! `hookcage uninstall`.

use anyhow::Result;

use super::all_done;
use super::target::Target;
use crate::agent::{Agent, Settings};
use crate::home::Home;
use crate::site::Site;
use crate::terminal::say;

/// Take hookcage out of each agent's settings
#[derive(clap::Args)]
#[command(after_help = "Your policies and their settings are kept.\n\nExample: hookcage uninstall")]
pub struct Args {
    /// Stop guarding only this agent
    #[arg(long, value_enum, value_delimiter = ',')]
    agent: Vec<Agent>,
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { agent, target }: Args, home: &Home) -> Result<()> {
    let site = target.site(home)?;
    let agents = match &agent[..] {
        [] if target.project => vec![Agent::Claude],
        [] => Agent::all().collect(),
        _ => agent,
    };
    let results = Vec::from_iter(agents.iter().map(|agent| take_out(*agent, &site)));
    if results.iter().any(|result| matches!(result, Ok(true))) {
        let config = site.config();
        say(format!(
            "The policies are still set in {}, and apply wherever hookcage runs.",
            config.display()
        ))?;
        say(format!("The audit log and the cache are in {}.", site.data().display()))?;
        say(
            "Restart any agent that is running before you delete the binary, or it refuses every tool.",
        )?;
    } else if results.iter().all(Result::is_ok) {
        say(match agents[..] {
            [only] => format!("hookcage is not registered in {}.", only.file(&site).display()),
            _ => "hookcage is not registered with any agent.".into(),
        })?;
    }
    all_done(results)
}

fn take_out(agent: Agent, site: &Site) -> Result<bool> {
    let settings = Settings::read(agent, site)?;
    let was_there = settings.unregister()?;
    if was_there {
        say(format!("Took hookcage out of {}.", settings.path.display()))?;
    }
    Ok(was_there)
}
