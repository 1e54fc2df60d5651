//! When the host fails, no tool runs, no prompt is blocked and no stop is looped.

use serde_json::json;

use crate::lab::{BINARY, CONFIG, LOCK, Lab, Outcome, SIGNERS, tool_event};

const OTHER_EVENTS: [&str; 6] =
    ["UserPromptSubmit", "Stop", "SubagentStop", "SessionStart", "PostToolUse", "ConfigChange"];

fn event(name: &str) -> String {
    json!({"hook_event_name": name, "tool_name": "Bash", "tool_input": {"command": "ls"}})
        .to_string()
}

#[test]
fn a_bad_event_names_its_cause_and_the_fix() {
    let lab = Lab::bare();
    let whole = event("PreToolUse");
    for (input, cause) in [
        (&b""[..], "it is empty"),
        (b" \n", "it is empty"),
        (&whole.as_bytes()[..whole.len() - 3], "it is cut off"),
        (b"hello", "it is not JSON"),
        (b"{} {}", "it is not JSON"),
        (b"[1]", "it is not a JSON object"),
        (b"{\"a\":\"\xff\"}", "it is not UTF-8"),
    ] {
        lab.hook(&[], input).denies(cause).says("Send one whole JSON event");
        lab.hook(&["--on", "PreToolUse"], input).denies(cause);
        lab.hook(&["--on", "PreSkillShellCommand"], input).denies(cause);
        for name in OTHER_EVENTS {
            match lab.hook(&["--on", name], input) {
                outcome if name == "PostToolUse" => drop(outcome.withholds().says(cause)),
                outcome => outcome.only_tells(cause),
            }
        }
    }
}

#[test]
fn a_tool_call_without_its_subject_is_denied() {
    let lab = Lab::bare();
    lab.hook(&[], "{}").denies("no `tool_name`");
    lab.hook(&[], tool_event("Bash", json!({"command": ["rm"]}))).denies("tool_input.command");
    lab.hook(&[], tool_event("Write", json!({"path": ".env"}))).denies("tool_input.file_path");
}

#[test]
fn a_broken_file_names_its_line_and_the_fix() {
    for (file, text, cause) in [
        (CONFIG, "version = 1\n\n[policies.paths\n", "hookcage.toml line 3"),
        (
            CONFIG,
            "version = 1\n[policies.paths]\nsorce = 'std:paths'\n",
            "line 3: unknown field `sorce`",
        ),
        (CONFIG, "", "has no format version"),
        (CONFIG, "version = 2\nnovel = true\n", "format version 2"),
        (LOCK, "version = 1\n<<<<<<< HEAD\n", "hookcage.lock line 2: it has merge markers"),
        (SIGNERS, "# mine\nme ssh-ed25519 oops\n", "allowed_signers line 2"),
    ] {
        let lab = Lab::bare();
        lab.write(file, text);
        lab.bash("ls").denies(cause).says("hookcage verify");
        lab.run(&["verify"]).exits(1).says(cause);
        for name in OTHER_EVENTS {
            lab.hook(&[], event(name)).only_tells(cause);
        }
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_or_a_crash_still_answers() {
    let lab = Lab::bare();
    for (fault, cause) in [("panic", "a test asked for it"), ("overflow", "it crashed")] {
        let hook = |name| {
            Outcome::of(
                lab.command(crate::lab::DEBUG_BINARY).arg("hook").env("HOOKCAGE_TEST_FAULT", fault),
                event(name).as_bytes(),
            )
        };
        let outcome = hook("PreToolUse").exits(2).says(cause).says("hookcage uninstall");
        assert_eq!(outcome.json()["hookSpecificOutput"]["permissionDecision"], "deny");
        for name in OTHER_EVENTS {
            hook(name).only_tells(cause);
        }
    }
}

#[test]
fn input_that_never_ends_meets_the_deadline() {
    let lab = Lab::bare();
    let hook = |name| {
        let (reader, _writer) = std::io::pipe().unwrap();
        Outcome::from(
            lab.command(BINARY)
                .args(["hook", "--deadline", "1", "--on", name])
                .stdin(reader)
                .output()
                .unwrap(),
        )
    };
    hook("PreToolUse").denies("deadline of 1 s");
    hook("Stop").only_tells("deadline of 1 s");
}

#[test]
fn a_usage_error_in_an_entry_follows_its_event() {
    let lab = Lab::bare();
    lab.hook(&["--novel"], event("PreToolUse")).denies("--novel").says("hookcage init");
    lab.hook(&["--agent", "novel", "--on", "PreToolUse"], "").denies("novel");
    lab.hook(&["--novel", "--on", "Stop"], "").only_tells("--novel");
    lab.hook(&["--novel", "--on=UserPromptSubmit"], "").only_tells("--novel");
}

#[test]
fn a_policy_that_fails_at_other_events_only_tells_the_user() {
    let lab = Lab::bare();
    lab.probe("trap");
    for name in ["UserPromptSubmit", "Stop", "PostToolUse"] {
        lab.hook(&[], event(name)).only_tells("the policy `probe` failed");
    }
}
