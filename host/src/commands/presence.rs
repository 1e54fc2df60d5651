//! Questions that only the user may answer.

use anyhow::{Result, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::terminal;

/// The agents that can type into a terminal of their own with no hook being told.
const TYPISTS: [&str; 1] = ["codex"];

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
    line.any(|process| TYPISTS.iter().any(|name| process.name() == *name))
}
