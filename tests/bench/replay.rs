//! `hookcage replay` with the guards on.

use std::fmt::Write;

use anyhow::Result;
use serde_json::{Value, json};

use crate::inputs::{CASES, path, source};
use crate::lab::Lab;
use crate::table::{self, figure};
use crate::timing;

const RUNS: usize = 3;
const CALLS_PER_SESSION: usize = 500;

/// The tool and the input of the call of this number.
type Calls = fn(usize) -> Value;

const HISTORIES: [(&str, usize, Calls); 3] = [
    ("half from the case sets, half reads and edits", 500, mixed),
    ("half from the case sets, half reads and edits", 50_000, mixed),
    ("all from the case sets", 50_000, case),
];

fn case(number: usize) -> Value {
    CASES[number % CASES.len()].clone()
}

fn mixed(number: usize) -> Value {
    let (file, text) = (path(number / 4), || source(number / 4, 500));
    match number % 4 {
        0 => json!({"tool": "Read", "input": {"file_path": file}}),
        2 => {
            let input = json!({"file_path": file, "old_string": "a", "new_string": text()});
            json!({"tool": "Edit", "input": input})
        }
        _ => case(number / 2),
    }
}

pub fn report(binary: &str) -> Result<()> {
    let labs = HISTORIES.iter().map(|&(_, count, calls)| with_history(binary, count, calls));
    let labs = labs.collect::<Result<Vec<_>>>()?;
    let jobs = Vec::from_iter(labs.iter().map(|lab| lab.job(&["replay"])));
    table::start(RUNS, &["Calls", "ms", "Calls a second"]);
    for ((name, count, _), time) in HISTORIES.iter().zip(timing::medians(RUNS, &jobs)?) {
        table::row(&format!("{count}, {name}"), [time, *count as f64 / time * 1000.0].map(figure));
    }
    Ok(())
}

/// Each call is followed by its result. It has a description of its own, so that no verdict is used twice.
fn with_history(binary: &str, count: usize, calls: Calls) -> Result<Lab> {
    let lab = Lab::new(binary)?;
    let results = Vec::from_iter((0..50).map(|number| json!(source(number, 1700)).to_string()));
    let place = format!(r#""cwd":{},"timestamp":"2027-01-01T00:00:00Z""#, json!(lab.project));
    for first in (0..count).step_by(CALLS_PER_SESSION) {
        let mut text = String::new();
        for number in first..first + CALLS_PER_SESSION {
            let (id, mut case) = (format!("call-{number}"), calls(number));
            case["input"]["description"] = id.clone().into();
            let (tool, input) = (&case["tool"], lab.localised(&case["input"].to_string()));
            let call = format!(r#""type":"tool_use","id":"{id}","name":{tool},"input":{input}"#);
            let result = &results[number % results.len()];
            let result = format!(r#""type":"tool_result","tool_use_id":"{id}","content":{result}"#);
            for (speaker, block) in [("assistant", call), ("user", result)] {
                let message = format!(r#"{{"content":[{{{block}}}]}}"#);
                writeln!(text, r#"{{"type":"{speaker}",{place},"message":{message}}}"#)?;
            }
        }
        lab.write(format!(".claude/projects/app/{first}.jsonl"), text)?;
    }
    Ok(lab)
}
