//! The hook's side of Claude Code's protocol.

use std::fs;

use serde_json::{Value, json};

use crate::lab::{BINARY, CONFIG, Lab, Outcome, repository, tool_event};

fn captured() -> impl Iterator<Item = (String, String)> {
    fs::read_dir(repository("tests/events/claude")).unwrap().map(|entry| {
        let path = entry.unwrap().path();
        (path.file_stem().unwrap().to_str().unwrap().into(), fs::read_to_string(path).unwrap())
    })
}

#[test]
fn every_captured_payload_passes_in_silence() {
    let lab = Lab::new();
    let mut count = 0;
    for (_, payload) in captured() {
        let event: Value = serde_json::from_str(&payload).unwrap();
        lab.hook(&[], &payload).is_silent();
        lab.hook(
            &["--agent", "claude", "--on", event["hook_event_name"].as_str().unwrap()],
            &payload,
        )
        .is_silent();
        count += 1;
    }
    assert_eq!(count, 67);
}

#[test]
fn each_tool_decodes_to_its_actions() {
    let lab = Lab::bare();
    for (name, expected) in [
        ("PreToolUse-Bash", "run echo hello"),
        ("PreToolUse-Monitor", "run echo tick"),
        ("PreToolUse-PowerShell", "run echo hi"),
        ("PreSkillShellCommand", "run touch m_skill; write /home/dev/app/m_skill"),
        ("PreToolUse-Read", "read /home/dev/app/src/main.py (shown)"),
        ("PreToolUse-Grep", "read /home/dev/app/src (shown)"),
        ("PreToolUse-Glob", "read /home/dev/app"),
        ("PreToolUse-Edit", "write /home/dev/app/src/main.py"),
        ("PreToolUse-NotebookEdit", "write /home/dev/app/nb.ipynb"),
        ("PreToolUse-WebFetch", "fetch http://127.0.0.1:8080/page"),
        ("PreToolUse-mcp", "mcp notes echo"),
        ("PreToolUse-Skill", ""),
    ] {
        let file = repository(&format!("tests/events/claude/{name}.json"));
        let report =
            lab.run(&["check", "--json", "--event", file.to_str().unwrap()]).exits(0).json();
        let line = |action: &Value| {
            format!("{} {}", action["action"].as_str().unwrap(), action["target"].as_str().unwrap())
        };
        assert_eq!(
            Vec::from_iter(report["actions"].as_array().unwrap().iter().map(line)).join("; "),
            expected
        );
    }
}

