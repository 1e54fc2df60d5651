//! The adapters of Codex, Gemini CLI, Copilot CLI and Cursor.

use std::fs;

use serde_json::{Value, json};

use crate::dialects::{DIALECTS, agent_of, before, obeyed, send, shell};
use crate::lab::{BINARY, Lab, MARKER, Outcome, key, repository};
use crate::modules::{denying, manifest};
use crate::projects::commit_to;

/// The captured payload whose name starts so, as if it came from the lab.
fn captured(lab: &Lab, agent: &str, name: &str) -> Value {
    let kind = if agent == "cursor" { "documented" } else { "observed" };
    let text = fs::read_to_string(repository(&format!("tests/events/{agent}/{name}.{kind}.json")))
        .unwrap();
    serde_json::from_str(&text.replace("/home/dev", lab.home.to_str().unwrap())).unwrap()
}

/// The last line of the log, as its tool, its outcome and its actions.
fn logged(lab: &Lab) -> String {
    let line = lab.log().pop().unwrap();
    let actions =
        line["actions"].as_array().unwrap().iter().map(|pair| format!("{} {}", pair[0], pair[1]));
    let parts = [&line["tool"], &line["outcome"]]
        .into_iter()
        .filter(|part| !part.is_null())
        .map(Value::to_string);
    let text = Vec::from_iter(parts.chain(actions)).join("; ").replace('"', "");
    text.replace(lab.project.to_str().unwrap(), ".")
}

#[test]
fn every_captured_payload_decodes_and_passes_in_silence() {
    let (lab, mut count) = (Lab::standard(), 0);
    for agent in ["codex", "gemini", "copilot", "cursor"] {
        for entry in fs::read_dir(repository(&format!("tests/events/{agent}"))).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_prefix().unwrap().to_str().unwrap();
            // Codex's events outside a turn look like Claude Code's.
            let is_telling = !(agent == "codex" && name.starts_with("session-"));
            for (args, is_known) in [
                (&["--agent", agent][..], true),
                (&["--agent", "claude"], is_telling),
                (&[], is_telling),
            ] {
                lab.hook(args, captured(&lab, agent, name).to_string()).is_silent();
                let line = lab.log().pop().unwrap();
                assert_eq!(line["agent"] == agent, is_known, "{path:?}");
                assert!(
                    line["session"].is_string() && !logged(&lab).contains("unknown"),
                    "{path:?}: {line}"
                );
            }
            count += 1;
        }
    }
    assert_eq!(count, 82);
}

#[test]
fn each_tool_decodes_to_the_usual_name_and_actions() {
    let lab = Lab::bare();
    let patch = "Edit; write ./docs/new.md; delete ./a.txt (moved away); write ./b.txt; write ./b.txt; delete ./old.txt";
    for (agent, names, expected) in [
        ("codex", "pre-apply-patch", patch),
        ("copilot", "camel-pre-apply-patch pascal-pre-apply-patch", patch),
        ("codex", "pre-apply-patch-indented", "Edit; write ./indented.txt"),
        ("codex", "pre-apply-patch-wrapped-crlf", "Edit; write ./wrapped.txt"),
        ("codex", "pre-shell-patch-outer", "Bash; run cd; run apply_patch; write ./sub/c.txt"),
        ("codex", "pre-shell-patch-inner", "Edit; write ./sub/c.txt"),
        ("codex", "pre-view-image", "Read; read ./pic.png (shown)"),
        ("codex", "pre-mcp", "mcp__notes__add_note; mcp notes add_note"),
        ("gemini", "pre-mcp", "mcp__notes__add_note; mcp notes add_note"),
        ("copilot", "camel-pre-mcp pascal-pre-mcp", "mcp__notes__add_note; mcp notes add_note"),
        ("cursor", "before-mcp-execution", "mcp__notes__add_note; mcp notes add_note"),
        ("gemini", "pre-write", "Write; write ./new.txt"),
        ("gemini", "pre-replace", "Edit; write ./a.txt"),
        ("gemini", "pre-glob pre-list", "Glob; read ."),
        ("gemini", "pre-grep", "Grep; read . (shown)"),
        ("gemini", "post-shell", "Bash; ran; run echo"),
        ("gemini", "post-shell-failed", "Bash; failed; run ls"),
        ("gemini", "post-read-failed", "Read; failed; read ./missing.txt (shown)"),
        ("copilot", "camel-pre-create pascal-pre-create", "Write; write ./new.txt"),
        ("copilot", "camel-pre-edit pascal-pre-edit", "Edit; write ./a.txt"),
        ("copilot", "camel-pre-view pascal-pre-view", "Read; read ./a.txt (shown)"),
        ("copilot", "camel-post-shell pascal-post-shell", "Bash; ran; run echo"),
        (
            "copilot",
            "camel-post-failure pascal-post-failure",
            "Read; failed; read ./missing.txt (shown)",
        ),
        ("cursor", "pre-shell pre-shell-empty-cwd before-shell-execution", "Bash; run echo"),
        ("cursor", "pre-read before-read-file", "Read; read ./a.txt (shown)"),
        ("cursor", "pre-delete", "Delete; delete ./old.txt (and all below it)"),
        ("cursor", "after-file-edit", "Edit; ran; write ./a.txt"),
    ] {
        for name in names.split(' ') {
            send(&lab, agent, &captured(&lab, agent, name)).is_silent();
            assert_eq!(logged(&lab), expected, "{agent} {name}");
        }
    }
}

