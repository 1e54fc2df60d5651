//! `hookcage remove`.

use anyhow::Result;

use super::target::Target;
use crate::home::Home;
use crate::plan::Workshop;
use crate::sandbox::Sandbox;
use crate::supply::{Scope, standard};
use crate::terminal;

/// Remove a policy, with its settings and its pin
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage remove frozen-migrations")]
pub struct Args {
    /// The policy's name, as `hookcage list` shows it
    name: String,
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { name, target }: Args, home: &Home) -> Result<()> {
    let (name, site) = (name.trim_start_matches(standard::PREFIX), target.site(home)?);
    let sandbox = Sandbox::default();
    let workshop = Workshop::for_a_change(&site, &sandbox)?;
    let mut scope = Scope::read(&site)?;
    let pin = scope.remove(name)?;
    scope.save()?;
    pin.iter().try_for_each(|pin| scope.discard(pin))?;
    terminal::say(format!("Removed {name}."))?;
    workshop.build().map(drop)
}
