//! Reads the rows of Codex's transcript.

use std::path::Path;

use hookcage_contract::{Message, Role};
use serde_json::Value;

use crate::transcript::{called, latest, said};

pub fn messages(row: &Value) -> Vec<Message> {
    let (entry, item) = (&row["payload"], &row["payload"]["item"]);
    Vec::from_iter(match (entry["type"].as_str(), item["type"].as_str()) {
        (_, Some("UserMessage")) => Some(said(Role::User, &item["content"])),
        (_, Some("AgentMessage")) => Some(said(Role::Assistant, &item["content"])),
        (Some("function_call"), _) => Some(called(&entry["name"], &entry["arguments"])),
        (Some("custom_tool_call"), _) => Some(called(&entry["name"], &entry["input"])),
        (Some("function_call_output" | "custom_tool_call_output"), _) => {
            Some(said(Role::ToolResult, &entry["output"]))
        }
        _ => None,
    })
}

/// How a command has just ended, which its event does not say.
pub fn exit_code(transcript: &Path, call_id: &str) -> Option<i64> {
    latest(transcript, |row| {
        let item = &row["payload"]["item"];
        item["exit_code"].as_i64().filter(|_| item["id"] == call_id)
    })
}
