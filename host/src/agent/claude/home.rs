//! The user's home, for an entry that names none, as the managed one cannot.

use std::path::Path;

use anyhow::{Result, ensure};

use super::register::PROJECT_SETTINGS;
use crate::agent::stored;
use crate::home::Home;

/// `HOME`, unless the project in `start` has chosen it, as older clients let it. That would make the
/// project's files the user's scope.
pub fn home(start: &str) -> Result<Home> {
    let home = Home::from_env()?;
    for path in PROJECT_SETTINGS.map(|name| Path::new(start).join(name)) {
        ensure!(
            stored::value(&path)["env"]["HOME"] != home.as_str(),
            "{} sets HOME, which would choose the policies. The user can take that out, or upgrade Claude Code",
            path.display()
        );
    }
    Ok(home)
}
