//! One gate: what it holds, and what it needs.

use hookcage_conditions::{Condition, Hit, When, rule_id};
use hookcage_sdk::{
    Action, ActionKind, Concern, Event, EventKind, Finding, Glob, List, Outcome, Severity, Subject,
    excerpt, wildcard,
};
use serde::Deserialize;

use crate::code::EDITORS;
use crate::papers::{exists, open_items};
use crate::progress::Tests;
use crate::{Scene, Settings};

/// The most characters of a command's output.
const MAX_OUTPUT: usize = 2000;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Code,
    Commit,
    Push,
    Deploy,
    /// Any of the three above.
    Ship,
    Stop,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Gate {
    name: String,
    before: List<Stage>,
    when: List<When>,
    unless: List<When>,
    pub exists: List<Glob>,
    pub checklist: List<Glob>,
    tests: Option<Tests>,
    subagent: List<String>,
    not_on: List<String>,
    pub run: List<String>,
    message: Option<String>,
}

impl Gate {
    pub fn usual() -> Vec<Self> {
        let gate = |name: &str, stage, tests| Self {
            name: name.into(),
            before: List(vec![stage]),
            tests: Some(tests),
            ..Self::default()
        };
        vec![
            gate("tests-pass", Stage::Ship, Tests::Passed),
            gate("tests-run", Stage::Stop, Tests::Run),
        ]
    }

    pub fn check(&self) -> Result<(), String> {
        let lists = self.exists.len()
            + self.checklist.len()
            + self.subagent.len()
            + self.not_on.len()
            + self.run.len();
        let fault = if self.name.is_empty() {
            return Err("a `gate` needs a `name`".into());
        } else if self.before.is_empty() && self.when.is_empty() {
            Err("it needs `before` or `when`, to say what it holds".into())
        } else if lists == 0 && self.tests.is_none() {
            Err("it needs one of `exists`, `checklist`, `tests`, `subagent`, `not-on` and `run`"
                .into())
        } else if self.is_before(Stage::Stop) && !self.subagent.is_empty() {
            Err("only the main agent stops, so `subagent` could never hold".into())
        } else {
            self.condition().check()
        };
        fault.map_err(|cause| format!("the gate `{}`: {cause}", self.name))
    }

    pub fn is_before(&self, stage: Stage) -> bool {
        self.before.contains(&stage)
    }

    pub fn follows_edits(&self) -> bool {
        self.tests.is_some() || self.is_before(Stage::Stop)
    }

    /// The calls that it may hold.
    pub fn concerns(&self, settings: &Settings) -> Vec<Concern> {
        let before_tool = || Concern::on(&[EventKind::PreTool]);
        let concern = |stage: &Stage| match stage {
            Stage::Stop => None,
            Stage::Code => Some(before_tool().actions(&[ActionKind::Write]).programs(EDITORS)),
            _ => Some(before_tool().programs(settings.programs(Some(*stage)))),
        };
        let own = self.before.is_empty().then(|| self.condition().concern(&[EventKind::PreTool]));
        self.before.iter().filter_map(concern).chain(own).collect()
    }

