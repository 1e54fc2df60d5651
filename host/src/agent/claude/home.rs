//! The user's home, for an entry that names none, as the managed one cannot.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::files;
use crate::home::Home;

/// `HOME`, unless the project in `start` has chosen it, as older clients let it. That would make the
/// project's files the user's scope.
pub fn home(start: &str) -> Result<Home> {
    let home = Home::from_env()?;
    for name in [".claude/settings.json", ".claude/settings.local.json"] {
        let path = Path::new(start).join(name);
        let text = files::read_text(&path).ok().flatten().unwrap_or_default();
        let settings: Value = serde_json::from_str(&text).unwrap_or_default();
        ensure!(
            settings["env"]["HOME"] != home.as_str(),
            "{} sets HOME, which would choose the policies. The user can take that out, or upgrade Claude Code",
            path.display()
        );
    }
    Ok(home)
}
