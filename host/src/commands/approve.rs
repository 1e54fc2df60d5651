//! `hookcage approve`.

use anyhow::{Result, bail};

use super::presence;
use super::why::print_call;
use crate::home::Home;
use crate::waiver::{APPROVAL_TIME, Waivers};
use crate::{audit, terminal};

/// Let a refused call through once, if the agent makes it again in the next five minutes
#[derive(clap::Args)]
#[command(
    after_help = "It asks on the terminal, and cannot overrule the system scope.\n\nExample: hookcage approve 5d1c09e2a7b3"
)]
pub struct Args {
    /// The id that the refusal shows, or its start
    id: String,
}

pub fn run(Args { id }: Args, home: &Home) -> Result<()> {
    let entry = audit::find(home, &id)?;
    let id = &entry.id;
    let Some(digest) = entry.digest.clone() else {
        if !entry.was_stopped() {
            bail!("{id} was not refused, so there is nothing to approve");
        }
        if entry.rules.iter().any(|rule| rule.starts_with("system:")) {
            bail!(
                "the system scope stopped {id}, and only an administrator can change that; see `hookcage why {id}`"
            );
        }
        bail!("{id} is not a call that can be approved; see `hookcage why {id}`");
    };
    print_call(&entry)?;
    if entry.command.iter().chain(&entry.arguments).any(|text| text.ends_with('…')) {
        terminal::say(
            "Warning: the log has only the start of this call. Read the rest in the agent first.",
        )?;
    }
    presence::confirm("Let this through once?", "approve a call")?;
    presence::log(home, "Approve", id.clone())?;
    Waivers::approve(home, entry, digest)?;
    let minutes = APPROVAL_TIME.as_secs() / 60;
    terminal::say(format!(
        "Approved. Within {minutes} minutes, tell the agent to try exactly the same again."
    ))
}
