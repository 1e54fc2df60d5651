//! One module for each command: its arguments, and what it does.

pub mod add;
pub mod approve;
pub mod build;
pub mod check;
mod consent;
pub mod doctor;
pub mod hook;
pub mod init;
pub mod inspect;
pub mod list;
pub mod log;
pub mod manual;
pub mod new;
pub mod pause;
mod presence;
pub mod publish;
pub mod remove;
pub mod replay;
pub mod scan;
pub mod sign;
pub mod signers;
mod summary;
pub mod sync;
mod target;
pub mod test;
pub mod trust;
pub mod uninstall;
pub mod untrust;
pub mod update;
pub mod verify;
pub mod why;

use anyhow::{Result, ensure};

/// Fails with every error there is.
fn all_done<T>(results: Vec<Result<T>>) -> Result<()> {
    let causes = Vec::from_iter(
        results.into_iter().filter_map(|result| Some(format!("{:#}", result.err()?))),
    );
    ensure!(causes.is_empty(), causes.join("\n"));
    Ok(())
}
