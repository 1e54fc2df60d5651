//! Reads the rows of Claude Code's transcript.

use hookcage_contract::{Message, Role};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::agent::event::{Object, text_of};
use crate::transcript::{called, said};

/// Rows of other types, and rows that the client itself has put in the user's mouth, have none.
pub fn messages(row: &Value) -> Vec<Message> {
    let speaker = match row["type"].as_str() {
        Some("user") if row["isMeta"] != true => Role::User,
        Some("assistant") => Role::Assistant,
        _ => return Vec::new(),
    };
    let block = |block: &Value| match block["type"].as_str()? {
        "text" => Some(said(speaker, &block["text"])),
        "tool_result" => Some(said(Role::ToolResult, &block["content"])),
        "tool_use" => Some(called(&block["name"], &block["input"])),
        _ => None,
    };
    match &row["message"]["content"] {
        Value::Array(blocks) => blocks.iter().filter_map(block).collect(),
        content => vec![said(speaker, content)],
    }
}

/// A tool call that an assistant's row holds.
pub struct PastCall {
    pub time: String,
    pub id: Option<String>,
    pub session: Option<String>,
    /// What the hook was sent for it, or would have been, less what differs each time.
    pub event: Vec<u8>,
}

/// The working directory on one line. The first in a file is where its session started.
pub fn folder_of(line: &[u8]) -> Option<String> {
    Object::event(&text_of(line.into()).ok()?).ok()?.absolute("cwd")
}

/// The calls on one line. It fails if the line is not a row.
pub fn past_calls(line: &[u8]) -> anyhow::Result<Vec<PastCall>> {
    let json = text_of(line.into())?;
    let row = Object::event(&json)?;
    if row.raw("type") != Some("\"assistant\"") {
        return Ok(Vec::new());
    }
    let message = row.object("message");
    let content = message.raw("content").unwrap_or_default();
    let blocks: Vec<&RawValue> = serde_json::from_str(content).unwrap_or_default();
    let call = |block: Object| {
        let cwd = row.raw("cwd").unwrap_or("null");
        let [name, input] = ["name", "input"].map(|key| block.raw(key).unwrap_or("null"));
        let event = format!(
            r#"{{"hook_event_name":"PreToolUse","cwd":{cwd},"tool_name":{name},"tool_input":{input}}}"#
        );
        let (time, session) =
            (row.string("timestamp").unwrap_or_default(), row.string("sessionId"));
        PastCall { time, id: block.string("id"), session, event: event.into() }
    };
    let blocks = blocks.iter().map(|block| row.part(block.get()));
    Ok(blocks.filter(|block| block.raw("type") == Some("\"tool_use\"")).map(call).collect())
}
