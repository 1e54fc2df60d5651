//! Stops git commands that lose work or skip checks.

mod hooks;
mod local;
mod push;

use hookcage_sdk::{Event, Finding, Git, policy};

#[policy(
    name = "git",
    on = "pre-tool",
    programs = ["git", "git-filter-repo", "bfg*", "pre-commit", "husky", "lefthook"],
    capabilities = "facts",
    rule("force-push", "Overwriting a remote's history"),
    rule("delete-remote", "Deleting a branch or a tag on a remote"),
    rule("discard", "Throwing away changes or files that are not committed"),
    rule("drop-stash", "Dropping stashes"),
    rule("delete-branch", "Deleting a local branch that may not be merged"),
    rule("rewrite-history", "Rewriting all of history, or removing the means to recover it"),
    rule("skip-hooks", "Skipping or switching off commit and push hooks"),
)]
fn check(event: &Event) -> Vec<Finding> {
    let mut findings = Vec::new();
    for run in event.runs() {
        let found = match run.git() {
            Some(git) if is_in_scratch(event, &git) => [push::judge(&git), None, None],
            Some(git) => [push::judge(&git), local::judge(event, &git), hooks::judge(&git)],
            None => [local::cleaner(&run), hooks::manager(&run), None],
        };
        findings.extend(found.into_iter().flatten().map(|finding| finding.about(&run)));
    }
    findings
}

/// Whether the repository is a throwaway one.
fn is_in_scratch(event: &Event, git: &Git) -> bool {
    !git.global.has("--git-dir --work-tree")
        && git.locate(".").is_some_and(|folder| event.is_scratch(&folder))
}
