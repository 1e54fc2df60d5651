//! hookcage's entries in Gemini CLI's settings, and the trust in a folder that they need.

use std::path::{Path, PathBuf};

use hookcage_contract::EventKind;

use crate::agent::entry::{Entry, Launch, REFUSAL, TIMEOUT, items};
use crate::agent::{Agent, Moment, Registration, Review, Switch, stored};

pub const REGISTRATION: Registration = Registration {
    programs: &["gemini"],
    folder: ".gemini",
    variable: Some(["GEMINI_CLI_HOME", ".gemini"]),
    file: "settings.json",
    managed: [
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
    ],
    has_groups: true,
    allows_comments: true,
    entry,
    validate: |_| Ok(()),
    // A value of the wrong kind takes the place of the user's.
    switches: &[
        Switch { key: "hooksConfig.enabled", is_off: |value| *value != true },
        Switch { key: "hooksConfig", is_off: |value| !value.is_object() },
        Switch { key: "hooks", is_off: |value| !value.is_object() },
        Switch { key: "hooks.BeforeTool", is_off: |value| !value.is_array() },
    ],
    user_settings: &["settings.json"],
    project_settings: &[".gemini/settings.json"],
    managed_withstands: false,
    project_files: &[
        ".gemini/.env",
        ".env",
        ".gemini/agents",
        ".gemini/commands",
        ".gemini/policies",
    ],
    review,
};

/// If the shell's start-up files print anything, the client goes by the exit code alone. Any but 0 and
/// 1 blocks, which would keep a prompt back and a stop going round, so only hookcage's own 2 may pass.
fn entry(moment: Moment, launch: &Launch) -> Entry {
    let on_failure =
        if moment.kind == EventKind::PreTool { REFUSAL } else { "exit $(($? == 2 ? 2 : 1))" };
    vec![
        ("type", "command".into()),
        ("name", "hookcage".into()),
        ("command", launch.line(Some(on_failure))),
        ("timeout", (TIMEOUT * 1000).into()),
    ]
}

fn review(review: &mut Review) {
    let names = Vec::from_iter(review.own().map(|handler| handler.fields["name"].clone()));
    let own_files = [review.user_settings(), review.managed_settings()].concat();
    let is_off =
        |path: &PathBuf| stored::value(path)["security"]["folderTrust"]["enabled"] == false;
    let asks_for_trust = !own_files.iter().any(is_off);
    for path in own_files.into_iter().chain(review.project_settings().concat()) {
        let settings = stored::value(&path);
        if items(&settings["hooksConfig"]["disabled"]).iter().any(|name| names.contains(name)) {
            let what =
                format!("`hooksConfig.disabled` in {} lists hookcage's hook", path.display());
            review.fail(what, "Take it off that list.");
        }
    }
    let here = match review.folders.first().cloned() {
        _ if !asks_for_trust => return,
        None => {
            let what = "Gemini CLI runs no hook in a folder until you trust it".into();
            return review.warn(what, "It asks you when it first starts in one.");
        }
        Some(root) => root,
    };
    let rules = stored::value(&Agent::Gemini.folder(&review.home).join("trustedFolders.json"));
    let covers = |(path, level): &(&String, &serde_json::Value)| {
        let parent = Path::new(path).parent().filter(|_| *level == "TRUST_PARENT");
        parent.unwrap_or(path.as_ref()).canonicalize().is_ok_and(|folder| here.starts_with(folder))
    };
    let rule =
        rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
    let what = format!("Gemini CLI runs no hook in {} until you trust that folder", here.display());
    match rule.map(|(_, level)| level == "DO_NOT_TRUST") {
        Some(false) => {}
        Some(true) => {
            review.wait_for(what, "Start `gemini` there, type /permissions, and trust it.")
        }
        None => review.warn(what, "It asks you when it first starts there."),
    }
}
