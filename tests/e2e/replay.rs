//! `hookcage replay`.

use std::fs;

use serde_json::{Value, json};

use crate::lab::{CONFIG, Lab, key, repository};
use crate::modules::{built, denying, manifest};
use crate::projects::commit_to;

const TRANSCRIPT: &str = "~/.claude/projects/app/a.jsonl";

/// A row for each command, a day apart.
fn rows(lab: &Lab, commands: &[&str]) -> String {
    let row = |(day, command): (usize, &&str)| {
        let call = json!({"type": "tool_use", "id": format!("call-{day}"), "name": "Bash", "input": {"command": command}});
        let time = format!("2020-01-{:02}T12:00:00.000Z", day + 1);
        format!(
            "{}\n",
            json!({"type": "assistant", "cwd": lab.project, "timestamp": time, "message": {"content": [call]}})
        )
    };
    commands.iter().enumerate().map(row).collect()
}

fn report(lab: &Lab, args: &[&str]) -> Value {
    lab.run(&[&["replay", "--json"], args].concat()).exits(0).json()
}

#[test]
fn it_counts_for_each_rule_what_would_have_been_stopped() {
    let lab = Lab::new();
    let secret = format!("echo {} > .env", key());
    let text = rows(&lab, &["ls", "tee .env", "rm -rf ~", &secret, "echo 'open"]);
    lab.write(
        TRANSCRIPT,
        format!("\u{feff}{}\n\n{{\"type\": \"tool_use\", \"cut", text.replace('\n', "\r\n")),
    );
    lab.write("~/.claude/projects/app/resumed/subagents/b.jsonl", text);
    let all = report(&lab, &[]);
    assert_eq!(
        ["transcripts", "calls", "denied", "asked", "damaged"].map(|key| &all[key]),
        [2, 5, 3, 1, 1]
    );
    assert_eq!(
        [&all["rules"]["paths/env-file"]["denied"], &all["rules"]["destructive/home"]["denied"]],
        [2, 1]
    );
    lab.run(&["replay"]).exits(0).says("paths/env-file").says("app: tee .env").hides(&key());
    assert_eq!(report(&lab, &["--since", "2020-01-04T00:00:00Z"])["calls"], 2);
    assert_eq!(report(&lab, &["--project"])["calls"], 5);
    assert_eq!(report(&lab, &["--project", "/elsewhere"])["calls"], 0);
}

#[test]
fn it_reads_the_real_clients_transcript() {
    let (lab, sample) = (Lab::cold(), repository("tests/transcripts/claude.jsonl"));
    let calls = fs::read_to_string(&sample).unwrap().matches("\"type\":\"tool_use\"").count();
    let all = report(&lab, &["--from", sample.to_str().unwrap()]);
    assert!(calls > 0 && all["calls"] == calls && all["damaged"] == 0, "{all}");
    lab.run(&["replay"]).exits(1).says("no transcript");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs `ulimit -v`")]
fn it_works_with_little_address_space() {
    let lab = Lab::new();
    lab.write("a.jsonl", rows(&lab, &["rm -rf ~", "ls"]));
    let args = ["replay", "--from", "a.jsonl"];
    lab.run_after("ulimit -v 1000000", &args, "").exits(0).says("Calls: 2. Denied: 1.");
}

#[test]
fn it_runs_nothing_and_changes_nothing() {
    let lab = Lab::new();
    lab.write(
        CONFIG,
        lab.read(CONFIG) + "[commands.job]\nrun = ['touch', 'ran']\nanywhere = true\n",
    );
    lab.able("runner", "run", "");
    lab.able("counter", "count", "");
    commit_to(&lab, "a", &denying(&manifest("a"), "says no"), &[]);
    fs::remove_dir_all(lab.path(crate::lab::CACHE)).unwrap();
    lab.write(TRANSCRIPT, rows(&lab, &["touch ran", "ls"]));
    lab.answering("y\n", &["pause", "5m"]).exits(0);
    let before = lab.snapshot();
    let rules = report(&lab, &[])["rules"].take();
    assert_eq!([&rules["runner/able"]["warned"], &rules["project:a/no"]["denied"]], [2, 2]);
    lab.run(&["replay"]).says("may differ in a session: counter, runner");
    assert!(lab.snapshot() == before);
}

#[test]
fn a_candidate_runs_alone_with_its_settings_and_only_what_is_granted() {
    let lab = Lab::new();
    lab.write("db/migrations/1.sql", "");
    lab.write(TRANSCRIPT, rows(&lab, &["tee .env db/migrations/1.sql", "ls"]));
    let rules =
        |args| Vec::from_iter(report(&lab, args)["rules"].as_object().unwrap().keys().cloned());
    lab.write("frozen.wasm", built("frozen-migrations"));
    assert_eq!(rules(&["frozen.wasm"]), ["frozen-migrations/edit"]);
    assert_eq!(
        rules(&[
            "std:rules",
            "--set",
            "rule = { name = 'ls', when = { command = 'ls' }, deny = 'No.' }"
        ]),
        ["rules/ls"]
    );
    lab.write("probe.wasm", built("probe"));
    lab.run(&["replay", "probe.wasm"]).exits(1).says("--grant conversation");
    assert_eq!(
        rules(&["probe.wasm", "--grant", "conversation", "--set", "act=loop"]),
        ["hookcage/failure"]
    );

    lab.write(CONFIG, "version = 1\n[policies.a]\nsource = 'a.wasm'");
    lab.run(&["replay"]).exits(1).says("`a` is broken");
}
