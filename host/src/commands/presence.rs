//! Deeds that only the user may do: asking them, and the record of it.

use anyhow::{Result, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::agent::Agent;
use crate::audit::{self, Entry};
use crate::home::Home;
use crate::{plan, terminal};

/// `deed` is what only the user can do.
pub fn confirm(question: &str, deed: &str) -> Result<()> {
    let otherwise = format!("only you can {deed}: run this in your own terminal");
    ensure!(!is_below_typist(), "{otherwise}, and not in an agent's");
    terminal::confirm(question, &otherwise)
}

pub fn log(home: &Home, event: &str, detail: String) -> Result<()> {
    let entry = Entry { detail: Some(detail), ..Entry::new(None, event) };
    audit::append(home, &plan::last_log_settings(home), &entry)
}

fn is_below_typist() -> bool {
    let Ok(mut system) = System::new() else { return false };
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
    let own = system.process(Pid::from_u32(std::process::id()));
    let mut line = std::iter::successors(own, |process| system.process(process.parent()?));
    line.any(|process| Agent::typists().any(|name| process.name() == name))
}
