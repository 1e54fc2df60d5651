//! Reads the rows of Claude Code's transcript.

use hookcage_contract::{Message, Role};
use serde_json::Value;

/// Rows of other types, and rows that the client itself has put in the user's mouth, have none.
pub fn messages(line: &[u8]) -> Vec<Message> {
    let row: Value = serde_json::from_slice(line).unwrap_or_default();
    let speaker = match row["type"].as_str() {
        Some("user") if row["isMeta"] != true => Role::User,
        Some("assistant") => Role::Assistant,
        _ => return Vec::new(),
    };
    let said = |role, text| Message { role, text, tool: None };
    let block = |block: &Value| match block["type"].as_str()? {
        "text" => Some(said(speaker, text_of(&block["text"]))),
        "tool_result" => Some(said(Role::ToolResult, text_of(&block["content"]))),
        "tool_use" => Some(Message {
            tool: block["name"].as_str().map(Into::into),
            ..said(Role::ToolCall, block["input"].to_string())
        }),
        _ => None,
    };
    match &row["message"]["content"] {
        Value::Array(blocks) => blocks.iter().filter_map(block).collect(),
        content => vec![said(speaker, text_of(content))],
    }
}

fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => {
            Vec::from_iter(blocks.iter().filter_map(|block| block["text"].as_str())).join("\n")
        }
        other => other.as_str().unwrap_or_default().into(),
    }
}
