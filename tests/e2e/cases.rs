//! Runs each standard policy's `cases.txt` through the hook.
//!
//! A line is `VERDICT RULE COMMAND` or `pass COMMAND`. `⏎` is a line break, and a command of the
//! form `Write PATH` is a call of that tool.

use std::fs;

use serde_json::json;

use crate::lab::{Lab, repository, tool_event};

fn furnished() -> Lab {
    let lab = Lab::new();
    for file in [
        ".env",
        ".env.example",
        ".git/config",
        ".git/index.lock",
        ".git/objects/a",
        "README.md",
        "docs/legal/a.md",
        "docs/guide/a.md",
        "build/out.o",
        "package-lock.json",
        "secrets/api.key",
        "src/app.js",
        "vendor/lib/.git/config",
        "~/.bashrc",
        "~/.ssh/id_ed25519",
        "~/other/.git/config",
    ] {
        lab.write(file, "");
    }
    lab.link("to-home", &lab.home);
    lab.link("notes.txt", ".env");
    lab.link("keys", "../.ssh");
    lab
}

fn run_cases(policy: &str) {
    let lab = furnished();
    lab.run(&[
        "add",
        "std:paths",
        "--yes",
        "--set",
        "protect=['*.frozen', 'docs/legal', 'golden']",
    ])
    .exits(0);
    let cases = fs::read_to_string(repository(&format!("policies/{policy}/cases.txt"))).unwrap();
    let (mut wrong, mut rules) = (Vec::new(), Vec::new());
    for line in cases.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (verdict, rest) = line.split_once(' ').unwrap();
        let (rule, command) =
            if verdict == "pass" { ("", rest) } else { rest.split_once(' ').unwrap() };
        let event = match command.strip_prefix("Write ") {
            Some(path) => tool_event("Write", json!({"file_path": path, "content": ""})),
            None => tool_event("Bash", json!({"command": command.replace('⏎', "\n")})),
        };
        let outcome = lab.hook(&[], event);
        let is_right = match verdict {
            "pass" => outcome.code == Some(0) && outcome.stdout.is_empty(),
            _ => {
                outcome.stdout.contains(&format!("[{policy}/{rule}]"))
                    && outcome.json()["hookSpecificOutput"]["permissionDecision"] == verdict
            }
        };
        if !is_right {
            wrong.push(format!("{line}\n    {}", outcome.stdout));
        }
        rules.push(rule);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    let docs = fs::read_to_string(repository("docs/policies.md")).unwrap();
    for rule in lab.run(&["inspect", policy, "--json"]).json()["rules"].as_array().unwrap() {
        let rule = rule["id"].as_str().unwrap();
        assert!(rules.contains(&rule), "{policy}/{rule} has no case");
        assert!(docs.contains(&format!("`{policy}/{rule}`")), "{policy}/{rule} is not in the docs");
    }
}

#[test]
fn destructive() {
    run_cases("destructive");
}

#[test]
fn paths() {
    run_cases("paths");
}
