//! Finds what makes Claude Code drop every hook in a settings file, which it does in silence.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::agent::settings::check_groups;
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
        "enabledMcpjsonServers disabledMcpjsonServers companyAnnouncements permissions.allow permissions.ask permissions.deny permissions.additionalDirectories",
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
