//! The fields of the event's JSON.

use std::cell::OnceCell;
use std::slice;

use hookcage_sdk::Event;
use serde_json::Value;

/// An event, whose JSON is fetched and parsed only if a field is asked for.
pub struct Fields<'a> {
    /// The event.
    pub event: &'a Event,
    json: OnceCell<Value>,
}

impl<'a> Fields<'a> {
    /// It does no work yet.
    pub fn of(event: &'a Event) -> Self {
        Self { event, json: OnceCell::new() }
    }

    /// The texts at or below a path such as `tool_input.files.name`, which goes through every item
    /// of a list. A number or the like is its JSON. There are none if the path leads nowhere.
    pub fn all(&self, path: &str) -> Vec<String> {
        // What the host could parse and this cannot is too deep, and is still text to match.
        let json = self.json.get_or_init(|| {
            let text = self.event.json();
            serde_json::from_str(&text).unwrap_or_else(|_| serde_json::json!({"tool_input": text}))
        });
        let mut found = vec![json];
        for key in path.split('.') {
            found = found.into_iter().flat_map(items).filter_map(|item| item.get(key)).collect();
        }
        let mut texts = Vec::new();
        found.into_iter().for_each(|value| add_texts(value, &mut texts));
        texts
    }

    /// The same as one text, with a line for each.
    pub fn text(&self, path: &str) -> Option<String> {
        Some(self.all(path)).filter(|texts| !texts.is_empty()).map(|texts| texts.join("\n"))
    }

    /// At a stop, the model's last words, under any agent's key for them.
    pub fn last_message(&self) -> Option<String> {
        self.text("last_assistant_message").or_else(|| self.text("prompt_response"))
    }

    /// The kind of a notification, by Claude Code's name for the like.
    pub fn notification_kind(&self) -> Option<String> {
        let kind = self.text("notification_type")?;
        Some(if kind == "ToolPermission" { "permission_prompt".into() } else { kind })
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(slice::from_ref(value), Vec::as_slice)
}

fn add_texts(value: &Value, texts: &mut Vec<String>) {
    match value {
        Value::Null => {}
        Value::String(text) => texts.push(text.clone()),
        Value::Array(all) => all.iter().for_each(|item| add_texts(item, texts)),
        Value::Object(all) => all.values().for_each(|item| add_texts(item, texts)),
        other => texts.push(other.to_string()),
    }
}
