//! `steer`, `allow` and the rewriting of a tool's input.

use serde_json::json;

use crate::lab::{CONFIG, Lab, tool_event};

#[test]
fn context_reaches_the_model_and_not_the_user() {
    let lab = Lab::bare();
    lab.able("able", "context", "mind the gap");
    for name in ["SessionStart", "UserPromptSubmit", "PreToolUse"] {
        let event = json!({"hook_event_name": name, "tool_name": "Skill"});
        assert_eq!(
            lab.hook(&[], event.to_string()).exits(0).json(),
            json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": "mind the gap [able/able]"}})
        );
    }
    // There it would keep the agent working, with no bound.
    lab.hook(&[], r#"{"hook_event_name":"Stop"}"#).is_silent();
}

#[test]
fn a_stop_is_held_three_times_in_a_turn() {
    let lab = Lab::bare();
    lab.able("able", "hold", "run the tests");
    let stop = |again: bool| {
        lab.hook(&[], json!({"hook_event_name": "Stop", "stop_hook_active": again}).to_string())
    };
    for _turn in 0..2 {
        for again in [false, true, true] {
            assert_eq!(
                stop(again).exits(2).json(),
                json!({"decision": "block", "reason": "run the tests [able/able]"})
            );
        }
        stop(true).only_tells("let the agent stop");
    }
    let subagent = |kind| {
        json!({"hook_event_name": "SubagentStop", "agent_id": "a", "agent_type": kind}).to_string()
    };
    lab.hook(&[], subagent("Explore")).exits(2);
    lab.hook(&[], subagent("")).is_silent();
    lab.bash("ls").is_silent();

    std::fs::remove_dir_all(lab.path("~/.local/share/hookcage/state")).unwrap();
    lab.write("~/.local/share/hookcage/state", "a file in the way");
    stop(false).exits(2);
    stop(true).only_tells("let the agent stop");
}

#[test]
fn an_approval_counts_only_where_nothing_objects() {
    let lab = Lab::new();
    lab.write(".env", "");
    lab.able("able", "approve", "");
    assert_eq!(
        lab.bash("ls").exits(0).json()["hookSpecificOutput"],
        json!({"hookEventName": "PreToolUse", "permissionDecision": "allow", "permissionDecisionReason": "harmless [able/able]"})
    );
    lab.run(&["check", "ls"]).exits(0).says("Approved: harmless");
    lab.bash("echo >> .env").denies("paths/env-file");
    lab.bash("mv .env moved").asks("paths/");
    lab.bash("if then").asks("hookcage/unparsed");
    lab.hook(&["--on", "PreSkillShellCommand"], r#"{"tool_input":{"command":"ls"}}"#).is_silent();
    lab.hook(&[], r#"{"hook_event_name":"UserPromptSubmit"}"#).is_silent();
}

#[test]
fn the_users_settings_for_a_rule_apply_to_its_effects() {
    for act in ["approve", "context", "rewrite"] {
        let lab = Lab::bare();
        lab.able("able", act, "true");
        let config = lab.read(CONFIG);
        for tuning in ["observe = true", "rules.able = 'off'", "except = [{ command = 'ls' }]"] {
            lab.write(CONFIG, config.replace("source =", &format!("{tuning}\nsource =")));
            lab.bash("ls").is_silent();
        }
    }
}

#[test]
fn a_changed_input_keeps_its_other_fields_and_is_judged_again() {
    let lab = Lab::new();
    lab.write(".env", "");
    lab.able("able", "rewrite", "pnpm install");
    let reply = lab.hook(&[], tool_event("Bash", json!({"command": "npm install", "timeout": 5})));
    let reply = &reply.exits(0).says("hookcage changed this call's").json()["hookSpecificOutput"];
    assert_eq!(reply["updatedInput"], json!({"command": "pnpm install", "timeout": 5}));
    assert_eq!(reply["permissionDecision"], json!(null));
    lab.bash("echo >> .env")
        .denies("paths/env-file")
        .hides("updatedInput")
        .hides("hookcage changed");
    lab.hook(&["--on", "PreSkillShellCommand"], r#"{"tool_input":{"command":"ls"}}"#)
        .denies("cannot be changed");

    lab.able("able", "rewrite", "echo >> .env");
    lab.bash("ls").denies("paths/env-file").hides("updatedInput");
    lab.able("able", "rewrite", "mv .env moved");
    lab.bash("ls").asks("paths/").says("updatedInput");
}

#[test]
fn the_second_hearing_changes_nothing_and_only_its_approval_counts() {
    let lab = Lab::bare();
    lab.able("a", "rewrite", "make deploy");
    lab.able("b", "rewrite", "make other");
    lab.able("c", "count", "");
    lab.able("d", "approve-text", "ls");
    for count in ["count Ok(1)", "count Ok(2)"] {
        let outcome = lab.bash("ls").says(count).says("A second change").hides("\"allow\"");
        let reply = outcome.json();
        assert_eq!(reply["hookSpecificOutput"]["updatedInput"]["command"], "make deploy");
        assert_eq!(reply["systemMessage"].as_str().unwrap().matches("count").count(), 1);
    }
    lab.able("d", "approve-text", "make");
    lab.bash("ls").says(r#""permissionDecision":"allow""#);
}