    fn condition(&self) -> Condition<'_> {
        Condition { when: &self.when, unless: &self.unless }
    }

    pub fn before_tool(&self, scene: &Scene) -> Vec<Finding> {
        let is_held = |action: &Action| match action {
            Action::Delete(_) => false,
            _ if self.is_before(Stage::Code) && scene.edits_code(action) => true,
            Action::Run(run) => {
                self.before.iter().any(|stage| scene.settings.is_of(Some(*stage), run))
            }
            _ => false,
        };
        let staged = (0..).zip(scene.fields.event.actions()).filter(|(_, action)| is_held(action));
        let staged = Vec::from_iter(staged.map(|(index, _)| index));
        let held = match self.before.is_empty() {
            true => self.condition().hits(&scene.fields),
            false => self.condition().among(staged, &scene.fields),
        };
        // What is the same for every action is looked at once.
        let mut lasting = None;
        let judge = |action: Hit| {
            let lasting = || lasting.get_or_insert_with(|| self.lack(scene.fields.event)).clone();
            let lack = self.lack_at(scene, action).or_else(lasting).map(|lack| (true, lack));
            let (is_possible, lack) = lack.or_else(|| self.lack_of_tests(scene, action))?;
            let severity = if is_possible { Severity::Deny } else { Severity::Ask };
            Some(Finding { action, ..self.finding(severity, &lack) })
        };
        match held {
            Ok(held) => held.into_iter().filter_map(judge).collect(),
            Err(cause) => {
                vec![self.finding(Severity::Ask, &format!("this gate cannot be checked: {cause}."))]
            }
        }
    }

    /// `holds` is how often the stop has been held so far.
    pub fn holds_stop(&self, scene: &Scene, holds: u32) -> bool {
        let event = scene.fields.event;
        if !self.is_before(Stage::Stop)
            || self.condition().hits(&scene.fields).is_ok_and(|hits| hits.is_empty())
        {
            return false;
        }
        let tests =
            self.lack_of_tests(scene, None).filter(|(is_possible, _)| *is_possible || holds == 0);
        let lack = tests
            .map(|(_, lack)| lack)
            .or_else(|| self.lack_at(scene, None))
            .or_else(|| self.lack(event));
        let finding = lack.map(|lack| self.finding(Severity::Deny, &lack));
        finding.map(|Finding { rule, reason, .. }| event.keep_working(&rule, &reason)).is_some()
    }

    fn finding(&self, severity: Severity, lack: &str) -> Finding {
        let reason =
            self.message.as_ref().map_or_else(|| lack.into(), |own| format!("{lack} {own}"));
        Finding::new(severity, &rule_id(&self.name), reason)
    }

    /// What is lacking by the time of an action, which the earlier ones of its call may supply.
    fn lack_at(&self, scene: &Scene, action: Hit) -> Option<String> {
        let event = scene.fields.event;
        let is_allowed = |kind: &String| event.subagent().is_some_and(|own| wildcard(kind, own));
        if !self.subagent.is_empty() && !self.subagent.iter().any(is_allowed) {
            let kinds = Some(self.subagent.join(" or ")).filter(|kinds| kinds != "*");
            let kinds = kinds.map(|kinds| format!(" of the type {kinds}")).unwrap_or_default();
            return Some(format!("Only a subagent{kinds} may do this. Hand it to one."));
        }
        let is_written = |glob: &Glob| {
            (0..action.unwrap_or(0))
                .zip(event.actions())
                .any(|(_, earlier)| matches!(earlier, Action::Write(file) if glob.covers(&file)))
        };
        if !self.exists.is_empty()
            && !self.exists.iter().any(is_written)
            && !exists(event, &self.exists)
        {
            let names = Vec::from_iter(self.exists.iter().map(Glob::as_ref)).join(" or ");
            return Some(format!("There is no {names} yet. Write that first."));
        }
        let run = event.runs().find(|run| Some(run.index()) == action);
        let branch = (!self.not_on.is_empty()).then(|| scene.branch_at(run))??;
        (self.not_on.iter().any(|name| wildcard(name, &branch)))
            .then(|| format!("This is not done on {branch}. Make a branch for it."))
    }

    /// Also whether the project has tests that could be run.
    fn lack_of_tests(&self, scene: &Scene, action: Hit) -> Option<(bool, String)> {
        let (is_possible, lack) = match (self.tests?, scene.tests_by(action)) {
            (needed, reached) if reached >= needed => return None,
            (_, Tests::Run) => (
                true,
                "No test run has been seen to pass since the last edit. Run the tests alone, before `&&`, or \
                 after `set -o pipefail`: a pipe, a `;` or the background hides their exit status.",
            ),
            _ if scene.project_has_tests() => (
                true,
                "No tests have run since the last edit. Run them. If you have, ask the user to add \
                 that command to the setting `tests`.",
            ),
            _ => (
                false,
                "No tests have run since the last edit, and the project seems to have none. Tell the user.",
            ),
        };
        Some((is_possible, lack.into()))
    }

    fn lack(&self, event: &Event) -> Option<String> {
        let failure = |name: &String| match event.run_command(name, &[]) {
            Ok(Outcome { exit_code: 0, .. }) => None,
            Ok(Outcome { exit_code, stdout, stderr }) => Some(format!(
                "`{name}` must succeed first, and it exited with {exit_code}. {}",
                excerpt(&(stdout + &stderr), MAX_OUTPUT)
            )),
            Err(cause) => {
                Some(format!("`{name}` must succeed first, and it did not finish: {cause}."))
            }
        };
        (open_items(event, &self.checklist)
            .unwrap_or_else(|cause| Some(format!("The checklist cannot be read: {cause}."))))
        .or_else(|| self.run.iter().find_map(failure))
    }
}
