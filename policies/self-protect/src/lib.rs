//! Keeps the agent from switching its own guards off.

mod commands;
mod files;
mod settings;

use hookcage_sdk::{Action, Event, EventKind, Finding, policy};

#[policy(
    name = "self-protect",
    on = ["pre-tool", "config-change"],
    actions = ["write", "delete", "permissions"],
    programs = [
        "hookcage", "{cargo,brew,apt,apt-get,pkill,killall,expect,screen,script,socat,tmux}",
        "{claude,claude-code,codex,gemini,gemini-cli,qwen,copilot,cursor-agent,agent,droid,amp,q,kiro-cli}",
    ],
    capabilities = ["conversation", "facts", "read:/**/settings{,.local}.json"],
    rule("agent-settings", "Creating, changing or deleting an agent's hook settings or hook scripts"),
    rule("own-files", "Changing hookcage's binary, config, lock, signers, store, cache or log"),
    rule("loosen", "Running a hookcage command that weakens it, or uninstalling it"),
    rule("agent-flags", "Starting an agent in a way that skips its hooks or its permission prompts"),
    rule("hooks-off", "Settings that switch hooks off, whoever writes them during a session"),
)]
fn check(event: &Event) -> Vec<Finding> {
    if event.kind() == EventKind::ConfigChange {
        return event.writes().filter_map(|file| settings::changed(event, &file)).collect();
    }
    let guard = files::Guard::new(event);
    let judge = |action| match action {
        Action::Run(run) => Some(commands::judge(&run, &event.home())?.about(&run)),
        Action::Write(write) => Some(guard.write(&write)?.about(&write)),
        Action::Delete(delete) => {
            Some(guard.take(&delete, delete.extent != hookcage_sdk::Extent::Entry)?.about(&delete))
        }
        Action::Permissions(change) => Some(guard.permissions(&change)?.about(&change)),
        Action::Unknown(unknown) => Some(files::unknown(&unknown)?.about(&unknown)),
        _ => None,
    };
    event.actions().filter_map(judge).collect()
}
