//! `hookcage approve` and `hookcage pause`.

use std::thread;

use serde_json::json;

use crate::dialects::{DIALECTS, before, obeyed, send, shell};
use crate::doctor::{edit, finds, set_up};
use crate::lab::{BINARY, CONFIG, Lab, eventually, tool_event};
use crate::managed::{SYSTEM_CONFIG, as_root};
use crate::modules::{denying, manifest};
use crate::projects::commit_to;

const WAIVERS: &str = "~/.local/share/hookcage/waivers.json";

fn approve(lab: &Lab) {
    lab.answering("y\n", &["approve", &lab.last_id()]).exits(0).says("Approved");
}

#[test]
fn in_every_dialect_a_refusal_shows_its_id_and_an_approval_counts_once() {
    let lab = Lab::new();
    for dialect in DIALECTS {
        let refusal = shell(&lab, dialect, "echo a >> .env");
        refusal.exits(2).says(&format!("hookcage approve {}", lab.last_id()));
        approve(&lab);
        shell(&lab, dialect, "echo b >> .env").exits(2);
        shell(&lab, dialect, "echo  'a' >>.env").is_silent();
        assert_eq!(lab.log().pop().unwrap()["rules"], json!(["hookcage/approved"]));
        shell(&lab, dialect, "echo a >> .env").exits(2);
    }
}

#[test]
fn an_ask_becomes_a_refusal_that_says_how_to_approve_where_nobody_can_be_asked() {
    let lab = Lab::bare();
    lab.probe("ask");
    let replies = DIALECTS.map(|dialect| obeyed(dialect, &shell(&lab, dialect, "ls")));
    assert_eq!(replies, ["ask", "deny", "deny", "ask", "ask", "deny"]);
    shell(&lab, "codex", "ls").says("Needs approval").says("hookcage approve");
    approve(&lab);
    shell(&lab, "codex", "ls").is_silent();
}

#[test]
fn an_approval_is_for_the_same_text_and_target_and_the_rules_that_were_shown() {
    let lab = Lab::new();
    lab.writing(".env", "A=1").exits(2);
    approve(&lab);
    lab.writing(".env", "A=2").exits(2);
    lab.writing("sub/.env", "A=1").exits(2);
    lab.probe("deny");
    lab.writing(".env", "A=1").denies("paths/env-file");
    lab.probe("pass");
    lab.writing(".env", "A=1").is_silent();

    lab.bash("test -e a && tee .env").exits(2);
    approve(&lab);
    lab.bash("test -e a || tee .env").exits(2);

    lab.probe("deny");
    lab.call("PreToolUse", "mcp__test__drop", json!({})).exits(2);
    approve(&lab);
    lab.call("PreToolUse", "mcp__live__drop", json!({})).exits(2);
    lab.call("PreToolUse", "Skill", json!({"skill": "a"})).exits(2);
    approve(&lab);
    lab.call("PreToolUse", "Skill", json!({"skill": "b"})).exits(2);
    lab.prompt("go").blocks("hookcage approve");
    approve(&lab);
    lab.prompt("go").is_silent();
}

#[test]
fn of_calls_at_the_same_time_only_one_gets_through_and_an_approval_runs_out() {
    let lab = Lab::new();
    lab.bash("tee .env").exits(2);
    approve(&lab);
    lab.run(&["check", "tee .env"]).exits(2);
    let codes = thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| lab.bash("tee .env").code)).map(|one| one.join().unwrap())
    });
    assert_eq!(codes.iter().filter(|code| **code == Some(0)).count(), 1);

    lab.bash("tee .env").exits(2);
    approve(&lab);
    edit(&lab, WAIVERS, |all| {
        all["approvals"][0]["until"] = (all["approvals"][0]["until"].as_i64().unwrap() - 300).into()
    });
    lab.bash("tee .env").exits(2);
}

