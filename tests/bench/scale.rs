//! Measures time and memory at the usual size of an input, and at 10 and 100 times that.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::bulk::{COMMANDS, PATCHES, TEXTS, TRANSCRIPT_ROW, patch, repeated};
use crate::{Lab, median};

const RUNS: usize = 9;

const RULE: &str = "---\nname: a\nevent: stop\nconditions:\n  - field: transcript\n    \
    operator: contains\n    pattern: deploy\n---\nIt was deployed.";

pub fn report(binary: &str) -> Result<()> {
    let (lab, reader) = (Lab::new(binary)?, Lab::new(binary)?);
    lab.hookcage(&["init"])?;
    reader.hookcage(&["add", "std:hookify", "--yes"])?;
    fs::create_dir_all(reader.home.path().join(".claude"))?;
    fs::write(reader.home.path().join(".claude/hookify.a.local.md"), RULE)?;

    println!("\n{:34}{:>18}{:>18}{:>18}", "median ms, peak MB", "x1", "x10", "x100");
    let tool = |name, input| json!({"tool_name": name, "tool_input": input});
    for (name, piece) in TEXTS {
        row(&lab, &format!("write, {name}"), 10_000, "claude", |bytes| {
            Ok(tool("Write", json!({"file_path": "a.js", "content": repeated(piece, bytes)})))
        })?;
    }
    for (name, piece) in COMMANDS {
        row(&lab, &format!("command, {name}"), 200, "claude", |bytes| {
            Ok(tool("Bash", json!({"command": repeated(piece, bytes) + "ls"})))
        })?;
    }
    for (name, piece) in PATCHES {
        row(&lab, &format!("patch, {name}"), 5000, "codex", |bytes| {
            Ok(tool("apply_patch", json!({"command": patch(&repeated(piece, bytes), "")})))
        })?;
    }
    let path = reader.home.path().join("transcript.jsonl");
    row(&reader, "transcript", 100_000, "claude", |bytes| {
        fs::write(&path, repeated(TRANSCRIPT_ROW, bytes))?;
        Ok(json!({"hook_event_name": "Stop", "transcript_path": path}))
    })
}

fn row(
    lab: &Lab,
    name: &str,
    usual: usize,
    agent: &str,
    event: impl Fn(usize) -> Result<Value>,
) -> Result<()> {
    print!("{:34}", format!("{name}, {usual} B"));
    let (args, peak) = (["hook", "--agent", agent], lab.home.path().join("peak"));
    for factor in [1, 10, 100] {
        fs::write(lab.home.path().join("event.json"), event(usual * factor)?.to_string())?;
        let time = median((0..RUNS).map(|_| lab.hookcage(&args)).collect::<Result<_>>()?);
        let measure =
            ["-f", "%M", "-o", peak.to_str().context("a path is not UTF-8")?, &lab.binary];
        lab.time("/usr/bin/time", &[&measure[..], &args].concat(), 0)?;
        let megabytes = fs::read_to_string(&peak)?.trim().parse::<f64>()? / 1000.0;
        print!("{time:11.1}{megabytes:7.0}");
    }
    println!();
    Ok(())
}
