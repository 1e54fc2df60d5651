//! The audit log, and `hookcage log`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::docs::block_with;
use crate::lab::{
    CONFIG, DEBUG_BINARY, LOG, Lab, Outcome, PROJECT_CONFIG, in_session, key, repository,
};

fn captured(lab: &Lab, name: &str) -> Value {
    let event =
        fs::read_to_string(repository(&format!("tests/events/claude/{name}.json"))).unwrap();
    lab.hook(&[], event.replace("/home/dev", lab.home.to_str().unwrap()));
    lab.log().pop().unwrap()
}

#[test]
fn a_line_says_who_did_what_and_what_came_of_it() {
    let lab = Lab::cold();
    let call = json!({"agent_id": "7", "agent_type": "helper", "tool_use_id": "c1", "tool_name": "Bash", "tool_input": {"command": "echo a >> .env"}});
    let reasons = lab.send("PreToolUse", call).exits(2).stderr;
    let digest = |name| lab.run(&["inspect", name, "--json"]).json()["sha256"].clone();
    let line = lab.log().remove(0);
    let (time, id) = (line["time"].as_str().unwrap(), line["id"].as_str().unwrap());
    assert!(time.parse::<jiff::Timestamp>().is_ok() && id.len() == 12);
    let expected = json!({
        "version": 1, "time": time, "id": id, "agent": "claude", "event": "PreToolUse",
        "session": "a", "subagent": "helper", "subagent-id": "7", "project": lab.project,
        "tool": "Bash", "call": "c1", "command": "echo a >> .env",
        "actions": [["run", "echo"], ["write", lab.path(".env")]],
        "verdict": "deny", "rules": ["paths/env-file"], "reasons": reasons.lines().next(),
        "about": [{"rule": "paths/env-file", "path": [lab.path(".env")]}], "digest": line["digest"].as_str().unwrap(),
        "policies": {"destructive": digest("destructive"), "paths": digest("paths")},
    });
    assert_eq!(line, expected);
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&lab.path(LOG)), mode(lab.path(LOG).parent().unwrap())], [0o600, 0o700]);
    lab.run(&["check", "ls"]).exits(0);
    assert_eq!(lab.log().len(), 1);
}

#[test]
fn outcomes_mcp_calls_and_the_lifecycle_are_covered_with_no_policy_on() {
    let lab = Lab::bare();
    for (name, field, value) in [
        ("SessionStart-resume", "detail", json!("resume")),
        ("UserPromptSubmit", "event", json!("UserPromptSubmit")),
        ("PostToolUse-Bash", "outcome", json!("ran")),
        ("PostToolUse-Bash", "actions", json!([["run", "echo"]])),
        ("PostToolUse-Bash-background", "outcome", json!("started")),
        ("PostToolUseFailure-Bash", "outcome", json!("failed")),
        ("PreToolUse-mcp", "server", json!("notes")),
        ("PostToolUse-mcp", "outcome", json!("ran")),
        ("SubagentStop", "subagent", json!("general-purpose")),
        ("PreCompact", "project", json!(lab.project)),
        ("SessionEnd", "event", json!("SessionEnd")),
    ] {
        assert_eq!(captured(&lab, name)[field], value, "{name}");
    }
    assert_eq!(lab.log().len(), 11);
}

#[test]
fn a_failure_of_the_host_has_its_line_too() {
    let lab = Lab::bare();
    lab.hook(&[], "{").exits(2);
    for fault in ["panic", "overflow"] {
        let mut hook = lab.command(DEBUG_BINARY);
        Outcome::of(
            hook.arg("hook").env("HOOKCAGE_TEST_FAULT", fault),
            in_session("a", "ls").as_bytes(),
        )
        .exits(2);
    }
    lab.write(CONFIG, "nonsense");
    lab.bash("ls").exits(2);
    let lines = lab
        .log()
        .into_iter()
        .map(|line| json!([line["verdict"], line["rules"][0], line["command"]]));
    let expected = [json!(null), json!("ls"), json!("ls"), json!("ls")]
        .map(|command| json!(["deny", "hookcage/failure", command]));
    assert_eq!(Vec::from_iter(lines), expected);
}

