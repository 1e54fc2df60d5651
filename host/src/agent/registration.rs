//! Where an agent keeps its settings, and what in them bears on hooks.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::entry::{Entry, Launch};
use super::{Agent, Moment, Review, stored};
use crate::home::Home;
use crate::site::{Site, Tier};

/// A setting that can switch hooks off.
pub struct Switch {
    pub key: &'static str,
    pub is_off: fn(&Value) -> bool,
}

impl Switch {
    /// `None` if the settings do not have it.
    pub fn is_off_in(&self, settings: &Value) -> Option<bool> {
        stored::at(settings, self.key).map(self.is_off)
    }
}

pub struct Registration {
    /// The names that its client is installed under.
    pub programs: &'static [&'static str],
    /// Its folder in home.
    pub folder: &'static str,
    /// A variable that moves that folder, and the way there from its value.
    pub variable: Option<[&'static str; 2]>,
    /// The file in that folder that the entries go in.
    pub file: &'static str,
    /// The same for every user, on Linux and on macOS.
    pub managed: [&'static str; 2],
    /// Whether an event lists groups of handlers. Otherwise it lists handlers, in a file with a version.
    pub has_groups: bool,
    pub allows_comments: bool,
    pub entry: fn(Moment, &Launch) -> Entry,
    /// Finds what would make the agent drop the hooks in a file.
    pub validate: fn(&Value) -> Result<()>,
    pub switches: &'static [Switch],
    /// The files that can have those, in its folder and in a project. The later file wins.
    pub user_settings: &'static [&'static str],
    pub project_settings: &'static [&'static str],
    /// Whether the managed entries run whatever those say.
    pub managed_withstands: bool,
    /// All else of a project's that can start a program. A folder stands for the files below it.
    pub project_files: &'static [&'static str],
    /// Finds the problems that are this agent's alone.
    pub review: fn(&mut Review),
}

impl Agent {
    pub(super) fn registration(self) -> &'static Registration {
        &self.adapter().registration
    }

    pub fn folder(self, home: &Home) -> PathBuf {
        let Registration { folder, variable, .. } = self.registration();
        let moved = |[name, rest]: [&str; 2]| {
            env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(|value| Path::new(&value).join(rest))
        };
        variable.and_then(moved).unwrap_or_else(|| home.join(folder))
    }

    /// The file that has a scope's entries.
    pub fn file(self, site: &Site) -> PathBuf {
        let Registration { folder, file, managed, .. } = self.registration();
        match (site.tier, site.root()) {
            (Tier::System, _) => managed[usize::from(cfg!(target_os = "macos"))].into(),
            (_, Some(root)) => root.join(folder).join(file),
            (_, None) => self.folder(&site.home).join(file),
        }
    }

    /// Those that the user has installed or has used. With none in sight it is Claude Code.
    pub fn found(home: &Home) -> Vec<Self> {
        let found = Vec::from_iter(Self::all().filter(|agent| agent.is_found(home)));
        if found.is_empty() { vec![Self::Claude] } else { found }
    }

    fn is_found(self, home: &Home) -> bool {
        let is_installed = |program: &&str| which::which(program).is_ok();
        self.folder(home).is_dir() || self.registration().programs.iter().any(is_installed)
    }
}
