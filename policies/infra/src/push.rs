//! Pushes with git that deploy to production.

use crate::command::Command;
use crate::names::{fits, words};
use crate::target::Scope;

const VALUED: &str = "-o --push-option --repo --receive-pack";
/// Remotes that release whatever they receive.
const HOSTS: &str = "heroku dokku";
/// The names of production branches that have a second word, such as `prod-eu` or `deploy/prod`.
const QUALIFIERS: &str = "prod production prd deploy release releases env environment environments \
    eu us uk ap asia east west north south central app api web main v";

/// How it is known that a git command pushes to production, if it does.
pub fn production(scope: &Scope, command: &Command) -> Option<String> {
    let git = command.run.git().filter(|git| git.verb == "push")?;
    let args = git.args(VALUED);
    if args.has_exactly("-n") {
        return None;
    }
    let remote = args.value("--repo").copied().unwrap_or(args.operand(0));
    if let Some(word) = scope.production(remote).or(fits(HOSTS, remote).then(|| remote.into())) {
        return Some(format!("the remote says `{word}`"));
    }
    let current = || {
        let folder = git.locate(".")?;
        let checked_out = || scope.event.facts().git_branch(&folder);
        scope.selection("branch").map(String::from).or_else(checked_out)
    };
    let given = args.operands.get(1..).filter(|refspecs| !refspecs.is_empty());
    let bare: &[&str] = if args.has_exactly("--tags") { &[] } else { &["HEAD"] };
    given.unwrap_or(bare).iter().find_map(|refspec| {
        let branch = match refspec.rsplit(':').next()?.trim_start_matches('+') {
            "HEAD" | "@" => current()?,
            branch => branch.trim_start_matches("refs/heads/").into(),
        };
        let word = scope.production(&branch)?;
        let is_users = scope.settings.production.contains(&word) && !branch.contains('/');
        let is_target =
            is_users || words(&branch).iter().all(|w| *w == word || fits(QUALIFIERS, w));
        is_target.then(|| format!("the branch says `{word}`"))
    })
}
