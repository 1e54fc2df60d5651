//! `hookcage verify`.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::home::Home;
use crate::plan::Workshop;
use crate::sandbox::Sandbox;
use crate::terminal;

/// Check each policy's digest, signature, signer, grants and settings
#[derive(clap::Args)]
#[command(after_help = "Exits 1 if any check fails.\n\nExample: hookcage verify")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { json }: Args, home: &Home) -> Result<()> {
    let sandbox = Sandbox::default();
    let workshop = Workshop::enter(home, &sandbox)?;
    workshop.forget_failures();
    let steps = workshop.build()?;
    let results: Vec<_> =
        steps.into_iter().map(|(_, step)| (step.name, step.program.err())).collect();
    if json {
        let rows = results
            .iter()
            .map(|(name, error)| json!({"name": name, "ok": error.is_none(), "error": error}));
        terminal::json(&Vec::from_iter(rows))?;
    } else if results.is_empty() {
        terminal::say("No policy is on. `hookcage add std:NAME` switches one on.")?;
    } else {
        let row = |(name, error): &(String, Option<String>)| {
            [name.clone(), error.as_ref().map_or("ok".into(), |cause| format!("FAILED: {cause}"))]
        };
        terminal::table(&Vec::from_iter(results.iter().map(row)))?;
    }
    let failed = results.iter().filter(|(_, error)| error.is_some()).count();
    ensure!(
        failed == 0,
        "{failed} of {} policies failed, and every tool call is refused until they are fixed or removed",
        results.len()
    );
    Ok(())
}
