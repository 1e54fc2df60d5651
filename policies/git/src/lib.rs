//! Stops git commands that lose work or skip checks.

mod command;
mod hooks;
mod local;
mod push;

use hookcage_sdk::{Event, Finding, policy};

use command::Command;

#[policy(
    name = "git",
    on = "pre-tool",
    programs = ["git", "git-filter-repo", "bfg", "pre-commit", "husky", "lefthook"],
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
        let Some(command) = Command::new(event, run) else {
            findings.extend(hooks::manager(&run).map(|finding| finding.about(&run)));
            continue;
        };
        let local = [local::judge(&command), hooks::judge(&command)];
        let all =
            local.into_iter().filter(|_| !command.is_in_scratch()).chain([push::judge(&command)]);
        findings.extend(all.flatten().map(|finding| finding.about(&run)));
    }
    findings
}
