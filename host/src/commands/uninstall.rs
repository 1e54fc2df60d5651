//! `hookcage uninstall`.

use anyhow::Result;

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
}

pub fn run(Args { agent: Agent::Claude }: Args, home: &Home) -> Result<()> {
    let settings = claude::Settings::read(home)?;
    let path = settings.path.display();
    if !settings.unregister()? {
        return say(format!("hookcage is not registered in {path}."));
    }
    say(format!("Took hookcage out of {path}."))?;
    say(format!(
        "Your policies are still set in {}, for the next `hookcage init`.",
        home.config().display()
    ))
}
