//! Times whole hookcage processes, and prints Markdown tables.
//!
//! Run it with `make bench`, or some of its sections with `make bench BENCH='hook start'`.

mod agents;
#[path = "../e2e/bulk.rs"]
mod bulk;
mod commands;
mod hook;
mod inputs;
mod lab;
mod log;
mod memory;
#[path = "../e2e/modules.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod modules;
mod policies;
mod replay;
#[cfg(target_os = "linux")]
mod restart;
mod scale;
mod setups;
mod start;
mod table;
mod timing;

use anyhow::{Context, Result, ensure};

/// Prints its tables for the binary at this path.
type Section = fn(&str) -> Result<()>;

const SECTIONS: &[(&str, Section)] = &[
    ("hook", hook::report),
    #[cfg(target_os = "linux")]
    ("restart", restart::report),
    ("start", start::report),
    ("agents", agents::report),
    ("policies", policies::report),
    ("setups", setups::report),
    ("commands", commands::report),
    ("log", log::report),
    ("replay", replay::report),
    ("scale", scale::report),
];

fn main() -> Result<()> {
    // Cargo adds `--bench`.
    let args = Vec::from_iter(std::env::args().skip(1).filter(|arg| arg != "--bench"));
    let (first, rest) = args.split_first().context("give the path of the binary")?;
    if first == memory::LAUNCH {
        return memory::launch(rest);
    }
    let names = Vec::from_iter(SECTIONS.iter().map(|(name, _)| *name));
    for name in rest {
        ensure!(names.contains(&&**name), "no section is named {name}: use {}", names.join(", "));
    }
    for (name, report) in SECTIONS {
        if rest.is_empty() || rest.iter().any(|chosen| chosen == name) {
            println!("\n## {name}");
            report(first).with_context(|| format!("in the section {name}"))?;
        }
    }
    Ok(())
}
