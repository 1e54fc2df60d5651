//! What has been edited and tested in the session.

use hookcage_sdk::{Action, Event, EventKind, File, Run, Subject};

use crate::Scene;

/// The keys of the state. The second is there if this turn has edited code that no stop has passed.
const TESTS: &str = "tests";
const HOLDS: &str = "holds";

/// The host lets the agent go after so many.
const MAX_HOLDS: u32 = 3;

/// How far the tests have got since the last edit.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tests {
    #[serde(skip)]
    Due,
    Run,
    Passed,
}

const NAMES: [(&str, Tests); 3] =
    [("due", Tests::Due), ("run", Tests::Run), ("passed", Tests::Passed)];

/// How often this turn's stop has been held. `None` if it has edited no code, and so never is.
pub fn holds(event: &Event) -> Option<u32> {
    event.state(HOLDS)?.parse().ok()
}

pub fn set_holds(event: &Event, holds: Option<u32>) {
    let holds = holds.filter(|count| *count <= MAX_HOLDS).map(|count| count.to_string());
    let _ = event.set_state(HOLDS, holds.as_deref());
}

/// After a tool. What a shell command that failed was to write, it may have written.
pub fn record(scene: &Scene) {
    let event = scene.fields.event;
    let has_failed = event.kind() == EventKind::ToolFailed;
    let (edit, reached) =
        scene.follow(u32::MAX, event.succeeded().map(|run| run.index()).collect());
    let edit = edit && (!has_failed || event.runs().next().is_some());
    if edit && holds(event).is_none() {
        set_holds(event, Some(0));
    }
    if edit || reached > Tests::Due && (has_failed || Some(reached) > stored(event)) {
        let name = NAMES.iter().find(|(_, tests)| *tests == reached).map(|(name, _)| *name);
        let _ = event.set_state(TESTS, name);
    }
}

fn stored(event: &Event) -> Option<Tests> {
    let name = event.state(TESTS)?;
    NAMES.iter().find(|(known, _)| *known == name).map(|(_, tests)| *tests)
}

impl Scene<'_> {
    /// How far the tests will have got by an action of this call or, with none, by now.
    pub fn tests_by(&self, action: Option<u32>) -> Tests {
        let event = self.fields.event;
        let run = event.runs().find(|run| Some(run.index()) == action);
        if run.is_some_and(|run| !self.is_here(&run)) {
            return Tests::Passed;
        }
        let succeeded = action.iter().flat_map(|index| event.succeeded_before(index));
        match self.follow(action.unwrap_or(0), succeeded.map(|run| run.index()).collect()) {
            (true, reached) | (_, reached @ Tests::Passed) => reached,
            (false, reached) => {
                // Before any edit or test in this session, only git knows of an edit.
                let by_git = || if self.ships_changes(run) { Tests::Due } else { Tests::Passed };
                stored(event).unwrap_or_else(by_git).max(reached)
            }
        }
    }

    /// Whether the actions before `end` edit code, and how far they take the tests after that.
    fn follow(&self, end: u32, succeeded: Vec<u32>) -> (bool, Tests) {
        let event = self.fields.event;
        let is_same = |a: &File, b: &File| a.resolved() == b.resolved();
        let (mut edit, mut reached, mut is_testing) = (false, Tests::Due, false);
        for (index, action) in (0..end).zip(event.actions()) {
            let is_passing = match action {
                // Where a test's output goes is no code, nor is a script that the call deletes again.
                Action::Write(file) => {
                    is_testing
                        || event.deletes().any(|gone| gone.index() > index && is_same(&gone, &file))
                }
                Action::Delete(gone) => {
                    event.writes().any(|file| file.index() < index && is_same(&gone, &file))
                }
                Action::Run(run) => {
                    let is_test = self.settings.is_test(&run) && self.is_here(&run);
                    if is_test && reached < Tests::Passed {
                        reached =
                            if succeeded.contains(&index) { Tests::Passed } else { Tests::Run };
                    }
                    is_testing = is_test || is_testing && run.program() == "tee";
                    false
                }
                _ => is_testing,
            };
            if !is_passing && self.edits_code(&action) {
                (edit, reached) = (true, Tests::Due);
            }
        }
        (edit, reached)
    }

    /// Whether code that is not committed yet would go out with this program.
    fn ships_changes(&self, run: Option<Run>) -> bool {
        let (event, git) = (self.fields.event, run.and_then(|run| run.git()));
        let (facts, root) =
            (event.facts(), Vec::from_iter(event.project().map(|root| root.written().to_owned())));
        let has_code = |paths: Vec<String>| paths.iter().any(|path| self.is_code_at(path));
        let adds = event.runs().filter_map(|run| run.git()).filter(|git| git.verb == "add");
        let added = Vec::from_iter(adds.flat_map(|git| match git.args("").operands {
            all if all.is_empty() => root.clone(),
            named => named.iter().filter_map(|path| git.locate(path)).collect(),
        }));
        let takes_all = match git.map(|git| (git.verb, git.args("-m --message -F"))) {
            Some(("commit", args)) => args.has_exactly("-a --all") || !args.operands.is_empty(),
            Some(_) => return false,
            None => true,
        };
        let tracked = if takes_all { &root } else { &added };
        has_code(facts.git_modified(tracked))
            || has_code(facts.git_deleted(tracked))
            || has_code(facts.git_staged(&root))
            || has_code(facts.git_untracked(&added, &[]))
    }
}
