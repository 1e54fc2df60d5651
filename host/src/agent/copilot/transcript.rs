//! Reads the rows of Copilot CLI's transcript.

use hookcage_contract::{Message, Role};
use serde_json::Value;

use crate::transcript::{called, said};

pub fn messages(row: &Value) -> Vec<Message> {
    let data = &row["data"];
    let message = match row["type"].as_str() {
        Some("user.message") => said(Role::User, &data["content"]),
        Some("assistant.message") => said(Role::Assistant, &data["content"]),
        Some("tool.execution_start") => called(&data["toolName"], &data["arguments"]),
        Some("tool.execution_complete") => said(Role::ToolResult, &data["result"]["content"]),
        _ => return Vec::new(),
    };
    Vec::from_iter(Some(message).filter(|message| !message.text.is_empty()))
}
