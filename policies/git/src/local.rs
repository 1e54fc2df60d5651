//! Commands that lose work in the local repository.

use hookcage_sdk::{
    Args, Event, Finding, Git, Input, Run, Subject, Unresolved, is_rebuilt, listed,
};

/// A git command in its event.
struct Command<'a> {
    event: &'a Event,
    git: &'a Git<'a>,
}

impl Command<'_> {
    /// Whether a program that passes a test reads this command's output, at once or down a pipeline.
    fn is_piped_to(&self, test: impl Fn(Run) -> bool) -> bool {
        let upstream = |run: &Run<'_>| {
            if let Input::Pipe(from) = run.input() { Some(from.index()) } else { None }
        };
        let mut last = self.git.run.index();
        self.event.runs().any(|run| {
            let is_next = upstream(&run) == Some(last);
            last = if is_next { run.index() } else { last };
            is_next && test(run)
        })
    }

    /// Whether all that it lists is deleted.
    fn feeds_rm(&self) -> bool {
        let takes_output = |run: Run| run.program() == "rm" && run.has_arg("$(…)");
        let removes = |run: Run| {
            run.program() == "xargs"
                && run.args().iter().any(|word| word.text.eq_ignore_ascii_case("rm"))
                || run.program() == "read" && self.event.runs().any(takes_output)
        };
        let narrows = |run: Run| {
            listed("grep rg", run.program()) && !run.words().iter().any(|word| word.contains('?'))
        };
        let is_substituted = || {
            let mut later = self.event.runs().skip_while(|run| run.index() <= self.git.run.index());
            later.next().is_some_and(takes_output)
        };
        self.is_piped_to(removes) && !self.is_piped_to(narrows) || is_substituted()
    }

    /// Whether a tracked file at or below one of these paths has changes, or may have.
    fn has_changes(&self, paths: &[&str]) -> bool {
        let plain =
            |path: &&str| self.git.locate(path).filter(|_| !path.contains(['*', '?', '$', ':']));
        let located: Option<Vec<_>> = paths.iter().map(plain).collect();
        located.is_none_or(|paths| !self.event.facts().git_modified(&paths).is_empty())
    }
}

/// A rule, and what follows the command's name in its reason.
type Harm = (&'static str, &'static str);

const DISCARD: Harm = (
    "discard",
    "throws away changes that are not committed, the user's too. Save them first with `git stash`.",
);
const CLEAN: Harm = (
    "discard",
    "deletes files that git has no copy of. Preview it with `-n`, and delete only what you made.",
);
const DROP_STASH: Harm =
    ("drop-stash", "loses work that is saved only in a stash. Use `git stash pop`, or leave it.");
const DELETE_BRANCH: Harm =
    ("delete-branch", "deletes a branch even if it is not merged. Use `git branch -d`.");
const MOVE_BRANCH: Harm =
    ("rewrite-history", "drops commits from a branch that others build on. Use `git revert`.");
const REWRITE: Harm = (
    "rewrite-history",
    "rewrites the whole history. Work on a fresh clone, or add a commit that undoes the change.",
);
const FORGET: Harm = (
    "rewrite-history",
    "removes the only way back to lost commits. Leave that to git's own clean-up.",
);

/// Endings by which an operand is a file and not a branch.
const FILE_ENDINGS: &str = "ts tsx js jsx py go rs rb java kt c h cpp cs php swift json \
    yaml yml toml md css html sql sh txt";

/// The first parts of names that are branches, however they end.
const BRANCH_FOLDERS: &str =
    "feature feat fix bugfix hotfix chore release docs dependabot renovate origin";

/// A verb, its options that take a value, what it may lose, and when it does.
type Verb = (&'static str, &'static str, Harm, fn(&Command, &Args) -> bool);

#[rustfmt::skip]
static VERBS: [Verb; 26] = [
    ("reset", "", DISCARD, |_, args| args.has("--hard")),
    ("checkout", "-b -B --orphan --conflict", DISCARD, checks_out_over_changes),
    ("restore", "-s --source", DISCARD, restores_over_changes),
    ("switch", "-c -C --create --force-create --orphan", DISCARD, |_, args| args.has_exactly("-f --force") || args.has("--discard-changes") && !args.has_exactly("--d")),
    ("rm", "", DISCARD, removes_changes),
    ("checkout-index", "", DISCARD, |_, args| args.has("-f --force") && !args.has("--prefix")),
    ("read-tree", "", DISCARD, |_, args| args.has("--reset") && args.has("-u")),
    ("worktree", "", DISCARD, |command, args| args.operand(0) == "remove" && args.has("-f --force") && !command.event.is_scratch(args.operand(1))),
    ("submodule", "", DISCARD, |_, args| listed("deinit update", args.operand(0)) && args.has("-f --force")),
    ("apply", "-p", DISCARD, |command, args| args.has("-R --reverse") && !args.has("--cached --check") && matches!(command.git.run.input(), Input::Pipe(from) if lists_changes(from))),
    ("archive", "", DISCARD, |command, _| command.is_piped_to(|run| run.program() == "tar" && run.words().first().is_some_and(|first| first.contains('x')) && !run.options("-C").has("-C --directory") && run.directory() == command.git.run.directory())),
    ("ls-files", "", CLEAN, |command, args| (args.has("-o --others -m --modified") || args.operands.is_empty()) && !args.has("-i --ignored") && command.feeds_rm()),
    ("show", "", DISCARD, |command, args| args.operand(0) == "HEAD:$(…)" && command.event.runs().any(lists_changes) && command.event.unknowns().any(|file| file.what == Unresolved::WriteTarget && file.text == "$(…)")),
    ("status", "", CLEAN, |command, _| command.feeds_rm()),
    ("clean", "-e --exclude", CLEAN, cleans_more_than_build_output),
    ("stash", "-m --message", DROP_STASH, |_, args| listed("drop clear", args.operand(0))),
    ("branch", "", DELETE_BRANCH, |_, args| (args.has("-D") || args.has("-d --delete") && args.has("-f --force")) && !args.has("-r --remotes")),
    ("branch", "", MOVE_BRANCH, |_, args| args.has("-f --force") && !args.has("-d -D --delete -m -M") && listed(crate::push::SHARED, args.operand(0)) && args.operand(1).contains(['~', '^'])),
    ("update-ref", "-m", DELETE_BRANCH, |_, args| args.has("-d") && !args.operand(0).starts_with("refs/remotes/")),
    ("filter-branch", "", REWRITE, |_, _| true),
    ("filter-repo", "", REWRITE, |_, args| !args.has("--analyze --dry-run --version")),
    ("rebase", "", REWRITE, |_, args| args.has("--root")),
    ("lfs", "", REWRITE, |_, args| args.operand(0) == "migrate" && listed("import export", args.operand(1)) && !args.has("--no-rewrite")),
    ("reflog", "", FORGET, |_, args| listed("expire delete drop", args.operand(0)) && !args.has("-n --dry-run")),
    ("gc", "", FORGET, |_, args| args.value("--prune").is_some_and(|date| listed("now all", date))),
    ("prune", "", FORGET, |_, args| !args.has("-n --dry-run")),
];