#[test]
fn bare_payloads_are_writes_and_shell_calls() {
    let lab = Lab::new();
    let write = |path| lab.hook(&[], json!({"tool_input": {"file_path": path}}).to_string());
    for path in [".env", "config/.env.local", "secrets/api.key", "package-lock.json", ".git/config"]
    {
        write(path).denies(path);
    }
    for path in [".env.example", "src/config.envelope.ts", "src/app.js"] {
        write(path).is_silent();
    }
    lab.hook(&[], r#"{"tool_input":{"command":"rm -rf ~"}}"#).denies("destructive/home");
    lab.hook(&[], r#"{"tool_input":{"command":"ls"}}"#).is_silent();
    lab.hook(&[], r#"{"tool_input":{"command":"ls","file_path":".env"}}"#).denies("paths/env-file");
}

#[test]
fn unknown_fields_tools_and_events_are_accepted() {
    let lab = Lab::new();
    lab.hook(&[], tool_event("Teleport", json!({"to": [1, {}]}))).is_silent();
    lab.hook(&[], tool_event("Teleport", Value::Null)).is_silent();
    lab.hook(&[], r#"{"hook_event_name":"Daydream","cwd":7}"#).is_silent();
    let odd = json!({"session_id": 5, "effort": null, "tool_name": "Write", "tool_input": {"file_path": ".env", "new": []}});
    lab.hook(&[], odd.to_string()).denies("paths/env-file");
}

#[test]
fn an_unknown_event_name_does_not_let_a_tool_past() {
    let event = json!({"hook_event_name": "BeforeTool", "tool_name": "Write", "tool_input": {"file_path": ".env"}});
    let lab = Lab::new();
    lab.hook(&["--on", "PreToolUse"], event.to_string()).denies("paths/env-file");
    lab.hook(&["--on", "pre-tool"], r#"{"tool_input":{"file_path":".env"}}"#)
        .denies("paths/env-file");
    lab.hook(&[], r#"{"hook_event_name":"","tool_input":{"file_path":".env"}}"#)
        .denies("paths/env-file");
}

#[test]
fn each_severity_has_its_reply_at_each_event() {
    let lab = Lab::bare();
    // With no log, a refusal has no id.
    lab.write(CONFIG, "version = 1\nlog.enabled = false\n");
    let reply = |event: &str| {
        let payload =
            json!({"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": "ls"}});
        let outcome = lab.hook(&[], payload.to_string());
        (outcome.code.unwrap(), outcome.json())
    };
    let permission = |event, decision, reason: &str| json!({"hookSpecificOutput": {"hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": reason}});

    lab.probe("deny");
    let reason = "Blocked: the probe objects [probe/seen]";
    assert_eq!(reply("PreToolUse"), (2, permission("PreToolUse", "deny", reason)));
    assert_eq!(
        reply("PreSkillShellCommand"),
        (2, permission("PreSkillShellCommand", "deny", reason))
    );
    assert_eq!(reply("UserPromptSubmit"), (2, json!({"decision": "block", "reason": reason})));
    assert_eq!(reply("Stop"), (0, json!({"systemMessage": reason})));

    lab.probe("ask");
    let reason = "Needs approval: the probe wonders [probe/seen]";
    let refusal = format!(
        "{reason}\nThis agent cannot ask, and `hookcage approve` needs the audit log. The user can do it themselves."
    );
    assert_eq!(reply("PreToolUse"), (0, permission("PreToolUse", "ask", reason)));
    assert_eq!(
        reply("PreSkillShellCommand"),
        (2, permission("PreSkillShellCommand", "deny", &refusal))
    );

    lab.probe("warn");
    let reason = "Warning: the probe frowns [probe/seen]";
    let context = json!({"hookEventName": "PreToolUse", "additionalContext": reason});
    assert_eq!(
        reply("PreToolUse"),
        (0, json!({"hookSpecificOutput": context, "systemMessage": reason}))
    );
    assert_eq!(reply("Stop"), (0, json!({"systemMessage": reason})));

    lab.probe("pass");
    lab.bash("ls").is_silent();
}

#[test]
fn cd_does_not_shed_the_project() {
    let lab = Lab::new();
    lab.write("src/deep/a.rs", "");
    let from = |start: &str, command: &str| {
        let event = json!({"cwd": "/", "tool_input": {"command": command.replace("PROJECT", lab.project.to_str().unwrap())}});
        Outcome::of(
            lab.command(BINARY).arg("hook").env("CLAUDE_PROJECT_DIR", lab.path(start)),
            event.to_string().as_bytes(),
        )
    };
    from("src/deep", "rm -rf PROJECT").denies("destructive/project");
    from("src/deep", "rm -rf PROJECT/src").is_silent();
}

#[test]
fn home_is_not_a_project_even_as_a_repository() {
    let lab = Lab::new();
    lab.write("~/.git/HEAD", "");
    lab.write("~/notes/a.md", "");
    let from = |cwd: &str| {
        lab.hook(
            &[],
            json!({"cwd": lab.path(cwd), "tool_input": {"command": "rm -rf ~/notes"}}).to_string(),
        )
    };
    from("~/notes").denies("destructive/project");
    from("~/").is_silent();
}

#[test]
fn a_symlinked_home_with_an_odd_name_is_guarded_under_both_names() {
    let lab = Lab::new();
    let alias = lab.home.with_file_name("zoë [work] 1");
    std::os::unix::fs::symlink(&lab.home, &alias).unwrap();
    for command in
        ["rm -rf ~/".into(), "cd && rm -rf *".into(), format!("rm -rf {}", lab.home.display())]
    {
        let event = tool_event("Bash", json!({"command": command}));
        lab.hook(&["--home", alias.to_str().unwrap()], event).denies("destructive/home");
    }
}

#[test]
fn a_command_that_cannot_be_followed_asks() {
    let lab = Lab::bare();
    let deep =
        |open: &str, close: &str| format!("{}true{}", open.repeat(100_000), close.repeat(100_000));
    for (command, cause) in [
        ("echo 'oops".into(), "a closing ' is missing"),
        ("if true; then".into(), "syntax error"),
        (deep("$(", ")"), "nested more than 16 deep"),
        (deep("( ", " )"), "nested more than 16 deep"),
        (deep("{ ", "; }"), "nested more than 16 deep"),
        (deep("while a; do ", "; done"), "nested more than 16 deep"),
        (format!("echo {}", deep("{a,", "}")), "nested more than 16 deep"),
        (format!("echo {}1{}", "${a[".repeat(17), "]}".repeat(17)), "nested more than 16 deep"),
        (deep("eval ", ""), "cannot tell"),
        (format!("echo {}", "{a,b}".repeat(40)), "expands to more than"),
        (format!("x=a; {}", "x=$x$x; ".repeat(60)), "expands to more than"),
    ] {
        let reply = lab.bash(&command).exits(0).says(cause).json();
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "ask");
    }
}

#[test]
fn a_command_on_very_many_files_is_judged_to_its_end() {
    let lab = Lab::new();
    let files: String = (0..20_000).map(|n| format!(" build/objects/{n}.o")).collect();
    lab.bash(&format!("rm -rf {files}; touch {files}")).is_silent();
    let outcome = lab.bash(&format!("rm -rf {files} ~")).denies("destructive/home");
    assert_eq!(outcome.stderr.matches("Blocked").count(), 1);
}
