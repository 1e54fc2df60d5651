//! Finds what in a settings file would defeat an edit, or make Claude Code drop its hooks.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstObject, CstObjectProp};
use serde_json::Value;

pub fn shape(settings: &Value) -> Result<()> {
    ensure!(settings.is_object(), "it is not a JSON object");
    if let Some(hooks) = settings.get("hooks") {
        for (event, groups) in hooks.as_object().context("`hooks` is not an object")? {
            ensure!(groups.is_array(), "`hooks.{event}` is not a list");
        }
    }
    Ok(())
}

/// Claude Code takes the last of two equal keys, and an edit would go to the first.
pub fn unique_keys(object: &CstObject) -> Result<()> {
    let mut seen = BTreeSet::new();
    for key in object.properties().iter().map(key_of) {
        ensure!(seen.insert(key.clone()), "it has `{key}` twice");
    }
    Ok(())
}

pub fn key_of(property: &CstObjectProp) -> String {
    property.name().and_then(|name| name.decoded_value().ok()).unwrap_or_default()
}

/// One bad handler under these events makes Claude Code drop every hook in the file, in silence.
pub fn handlers(settings: &Value) -> Result<()> {
    for event in ["PreToolUse", "PermissionRequest"] {
        for (index, group) in settings["hooks"][event].as_array().into_iter().flatten().enumerate()
        {
            let place = format!("hooks.{event}[{index}]");
            ensure!(
                group.get("matcher").is_none_or(Value::is_string),
                "`{place}.matcher` is not text"
            );
            let handlers = group["hooks"]
                .as_array()
                .with_context(|| format!("`{place}.hooks` is not a list"))?;
            for (index, handler) in handlers.iter().enumerate() {
                handler_fields(handler).with_context(|| format!("`{place}.hooks[{index}]`"))?;
            }
        }
    }
    Ok(())
}

fn handler_fields(handler: &Value) -> Result<()> {
    let is_positive = |value: &Value| value.as_f64().is_some_and(|number| number > 0.0);
    let is_texts =
        |value: &Value| value.as_array().is_some_and(|items| items.iter().all(Value::is_string));
    ensure!(handler["type"].is_string(), "it has no `type`");
    ensure!(handler["type"] != "command" || handler["command"].is_string(), "it has no `command`");
    ensure!(handler.get("timeout").is_none_or(is_positive), "`timeout` is not a positive number");
    ensure!(handler.get("args").is_none_or(is_texts), "`args` is not a list of texts");
    Ok(())
}
