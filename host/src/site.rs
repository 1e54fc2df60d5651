//! Where each of the three scopes keeps its files.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::home::Home;

const SYSTEM_CONFIG: &str = "/etc/hookcage";
pub const SYSTEM_DATA: &str = "/opt/hookcage";

/// Root's copy of hookcage, which the managed hook runs and which alone changes the system scope.
pub const MANAGED_BINARY: &str = "/opt/hookcage/bin/hookcage";

/// The scopes, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    System,
    User,
    Project,
}

impl Tier {
    /// What makes a command work on this scope, with a space before it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::System => " --managed",
            Self::User => "",
            Self::Project => " --project",
        }
    }

    /// A policy's name, as findings show it. No policy can pass for one of another scope.
    pub fn label(self, name: &str) -> String {
        if self == Self::User { name.into() } else { format!("{self}:{name}") }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::System => "system",
            Self::User => "user",
            Self::Project => "project",
        })
    }
}

/// One scope's place on disk.
#[derive(Clone, Debug)]
pub struct Site {
    pub tier: Tier,
    pub home: Home,
    /// It holds the config and the lock.
    pub folder: PathBuf,
}

impl Site {
    pub fn system(home: &Home) -> Self {
        Self { tier: Tier::System, home: home.clone(), folder: SYSTEM_CONFIG.into() }
    }

    pub fn user(home: &Home) -> Self {
        Self { tier: Tier::User, home: home.clone(), folder: home.join(".config/hookcage") }
    }

    /// `root` has its links resolved.
    pub fn project(home: &Home, root: &Path) -> Self {
        Self { tier: Tier::Project, home: home.clone(), folder: root.join(".hookcage") }
    }

    /// Those that there are, in the order in which they run.
    pub fn all(home: &Home, project: Option<&Path>) -> Vec<Self> {
        let all = [Self::system(home), Self::user(home)].into_iter();
        all.chain(project.map(|root| Self::project(home, root))).filter(Self::exists).collect()
    }

    pub fn exists(&self) -> bool {
        self.tier == Tier::User || crate::machine::is_there(&self.folder)
    }

    /// The root of a project's site.
    pub fn root(&self) -> Option<&Path> {
        self.folder.parent().filter(|_| self.tier == Tier::Project)
    }

    pub fn config(&self) -> PathBuf {
        self.folder.join("hookcage.toml")
    }

    pub fn lock(&self) -> PathBuf {
        self.folder.join("hookcage.lock")
    }

    /// A project has no say in whom the user trusts.
    pub fn signers(&self) -> PathBuf {
        match self.tier {
            Tier::Project => Self::user(&self.home).signers(),
            _ => self.folder.join("allowed_signers"),
        }
    }

    /// Nothing in it ever comes from a project.
    pub fn data(&self) -> PathBuf {
        if self.tier == Tier::System { SYSTEM_DATA.into() } else { self.home.data() }
    }

    /// Modules and their signatures, by digest.
    pub fn store(&self) -> PathBuf {
        match self.tier {
            Tier::Project => self.folder.join("modules"),
            _ => self.data().join("store"),
        }
    }

    /// A module's file in the store.
    pub fn module(&self, sha256: &str) -> PathBuf {
        self.store().join(sha256).with_extension("wasm")
    }

    /// The record of a change to several files, while it is being made.
    pub fn journal(&self) -> PathBuf {
        self.data().join(format!("{}.journal", self.tier))
    }

    /// Refuses a path in a project that goes through a symbolic link, which could lead anywhere.
    pub fn check(&self, path: &Path) -> Result<()> {
        let Some(root) = self.root() else { return Ok(()) };
        let inside = path.ancestors().filter(|part| *part != root && part.starts_with(root));
        // From the top, so that nothing behind a link is so much as looked at.
        match Vec::from_iter(inside).into_iter().rev().find(|part| part.is_symlink()) {
            Some(link) => {
                bail!("{} is a symbolic link, which a project may not use", link.display())
            }
            None => Ok(()),
        }
    }

    /// Waits until no other process is changing these files, and keeps them out until it is dropped.
    /// Projects share a lock of their own, so that none can hold the user's policies up.
    pub fn exclusive(&self) -> Result<File> {
        let (name, mode) = match self.tier {
            Tier::System if Path::new(MANAGED_BINARY).exists() && !is_managed_binary() => {
                bail!("only {MANAGED_BINARY} changes the system scope")
            }
            Tier::System => ("mutex", 0o755),
            Tier::User => ("mutex", 0o700),
            Tier::Project => ("project-mutex", 0o700),
        };
        let path = self.data().join(name);
        crate::files::lock(&path, mode).with_context(|| format!("cannot lock {}", path.display()))
    }
}

pub fn is_managed_binary() -> bool {
    crate::binary::is_at(MANAGED_BINARY)
}
