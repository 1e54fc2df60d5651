//! Times `hookcage replay` with the guards on.

use std::fs;
use std::io::{BufWriter, Write};

use anyhow::Result;
use serde_json::{Value, json};

use crate::modules::repository;
use crate::{Lab, median};

const CALLS: usize = 100_000;
const SESSIONS: usize = 200;

/// The calls are those of the case sets in turn, of which about half are accidents. Each is
/// followed by its result, and has a description of its own, so that no verdict is used twice.
pub fn report(binary: &str) -> Result<()> {
    let lab = Lab::new(binary)?;
    let (home, mut cases) = (lab.home.path(), Vec::<Value>::new());
    let project = home.join("app");
    for set in fs::read_dir(repository("tests/cases"))? {
        let text =
            fs::read_to_string(set?.path())?.replace("{project}", &project.to_string_lossy());
        let text = text.replace("{home}", &home.to_string_lossy());
        cases.extend(text.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?);
    }
    lab.hookcage(&["init"])?;
    let folder = home.join(".claude/projects/app");
    fs::create_dir_all(&folder)?;
    let mut calls = cases.iter().cycle().enumerate();
    for session in 0..SESSIONS {
        let mut file = BufWriter::new(fs::File::create(folder.join(format!("{session}.jsonl")))?);
        for (number, case) in calls.by_ref().take(CALLS / SESSIONS) {
            let (id, mut input) = (format!("call-{number}"), case["input"].clone());
            input["description"] = id.clone().into();
            let call = json!({"type": "tool_use", "id": id, "name": case["tool"], "input": input});
            let result = json!({"type": "tool_result", "tool_use_id": id, "content": "a line of output\n".repeat(100)});
            for (speaker, block) in [("assistant", call), ("user", result)] {
                let row = json!({"type": speaker, "cwd": project, "timestamp": "2027-01-01T00:00:00Z", "message": {"content": [block]}});
                writeln!(file, "{row}")?;
            }
        }
        file.flush()?;
    }
    let time = median((0..3).map(|_| lab.hookcage(&["replay"])).collect::<Result<_>>()?);
    println!(
        "\nreplay of {CALLS} calls: {time:.0} ms, {:.0} calls a second",
        CALLS as f64 / time * 1000.0
    );
    Ok(())
}
