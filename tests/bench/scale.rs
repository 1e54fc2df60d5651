//! Time and memory at the usual size of an input, and at 10 and 100 times that.

use anyhow::Result;
use serde_json::Value;

use crate::bulk::{COMMANDS, PATCHES, TEXTS, TRANSCRIPT_ROW, patch, repeated};
use crate::inputs::{self, captured};
use crate::lab::{CONFIG, Lab};
use crate::table::{self, figure};
use crate::{memory, timing};

const RUNS: usize = 7;
const FACTORS: [usize; 3] = [1, 10, 100];

const RULE: &str = "---\nname: a\nevent: stop\nconditions:\n  - field: transcript\n    \
    operator: contains\n    pattern: deploy\n---\nIt was deployed.";

pub fn report(binary: &str) -> Result<()> {
    let (lab, reader) = (Lab::new(binary)?, Lab::empty(binary)?);
    lab.run(&["init", "--agent", "codex"])?;
    reader.write(CONFIG, "version = 1\n")?;
    reader.write(".claude/hookify.a.local.md", RULE)?;
    let reader = reader.filled()?;
    reader.run(&["add", "std:hookify", "--yes"])?;

    table::start(RUNS, &["Input", "Usual bytes", "That size", "10 times", "100 times"]);
    for (name, piece) in TEXTS {
        row(&lab, &format!("Write, {name}"), 10_000, "claude", |bytes| {
            Ok(inputs::write("PreToolUse", "a.js", &repeated(piece, bytes)))
        })?;
    }
    for (name, piece) in COMMANDS {
        row(&lab, &format!("Command, {name}"), 200, "claude", |bytes| {
            Ok(inputs::shell(&(repeated(piece, bytes) + "ls")))
        })?;
    }
    for (name, piece) in PATCHES {
        row(&lab, &format!("Patch, {name}"), 5000, "codex", |bytes| {
            let patch = patch(&repeated(piece, bytes), "");
            Ok(captured("codex/pre-apply-patch.observed", &[("/tool_input/command", &patch)]))
        })?;
    }
    row(&reader, "Transcript", 100_000, "claude", |bytes| {
        reader.write(format!("{bytes}.jsonl"), repeated(TRANSCRIPT_ROW, bytes))?;
        let path = format!("{}/{bytes}.jsonl", inputs::HOME);
        Ok(captured("claude/Stop", &[("/transcript_path", &path)]))
    })
}

fn row(
    lab: &Lab,
    name: &str,
    usual: usize,
    agent: &'static str,
    event: impl Fn(usize) -> Result<Value>,
) -> Result<()> {
    let jobs = FACTORS.iter().map(|factor| lab.calls(agent, &[event(usual * factor)?], "pass"));
    let (jobs, mut cells) = (jobs.collect::<Result<Vec<_>>>()?, vec![usual.to_string()]);
    for (job, time) in jobs.iter().zip(timing::medians(RUNS, &jobs)?) {
        cells.push(format!("{} ms, {:.0} MB", figure(time), memory::peak(1, job)?));
    }
    table::row(name, cells);
    Ok(())
}
