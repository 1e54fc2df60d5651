//! One call in each agent's words, and what that agent makes of the reply.

use serde_json::{Value, json};

use crate::lab::{Lab, Outcome};

/// Copilot CLI has two.
pub const DIALECTS: [&str; 6] = ["claude", "codex", "gemini", "copilot", "copilot-camel", "cursor"];

pub fn agent_of(dialect: &str) -> &str {
    dialect.trim_end_matches("-camel")
}

/// The event before a tool, which is given as Claude Code has it. A tool that the agent lacks
/// becomes the nearest that it has.
pub fn before(lab: &Lab, dialect: &str, tool: &str, input: &Value) -> Value {
    let path = input.get("file_path").unwrap_or(&input["notebook_path"]);
    let text = input.get("content").unwrap_or(&input["new_source"]);
    let added = String::from_iter(
        text.as_str().unwrap_or_default().lines().map(|line| format!("+{line}\n")),
    );
    let file = path.as_str().unwrap_or_default();
    let patch = format!("*** Begin Patch\n*** Add File: {file}\n{added}*** End Patch\n");
    let command = json!({"command": input["command"]});
    let (name, input) = match (tool, dialect) {
        (_, "claude") => (tool, input.clone()),
        ("Bash" | "Monitor", "gemini") => ("run_shell_command", command),
        ("Bash" | "Monitor", "copilot-camel") => ("bash", command),
        ("Bash" | "Monitor", "cursor") => ("Shell", command),
        ("Bash" | "Monitor", _) => ("Bash", command),
        ("Read", "codex") => ("view_image", json!({"path": path})),
        ("Read", "gemini") => ("read_file", json!({"file_path": path})),
        ("Read", "copilot") => ("Read", json!({"path": path})),
        ("Read", "copilot-camel") => ("view", json!({"path": path})),
        ("Read", _) => ("Read", json!({"file_path": path})),
        (_, "codex") => ("apply_patch", json!({"command": patch})),
        (_, "gemini") => ("write_file", json!({"file_path": path, "content": text})),
        (_, "copilot") => ("Write", json!({"path": path, "file_text": text})),
        (_, "copilot-camel") => ("create", json!({"path": path, "file_text": text})),
        _ => ("Write", json!({"file_path": path, "content": text})),
    };
    let mut event = json!({"hook_event_name": "PreToolUse", "session_id": "a", "cwd": lab.project, "tool_name": name, "tool_input": input});
    let more = match dialect {
        "codex" => json!({"turn_id": "t", "model": "m", "transcript_path": null}),
        "gemini" => {
            json!({"hook_event_name": "BeforeTool", "timestamp": "2027-01-01T00:00:00Z", "transcript_path": ""})
        }
        "copilot" => json!({"timestamp": "2027-01-01T00:00:00Z"}),
        "copilot-camel" => {
            return json!({"sessionId": "a", "timestamp": 0, "cwd": lab.project, "toolName": name, "toolArgs": input});
        }
        "cursor" => {
            json!({"hook_event_name": "preToolUse", "cursor_version": "3", "workspace_roots": [lab.project], "cwd": ""})
        }
        _ => json!({}),
    };
    event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    event
}

pub fn send(lab: &Lab, dialect: &str, event: &Value) -> Outcome {
    lab.hook(&["--agent", agent_of(dialect)], event.to_string())
}

pub fn shell(lab: &Lab, dialect: &str, command: &str) -> Outcome {
    send(lab, dialect, &before(lab, dialect, "Bash", &json!({"command": command})))
}

/// `pass`, `ask` or `deny`, from the one place in a reply that this agent looks at.
#[track_caller]
pub fn obeyed(dialect: &str, outcome: &Outcome) -> String {
    let reply = if outcome.stdout.is_empty() { json!({}) } else { outcome.json() };
    let specific = &reply["hookSpecificOutput"];
    let (decision, reason, keys) = match agent_of(dialect) {
        "gemini" => (
            &reply["decision"],
            &reply["reason"],
            "decision reason systemMessage hookSpecificOutput",
        ),
        "copilot" => (
            &reply["permissionDecision"],
            &reply["permissionDecisionReason"],
            "permissionDecision permissionDecisionReason additionalContext",
        ),
        "cursor" => {
            (&reply["permission"], &reply["user_message"], "permission user_message agent_message")
        }
        _ => (
            &specific["permissionDecision"],
            &specific["permissionDecisionReason"],
            "hookSpecificOutput systemMessage",
        ),
    };
    assert!(
        reply.as_object().unwrap().keys().all(|key| keys.split(' ').any(|known| known == key)),
        "{reply}"
    );
    let decision = decision.as_str().unwrap_or("pass");
    assert!(
        decision != "ask" || ["claude", "copilot"].contains(&agent_of(dialect)),
        "{dialect} cannot ask"
    );
    match decision {
        "deny" => {
            assert_eq!((outcome.code, reason.as_str()), (Some(2), Some(outcome.stderr.trim_end())))
        }
        _ => assert_eq!(outcome.code, Some(0), "{outcome:#?}"),
    }
    decision.into()
}
