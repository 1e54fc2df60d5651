//! Keeps the agent from changing protected files and from reading secret ones.

mod chores;
mod confine;
mod protected;
mod reads;

use hookcage_credentials::files::{is_fixture, name};
use hookcage_sdk::{
    Action, Delete, Event, File, Finding, Glob, Severity, Unknown, Unresolved, Write, listed,
    policy,
};
use serde::Deserialize;

use chores::is_chore;
use protected::{Place, Protection};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Settings {
    protect: Vec<Glob>,
    confine: bool,
    confine_reads: bool,
}

#[policy(
    name = "paths",
    on = "pre-tool",
    actions = ["read", "write", "delete", "permissions"],
    rule("env-file", "Changing `.env` or a variant of it, other than a template"),
    rule("secrets-folder", "Changing a file in `secrets/`, other than source code"),
    rule("ssh", "Changing a file in `.ssh/`"),
    rule("git-internals", "Changing a file in `.git/`"),
    rule("commit-hooks", "Deleting or moving a commit hook, or making it unexecutable"),
    rule("lock-file", "Writing a package manager's lock file by hand"),
    rule("system-config", "Changing a file in `/etc/`"),
    rule("shell-startup", "Changing a shell's start-up file"),
    rule("protected", "Changing a file that the `protect` setting matches"),
    rule("secret-read", "Showing the model an env file, a private key or a tool's stored login"),
    rule("secret-copy", "Copying or archiving such a file under a name that does not mark it as secret"),
    rule("mcp-config", "Changing `.mcp.json`, which names programs that the agent starts"),
    rule("confined", "Leaving the project, if `confine` or `confine-reads` is set"),
    setting("protect", "Globs of more files to protect"),
    setting("confine", "If `true`, files may be changed only in the project and in temporary folders"),
    setting("confine-reads", "If `true`, files may be read only there"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let protection = |action| match action {
        Action::Read(read) => Some(reads::judge(event, &read)?.about(&read)),
        Action::Write(write) => Some(judge_write(event, &write, settings)?.about(&write)),
        Action::Delete(delete) => {
            let as_hook = || commit_hook(&delete).filter(|_| delete.exists());
            Some(judge_delete(event, &delete, settings).or_else(as_hook)?.about(&delete))
        }
        Action::Permissions(change) if change.mode.is_some_and(stops_execution) => {
            Some(commit_hook(&change)?.about(&change))
        }
        Action::Unknown(unknown) => Some(judge_unknown(&unknown)?.about(&unknown)),
        _ => None,
    };
    let confinement = event.actions().filter_map(|action| confine::judge(event, action, settings));
    event.actions().filter_map(protection).chain(confinement).collect()
}

fn stops_execution(mode: &str) -> bool {
    mode.contains("-x") || listed("644 600 444 000 0644", mode)
}

fn commit_hook(file: &File) -> Option<Finding> {
    let mut forms = file.forms().map(str::to_ascii_lowercase);
    let is_hook = forms.any(|form| form.contains("/.git/") || form.contains("/.husky"))
        && file.matches("**/{.git/hooks,.husky}{,/pre-commit,/pre-push,/commit-msg}");
    (is_hook && !file.is_scratch()).then(|| {
        let reason =
            format!("{file} checks commits, and this would switch it off. Fix what it reports.");
        Finding::ask("commit-hooks", reason)
    })
}

/// The protections of a file under each of its names.
fn protections(event: &Event, file: &File, settings: &Settings) -> Vec<&'static Protection> {
    let forms = file.forms().filter(|form| !file.is_scratch() && !is_fixture(&event.shorten(form)));
    let mut found: Vec<_> = forms.flat_map(|form| protected::of(Place::new(form, event))).collect();
    if settings
        .protect
        .iter()
        .any(|glob| glob.covers(file) || file.is_dir() && glob.leads_through(file))
    {
        found.push(&protected::BY_USER);
    }
    found
}

fn judge_write(event: &Event, write: &Write, settings: &Settings) -> Option<Finding> {
    let mut protections = protections(event, write, settings).into_iter();
    match protections.find(|protection| !is_chore(event, write, protection.rule)) {
        Some(Protection { rule, what, instead, .. }) => {
            // A container's files are sometimes there to be changed.
            let severity = if write.is_unseen() && *rule == "system-config" {
                Severity::Ask
            } else {
                Severity::Deny
            };
            Some(Finding::new(severity, rule, format!("{} {what}. {instead}", with_target(write))))
        }
        None => (name(write.written()).eq_ignore_ascii_case(".mcp.json") && !write.is_scratch())
            .then(|| {
                let reason = format!(
                    "{write} names programs that the agent starts with the \
                user's rights. Tell the user what you changed in it."
                );
                Finding::warn("mcp-config", reason)
            }),
    }
}

fn judge_delete(event: &Event, delete: &Delete, settings: &Settings) -> Option<Finding> {
    if !delete.exists() {
        return None;
    }
    let Protection { rule, what, .. } = protections(event, delete, settings)
        .into_iter()
        .find(|protection| !delete.forms().all(protection.is_disposable))?;
    let verb = if delete.moved { "move it away" } else { "delete it" };
    Some(Finding::ask(rule, format!("{} {what}, and this would {verb}.", with_target(delete))))
}

/// `$DIR/.env` is an env file wherever `$DIR` is, short of a temporary folder.
fn judge_unknown(unknown: &Unknown) -> Option<Finding> {
    if unknown.what != Unresolved::WriteTarget || unknown.text.starts_with("/tmp/") {
        return None;
    }
    let Protection { rule, what, instead, .. } =
        protected::of(Place::anywhere(unknown.text)).next()?;
    Some(Finding::ask(rule, format!("{} {what}. {instead}", unknown.text)))
}

/// Names a file, and where it leads if its own name is a link's.
fn with_target(file: &File) -> String {
    if name(file.written()) == name(file.resolved()) {
        file.to_string()
    } else {
        format!("{file} (a link to {})", file.resolved())
    }
}

#[cfg(test)]
mod tests {
    use hookcage_sdk::Extent;
    use hookcage_sdk::testing::{Builder, pre_tool};

    use super::*;

    fn severities(event: Builder, settings: &Settings) -> Vec<Severity> {
        check(&event.build(), settings).iter().map(|finding| finding.severity).collect()
    }

    #[test]
    fn a_link_cannot_borrow_a_templates_name() {
        let event = pre_tool().link(".env.example", ".env").create(".env.example", "");
        assert_eq!(severities(event, &Settings::default()), [Severity::Deny]);
    }

    #[test]
    fn the_users_globs_deny_writes_and_ask_about_deletes() {
        let settings = Settings {
            protect: vec![String::from("tests/").try_into().unwrap()],
            ..Settings::default()
        };
        let event = pre_tool()
            .create("tests/a.rs", "")
            .create("src/a.rs", "")
            .delete("tests/b.rs", Extent::Entry);
        assert_eq!(severities(event, &settings), [Severity::Deny, Severity::Ask]);
    }
}
