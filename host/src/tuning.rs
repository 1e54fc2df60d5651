//! How the user has adjusted a policy: the level of each rule, exceptions, and observe-only mode.

use std::collections::BTreeMap;

use hookcage_contract::{Action, Event, Finding, Path, Severity, Unknown};
use hookcage_matching::{Glob, matches_words};
use serde::{Deserialize, Serialize};

use crate::machine;

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Off,
    Warn,
    Ask,
    Deny,
}

/// A finding is dropped if it meets every condition that is given.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// Empty for all of them.
    #[serde(default)]
    pub rules: Vec<String>,
    path: Option<Glob>,
    command: Option<Glob>,
    project: Option<Glob>,
}

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
pub struct Tuning {
    pub observe: bool,
    pub rules: BTreeMap<String, Level>,
    pub except: Vec<Exception>,
}

/// An event, and for each action the index of the `run` that brings it about.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub event: &'a Event,
    pub causes: &'a [Option<u32>],
}

impl Tuning {
    /// The finding as the user wants it, or `None` if they do not.
    pub fn apply(&self, finding: Finding, scene: Scene) -> Option<Finding> {
        let severity = match self.rules.get(&finding.rule) {
            Some(Level::Warn) => Severity::Warn,
            Some(Level::Ask) => Severity::Ask,
            Some(Level::Deny) => Severity::Deny,
            Some(Level::Off) | None => finding.severity,
        };
        self.is_on(&finding.rule, finding.action, scene).then_some(Finding { severity, ..finding })
    }

    /// Whether a rule applies to an action or, with none, to the whole call.
    pub fn is_on(&self, rule: &str, action: Option<u32>, scene: Scene) -> bool {
        let excepts = |exception: &Exception| {
            (exception.rules.is_empty() || exception.rules.iter().any(|id| id == rule))
                && exception.covers(action, scene)
        };
        !matches!(self.rules.get(rule), Some(Level::Off)) && !self.except.iter().any(excepts)
    }
}

impl Exception {
    pub fn has_condition(&self) -> bool {
        self.path.is_some() || self.command.is_some() || self.project.is_some()
    }

    /// With no action named, every file and every program of the call must match, so that what is
    /// excepted cannot carry something else along.
    fn covers(&self, action: Option<u32>, scene: Scene) -> bool {
        let Event { actions, home, project, .. } = scene.event;
        let subjects = match action.map(|index| index as usize) {
            Some(index) => index..actions.len().min(index.saturating_add(1)),
            None => 0..actions.len(),
        };
        let anchors = machine::anchors(home, project.as_ref());
        let is_in = |glob: &Glob, path: &Path| glob.surely_covers(&(machine::names(path), anchors));
        let by_path = |glob| {
            let files = subjects.clone().filter_map(|index| file_of(&actions[index]));
            all_of_some(files, |file| file.is_some_and(|file| is_in(glob, file)))
        };
        let by_command = |glob: &Glob| {
            all_of_some(subjects.clone(), |index| {
                scene.commands(index).any(|words| matches_words(glob, &words))
            })
        };
        self.project
            .as_ref()
            .is_none_or(|glob| project.as_ref().is_some_and(|root| is_in(glob, root)))
            && self.path.as_ref().is_none_or(by_path)
            && self.command.as_ref().is_none_or(by_command)
    }
}

impl Scene<'_> {
    /// The command lines that lead to an action, from its own outwards through its wrappers.
    fn commands(self, index: usize) -> impl Iterator<Item = Vec<String>> {
        let cause = move |index: &usize| Some(self.causes.get(*index).copied()?? as usize);
        std::iter::successors(Some(index), cause).filter_map(move |index| {
            match &self.event.actions[index] {
                Action::Run(run) => Some(
                    [&run.program]
                        .into_iter()
                        .chain(run.args.iter().map(|word| &word.text))
                        .cloned()
                        .collect(),
                ),
                _ => None,
            }
        })
    }
}

/// `None` for an action that is not on a file, and `Some(None)` if its file is not known.
pub fn file_of(action: &Action) -> Option<Option<&Path>> {
    match action {
        Action::Read(read) => Some(Some(&read.path)),
        Action::Write(write) => Some(Some(&write.path)),
        Action::Delete(delete) => Some(Some(&delete.path)),
        Action::Permissions(change) => Some(Some(&change.path)),
        Action::Unknown(Unknown { within, .. }) => Some(within.as_ref()),
        Action::Run(_) | Action::Fetch(_) | Action::Mcp(_) | Action::Query(_) => None,
    }
}

fn all_of_some<T>(items: impl Iterator<Item = T>, holds: impl FnMut(T) -> bool) -> bool {
    let mut items = items.peekable();
    items.peek().is_some() && items.all(holds)
}
