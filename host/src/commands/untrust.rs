//! `hookcage untrust`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::target::require_project;
use crate::home::Home;
use crate::supply::Trust;
use crate::terminal::say;

/// Take back all that `trust` granted this project, so that its policies are caged again
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage untrust --ignore")]
pub struct Args {
    /// Also leave its policies out altogether, until the next `trust` or `untrust`
    #[arg(long)]
    ignore: bool,
    /// Take back `trust --under DIR` instead
    #[arg(long, value_name = "DIR", conflicts_with = "ignore")]
    under: Option<PathBuf>,
}

pub fn run(Args { ignore, under }: Args, home: &Home) -> Result<()> {
    if let Some(folder) = under {
        // It may be gone by now.
        let folder = folder.canonicalize().or_else(|_| std::path::absolute(&folder))?;
        Trust::change(home, |trust| {
            ensure!(
                trust.under.remove(&folder),
                "{} is not among the trusted folders, {:?}",
                folder.display(),
                trust.under
            );
            Ok(())
        })?;
        return say(format!(
            "The projects in {} are no longer trusted as a whole.",
            folder.display()
        ));
    }
    let root = require_project(home)?;
    let is_still_covered = Trust::change(home, |trust| {
        trust.withdraw(&root, ignore);
        Ok(trust.covers(&root))
    })?;
    let fate = if ignore { "ignored" } else { "caged" };
    say(format!(
        "The policies of {} are {fate} from the next call.",
        Trust::repository(&root).display()
    ))?;
    if is_still_covered {
        say(
            "Your own commands still work here, until `hookcage untrust --under DIR` for the folder above.",
        )?;
    }
    Ok(())
}
