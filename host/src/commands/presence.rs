//! Questions that only the user may answer.

use anyhow::{Result, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::agent::Agent;
use crate::terminal;

/// `deed` is what only the user can do.
pub fn confirm(question: &str, deed: &str) -> Result<()> {
    let otherwise = format!("only you can {deed}: run this in your own terminal");
    ensure!(!is_below_typist(), "{otherwise}, and not in an agent's");
    terminal::confirm(question, &otherwise)
}

fn is_below_typist() -> bool {
    let Ok(mut system) = System::new() else { return false };
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
    let own = system.process(Pid::from_u32(std::process::id()));
    let mut line = std::iter::successors(own, |process| system.process(process.parent()?));
    line.any(|process| Agent::typists().any(|name| process.name() == name))
}
