//! Where hookcage keeps its files.
//!
//! Everything hangs off the home directory. `XDG_*` is ignored, because a project can set the
//! hook's environment and must not be able to choose its config.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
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

    pub fn config(&self) -> PathBuf {
        self.join(".config/hookcage/hookcage.toml")
    }

    pub fn lock(&self) -> PathBuf {
        self.join(".config/hookcage/hookcage.lock")
    }

    pub fn signers(&self) -> PathBuf {
        self.join(".config/hookcage/allowed_signers")
    }

    pub fn data(&self) -> PathBuf {
        self.join(".local/share/hookcage")
    }

    /// Installed modules and their signatures, by digest.
    pub fn store(&self) -> PathBuf {
        self.data().join("store")
    }

    /// Compiled code and the plan. All of it can be rebuilt.
    pub fn cache(&self) -> PathBuf {
        self.data().join("cache")
    }

    /// Waits until no other process is changing these files, and keeps them out until it is dropped.
    pub fn exclusive(&self) -> Result<File> {
        let path = self.data().join("mutex");
        let take = || {
            DirBuilder::new().recursive(true).mode(0o700).create(self.data())?;
            let file = File::options().create(true).append(true).open(&path)?;
            file.lock().map(|()| file)
        };
        take().with_context(|| format!("cannot lock {}", path.display()))
    }
}
