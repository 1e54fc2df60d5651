//! What has been edited and tested in the session.

use hookcage_sdk::{Action, Event, EventKind, File, Subject, is_rebuilt, listed};

use crate::Scene;

/// The keys of the state.
const TESTS: &str = "tests";
const EDITED_IN_TURN: &str = "edited";

/// Endings of files that no test depends on, and the names that are exceptions to that.
const NOT_CODE: &str = "md mdx txt rst adoc pdf png jpg jpeg gif webp ico svg log out";
const STILL_CODE: [&str; 2] = ["requirements", "cmakelists"];

/// How far the tests have got since the last edit.
#[derive(Clone, Copy, PartialEq, PartialOrd, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tests {
    #[serde(skip)]
    Due,
    Run,
    Passed,
}

const NAMES: [(&str, Tests); 3] =
    [("due", Tests::Due), ("run", Tests::Run), ("passed", Tests::Passed)];

pub fn start_turn(event: &Event) {
    let _ = event.set_state(EDITED_IN_TURN, None);
}

pub fn has_edited_in_turn(event: &Event) -> bool {
    event.state(EDITED_IN_TURN).is_some()
}

/// After a tool. What a call that failed was to write, it may have written.
pub fn record(scene: &Scene) {
    let event = scene.fields.event;
    let (edit, reached) =
        scene.follow(u32::MAX, event.succeeded().map(|run| run.index()).collect());
    let has_failed = event.kind() == EventKind::ToolFailed
        && event.runs().last().is_some_and(|run| scene.commands.is_test(&run));
    if edit {
        let _ = event.set_state(EDITED_IN_TURN, Some(""));
    }
    if edit || has_failed || reached > Tests::Due && Some(reached) > stored(event) {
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
        let succeeded = action.iter().flat_map(|index| event.succeeded_before(index));
        match self.follow(action.unwrap_or(0), succeeded.map(|run| run.index()).collect()) {
            (true, reached) | (_, reached @ Tests::Passed) => reached,
            (false, reached) => {
                // Before any edit or test in this session, only git knows of an edit.
                let earlier = stored(event)
                    .unwrap_or_else(|| if self.has_changes() { Tests::Due } else { Tests::Passed });
                if earlier > reached { earlier } else { reached }
            }
        }
    }

    /// Whether the actions before `end` edit code, and how far they take the tests after that.
    fn follow(&self, end: u32, succeeded: Vec<u32>) -> (bool, Tests) {
        let (mut edit, mut reached, mut is_testing) = (false, Tests::Due, false);
        for (index, action) in (0..end).zip(self.fields.event.actions()) {
            let is_edit = match action {
                // Where a test's output goes is no code.
                Action::Write(write) => !is_testing && self.is_code(&write),
                Action::Delete(delete) => self.is_code(&delete),
                Action::Run(run) => {
                    let is_test = self.commands.is_test(&run);
                    if is_test && reached < Tests::Passed {
                        reached =
                            if succeeded.contains(&index) { Tests::Passed } else { Tests::Run };
                    }
                    is_testing = is_test || is_testing && run.program() == "tee";
                    false
                }
                _ => false,
            };
            if is_edit {
                (edit, reached) = (true, Tests::Due);
            }
        }
        (edit, reached)
    }

    fn has_changes(&self) -> bool {
        let event = self.fields.event;
        let (facts, root) =
            (event.facts(), &Vec::from_iter(event.project().map(|root| root.written().into())));
        let has_code = |paths: Vec<String>| paths.iter().any(|path| self.is_code_at(path));
        has_code(facts.git_modified(root))
            || has_code(facts.git_staged(root))
            || has_code(facts.git_deleted(root))
            || event.runs().any(|run| run.git().is_some_and(|git| git.verb == "add"))
                && has_code(facts.git_untracked(root, &[]))
    }

    pub fn is_code(&self, file: &File) -> bool {
        !file.is_unseen() && file.forms().any(|path| self.is_code_at(path))
    }

    fn is_code_at(&self, path: &str) -> bool {
        let (event, settings) = (self.fields.event, self.settings);
        let Some(inside) = event.project().and_then(|project| project.rest_of(path)) else {
            return false;
        };
        let mut papers =
            settings.gate.iter().flat_map(|gate| gate.exists.iter().chain(gate.checklist.iter()));
        if papers.any(|glob| event.covers(glob, path)) {
            return false;
        }
        if !settings.code.is_empty() {
            return settings.code.iter().any(|glob| event.covers(glob, path));
        }
        // A worktree of the agent's own is a checkout like any other.
        let inside = inside
            .strip_prefix(".claude/worktrees/")
            .and_then(|rest| rest.split_once('/'))
            .map_or(inside, |(_, rest)| rest);
        let (top, name) = (
            inside.split('/').next().unwrap_or_default(),
            inside.rsplit('/').next().unwrap_or_default().to_lowercase(),
        );
        let is_paper = name.rsplit_once('.').is_some_and(|(_, ending)| listed(NOT_CODE, ending));
        !(is_rebuilt(top)
            || listed(".git .claude .gitignore", top)
            || inside.split('/').any(|part| listed("node_modules __pycache__", part))
            || is_paper && !STILL_CODE.iter().any(|start| name.starts_with(start)))
    }
}
