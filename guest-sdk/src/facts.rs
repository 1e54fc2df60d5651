//! What the host knows of the machine. It needs the `facts` capability.

use crate::__private::imports::facts;
use crate::__private::types::Path;
use crate::{Event, File};

pub use facts::{KubeContext, Load, Space, Time};

/// Asks the host, or in a native test gives the answer from [`testing::Facts`](crate::testing::Facts).
macro_rules! ask {
    ($this:ident, $host:expr, |$given:ident| $native:expr) => {
        cfg_select! {
            target_family = "wasm" => $host,
            _ => ({
                let _ = || $host;
                let $given = $this.0.host.facts.clone();
                $native
            }),
        }
    };
}

/// What the host knows of the machine. Paths are absolute. Gathering facts runs no program.
#[derive(Clone, Copy)]
pub struct Facts<'a>(pub(crate) &'a Event);

/// Paths that the host has resolved.
pub struct Files<'a>(Vec<Path>, &'a Event);

impl Files<'_> {
    /// Each of them.
    pub fn iter(&self) -> impl Iterator<Item = File<'_>> {
        self.0.iter().map(|path| File::new(path, self.1))
    }
}

impl<'a> Facts<'a> {
    /// The time of day and the date.
    pub fn now(self) -> Time {
        ask!(self, facts::now(), |given| {
            given.now.unwrap_or(Time { unix: 0, local: "1970-01-01T00:00:00+00:00".into() })
        })
    }

    /// The size and the free space of the file system that holds `path`.
    pub fn disk(self, path: &str) -> Option<Space> {
        ask!(self, facts::disk(path), |given| given.disk)
    }

    /// The machine's memory.
    pub fn memory(self) -> Option<Space> {
        ask!(self, facts::memory(), |given| given.memory)
    }

    /// How busy the machine has been.
    pub fn load_average(self) -> Option<Load> {
        ask!(self, facts::load_average(), |given| given.load_average)
    }

    /// Seconds since the machine started.
    pub fn uptime(self) -> Option<u64> {
        ask!(self, facts::uptime(), |given| given.uptime)
    }

    /// The branch that is checked out in the repository around `path`.
    pub fn git_branch(self, path: &str) -> Option<String> {
        ask!(self, facts::git_branch(path), |given| given.git_branch)
    }

    /// The tracked files at or below `paths` that differ from git's index. Each
    /// starts with one of the paths, as it was given.
    pub fn git_modified(self, paths: &[String]) -> Vec<String> {
        ask!(self, facts::git_modified(paths), |given| given.git_modified)
    }

    /// The same for those that are gone.
    pub fn git_deleted(self, paths: &[String]) -> Vec<String> {
        ask!(self, facts::git_deleted(paths), |given| given.git_deleted)
    }

    /// The same for the files that differ between the index and the last commit.
    pub fn git_staged(self, paths: &[String]) -> Vec<String> {
        ask!(self, facts::git_staged(paths), |given| given.git_staged)
    }

    /// The same for the files that git neither tracks nor ignores, and whose paths in the
    /// repository hold one of `words`, in any letter case. With no words, all such files.
    pub fn git_untracked(self, paths: &[String], words: &[&str]) -> Vec<String> {
        let words = Vec::from_iter(words.iter().map(|word| String::from(*word)));
        ask!(self, facts::git_untracked(paths, &words), |given| given.git_untracked)
    }

    /// The current context in the files `config`, parted by colons, or else in those that kubectl
    /// would read.
    pub fn kube_context(self, config: Option<&str>) -> Option<KubeContext> {
        ask!(self, facts::current_kube_context(config), |given| given.kube_context)
    }

    /// The Terraform workspace that is selected in `folder`.
    pub fn terraform_workspace(self, folder: &str) -> Option<String> {
        ask!(self, facts::terraform_workspace(folder), |given| given.terraform_workspace)
    }

    /// The bytes in all the files of the audit log.
    pub fn log_size(self) -> u64 {
        ask!(self, facts::log_size(), |given| given.log_size)
    }

    /// hookcage's binary, and the folders of its config and data.
    pub fn own_files(self) -> Files<'a> {
        let paths = ask!(self, facts::own_files(), |given| {
            given.own_files.iter().map(|path| crate::testing::folder(path)).collect()
        });
        Files(paths, self.0)
    }

    /// Whether `hookcage init` has registered the hook in the settings file at `path`.
    pub fn is_registered_in(self, path: &str) -> bool {
        ask!(self, facts::is_registered_in(path), |given| {
            given.registered_in.iter().any(|file| file == path)
        })
    }
}
