//! Keeps the agent from changing protected files.

mod protected;

use hookcage_sdk::{Delete, Event, File, Finding, Glob, Unknown, Unresolved, Write, policy};
use serde::Deserialize;

use protected::{Place, Protection};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// More files to protect.
    protect: Vec<Glob>,
}

#[policy(
    name = "paths",
    on = "pre-tool",
    actions = ["write", "delete"],
    rule("env-file", "Changing `.env` or a variant of it, other than a template"),
    rule("secrets-folder", "Changing a file in `secrets/`, other than source code"),
    rule("ssh", "Changing a file in `.ssh/`"),
    rule("git-internals", "Changing a file in `.git/`"),
    rule("lock-file", "Writing a package manager's lock file by hand"),
    rule("system-config", "Changing a file in `/etc/`"),
    rule("shell-startup", "Changing a shell's start-up file"),
    rule("protected", "Changing a file that the `protect` setting matches"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let writes = event.writes().filter_map(|write| judge_write(event, &write, settings));
    let deletes = event.deletes().filter_map(|delete| judge_delete(event, &delete, settings));
    let unknowns = event.unknowns().filter_map(|unknown| judge_unknown(&unknown));
    writes.chain(deletes).chain(unknowns).collect()
}

/// The protections of a file under each of its names.
fn protections(event: &Event, file: &File, settings: &Settings) -> Vec<&'static Protection> {
    let forms = file.forms().filter(|_| !file.is_scratch());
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
    let is_template = |source: File| source.forms().all(protected::is_env_template);
    let from_template = !write.exists() && write.source().is_some_and(is_template);
    let Protection { rule, what, instead, .. } = protections(event, write, settings)
        .into_iter()
        .find(|protection| !(from_template && protection.rule == protected::ENV_FILE))?;
    Some(Finding::deny(rule, format!("{} {what}. {instead}", with_target(write))))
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

/// `$DIR/.env` is an env file wherever `$DIR` is, short of a folder fresh from `mktemp`.
fn judge_unknown(unknown: &Unknown) -> Option<Finding> {
    if unknown.what != Unresolved::WriteTarget || unknown.text.starts_with("/tmp/tmp.") {
        return None;
    }
    let Protection { rule, what, instead, .. } =
        protected::of(Place::anywhere(unknown.text)).next()?;
    Some(Finding::ask(rule, format!("{} {what}. {instead}", unknown.text)))
}

/// Names a file, and where it leads if its own name is a link's.
fn with_target(file: &File) -> String {
    if protected::name(file.written()) == protected::name(file.resolved()) {
        file.to_string()
    } else {
        format!("{file} (a link to {})", file.resolved())
    }
}

#[cfg(test)]
mod tests {
    use hookcage_sdk::testing::{Builder, pre_tool};
    use hookcage_sdk::{Extent, Severity};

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
        let settings = Settings { protect: vec![String::from("tests/").try_into().unwrap()] };
        let event = pre_tool()
            .create("tests/a.rs", "")
            .create("src/a.rs", "")
            .delete("tests/b.rs", Extent::Entry);
        assert_eq!(severities(event, &settings), [Severity::Deny, Severity::Ask]);
    }
}
