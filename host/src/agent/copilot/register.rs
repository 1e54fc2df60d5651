//! hookcage's entries for Copilot CLI, which are in a file of their own.

use crate::agent::entry::{Entry, Launch, TIMEOUT};
use crate::agent::{Moment, Registration, Switch, claude};

pub const REGISTRATION: Registration = Registration {
    programs: &["copilot"],
    folder: ".copilot",
    variable: Some(["COPILOT_HOME", ""]),
    file: "hooks/hookcage.json",
    managed: ["/etc/github-copilot/policy.d/hookcage.json"; 2],
    has_groups: false,
    allows_comments: false,
    entry,
    validate: |settings| {
        anyhow::ensure!(settings["disableAllHooks"] != true, "it has `disableAllHooks`");
        Ok(())
    },
    switches: &[Switch { key: "disableAllHooks", is_off: |value| *value != false }],
    user_settings: &["settings.json", "config.json"],
    project_settings: &[
        claude::PROJECT_SETTINGS[0],
        claude::PROJECT_SETTINGS[1],
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ],
    managed_withstands: true,
    project_files: &[
        ".github/hooks",
        ".github/agents",
        ".github/extensions",
        ".github/mcp.json",
        ".github/lsp.json",
        ".vscode/mcp.json",
    ],
    review: |_| {},
};

/// Copilot CLI itself refuses a tool whose hook fails.
fn entry(_: Moment, launch: &Launch) -> Entry {
    vec![
        ("type", "command".into()),
        ("exec", launch.binary.into()),
        ("args", launch.args.clone().into()),
        ("timeoutSec", TIMEOUT.into()),
    ]
}
