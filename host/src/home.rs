//! The user's home directory.
//!
//! All the user's files hang off it. `XDG_*` is ignored, because a project can set the
//! hook's environment and must not be able to choose its config.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// A user's home directory: absolute, and valid UTF-8.
#[derive(Clone, Debug)]
pub struct Home(String);

impl Home {
    pub fn new(path: &Path) -> Result<Self> {
        ensure!(path.is_absolute(), "the home directory {path:?} is not absolute. Set HOME");
        let text =
            path.to_str().with_context(|| format!("the home directory {path:?} is not UTF-8"))?;
        Ok(Self(text.into()))
    }

    pub fn from_env() -> Result<Self> {
        Self::new(&std::env::home_dir().context("there is no home directory. Set HOME")?)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn join(&self, relative: &str) -> PathBuf {
        Path::new(&self.0).join(relative)
    }

    /// What hookcage keeps for this user, and they do not edit.
    pub fn data(&self) -> PathBuf {
        self.join(".local/share/hookcage")
    }
}
