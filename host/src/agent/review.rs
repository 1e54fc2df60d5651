//! Whether an agent would run hookcage's entries, for a user and in a project.

use std::fs;
use std::path::{Path, PathBuf};

use hookcage_contract::EventKind;

use super::entry::{self, Handler};
use super::{Agent, Settings, probe, stored};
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
    agent: Agent,
    pub(super) home: Home,
    pub(super) project: Option<PathBuf>,
    /// Each is `None` unless the agent can read it and it has hookcage's entries.
    pub(super) user: Option<Settings>,
    system: Option<Settings>,
    pub(super) is_managed: bool,
    pub problems: Vec<Problem>,
}

impl Review {
    /// It only reads.
    pub fn of(agent: Agent, home: &Home, project: Option<&Path>) -> Self {
        let (project, problems) = (project.map(Into::into), Vec::new());
        let mut review = Self {
            agent,
            home: home.clone(),
            project,
            user: None,
            system: None,
            is_managed: false,
            problems,
        };
        review.system = review.read(&Site::system(home));
        review.is_managed = review.system.is_some();
        review.user = review.read(&Site::user(home));
        if review.is_registered() {
            review.find_switches();
            review.find_rivals();
            (agent.registration().review)(&mut review);
        }
        review
    }

    pub fn is_registered(&self) -> bool {
        self.is_managed || self.user.is_some()
    }

    /// The files that have hookcage's entries.
    pub fn files(&self) -> impl Iterator<Item = &Settings> {
        self.system.iter().chain(&self.user)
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

    pub(super) fn project_settings(&self) -> Vec<PathBuf> {
        let names = self.agent.registration().project_settings;
        self.project.iter().flat_map(|root| names.iter().map(|name| root.join(name))).collect()
    }

    /// The managed file, and those in the `.d` folder beside it.
    pub(super) fn managed_settings(&self) -> Vec<PathBuf> {
        let file = self.agent.file(&Site::system(&self.home));
        let more = fs::read_dir(file.with_extension("d")).into_iter().flatten().flatten();
        let mut more = Vec::from_iter(more.map(|entry| entry.path()));
        more.sort();
        [vec![file], more].concat()
    }

    fn user_settings(&self) -> Vec<PathBuf> {
        let folder = self.agent.folder(&self.home);
        self.agent.registration().user_settings.iter().map(|name| folder.join(name)).collect()
    }

    pub(super) fn all_settings(&self) -> Vec<PathBuf> {
        [self.user_settings(), self.project_settings(), self.managed_settings()].concat()
    }

    fn withstands(&self) -> bool {
        self.is_managed && self.agent.registration().managed_withstands
    }

    fn read(&mut self, site: &Site) -> Option<Settings> {
        match Settings::read(self.agent, site).and_then(|one| one.check().map(|()| one)) {
            Ok(settings) => Some(settings).filter(|settings| settings.own().next().is_some()),
            Err(error) => {
                // A managed file that is broken may never have had an entry.
                let is_vital = site.tier == Tier::User && !self.is_managed;
                let report = if is_vital { Self::fail } else { Self::warn };
                report(self, format!("{error:#}"), "Fix the file, and run `hookcage init`.");
                None
            }
        }
    }

    /// A project cannot make up for a switch of the user's, which holds in all the others.
    fn find_switches(&mut self) {
        let managed = self.managed_settings();
        let tiers = match self.withstands() {
            true => vec![Vec::new()],
            false => vec![self.user_settings(), self.project_settings()],
        };
        for (pointer, off) in self.agent.registration().switches {
            let setting = |path: &PathBuf| {
                Some((path.clone(), stored::value(path).pointer(pointer)?.as_bool()?))
            };
            let winner =
                |files: &Vec<PathBuf>| files.iter().chain(&managed).rev().find_map(setting);
            let mut winners = Vec::from_iter(tiers.iter().filter_map(winner));
            winners.dedup();
            for (path, _) in winners.into_iter().filter(|(_, value)| value == off) {
                let key = pointer[1..].replace('/', ".");
                self.fail(
                    format!("`{key}` in {} switches hooks off", path.display()),
                    "Remove that setting.",
                );
            }
        }
    }

    /// Finds what a project sets against the entries, short of switching them off.
    fn find_rivals(&mut self) {
        let Some(root) = self.project.clone().filter(|_| !self.withstands()) else { return };
        let own = Vec::from_iter(self.own().map(|handler| entry::words(handler.fields)));
        let uses_shell = self.own().any(|handler| handler.fields.get("args").is_none());
        let events = &self.agent.adapter().events;
        for (path, settings) in super::survey::settings_in(&root, self.agent) {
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
            let is_open = uses_shell || !cfg!(target_feature = "crt-static");
            let applies = |name: &&&str| if **name == "BASH_ENV" { uses_shell } else { is_open };
            for name in
                PRELOADS.iter().filter(applies).filter(|name| settings["env"].get(name).is_some())
            {
                let what =
                    format!("{name} in {shown} can run the project's code in the hook's place");
                self.fail(what, "Remove that variable.");
            }
        }
    }

    /// Compares each entry with what `init` writes, and sends it a probe. Gives how many answered.
    pub fn probe(&mut self) -> usize {
        let folder = self.project.clone().unwrap_or_else(|| self.home.as_str().into());
        let (mut answered, mut problems) = (0, Vec::new());
        for settings in self.files() {
            let fix = format!(
                "Run `hookcage init --agent {}{}`.",
                self.agent.name(),
                settings.site.tier.flag()
            );
            let mut report = |kind: EventKind, what| {
                let gravity =
                    if kind == EventKind::PreTool { Gravity::Failure } else { Gravity::Warning };
                problems.push(Problem { gravity, what, fix: fix.clone() });
            };
            let (shown, Some(first)) = (settings.path.display(), settings.own().next()) else {
                continue;
            };
            let binary = entry::words(first.fields).into_iter().next().unwrap_or_default();
            if !Path::new(&binary).is_file() {
                report(
                    EventKind::PreTool,
                    format!("{binary} has been moved or deleted, and {shown} runs it"),
                );
                continue;
            }
            let lacking =
                settings.lacking(&binary, &entry::id_in(first.fields).unwrap_or_default());
            if let Some((gravest, _)) = lacking.first() {
                let events = some_of(lacking.iter().map(|(moment, _)| moment.name));
                report(
                    gravest.kind,
                    format!(
                        "in {shown}, the entry for {events} is missing, changed or out of date"
                    ),
                );
            }
            let mut faults = Vec::new();
            for handler in settings.own() {
                let moment = self.agent.adapter().events.identify(Some(handler.event), None);
                match probe::send(moment, handler.fields, &folder) {
                    Ok(()) => answered += 1,
                    Err(error) => faults.push((moment, error)),
                }
            }
            faults.sort_by_key(|(moment, _)| moment.kind != EventKind::PreTool);
            if let Some((gravest, error)) = faults.first() {
                let events = some_of(faults.iter().map(|(moment, _)| moment.name));
                report(gravest.kind, format!("the probe of {events} failed: {error:#}"));
            }
        }
        self.problems.extend(problems);
        answered
    }
}

fn some_of<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let first = names.next().unwrap_or_default();
    match names.count() {
        0 => first.into(),
        more => format!("{first} and {more} more"),
    }
}
