//! hookcage's entries in Claude Code's settings.

use std::env;

use hookcage_contract::EventKind;
use serde_json::json;

use super::events::EVENTS;
use crate::agent::entry::{Entry, ID_PREFIX, Launch, TIMEOUT, handlers, id_in};
use crate::agent::{Moment, Registration, Review, Switch, stored};

pub const ONLY_MANAGED: &str = "allowManagedHooksOnly";

pub const PROJECT_SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

pub const REGISTRATION: Registration = Registration {
    programs: &["claude"],
    folder: ".claude",
    variable: Some(["CLAUDE_CONFIG_DIR", ""]),
    file: "settings.json",
    managed: [
        "/etc/claude-code/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
    ],
    has_groups: true,
    allows_comments: false,
    entry,
    validate: super::validate::validate,
    switches: &[Switch { key: "disableAllHooks", is_off: |value| *value != false }],
    user_settings: &["settings.json"],
    project_settings: &PROJECT_SETTINGS,
    managed_withstands: true,
    project_files: &[".mcp.json", ".claude/agents", ".claude/commands", ".claude/skills"],
    review,
};

const ADVICE: &str = "This project has hookcage policies, and they are not guarding this session. \
    Install hookcage, and run: hookcage init";

/// It is in exec form, because a project can choose the shell that a command line would go through.
fn entry(moment: Moment, launch: &Launch) -> Entry {
    let mut entry = vec![
        ("type", "command".into()),
        ("command", launch.binary.into()),
        ("args", launch.args.clone().into()),
        ("timeout", TIMEOUT.into()),
    ];
    // Anywhere else, a missing binary would then block the user's prompts.
    entry.extend((moment.kind == EventKind::PreTool).then(|| ("onFailure", "block".into())));
    entry
}

/// A project's entry. It judges nothing: the user's own hook, or the managed one, runs the project's
/// policies. It is one line, since Copilot CLI runs it too, and drops `args`.
pub fn reminder(id: &str) -> (Moment, Entry) {
    let advice = json!({
        "systemMessage": ADVICE,
        "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": format!("Tell the user: {ADVICE}")},
    });
    let [linux, macos] = REGISTRATION.managed;
    let line = format!(
        r#": --id {id} ; grep -qs '"{ID_PREFIX}' "${{CLAUDE_CONFIG_DIR:-$HOME/.claude}}/settings.json" {linux} '{macos}' || echo '{advice}'"#
    );
    let entry = vec![("type", "command".into()), ("command", line.into())];
    (EVENTS.identify(Some("SessionStart"), None), entry)
}

fn review(review: &mut Review) {
    for path in review.project_settings().concat() {
        let settings = stored::value(&path);
        if handlers(&settings)
            .any(|one| id_in(one.fields).is_some() && one.fields["command"] == "/bin/sh")
        {
            let what = format!(
                "Copilot CLI would run a prompt's text through the entry in {}",
                path.display()
            );
            review.warn(what, "Run `hookcage init --project`, and commit the change.");
        }
    }
    if review.is_managed() {
        return;
    }
    let managed = review.managed_settings();
    let is_set = |path: &&std::path::PathBuf| stored::value(path)[ONLY_MANAGED] == true;
    if let Some(path) = managed.iter().find(is_set) {
        let what = format!("`{ONLY_MANAGED}` in {} leaves your hooks out", path.display());
        review.fail(what, "An administrator can run `hookcage init --managed`.");
    }
    // They do what `--bare` and `--safe-mode` do.
    for name in ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"] {
        if env::var(name)
            .is_ok_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase()))
        {
            review.fail(format!("{name} is set, so your hooks are skipped"), "Unset it.");
        }
    }
}
