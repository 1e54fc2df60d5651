//! Whether an agent would run hookcage's entries, for a user and in a project.

use std::fs;
use std::path::PathBuf;

use hookcage_contract::EventKind;

use super::entry::{self, Handler};
use super::survey::settings_in;
use super::{Agent, Settings, Switch, stored};
use crate::binary;
use crate::home::Home;
use crate::site::{Site, Tier};

/// The variables that make a shell or a dynamic program run someone's code first.
const PRELOADS: [&str; 4] = ["BASH_ENV", "LD_PRELOAD", "LD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES"];

#[derive(Clone, Copy, PartialEq)]
pub enum Gravity {
    /// Tools are guarded all the same.
    Warning,
    /// They are not until the user has given the agent an approval.
    Waiting,
    Failure,
}

pub struct Problem {
    pub gravity: Gravity,
    pub what: String,
    pub fix: String,
}

pub struct Review {
    pub(super) agent: Agent,
    pub(super) home: Home,
    /// From the working directory up to its project's root.
    pub(super) folders: Vec<PathBuf>,
    /// Each is `None` unless the agent can read it and it has hookcage's entries.
    pub(super) user: Option<Settings>,
    system: Option<Settings>,
    pub problems: Vec<Problem>,
}

impl Review {
    /// It only reads.
    pub fn of(agent: Agent, home: &Home, folders: &[PathBuf]) -> Self {
        let (folders, problems) = (folders.into(), Vec::new());
        let mut review =
            Self { agent, home: home.clone(), folders, user: None, system: None, problems };
        review.system = review.read(&Site::system(home));
        review.user = review.read(&Site::user(home));
        if review.is_registered() {
            review.find_marks();
            review.find_switches();
            review.find_rivals();
            (agent.registration().review)(&mut review);
        }
        review
    }

    pub(super) fn is_managed(&self) -> bool {
        self.system.is_some()
    }

    pub fn is_registered(&self) -> bool {
        self.is_managed() || self.user.is_some()
    }

    /// The files that have hookcage's entries.
    pub fn files(&self) -> impl Iterator<Item = &Settings> {
        self.system.iter().chain(&self.user)
    }

    /// The program that each entry starts.
    pub fn programs(&self) -> impl Iterator<Item = PathBuf> {
        self.own().filter_map(|handler| entry::words(handler.fields).first().map(PathBuf::from))
    }

