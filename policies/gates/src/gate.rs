//! One gate: what it holds, and what it needs.

use hookcage_conditions::{Condition, Hit, When, rule_id};
use hookcage_sdk::{
    Action, ActionKind, Concern, Event, EventKind, Finding, Glob, List, Outcome, Severity, excerpt,
};
use serde::Deserialize;

use crate::Scene;
use crate::commands::Commands;
use crate::progress::{self, Tests};

/// The most open items that are named, and the most characters of one and of a command's output.
const MAX_ITEMS: usize = 5;
const MAX_ITEM: usize = 120;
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
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    name: String,
    before: List<Stage>,
    when: List<When>,
    unless: List<When>,
    pub exists: List<Glob>,
    pub checklist: List<Glob>,
    tests: Option<Tests>,
    subagent: List<String>,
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
        let lists = self.exists.len() + self.checklist.len() + self.subagent.len() + self.run.len();
        let fault = if self.name.is_empty() {
            return Err("a `gate` needs a `name`".into());
        } else if self.before.is_empty() && self.when.is_empty() {
            Err("it needs `before` or `when`, to say what it holds".into())
        } else if lists == 0 && self.tests.is_none() {
            Err("it needs one of `exists`, `checklist`, `tests`, `subagent` and `run`".into())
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
    pub fn concerns(&self, commands: &Commands) -> Vec<Concern> {
        let before_tool = || Concern::on(&[EventKind::PreTool]);
        let concern = |stage: &Stage| match stage {
            Stage::Stop => None,
            Stage::Code => Some(before_tool().actions(&[ActionKind::Write])),
            _ => Some(before_tool().programs(commands.programs(Some(*stage)))),
        };
        let own = self.before.is_empty().then(|| self.condition().concern(&[EventKind::PreTool]));
        self.before.iter().filter_map(concern).chain(own).collect()
    }

    fn condition(&self) -> Condition<'_> {
        Condition { when: &self.when, unless: &self.unless }
    }

    pub fn before_tool(&self, scene: &Scene) -> Vec<Finding> {
        let is_held = |action: &Action| match action {
            Action::Write(write) => self.is_before(Stage::Code) && scene.is_code(write),
            Action::Run(run) => {
                self.before.iter().any(|stage| scene.commands.is_of(Some(*stage), run))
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
            let lack = (self.lack_at(scene, action))
                .or_else(|| lasting.get_or_insert_with(|| self.lack(scene.fields.event)).clone())?;
            Some(Finding { action, ..self.finding(Severity::Deny, &lack) })
        };
        match held {
            Ok(held) => held.into_iter().filter_map(judge).collect(),
            Err(cause) => {
                vec![self.finding(Severity::Ask, &format!("this gate cannot be checked: {cause}."))]
            }
        }
    }

    /// A turn that has edited no code is never held.
    pub fn before_stop(&self, scene: &Scene) -> Option<Finding> {
        let event = scene.fields.event;
        if !self.is_before(Stage::Stop) || !progress::has_edited_in_turn(event) {
            return None;
        }
        match self.condition().hits(&scene.fields) {
            Ok(hits) if hits.is_empty() => {}
            Ok(_) => {
                let lack = self.lack_at(scene, None).or_else(|| self.lack(event))?;
                let Finding { rule, reason, .. } = self.finding(Severity::Deny, &lack);
                event.keep_working(&rule, &reason);
            }
            Err(cause) => return Some(self.finding(Severity::Warn, &cause)),
        }
        None
    }

    fn finding(&self, severity: Severity, lack: &str) -> Finding {
        let reason =
            self.message.as_ref().map_or_else(|| lack.into(), |own| format!("{lack} {own}"));
        Finding::new(severity, &rule_id(&self.name), reason)
    }

    /// What is lacking by the time of an action, which the earlier ones of its call may supply.
    fn lack_at(&self, scene: &Scene, action: Hit) -> Option<String> {
        let event = scene.fields.event;
        let is_allowed =
            |kind: &String| event.subagent().is_some_and(|own| hookcage_sdk::wildcard(kind, own));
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
        match (self.tests?, scene.tests_by(action)) {
            (needed, reached) if reached >= needed => None,
            (Tests::Passed, Tests::Run) => Some(
                "No test run has been seen to pass since the last edit. Run the tests alone or before `&&`: \
                 a pipe, a `;` or the background hides their exit status.".into(),
            ),
            _ => Some("No tests have run since the last edit. Run them first, or tell the user if there are none.".into()),
        }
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

/// A plain name at the root spares the search.
fn exists(event: &Event, globs: &[Glob]) -> bool {
    globs.iter().any(|glob| event.read_file(glob).is_ok())
        || event.find_files(globs).is_ok_and(|found| !found.is_empty())
}

fn open_items(event: &Event, globs: &[Glob]) -> Result<Option<String>, String> {
    let files = if globs.is_empty() { Vec::new() } else { event.find_files(globs)? };
    for (path, _) in files {
        let (text, mut is_in_code) = (event.read_text(&path)?, false);
        let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| {
            is_in_code ^= line.starts_with("```") || line.starts_with("~~~");
            !is_in_code
        });
        let open = Vec::from_iter(lines.filter_map(|line| {
            let item = line.trim_start_matches(|c: char| c.is_ascii_digit() || "> ".contains(c));
            let rest =
                item.strip_prefix(['-', '*', '+', '.', ')'])?.trim_start().strip_prefix("[ ]")?;
            Some(excerpt(rest, MAX_ITEM))
        }));
        if !open.is_empty() {
            let (path, named) =
                (event.shorten(&path), open[..open.len().min(MAX_ITEMS)].join("; "));
            return Ok(Some(format!(
                "The checklist in {path} is not done. Open ({}): {named}.",
                open.len()
            )));
        }
    }
    Ok(None)
}
