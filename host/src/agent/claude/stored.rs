//! Claude Code's own files, for a look that changes nothing.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files;

/// A project's settings. The later file wins.
pub fn project_files(root: &Path) -> [PathBuf; 2] {
    [".claude/settings.json", ".claude/settings.local.json"].map(|name| root.join(name))
}

/// Null if the file is missing or broken.
pub fn json(path: &Path) -> Value {
    let text = files::read_text(path).ok().flatten();
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}
