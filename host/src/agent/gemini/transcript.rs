//! Reads the rows of Gemini CLI's transcript.

use hookcage_contract::{Message, Role};
use serde_json::Value;

use crate::transcript::{called, said};

/// A row of the model's is written again as its calls go on, so only those that have ended count.
pub fn messages(row: &Value) -> Vec<Message> {
    let all = match (row["type"].as_str(), row["toolCalls"].as_array()) {
        (Some("user"), _) => vec![said(Role::User, &row["content"])],
        (Some("gemini"), None) => vec![said(Role::Assistant, &row["content"])],
        (Some("gemini"), Some(calls)) => {
            Vec::from_iter(calls.iter().filter(|call| call["result"].is_array()).flat_map(|call| {
                let output = &call["result"][0]["functionResponse"]["response"]["output"];
                [called(&call["name"], &call["args"]), said(Role::ToolResult, output)]
            }))
        }
        _ => Vec::new(),
    };
    let is_said =
        |one: &Message| !one.text.is_empty() && !one.text.starts_with("<session_context>");
    all.into_iter().filter(is_said).collect()
}