#[test]
fn a_caller_that_arrives_through_claude_codes_settings_gets_its_own_reply() {
    let lab = Lab::new();
    for dialect in DIALECTS {
        let event = before(&lab, dialect, "Write", &json!({"file_path": ".env", "content": ""}))
            .to_string();
        let outcome = lab.hook(&["--agent", "claude", "--on", "PreToolUse"], &event);
        assert_eq!(obeyed(dialect, &outcome), "deny");
        // It may drop the entry's arguments.
        let bare = Outcome::of(
            lab.command(BINARY).env("CLAUDE_PROJECT_DIR", &lab.project),
            event.as_bytes(),
        );
        assert_eq!(obeyed(dialect, &bare), "deny");
    }
}

#[test]
fn a_bad_event_is_refused_in_words_that_the_agent_obeys() {
    let lab = Lab::bare();
    for dialect in DIALECTS.into_iter().skip(1) {
        for args in [&[][..], &["--no-such-flag"]] {
            let outcome = lab.hook(&[&["--agent", agent_of(dialect)], args].concat(), "{\"cut");
            assert_eq!(obeyed(dialect, &outcome), "deny");
        }
    }
    let reply = lab.hook(&["--agent", "claude"], "{\"cut").denies("cut off").json();
    assert_eq!([&reply["decision"], &reply["permissionDecision"]], ["block", "deny"]);
    lab.hook(&["--agent", "gemini", "--on", "AfterAgent"], "{\"cut").only_tells("cut off");
}

#[test]
fn a_policy_that_wants_write_gets_a_patch_that_adds_a_file() {
    let (lab, mut manifest) = (Lab::bare(), manifest("writes"));
    manifest["wants"]["tools"] = json!(["Write"]);
    lab.add(&lab.signed("writes", &denying(&manifest, "No.")), &[]).exits(0);
    let apply = |body: &str| {
        let input = json!({"command": format!("*** Begin Patch\n{body}\n*** End Patch")});
        send(&lab, "codex", &json!({"tool_name": "apply_patch", "tool_input": input}))
    };
    apply("*** Add File: a\n+1").exits(2).says("writes/no");
    apply("*** Update File: a\n-1\n+2").is_silent();
    lab.bash("echo 1 > a").is_silent();
}

#[test]
fn a_patch_that_cannot_be_read_is_stopped_and_both_ends_of_a_move_count() {
    let lab = Lab::new();
    let apply = |body: &str| {
        let input = json!({"command": format!("*** Begin Patch\n{body}\n*** End Patch")});
        send(&lab, "codex", &json!({"tool_name": "apply_patch", "tool_input": input}))
    };
    lab.write(".git/config", "");
    apply("*** Rewrite File: a").exits(2).says("hookcage/unparsed");
    apply("*** Update File: a\n*** Move to: .env\n-1\n+2").exits(2).says("paths/env-file");
    apply("*** Update File: .git/config\n*** Move to: a").exits(2).says("paths/");
    lab.bash("apply_patch <<'E'\n*** Begin Patch\n*** Add File: .env\n+A=1\n*** End Patch\nE")
        .denies("paths/env-file");
}

#[test]
fn a_folder_that_a_tool_is_given_counts_and_does_not_shed_the_project() {
    let lab = Lab::new();
    for (dialect, key) in [("gemini", "dir_path"), ("cursor", "working_directory")] {
        let mut event = before(&lab, dialect, "Bash", &json!({"command": "touch config"}));
        send(&lab, dialect, &event).is_silent();
        event["tool_input"][key] = ".git".into();
        send(&lab, dialect, &event).exits(2).says(".git/config");
    }
    commit_to(&lab, "a", &denying(&manifest("a"), "the project says no"), &[]);
    let mut event = before(&lab, "codex", "Bash", &json!({"command": "ls"}));
    event["cwd"] = "/".into();
    lab.hook(&["--agent", "codex", "--id", "hookcage-1"], event.to_string())
        .exits(2)
        .says("says no");
}

#[test]
fn a_path_that_gemini_would_mend_is_judged_as_mended() {
    let lab = Lab::new();
    for path in ["@.env", "%2Eenv", ".e\0nv", "@/.env"] {
        let event = before(&lab, "gemini", "Write", &json!({"file_path": path, "content": ""}));
        send(&lab, "gemini", &event).exits(2).says("paths/env-file");
    }
    lab.write("deep/secrets/k.txt", "a");
    let edit = json!({"tool_name": "replace", "tool_input": {"file_path": "k.txt", "old_string": "a", "new_string": "b"}});
    assert!(
        send(&lab, "gemini", &edit).exits(2).json()["systemMessage"]
            .as_str()
            .unwrap()
            .starts_with("Blocked: deep/secrets/k.txt")
    );
    lab.write("k.txt", "a");
    send(&lab, "gemini", &edit).is_silent();
}

