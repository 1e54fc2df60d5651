//! Changes to protected files.

use hookcage_credentials::files::is_fixture;
use hookcage_sdk::{
    Delete, Event, File, Finding, Permissions, Severity, Unknown, Unresolved, Write, file_name,
    listed,
};

use crate::chores::is_chore;
use crate::protected::{self, Place, Protection};
use crate::{Settings, with_target};

pub fn write(event: &Event, write: &Write, settings: &Settings) -> Option<Finding> {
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
        None => (file_name(write.written()).eq_ignore_ascii_case(".mcp.json")
            && !write.is_scratch())
        .then(|| {
            let reason = format!(
                "{write} names programs that the agent starts with the \
                user's rights. Tell the user what you changed in it."
            );
            Finding::warn("mcp-config", reason)
        }),
    }
}

pub fn delete(event: &Event, delete: &Delete, settings: &Settings) -> Option<Finding> {
    if !delete.exists() {
        return None;
    }
    let mut protections = protections(event, delete, settings).into_iter();
    let Some(Protection { rule, what, .. }) =
        protections.find(|protection| !delete.forms().all(protection.is_disposable))
    else {
        return commit_hook(delete);
    };
    let verb = if delete.moved { "move it away" } else { "delete it" };
    Some(Finding::ask(rule, format!("{} {what}, and this would {verb}.", with_target(delete))))
}

pub fn permissions(change: &Permissions) -> Option<Finding> {
    let stops_execution = |mode: &str| mode.contains("-x") || listed("644 600 444 000 0644", mode);
    change.mode.is_some_and(stops_execution).then(|| commit_hook(change))?
}

/// `$DIR/.env` is an env file wherever `$DIR` is, short of a temporary folder.
pub fn unknown(unknown: &Unknown) -> Option<Finding> {
    if unknown.what != Unresolved::WriteTarget || unknown.text.starts_with("/tmp/") {
        return None;
    }
    let Protection { rule, what, instead, .. } =
        protected::of(Place::anywhere(unknown.text)).next()?;
    Some(Finding::ask(rule, format!("{} {what}. {instead}", unknown.text)))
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
    let forms = file.forms().filter(|form| !file.is_scratch() && !is_fixture(&event.fold(form)));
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
