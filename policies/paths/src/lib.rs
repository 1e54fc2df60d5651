//! Keeps the agent from changing protected files and from reading secret ones.

mod changes;
mod chores;
mod confine;
mod protected;
mod reads;

use hookcage_sdk::{Action, Event, File, Finding, Glob, file_name, policy};
use serde::Deserialize;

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
    let mut findings = event.judge_actions(|action| match action {
        Action::Read(read) => reads::judge(event, &read),
        Action::Write(write) => changes::write(event, &write, settings),
        Action::Delete(delete) => changes::delete(event, &delete, settings),
        Action::Permissions(change) => changes::permissions(&change),
        Action::Unknown(unknown) => changes::unknown(&unknown),
        _ => None,
    });
    findings.extend(event.judge_actions(|action| confine::judge(event, action, settings)));
    findings
}

/// Names a file, and where it leads if its own name is a link's.
fn with_target(file: &File) -> String {
    if file_name(file.written()) == file_name(file.resolved()) {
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
