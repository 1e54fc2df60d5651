//! The handlers that each scope puts into Claude Code's settings, and the file that they go in.

use std::path::PathBuf;

use hookcage_contract::EventKind;
use serde_json::{Value, json};

use super::Moment;
use super::events::REGISTERED;
use crate::named::TIME_IN_ALL;
use crate::site::{Site, Tier};

/// Seconds of its own work after which the hook gives up.
pub const DEADLINE: u32 = 25;

/// Seconds after which Claude Code kills the hook and ignores its answer. It covers any named
/// commands, so that a new one needs no new entry.
const TIMEOUT: u64 = TIME_IN_ALL.as_secs() + DEADLINE as u64 + 5;

/// Starts the `--id` of each entry, which is how hookcage knows its own. The rest is random, since
/// a project that repeats an entry exactly can override its timeout.
pub const ID_PREFIX: &str = "hookcage-";

const MANAGED_FILES: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

const ADVICE: &str = "This project has hookcage policies, and they are not guarding this session. \
    Install hookcage, and run: hookcage init";

/// A handler's keys and values, in the order in which they are written.
pub type Entry = Vec<(&'static str, Value)>;

pub fn file(site: &Site) -> PathBuf {
    let folder = match (site.tier, site.root()) {
        (Tier::System, _) => return MANAGED_FILES[usize::from(cfg!(target_os = "macos"))].into(),
        (_, Some(root)) => root.join(".claude"),
        (_, None) => (std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()))
            .map_or_else(|| site.home.join(".claude"), PathBuf::from),
    };
    folder.join("settings.json")
}

/// Each with its event.
pub fn wanted(site: &Site, binary: &str, id: &str) -> Vec<(&'static str, Entry)> {
    match site.tier {
        Tier::Project => vec![("SessionStart", reminder(id))],
        _ => {
            REGISTERED.iter().map(|moment| (moment.name, hook(*moment, site, binary, id))).collect()
        }
    }
}

/// It is in exec form, with absolute paths, because a project can set the hook's `PATH`, its `HOME`
/// and the shell that a command line would go through. The managed one is for every user's home.
fn hook(moment: Moment, site: &Site, binary: &str, id: &str) -> Entry {
    let home = if site.tier == Tier::System { &[][..] } else { &["--home", site.home.as_str()] };
    let mut entry =
        command(binary, &[&["hook", "--agent", "claude", "--on", moment.name], home].concat(), id);
    // Anywhere else, a missing binary would then block the user's prompts.
    if moment.kind == EventKind::PreTool {
        entry.push(("onFailure", "block".into()));
    }
    entry
}

/// It judges nothing: the user's own hook, or the managed one, runs the project's policies.
fn reminder(id: &str) -> Entry {
    let advice = json!({
        "systemMessage": ADVICE,
        "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": format!("Tell the user: {ADVICE}")},
    });
    let [linux, macos] = MANAGED_FILES;
    let script = format!(
        r#"grep -qs '"{ID_PREFIX}' "${{CLAUDE_CONFIG_DIR:-$HOME/.claude}}/settings.json" {linux} '{macos}' || echo '{advice}'"#
    );
    command("/bin/sh", &["-c", &script, "sh"], id)
}

fn command(program: &str, args: &[&str], id: &str) -> Entry {
    vec![
        ("type", "command".into()),
        ("command", program.into()),
        ("args", [args, &["--id", id]].concat().into()),
        ("timeout", TIMEOUT.into()),
    ]
}
