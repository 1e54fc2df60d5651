//! `hookcage build`.

use anyhow::Result;

use crate::author::cargo;
use crate::terminal::say;

/// Build the policy's crate that you are in, into NAME.wasm
#[derive(clap::Args)]
#[command(after_help = "It runs cargo, and so honours RUSTC.\n\nExample: hookcage build")]
pub struct Args {}

pub fn run(Args {}: Args) -> Result<()> {
    let (path, module) = cargo::build(&cargo::root()?)?;
    say(format!("Wrote {}, {} KB.", path.display(), module.bytes().len().div_ceil(1000)))
}
