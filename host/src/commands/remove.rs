//! `hookcage remove`.

use anyhow::Result;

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
}

pub fn run(Args { name }: Args, home: &Home) -> Result<()> {
    let name = name.trim_start_matches(standard::PREFIX);
    let sandbox = Sandbox::default();
    let workshop = Workshop::enter(home, &sandbox)?;
    let mut scope = Scope::read(home)?;
    scope.remove(name)?;
    workshop.build()?;
    terminal::say(format!("Removed {name}."))
}
