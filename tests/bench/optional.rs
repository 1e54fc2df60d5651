//! Times the optional standard policies, and `hookcage log`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::modules::repository;
use crate::{Lab, median, workloads};

const RUNS: usize = 100;

/// The repository has so many folders, each with so many files.
const FOLDERS: usize = 200;
const FILES: usize = 100;

const LOG_LINES: usize = 200_000;

pub fn report(binary: &str) -> Result<()> {
    let [plain, hookify, all] = [Lab::new(binary)?, Lab::new(binary)?, Lab::new(binary)?];
    for lab in [&plain, &hookify, &all] {
        fill(&lab.home.path().join("app"))?;
        lab.hookcage(&["init"])?;
    }
    hookify.hookcage(&["add", "std:hookify", "--yes"])?;
    let rules = hookify.home.path().join("app/.claude");
    fs::create_dir(&rules)?;
    for entry in fs::read_dir(repository("tests/bench/hookify"))? {
        let entry = entry?;
        fs::copy(entry.path(), rules.join(entry.file_name()))?;
    }
    for name in "content context format gates notify rules script stack".split(' ') {
        all.hookcage(&["add", &format!("std:{name}"), "--yes"])?;
    }

    println!("\n{:28}{:>10}{:>12}{:>12}", "median ms", "guards", "+7 hookify", "+8 others");
    for (name, payload, expected) in workloads().into_iter().chain(conversation()) {
        let mut times = [const { Vec::new() }; 3];
        for run in 0..3 * RUNS {
            let lab = [&plain, &hookify, &all][run % 3];
            if run < 3 {
                fs::write(lab.home.path().join("event.json"), payload.to_string())?;
            }
            // One of the rules holds a stop that has no transcript.
            if payload["hook_event_name"] != "Stop" || run % 3 != 1 {
                times[run % 3].push(lab.time(binary, &["hook"], expected)?);
            }
        }
        let shown = |times: Vec<f64>| {
            if times.is_empty() { "-".into() } else { format!("{:.2}", median(times)) }
        };
        let [plain, hookify, all] = times.map(shown);
        println!("{name:28}{plain:>10}{hookify:>12}{all:>12}");
    }
    log(&plain)
}

fn conversation() -> [(&'static str, Value, i32); 4] {
    let prompt = |text| json!({"hook_event_name": "UserPromptSubmit", "prompt": text});
    [
        ("session start", json!({"hook_event_name": "SessionStart"}), 0),
        ("prompt", prompt("Round the total once"), 0),
        ("prompt about git", prompt("Commit that"), 0),
        ("stop", json!({"hook_event_name": "Stop"}), 0),
    ]
}

fn fill(project: &Path) -> Result<()> {
    for number in 0..FOLDERS {
        let folder = project.join(format!("src/part-{number}"));
        fs::create_dir_all(&folder)?;
        (0..FILES).try_for_each(|file| fs::write(folder.join(format!("{file}.js")), ""))?;
    }
    for args in [
        "init -q",
        "add -A",
        "-c user.name=dev -c user.email=dev@example.com -c gc.auto=0 commit -qm all",
    ] {
        let mut git = Command::new("git");
        ensure!(
            git.args(args.split(' ')).env("HOME", project).current_dir(project).status()?.success()
        );
    }
    Ok(())
}

fn log(lab: &Lab) -> Result<()> {
    let path = lab.home.path().join(".local/share/hookcage/log/audit.jsonl");
    let text = fs::read_to_string(&path)?;
    let usual = text.split_inclusive('\n').filter(|line| line.len() < 2000);
    fs::write(&path, String::from_iter(usual.cycle().take(LOG_LINES)))?;
    println!();
    for args in [&["log"][..], &["log", "--verdict", "deny"], &["log", "-n", "20"]] {
        let times = (0..5).map(|_| lab.hookcage(args)).collect::<Result<_>>()?;
        println!("{}, {LOG_LINES} lines: {:.0} ms", args.join(" "), median(times));
    }
    Ok(())
}