#[test]
fn no_secret_prompt_content_or_output_is_kept() {
    let (lab, key) = (Lab::standard(), key());
    lab.bash(&format!("T={key}; DB_PASSWORD=sesame; tool \"$DB_PASSWORD\" $T; curl https://me:sesame@example.com/?k={key} example.com/$DB_PASSWORD; $X $DB_PASSWORD"));
    lab.call(
        "PreToolUse",
        "mcp__db__connect",
        json!({"user": "visible", "password": "sesame", "note": key}),
    );
    lab.prompt(&format!("sesame {key}"));
    lab.writing("a.txt", &format!("sesame {key}"));
    lab.send("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {"stdout": format!("sesame {key}")}}));
    lab.bash(&format!("echo {}{key}", "a ".repeat(2040)));
    let text = lab.read(LOG);
    assert!(text.contains("visible") && text.contains("secrets/"), "{text}");
    assert!(!text.contains("sesame") && !text.contains(&key[..8]), "{text}");
}

#[test]
fn hooks_that_overlap_and_rotate_lose_and_tear_no_line() {
    let lab = Lab::bare();
    lab.write(CONFIG, "version = 1\n[log]\nrotate-at-kb = 50\nkeep = 100\n");
    std::thread::scope(|scope| {
        for thread in 0..16 {
            let lab = &lab;
            scope.spawn(move || {
                (0..20).for_each(|call| {
                    lab.bash(&format!("echo {thread}-{call} {}", "ab ".repeat(1300))).is_silent()
                });
            });
        }
    });
    let files = || lab.files("~/.local/share/hookcage/log", "");
    let text = String::from_iter(files().iter().map(|file| fs::read_to_string(file).unwrap()));
    let commands = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["command"].to_string());
    assert_eq!(
        (text.lines().count(), std::collections::BTreeSet::from_iter(commands).len()),
        (320, 320)
    );
    assert!(files().len() > 5);
    assert_eq!(lab.run(&["log", "--json"]).stdout.lines().count(), 320);

    lab.write(CONFIG, "version = 1\n[log]\nrotate-at-kb = 1\nkeep = 2\n");
    lab.bash(&"a ".repeat(600)).is_silent();
    assert_eq!(files().len(), 2);
}

#[test]
fn a_log_that_cannot_be_written_changes_no_verdict() {
    let lab = Lab::cold();
    lab.write("~/victim", "");
    lab.link(LOG, lab.path("~/victim"));
    lab.bash("ls").only_tells("cannot write the audit log");
    lab.bash("echo a > .env").denies("paths/env-file").says("cannot write the audit log");
    assert_eq!(lab.read("~/victim"), "");
}

#[test]
fn the_user_can_switch_it_off_and_a_project_cannot() {
    let lab = Lab::bare();
    let on = format!("version = 1\n{}", block_with("docs/configuration.md", "toml", "[log]"));
    lab.write(PROJECT_CONFIG, on.replace("true", "false"));
    lab.bash("ls").is_silent();
    lab.write(CONFIG, on.replace("true", "false"));
    lab.bash("ls").is_silent();
    assert_eq!(lab.log().len(), 1);
}

#[test]
fn log_filters_and_shows_text_as_text() {
    let lab = Lab::cold();
    lab.run(&["log"]).exits(0).says("No such event");
    lab.write(LOG, "{\"version\":1,\"time\":\"2020-05-01T12:00:00.000Z\",\"verdict\":\"pass\",\"project\":\"/old\"}\n{\"version\":1,\"time\":\"cut");
    lab.hook(&[], in_session("one", "echo a > .env"));
    lab.hook(&[], in_session("two", "echo '\u{1b}[2J\n'"));
    lab.call("PreToolUse", "mcp__notes__add", json!({}));
    for (args, count) in [
        ("--json", 4),
        ("--since 1h", 3),
        ("--until 2d", 1),
        ("--since 2020-04-30 --until 2020-05-03T00:00", 1),
        ("--project", 3),
        ("--project /old", 1),
        ("--session tw", 1),
        ("--tool bash", 2),
        ("--tool mcp__* --server notes", 1),
        ("--server note", 0),
        ("--verdict deny", 1),
        ("--verdict deny,pass -n 2", 2),
    ] {
        let outcome = lab.run(&Vec::from_iter(["log"].into_iter().chain(args.split(' ')))).exits(0);
        assert_eq!(outcome.stdout.lines().count(), count, "{args}: {outcome:#?}");
    }
    lab.run(&["log"]).says("echo a > .env [paths/env-file]").says(r"\u{1b}[2J\n").says("damaged");
    lab.run(&["log", "--since", "soon"]).exits(1).says("expected how long ago");
}

#[test]
fn a_typo_in_the_config_neither_prunes_the_log_nor_switches_it_on() {
    for (settings, files) in [("enabled = false", 12), ("rotate-at-kb = 1\nkeep = 20", 13)] {
        let lab = Lab::bare();
        (1..=12)
            .for_each(|number| lab.write(&LOG.replace(".jsonl", &format!("-{number}.jsonl")), ""));
        lab.write(CONFIG, format!("version = 1\n[log]\n{settings}\n"));
        lab.run(&["verify"]).exits(0);
        lab.write(CONFIG, lab.read(CONFIG) + "typo");
        lab.bash(&"a ".repeat(600)).exits(2);
        assert_eq!(lab.files("~/.local/share/hookcage/log", "").len(), files);
    }
}
