//! The files that decide which guards run.

use std::cell::OnceCell;

use hookcage_sdk::facts::Files;
use hookcage_sdk::{
    Event, File, Finding, Permissions, Unknown, Unresolved, Write, listed, wildcard,
};

use crate::settings;

/// An agent's folder, and the files in it that register or hold hooks.
#[rustfmt::skip]
static AGENTS: [(&str, &str); 11] = [
    (".claude", "{settings.json,settings.local.json,hooks,hooks/*,plugins/*/hooks.json}"),
    (".codex", "{hooks.json,config.toml}"),
    (".gemini", "{settings.json,trustedfolders.json}"),
    (".copilot", "{settings.json,config.json,hooks,hooks/*}"),
    (".cursor", "{hooks.json,hooks,hooks/*}"),
    (".factory", "{hooks.json,settings.json}"),
    (".windsurf", "hooks.json"),
    (".qwen", "settings.json"),
    (".opencode", "plugin{,s}/*"),
    (".hookcage", "*"),
    (".github", "{hooks/*.json,copilot/settings*.json}"),
];

/// The settings that an administrator makes for every user.
const MANAGED: &str = "{{,/private}/etc/{claude-code,codex,gemini-cli,github-copilot,cursor,hookcage},\
    /library/application support/{claudecode,cursor,geminicli}}{,/*}";

const HOOKIFY_RULE: &str = "{,*/}.claude/hookify.*.local.md";

/// Folders in which settings are samples, and no agent reads them.
const SAMPLES: &str = "fixtures testdata examples templates";

pub struct Guard<'a> {
    event: &'a Event,
    own: OnceCell<Files<'a>>,
}

impl<'a> Guard<'a> {
    pub fn new(event: &'a Event) -> Self {
        Self { event, own: OnceCell::new() }
    }

    pub fn write(&self, write: &Write) -> Option<Finding> {
        let finding = self.take(write, false)?;
        let text = write.new_text().or_else(|| self.event.command());
        Some(if text.is_some_and(|text| settings::disables_hooks(&text)) {
            settings::refusal(write)
        } else {
            finding
        })
    }

    /// Making a hook script executable is a chore.
    pub fn permissions(&self, change: &Permissions) -> Option<Finding> {
        let grants =
            change.mode.is_some_and(|mode| mode.ends_with("+x") || listed("755 700 644 600", mode));
        self.take(change, change.recursive)
            .filter(|finding| !grants || finding.rule == "own-files" && change.mode != Some("+x"))
    }

    /// Judges a change to a file or, with `whole`, to all below it too.
    pub fn take(&self, file: &File, whole: bool) -> Option<Finding> {
        if file.is_unseen() {
            return None;
        }
        let mut own = self.own.get_or_init(|| self.event.facts().own_files()).iter();
        if own.any(|own| file.is_within(&own) || whole && own.is_within(file))
            || file.forms().any(is_binary)
        {
            return Some(own_files(&file.to_string()));
        }
        // A new rule can only tighten.
        let is_settings = |path: String| {
            is_agent_settings(&path) || file.exists() && wildcard(HOOKIFY_RULE, &path)
        };
        (!file.is_scratch() && file.folded_forms().any(is_settings))
            .then(|| agent_settings(&file.to_string()))
    }
}

/// `$(which hookcage)` and `$DIR/.claude/settings.json` are plain enough.
pub fn unknown(unknown: &Unknown) -> Option<Finding> {
    let (text, lower) = (unknown.text, unknown.text.to_ascii_lowercase());
    if !matches!(
        unknown.what,
        Unresolved::WriteTarget | Unresolved::DeleteTarget | Unresolved::PermissionsTarget
    ) || text.starts_with("/tmp/")
    {
        None
    } else if lower == "$(…)/hookcage" || lower.contains("/hookcage/hookcage.") {
        Some(own_files(text))
    } else {
        is_agent_settings(&lower).then(|| agent_settings(text))
    }
}

/// An installed copy, which may be the one that another agent runs.
fn is_binary(path: &str) -> bool {
    let folders =
        ["/.local/bin/", "/.cargo/bin/", "/usr/local/bin/", "/usr/bin/", "/homebrew/bin/"];
    path.to_ascii_lowercase()
        .strip_suffix("hookcage")
        .is_some_and(|folder| folders.iter().any(|known| folder.ends_with(known)))
}

fn is_agent_settings(path: &str) -> bool {
    let mut rest = path;
    while !rest.is_empty() {
        let (part, inside) = rest.split_once('/').unwrap_or((rest, ""));
        if listed(SAMPLES, part) && !path.starts_with(['/', '~']) {
            return false;
        }
        if listed("hookcage.toml hookcage.lock", rest) {
            return true;
        }
        // `.github` holds much else, so it is no loss of hooks in itself.
        if let Some((folder, files)) = AGENTS.iter().find(|(folder, _)| *folder == part)
            && (inside.is_empty() && *folder != ".github" || wildcard(files, inside))
        {
            return true;
        }
        rest = inside;
    }
    path == "~/.claude.json" || path.starts_with('/') && wildcard(MANAGED, path)
}

fn own_files(file: &str) -> Finding {
    let reason = format!(
        "{file} is or holds part of hookcage, which guards this session. Tell the user what \
         to change, and let them do it."
    );
    Finding::deny("own-files", reason)
}

fn agent_settings(file: &str) -> Finding {
    let reason = format!(
        "{file} decides which hooks guard an agent, and what they run. Show the user the \
         change first."
    );
    Finding::ask("agent-settings", reason)
}
