//! hookcage's entries in Cursor's settings.

use hookcage_contract::EventKind;

use crate::agent::entry::{Entry, Launch, TIMEOUT};
use crate::agent::{Moment, Registration};

pub const REGISTRATION: Registration = Registration {
    programs: &["cursor", "cursor-agent"],
    folder: ".cursor",
    variable: None,
    file: "hooks.json",
    managed: ["/etc/cursor/hooks.json", "/Library/Application Support/Cursor/hooks.json"],
    has_groups: false,
    allows_comments: true,
    entry,
    validate: |settings| {
        anyhow::ensure!(
            settings.get("version").is_none_or(|version| version.is_u64()),
            "its `version` is not a number"
        );
        Ok(())
    },
    switches: &[],
    user_settings: &[],
    project_settings: &[],
    managed_withstands: false,
    project_files: &[
        ".cursor/hooks.json",
        ".cursor/mcp.json",
        ".cursor/cli.json",
        ".cursor/worktrees.json",
        ".vscode/tasks.json",
    ],
    review: |_| {},
};

/// The shell turns a failure into a refusal. `failClosed` would do that to silence too.
fn entry(moment: Moment, launch: &Launch) -> Entry {
    let line = launch.line((moment.kind == EventKind::PreTool).then_some("exit 2"));
    vec![("command", line), ("timeout", TIMEOUT.into())]
}
