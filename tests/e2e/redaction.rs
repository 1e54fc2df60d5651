//! A credential in a tool's output does not reach the model.

use serde_json::{Value, json};

use crate::lab::{CONFIG, Lab, MARKER, after_tool, key};

fn with_secrets(more: &str) -> Lab {
    let lab = Lab::bare();
    lab.run(&["add", "std:secrets", "--yes"]).exits(0);
    lab.write(CONFIG, lab.read(CONFIG) + more);
    lab
}

fn updated(lab: &Lab, tool: &str, response: Value) -> Value {
    let outcome = lab.hook(&[], after_tool(tool, response)).exits(0);
    assert!(!outcome.stdout.contains(&key()));
    outcome.json()["hookSpecificOutput"]["updatedToolOutput"].take()
}

#[test]
fn each_tools_output_keeps_its_shape() {
    let lab = with_secrets("");
    type Shape = fn(String) -> Value;
    let shapes: [(&str, Shape); 4] = [
        (
            "Bash",
            |text| json!({"stdout": format!("é\n{text}\n"), "stderr": text, "interrupted": false}),
        ),
        (
            "Read",
            |text| json!({"type": "text", "file": {"filePath": "/a", "content": text, "numLines": 1}}),
        ),
        (
            "mcp__a__b",
            |text| json!([{"type": "text", "text": text}, {"type": "text", "text": "b"}]),
        ),
        ("NewTool", |text| json!(format!("{}{text}", "padding ".repeat(500_000)))),
    ];
    for (tool, shape) in shapes {
        assert!(updated(&lab, tool, shape(key())) == shape(MARKER.into()), "{tool}");
        lab.hook(&[], after_tool(tool, shape("plain".into()))).is_silent();
    }
}

#[test]
fn odd_output_is_redacted_too() {
    let lab = with_secrets("");
    let deep = format!("{}\"KEY\"{}", "[".repeat(100), "]".repeat(100));
    for response in [
        r#"{"stdout": "KEY \ud83d \ud83d\ude00 \\ud83d"}"#,
        r#"{"stdout": "\u001b[01;31m\u001b[KKEY"}"#,
        r#"{"mimeType": "text/plain", "data": "KEY", "type": "KEY"}"#,
        &deep,
    ] {
        let event = after_tool("mcp__a__b", json!("RESPONSE"))
            .replace("\"RESPONSE\"", &response.replace("KEY", &key()));
        assert!(!lab.hook(&[], event).says(MARKER).stdout.contains(&key()), "{response}");
    }
    lab.hook(&[], after_tool("Bash", json!({"stdout": "key:1,".repeat(100_000)}))).is_silent();
}

#[test]
fn output_that_cannot_be_checked_is_withheld() {
    let response = json!({"type": "text", "mode": "content", "content": key()});
    for broken in ["\n[policies.secrets.settings]\nexempt = 7\n", "\n[policies"] {
        let output = updated(&with_secrets(broken), "Grep", response.clone());
        assert_eq!([&output["type"], &output["mode"]], ["text", "content"]);
        assert!(output["content"].as_str().unwrap().starts_with("[Withheld"), "{output}");
    }
}

#[test]
fn the_user_can_switch_it_off() {
    let event = after_tool("Bash", json!({"stdout": key()}));
    with_secrets("rules = { redact = \"off\" }\n").hook(&[], &event).is_silent();
    with_secrets("observe = true\n").hook(&[], &event).only_tells("secrets/redact");

    let lab = with_secrets("settings = { exempt = [\"fixtures/\"] }\n");
    let read = |path| {
        let mut event: Value =
            serde_json::from_str(&after_tool("Read", json!({"content": key()}))).unwrap();
        event["tool_input"] = json!({"file_path": path});
        lab.hook(&[], event.to_string())
    };
    read("fixtures/a.txt").is_silent();
    read("src/a.txt").says(MARKER);
}