/// Whether a command lists or prints the changes that are not committed.
fn lists_changes(run: Run) -> bool {
    run.git().is_some_and(|git| {
        let args = git.args("");
        let has_revision = args
            .operands
            .iter()
            .take(args.dashes.unwrap_or(usize::MAX))
            .any(|word| *word != "HEAD" && !word.contains(['/', '.']) || word.contains(".."));
        git.verb == "diff" && !has_revision || git.verb == "ls-files" && args.has("-m --modified")
    })
}

/// BFG, which is `git filter-repo` by another name.
pub fn cleaner(run: &Run) -> Option<Finding> {
    (run.program().starts_with("bfg") && !run.has_arg("--help"))
        .then(|| Finding::ask(REWRITE.0, format!("`bfg` {}", REWRITE.1)))
}

pub fn judge(event: &Event, git: &Git) -> Option<Finding> {
    let applies = |(verb, valued, _, loses): &&Verb| {
        *verb == git.verb && loses(&Command { event, git }, &git.args(valued))
    };
    let (verb, _, (rule, harm), _) = VERBS.iter().find(applies)?;
    Some(Finding::ask(rule, format!("this `git {verb}` {harm}")))
}

fn checks_out_over_changes(command: &Command, args: &Args) -> bool {
    if args.has("-f --force") {
        return true;
    }
    let looks_like_file = |word: &str| {
        word == "."
            || word.starts_with("./")
            || word.ends_with('/')
            || word.contains('*')
            || word.split_once('/').is_some_and(|(first, _)| !listed(BRANCH_FOLDERS, first))
                && word.rsplit_once('.').is_some_and(|(_, ending)| listed(FILE_ENDINGS, ending))
            || word.starts_with("$(")
                && command.event.runs().any(|run| {
                    lists_changes(run) && (run.has_arg("--name-only") || run.has_arg("ls-files"))
                })
    };
    let (source, paths) = match (args.dashes, &args.operands[..]) {
        _ if args.has_exactly("-b -B --orphan -t --track --detach") => return false,
        (Some(count), operands) => operands.split_at(count),
        (None, all @ [first, ..]) if looks_like_file(first) => (&[][..], all),
        (None, [name]) => {
            return !name.contains(['$', ':'])
                && command.git.locate(name).is_some()
                && command.has_changes(&[name]);
        }
        (None, operands) => operands.split_at(operands.len().min(1)),
    };
    overwrites(command, args, source.first(), paths)
}

fn restores_over_changes(command: &Command, args: &Args) -> bool {
    (args.has("-W --worktree") || !args.has("-S --staged"))
        && overwrites(command, args, args.value("-s --source"), &args.operands)
}

/// Restoring from `HEAD` or the index is done only to undo changes. Taking a file from another
/// commit is harmless unless it has some.
fn overwrites(command: &Command, args: &Args, source: Option<&&str>, paths: &[&str]) -> bool {
    let undoes = source.is_none_or(|source| *source == "HEAD");
    let is_generated = |path: &&str| {
        [".lock", "-lock.json", "-lock.yaml", "go.sum"].iter().any(|ending| path.ends_with(ending))
    };
    !args.has("-p --patch --ours --theirs")
        && !(!paths.is_empty() && paths.iter().all(is_generated))
        && (args.has("--pathspec-from-file")
            || !paths.is_empty() && (undoes || paths.contains(&".") || command.has_changes(paths)))
}

fn removes_changes(command: &Command, args: &Args) -> bool {
    let takes_all = args.has("-r") && args.operands.iter().any(|path| listed(". *", path));
    !args.has("--cached -n --dry-run")
        && (takes_all || args.has("-f --force") && command.has_changes(&args.operands))
}

fn cleans_more_than_build_output(_: &Command, args: &Args) -> bool {
    let is_built = |path: &&str| path.split('/').any(is_rebuilt);
    !args.has("-n --dry-run -i --interactive")
        && (args.operands.is_empty() || !args.operands.iter().all(is_built))
}