#[test]
fn one_approval_covers_every_event_of_one_call() {
    let lab = Lab::new();
    let patch = "*** Begin Patch\n*** Add File: .env\n+A=1\n*** End Patch";
    let mut outer = before(
        &lab,
        "codex",
        "Bash",
        &json!({"command": format!("apply_patch <<'E'\n{patch}\nE")}),
    );
    outer["tool_use_id"] = "one".into();
    let inner = |parent| json!({"session_id": "a", "tool_name": "apply_patch", "tool_input": {"command": patch}, "parent_tool_use_id": parent});
    send(&lab, "codex", &outer).exits(2);
    approve(&lab);
    send(&lab, "codex", &outer).is_silent();
    send(&lab, "codex", &inner("other")).exits(2);
    send(&lab, "codex", &inner("one")).is_silent();

    let event = before(&lab, "cursor", "Bash", &json!({"command": "tee .env"})).to_string();
    let through = |agent| lab.hook(&["--agent", agent, "--id", agent], &event);
    through("cursor").exits(2);
    approve(&lab);
    ["claude", "cursor"].into_iter().for_each(|agent| through(agent).is_silent());
    through("cursor").exits(2);

    lab.probe("deny");
    let both = [
        json!({"hook_event_name": "preToolUse", "tool_name": "MCP:drop", "tool_input": {"a": 1}}),
        json!({"hook_event_name": "beforeMCPExecution", "mcp_server_name": "db", "tool_name": "drop", "tool_input": "{\"a\":1}"}),
    ];
    send(&lab, "cursor", &both[0]).exits(2);
    approve(&lab);
    both.iter().for_each(|event| send(&lab, "cursor", event).is_silent());
    send(&lab, "cursor", &both[0]).exits(2);
}

#[test]
fn both_need_a_yes_on_a_terminal_and_are_refused_to_the_agent() {
    let lab = Lab::with("paths self-protect", "");
    lab.bash("tee .env").exits(2);
    let id = lab.last_id();
    for args in [["approve", &id], ["pause", "5m"]] {
        lab.run(&args).exits(1).says("your own terminal");
        lab.answering("n\n", &args).exits(1);
        lab.answering("y\n", &[args[0], args[1], "--yes"]).exits(1).says("unexpected argument");
        lab.bash(&format!("hookcage {}", args.join(" "))).denies("self-protect/loosen");
    }
    lab.writing(WAIVERS, "{}").denies("self-protect/own-files");
    lab.bash("tee .env").exits(2);
    lab.bash("ls").is_silent();
    lab.run(&["approve", &lab.last_id()]).exits(1).says("was not refused");
    for (bad, cause) in
        [("soon", "length of time"), ("10", "length of time"), ("25h", "a day at most")]
    {
        lab.run(&["pause", bad]).exits(1).says(cause);
    }
}

#[test]
fn a_pause_suspends_the_user_and_the_project_is_logged_and_ends() {
    let lab = set_up("claude");
    commit_to(&lab, "a", &denying(&manifest("a"), "says no"), &[]);
    lab.answering("y\n", &["pause", "1h"]).exits(0).says("Paused until");
    assert_eq!(lab.log().pop().unwrap()["event"], "Pause");
    lab.bash("tee .env").is_silent();
    assert_eq!(lab.log().pop().unwrap()["rules"], json!(["hookcage/paused"]));
    lab.prompt("go").only_tells("paused until");
    lab.run(&["check", "tee .env"]).exits(0).says("paused until");
    finds(&lab, "paused");
    lab.run(&["resume"]).exits(0);
    lab.bash("ls").denies("says no");

    lab.answering("y\n", &["pause", "1s"]).exits(0);
    eventually(|| lab.bash("ls").code == Some(2));
    for forged in
        [json!({"version": 1, "paused_until": 99_999_999_999_i64, "approvals": []}), json!("x")]
    {
        lab.write(WAIVERS, forged.to_string());
        lab.bash("ls").exits(2);
    }
}

#[test]
fn a_pause_is_a_way_out_of_a_broken_config() {
    let lab = Lab::bare();
    lab.write(CONFIG, "=");
    lab.bash("ls").exits(2).hides("hookcage approve");
    lab.answering("y\n", &["pause", "5m"]).exits(0);
    lab.bash("ls").is_silent();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn neither_overrules_the_system_scope() {
    let lab = Lab::bare();
    lab.write(CONFIG, "version = 1\npolicies.paths.rules.lock-file = 'warn'");
    lab.write("~/../opt/keep", "");
    let hook =
        || as_root(&lab, &[BINARY, "hook"], &tool_event("Bash", json!({"command": "tee .env"})));
    // It is approved before the system has a rule against it.
    lab.write(SYSTEM_CONFIG, "version = 1");
    hook().denies("[paths/env-file]");
    approve(&lab);
    lab.write(SYSTEM_CONFIG, "version = 1\n[policies.paths]");
    hook().denies("system:paths/env-file").hides("hookcage approve");
    lab.answering("y\n", &["approve", &lab.last_id()]).exits(1).says("only an administrator");
    lab.answering("y\n", &["pause", "5m"]).exits(0);
    hook().denies("system:paths/env-file").hides("[paths/env-file]");
}
