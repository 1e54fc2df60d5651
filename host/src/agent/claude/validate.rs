//! Finds what makes Claude Code drop every hook in a settings file, which it does in silence.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::agent::entry::items;
use crate::agent::stored;

type Kind = (&'static str, fn(&Value) -> bool);

const FLAG: Kind = ("true or false", Value::is_boolean);
const NUMBER: Kind = ("a number", Value::is_number);
const TEXT: Kind = ("text", Value::is_string);
const LIST: Kind = ("a list", Value::is_array);
const OBJECT: Kind = ("an object", Value::is_object);

/// Common settings, and what each must be.
const KEYS: [(Kind, &str); 5] = [
    (
        FLAG,
        "disableAllHooks includeCoAuthoredBy enableAllProjectMcpServers alwaysThinkingEnabled respectGitignore spinnerTipsEnabled sandbox.enabled",
    ),
    (NUMBER, "cleanupPeriodDays"),
    (TEXT, "model apiKeyHelper outputStyle language"),
    (
        LIST,
        "companyAnnouncements permissions.allow permissions.ask permissions.deny permissions.additionalDirectories",
    ),
    (OBJECT, "env permissions enabledPlugins statusLine sandbox attribution"),
];

pub fn validate(settings: &Value) -> Result<()> {
    for ((kind, is_it), keys) in KEYS {
        for key in keys.split(' ') {
            let value = stored::at(settings, key);
            ensure!(value.is_none_or(is_it), "`{key}` is not {kind}");
        }
    }
    // Under other events a bad handler costs only itself.
    ["PreToolUse", "PermissionRequest"].iter().try_for_each(|event| check_groups(settings, event))
}

/// Checks the groups of handlers under one event.
fn check_groups(settings: &Value, event: &str) -> Result<()> {
    for (index, group) in items(&settings["hooks"][event]).iter().enumerate() {
        let place = format!("hooks.{event}[{index}]");
        ensure!(group.get("matcher").is_none_or(Value::is_string), "`{place}.matcher` is not text");
        let handlers =
            group["hooks"].as_array().with_context(|| format!("`{place}.hooks` is not a list"))?;
        for (index, handler) in handlers.iter().enumerate() {
            handler_fields(handler).with_context(|| format!("`{place}.hooks[{index}]`"))?;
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
