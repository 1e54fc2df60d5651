//! `hookcage uninstall`.

use anyhow::Result;

use super::target::Target;
use crate::agent::{Agent, claude};
use crate::home::Home;
use crate::terminal::say;

/// Take hookcage out of the agent's settings
#[derive(clap::Args)]
#[command(after_help = "Your policies and their settings are kept.\n\nExample: hookcage uninstall")]
pub struct Args {
    /// The agent to stop guarding
    #[arg(long, value_enum, default_value_t)]
    agent: Agent,
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { agent: Agent::Claude, target }: Args, home: &Home) -> Result<()> {
    let site = target.site(home)?;
    let settings = claude::Settings::read(&site)?;
    let path = settings.path.display();
    if !settings.unregister()? {
        return say(format!("hookcage is not registered in {path}."));
    }
    say(format!("Took hookcage out of {path}."))?;
    say(format!(
        "The policies are still set in {}, and apply wherever hookcage runs.",
        site.config().display()
    ))
}
