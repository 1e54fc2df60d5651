//! Which files are code, which actions edit it, and where.

use hookcage_sdk::{Action, File, Git, Glob, Run, Unresolved, file_name, is_rebuilt, listed};

use crate::Scene;

/// The programs that edit files which the host does not know of.
pub const EDITORS: [&str; 2] = ["git", "patch"];

/// Endings of files that no test depends on, and the names that are exceptions to that.
const NOT_CODE: &str = "md mdx txt rst adoc pdf png jpg jpeg gif webp ico svg log out diff patch";
const STILL_CODE: [&str; 2] = ["requirements", "cmakelists"];

/// Below one of these, a folder such as `cache` or `build` is code too.
const SOURCES: &str = "src lib app internal pkg cmd test tests";

/// What a project that has tests is likely to have.
const SIGNS_OF_TESTS: [&str; 2] =
    ["{*test*,*spec*,Cargo.toml}", "{Makefile,justfile,package.json}"];

impl Scene<'_> {
    pub fn edits_code(&self, action: &Action) -> bool {
        let event = self.fields.event;
        match action {
            Action::Write(write) => self.is_code(write),
            Action::Delete(delete) => self.is_code(delete),
            Action::Unknown(file) if file.what == Unresolved::WriteTarget => {
                if file.text.starts_with('/') {
                    return self.is_code_at(file.text);
                }
                let text = file.text.to_ascii_lowercase();
                event.project().is_some()
                    && !["tmp", "temp", "log"].iter().any(|word| text.contains(word))
                    && !is_paper(&text)
            }
            Action::Run(run) if EDITORS.contains(&run.program()) && self.is_here(run) => {
                run.git().map_or(run.program() == "patch", |git| self.git_edits_code(&git))
                    && !run.options("").has_exactly("--check --stat --dry-run")
            }
            _ => false,
        }
    }

    fn git_edits_code(&self, git: &Git) -> bool {
        let args = git.args("");
        match git.verb {
            "stash" => listed("pop apply", args.operand(0)),
            "rm" | "mv" | "restore" if !args.has_exactly("--cached --staged") => args
                .operands
                .iter()
                .any(|path| git.locate(path).is_none_or(|path| self.is_code_at(&path))),
            verb => listed("apply am revert cherry-pick", verb),
        }
    }

    /// Whether a program works in the project, as far as is known.
    pub fn is_here(&self, run: &Run) -> bool {
        let folder = folder_of(run);
        let project = self.fields.event.project();
        folder.zip(project).is_none_or(|(folder, project)| project.rest_of(&folder).is_some())
    }

    /// The branch that a program is started on, which an earlier one in the call may have switched to.
    pub fn branch_at(&self, run: Option<Run>) -> Option<String> {
        let event = self.fields.event;
        let earlier = run.iter().flat_map(|run| event.succeeded_before(run));
        earlier.filter_map(|run| run.git()?.switches_to()).last().map(String::from).or_else(|| {
            let folder = run.and_then(|run| folder_of(&run));
            event.facts().git_branch(folder.as_deref().unwrap_or(event.cwd()))
        })
    }

    fn is_code(&self, file: &File) -> bool {
        !file.is_unseen() && file.forms().any(|path| self.is_code_at(path))
    }

    pub fn is_code_at(&self, path: &str) -> bool {
        let (event, settings) = (self.fields.event, self.settings);
        let Some(inside) = event.in_project(path) else {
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
        let worktree =
            inside.strip_prefix(".claude/worktrees/").and_then(|rest| rest.split_once('/'));
        let parts = worktree.map_or(inside, |(_, rest)| rest).split('/');
        !(is_paper(&inside.to_ascii_lowercase())
            || parts.clone().take_while(|part| !listed(SOURCES, part)).any(is_rebuilt)
            || parts
                .into_iter()
                .any(|part| listed(".git .claude .gitignore node_modules __pycache__", part)))
    }

    /// In doubt, it has.
    pub fn project_has_tests(&self) -> bool {
        let event = self.fields.event;
        let find = |glob: &str| event.find_files(&[Glob::try_from(glob.to_owned())?]);
        let has_target = |(path, _): &(String, String)| {
            event
                .read_text(path)
                .is_ok_and(|text| text.contains("test") && !text.contains("no test specified"))
        };
        let [files, tasks] = SIGNS_OF_TESTS;
        !self.settings.tests.is_empty()
            || !find(files).is_ok_and(|found| found.is_empty())
            || find(tasks).is_ok_and(|found| found.iter().any(has_target))
    }
}

fn folder_of(run: &Run) -> Option<String> {
    run.git().map_or_else(|| run.locate("."), |git| git.locate("."))
}

fn is_paper(path: &str) -> bool {
    let name = file_name(path);
    name.rsplit_once('.').is_some_and(|(_, ending)| listed(NOT_CODE, ending))
        && !STILL_CODE.iter().any(|start| name.starts_with(start))
}
