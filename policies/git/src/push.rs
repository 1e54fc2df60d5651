//! Pushes that take something from a remote.

use hookcage_sdk::{Finding, Git, Severity, listed};

pub const VALUED: &str = "-o --push-option --repo --receive-pack --exec";

/// Branches that others build on.
pub const SHARED: &str = "main master trunk develop production prod";

pub fn judge(git: &Git) -> Option<Finding> {
    let args = git.args(VALUED);
    if git.verb != "push" || args.has("-n --dry-run") {
        return None;
    }
    let mut refspecs = args.operands.iter().skip(1);
    let is_shared = |refspec: &&str| {
        listed(
            SHARED,
            refspec.rsplit(':').next().unwrap_or_default().trim_start_matches("refs/heads/"),
        )
    };
    let severity = if refspecs.clone().any(is_shared) { Severity::Deny } else { Severity::Ask };
    let is_configured = git
        .global
        .values("-c")
        .any(|setting| setting.contains(".push=+") || setting.ends_with(".mirror=true"));

    if args.has("-f --force --mirror")
        || is_configured
        || refspecs.clone().any(|refspec| refspec.starts_with('+'))
    {
        let reason = "a forced push overwrites commits on the remote, other people's too. Pull or \
            rebase and push normally. On a branch of your own, use `--force-with-lease`, which \
            asks the user.";
        Some(Finding::deny("force-push", reason))
    } else if args.has("--force-with-lease") {
        let reason = "this push replaces commits on the remote. Push new commits on top, \
            unless the branch is yours alone.";
        Some(Finding::new(severity, "force-push", reason))
    } else if args.has("-d --delete --prune")
        || refspecs.any(|refspec| refspec.len() > 1 && refspec.starts_with(':'))
    {
        let reason = "this deletes branches or tags on the remote. Leave them, or check \
            that they are merged.";
        Some(Finding::new(severity, "delete-remote", reason))
    } else {
        None
    }
}
