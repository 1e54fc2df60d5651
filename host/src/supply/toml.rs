//! What the config and the lockfile share: versioned TOML with errors that give the line.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Parses a file whose `version` key must be `supported`.
pub fn parse<T: DeserializeOwned>(path: &Path, text: &str, supported: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }

    let shown = path.display();
    if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        bail!("{shown} line {}: it has merge markers; resolve the conflict", index + 1);
    }
    let locate = |error: toml_edit::de::Error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        let message = match (error.message().trim(), error.span().and_then(|span| text.get(span))) {
            ("duplicate key", Some(key)) => {
                format!("duplicate key `{key}`; merge this with the first")
            }
            (message, _) => super::hint::with_nearest(message),
        };
        anyhow!("{shown} line {line}: {message}")
    };
    match toml_edit::de::from_str::<Versioned>(text).map_err(locate)?.version {
        Some(version) if version == supported => toml_edit::de::from_str(text).map_err(locate),
        Some(version) => bail!(
            "{shown} has format version {version}, and this hookcage reads {supported}; upgrade hookcage"
        ),
        None => {
            bail!("{shown} has no format version; put `version = {supported}` on its first line")
        }
    }
}

/// The line that a byte is on, counted from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}