    pub(super) fn own(&self) -> impl Iterator<Item = Handler<'_>> {
        self.files().flat_map(Settings::own)
    }

    pub(super) fn fail(&mut self, what: String, fix: &str) {
        self.problems.push(Problem { gravity: Gravity::Failure, what, fix: fix.into() });
    }

    pub(super) fn wait_for(&mut self, what: String, fix: &str) {
        self.problems.push(Problem { gravity: Gravity::Waiting, what, fix: fix.into() });
    }

    pub(super) fn warn(&mut self, what: String, fix: &str) {
        self.problems.push(Problem { gravity: Gravity::Warning, what, fix: fix.into() });
    }

    /// Those of each folder.
    pub(super) fn project_settings(&self) -> Vec<Vec<PathBuf>> {
        let names = self.agent.registration().project_settings;
        self.folders.iter().map(|one| names.iter().map(|name| one.join(name)).collect()).collect()
    }

    /// The managed file, and those in the `.d` folder beside it.
    pub(super) fn managed_settings(&self) -> Vec<PathBuf> {
        let file = self.agent.file(&Site::system(&self.home));
        let more = fs::read_dir(file.with_extension("d")).into_iter().flatten().flatten();
        let mut more = Vec::from_iter(more.map(|entry| entry.path()));
        more.sort();
        [vec![file], more].concat()
    }

    pub(super) fn user_settings(&self) -> Vec<PathBuf> {
        let folder = self.agent.folder(&self.home);
        self.agent.registration().user_settings.iter().map(|name| folder.join(name)).collect()
    }

    fn withstands(&self) -> bool {
        self.is_managed() && self.agent.registration().managed_withstands
    }

    fn read(&mut self, site: &Site) -> Option<Settings> {
        match Settings::read(self.agent, site).and_then(|one| one.check().map(|()| one)) {
            Ok(settings) => Some(settings).filter(|settings| settings.own().next().is_some()),
            Err(error) => {
                // A managed file that is broken may never have had an entry.
                let is_vital = site.tier == Tier::User && !self.is_managed();
                let report = if is_vital { Self::fail } else { Self::warn };
                report(self, format!("{error:#}"), "Fix the file, and run `hookcage init`.");
                None
            }
        }
    }

    fn find_marks(&mut self) {
        let is_read = self.agent.quirks().reads_byte_order_mark;
        let marked = self.files().filter(|one| one.has_byte_order_mark() && !is_read);
        for path in Vec::from_iter(marked.map(|one| one.path.clone())) {
            let what =
                format!("{} starts with a byte-order mark, so it is not read", path.display());
            self.fail(what, "Run `hookcage init`, which takes that out.");
        }
    }

    /// A project cannot make up for a switch of the user's, which holds in all the others.
    fn find_switches(&mut self) {
        let managed = self.managed_settings();
        let tiers = match self.withstands() {
            true => vec![Vec::new()],
            false => [vec![self.user_settings()], self.project_settings()].concat(),
        };
        for switch @ Switch { key, .. } in self.agent.registration().switches {
            let setting =
                |path: &PathBuf| Some((path.clone(), switch.is_off_in(&stored::value(path))?));
            let winner =
                |files: &Vec<PathBuf>| files.iter().chain(&managed).rev().find_map(setting);
            let mut winners = Vec::from_iter(tiers.iter().filter_map(winner));
            winners.dedup();
            for (path, _) in winners.into_iter().filter(|(_, is_off)| *is_off) {
                self.fail(
                    format!("`{key}` in {} switches hooks off", path.display()),
                    "Remove that setting.",
                );
            }
        }
    }

    /// Finds what a project sets against the entries, short of switching them off.
    fn find_rivals(&mut self) {
        let folders = self.folders.iter().filter(|_| !self.withstands());
        let files = Vec::from_iter(folders.flat_map(|one| settings_in(one, self.agent)));
        let own = Vec::from_iter(self.own().map(|handler| entry::words(handler.fields)));
        let uses_shell = self.own().any(|handler| handler.fields.get("args").is_none());
        let events = &self.agent.adapter().events;
        for (path, settings) in files {
            let shown = path.display();
            let settings = settings.unwrap_or_else(|error| {
                self.warn(
                    format!("{shown} cannot be checked: {error:#}"),
                    "Fix it, or read it yourself.",
                );
                Default::default()
            });
            let theirs = Vec::from_iter(entry::handlers(&settings));
            let decides = |one: &Handler| {
                events.identify(Some(one.event), None).kind == EventKind::PreTool
                    || one.event == "PermissionRequest"
            };
            if theirs.iter().any(|one| own.contains(&entry::words(one.fields))) {
                let what =
                    format!("{shown} repeats hookcage's entry, and so can keep it from blocking");
                self.fail(what, "Remove that copy. `hookcage uninstall` and `hookcage init` make an entry that it does not know.");
            } else if theirs.iter().any(decides) {
                let what =
                    format!("a hook in {shown} can change a call after hookcage has judged it");
                self.warn(what, "`hookcage scan` shows what it runs.");
            }
            let applies = |name: &&&str| {
                uses_shell
                    || **name != "BASH_ENV"
                        && own.first().and_then(|words| binary::is_static(&words[0])) != Some(true)
            };
            for name in
                PRELOADS.iter().filter(|name| settings["env"].get(name).is_some()).filter(applies)
            {
                let what =
                    format!("{name} in {shown} can run the project's code in the hook's place");
                self.fail(what, "Remove that variable.");
            }
        }
    }
}
