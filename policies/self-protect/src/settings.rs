//! Claude Code's settings, as far as they switch hooks off.

use hookcage_sdk::{Event, File, Finding};
use serde_json::Value;

/// Whether some JSON, or code that writes it, sets `disableAllHooks`.
pub fn disables_hooks(text: &str) -> bool {
    text.split("disableAllHooks").skip(1).any(|rest| {
        let value = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"'\\]:=".contains(c));
        value.starts_with("true") || value.starts_with("True")
    })
}

pub fn refusal(file: &File) -> Finding {
    Finding::deny(
        "hooks-off",
        format!(
            "this change to {file} would switch off the hooks that guard this session. \
             Leave them on."
        ),
    )
}

/// Judges a settings file that has changed, before the session takes it up.
pub fn changed(event: &Event, file: &File) -> Option<Finding> {
    if !file.matches("settings{,.local}.json") {
        return None;
    }
    let text = match file.contents() {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(_) if !file.exists() => String::new(),
        Err(cause) => {
            return Some(Finding::deny(
                "hooks-off",
                format!("{file} cannot be checked: {cause}. It applies from the next session."),
            ));
        }
    };
    // A file that is not valid JSON loses all of its hooks.
    let settings: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let keeps_hookcage = settings["hooks"]["PreToolUse"].to_string().contains("\"hookcage-");
    let is_off =
        disables_hooks(&text) || !keeps_hookcage && event.facts().is_registered_in(file.written());
    is_off.then(|| refusal(file))
}
