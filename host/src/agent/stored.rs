//! An agent's own files, for a look that changes nothing.

use std::path::Path;

use anyhow::Result;
use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::files;

/// A file of TOML, or of JSON as loosely as any agent takes it. Null if it is missing.
pub fn read(path: &Path) -> Result<Value> {
    let text = &text(path)?;
    Ok(match path.extension().is_some_and(|extension| extension == "toml") {
        true => {
            toml_edit::de::from_str(text).map_err(|error| anyhow::anyhow!("{}", error.message()))?
        }
        false => jsonc_parser::parse_to_serde_value(text, &ParseOptions::default())?,
    })
}

/// A byte that is not UTF-8 does not stop an agent, so it must not hide the rest.
pub fn text(path: &Path) -> Result<String> {
    let text =
        String::from_utf8_lossy_owned(files::read(path, files::MAX_TEXT)?.unwrap_or_default());
    Ok(files::plain(&text))
}

/// Whether [`text`] has to replace some of a file's bytes.
pub fn is_misencoded(path: &Path) -> bool {
    matches!(files::read(path, files::MAX_TEXT), Ok(Some(bytes)) if str::from_utf8(&bytes).is_err())
}

/// Null if it is broken, too.
pub fn value(path: &Path) -> Value {
    read(path).unwrap_or_default()
}

/// The value at a key such as `hooksConfig.enabled`.
pub fn at<'v>(settings: &'v Value, key: &str) -> Option<&'v Value> {
    key.split('.').try_fold(settings, |value, name| value.get(name))
}