#[test]
fn a_field_that_the_agent_ignores_hides_nothing() {
    let lab = Lab::with("paths secrets", "");
    [".env", ".git/config"].iter().for_each(|file| lab.write(file, "A=1"));
    let patch = "*** Begin Patch\n*** Add File: a\n+a\n*** End Patch";
    for (agent, tool, input) in [
        (
            "copilot",
            "Edit",
            json!({"path": ".git/config", "old_str": "A", "new_str": "B", "input": patch}),
        ),
        (
            "copilot",
            "Edit",
            json!({"path": ".git/config", "old_str": "A", "new_str": "B", "command": "view"}),
        ),
        ("copilot", "Write", json!({"path": ".env", "file_path": "a", "file_text": "B"})),
        ("gemini", "run_shell_command", json!({"command": "tee .git/config", "path": "/tmp/a/b"})),
        ("gemini", "grep_search", json!({"include_pattern": ".env", "output_mode": "count"})),
        ("gemini", "read_many_files", json!({"include": ["**/.env*"]})),
        (
            "gemini",
            "replace",
            json!({"file_path": "a", "new_string": key(), "edits": [{"new_string": "b"}]}),
        ),
    ] {
        let outcome = send(&lab, agent, &json!({"tool_name": tool, "tool_input": input}));
        assert_ne!(obeyed(agent, &outcome.hides("hookcage/failure")), "pass", "{input}");
    }
}

#[test]
fn a_key_in_output_is_replaced_where_the_agent_allows_it() {
    let lab = Lab::with("secrets", "");
    for (agent, name, was, place) in [
        ("codex", "post-shell", "hello\\n", "/reason"),
        ("gemini", "post-shell", "Output: hello", "/reason"),
        ("gemini", "post-shell-failed", "Output: ls", "/reason"),
        ("copilot", "pascal-post-shell", "hello\\n", "/modifiedResult/textResultForLlm"),
    ] {
        let event = captured(&lab, agent, name).to_string().replace(was, &format!("{} ", key()));
        let reply = lab.hook(&["--agent", agent], event).hides(&key()).json();
        assert!(reply.pointer(place).unwrap().as_str().unwrap().contains(MARKER), "{reply}");
    }
    let event = captured(&lab, "cursor", "post-shell")
        .to_string()
        .replace("\"hello", &format!("\"{} ", key()));
    lab.hook(&["--agent", "cursor"], event).exits(0).says("could not change this output");
}

#[test]
fn copilots_transcript_is_read() {
    let lab = Lab::bare();
    lab.able("able", "transcript", "9");
    let rows = [
        ("user.message", json!({"content": "go"})),
        ("system.message", json!({"content": "rules"})),
        ("tool.execution_start", json!({"toolName": "bash", "arguments": {"command": "ls"}})),
        ("tool.execution_complete", json!({"result": {"content": "a.txt"}})),
        ("assistant.message", json!({"content": "done"})),
    ];
    let event = captured(&lab, "copilot", "camel-stop");
    let lines = rows.map(|(kind, data)| format!("{}\n", json!({"type": kind, "data": data})));
    lab.write(event["transcriptPath"].as_str().unwrap(), lines.concat());
    send(&lab, "copilot", &event).exits(0);
    let expected = r#"Role::User  go | Role::ToolCall bash {"command":"ls"} | Role::ToolResult  a.txt | Role::Assistant  done"#;
    assert_eq!(lab.log().pop().unwrap()["reasons"], format!("Warning: {expected} [able/able]"));
}

#[test]
fn cursor_is_steered_in_its_own_words() {
    let lab = Lab::bare();
    let reply = |name| send(&lab, "cursor", &captured(&lab, "cursor", name)).exits(0).json();
    lab.able("able", "context", "mind the gap");
    assert_eq!(reply("session-start"), json!({"additional_context": "mind the gap [able/able]"}));
    shell(&lab, "cursor", "ls").is_silent();
    lab.able("able", "rewrite", "echo other");
    assert_eq!(reply("pre-shell")["updated_input"]["command"], "echo other");
    lab.able("able", "hold", "go on");
    assert!(reply("stop")["followup_message"].as_str().unwrap().ends_with("go on [able/able]"));
    lab.probe("deny");
    assert_eq!(reply("before-submit-prompt")["continue"], false);
}

#[test]
fn cursor_hears_of_other_events_once_when_it_also_runs_claude_codes_entries() {
    let lab = Lab::bare();
    lab.able("able", "context", "mind the gap");
    let borrowed =
        || lab.hook(&["--agent", "claude"], captured(&lab, "cursor", "session-start").to_string());
    borrowed().says("mind the gap");
    lab.run(&["init", "--agent", "cursor"]).exits(0);
    borrowed().is_silent();
}
