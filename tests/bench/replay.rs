//! Times `hookcage replay` with the guards on.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::modules::repository;
use crate::{Lab, median};

const CALLS: usize = 100_000;
const SESSIONS: usize = 200;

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
    let file =
        |number: usize| project.join(format!("src/part{}/file{}.rs", number % 40, number % 999));
    let code = "let total = items.map(|item| item.price).sum();\n".repeat(10);
    let in_a_session = |number: usize| match number % 4 {
        0 => json!({"tool": "Read", "input": {"file_path": file(number)}}),
        2 => {
            json!({"tool": "Edit", "input": {"file_path": file(number), "old_string": "a", "new_string": code}})
        }
        _ => cases[number / 2 % cases.len()].clone(),
    };
    let only_cases = |number: usize| cases[number % cases.len()].clone();
    println!();
    for (name, call) in [
        ("half cases, half reads and edits", &in_a_session as &dyn Fn(usize) -> Value),
        ("all cases", &only_cases),
    ] {
        write(home, call)?;
        let time = median((0..3).map(|_| lab.hookcage(&["replay"])).collect::<Result<_>>()?);
        println!("replay of {CALLS} calls, {name}: {:.0} a second", CALLS as f64 / time * 1000.0);
    }
    Ok(())
}

/// Each call is followed by its result. It has a description of its own, so that no verdict is used twice.
fn write(home: &Path, call: &dyn Fn(usize) -> Value) -> Result<()> {
    let (folder, each) = (home.join(".claude/projects/app"), CALLS / SESSIONS);
    fs::create_dir_all(&folder)?;
    for session in 0..SESSIONS {
        let mut file = BufWriter::new(fs::File::create(folder.join(format!("{session}.jsonl")))?);
        for number in session * each..(session + 1) * each {
            let (id, mut case) = (format!("call-{number}"), call(number));
            case["input"]["description"] = id.clone().into();
            let call =
                json!({"type": "tool_use", "id": id, "name": case["tool"], "input": case["input"]});
            let result = json!({"type": "tool_result", "tool_use_id": id, "content": "a line of output\n".repeat(100)});
            for (speaker, block) in [("assistant", call), ("user", result)] {
                let row = json!({"type": speaker, "cwd": home.join("app"), "timestamp": "2027-01-01T00:00:00Z", "message": {"content": [block]}});
                writeln!(file, "{row}")?;
            }
        }
        file.flush()?;
    }
    Ok(())
}
