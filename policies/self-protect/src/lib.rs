//! Keeps the agent from switching its own guards off.

mod commands;
mod files;
mod settings;

use hookcage_sdk::{Action, Event, EventKind, Extent, Finding, policy};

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
    event.judge_actions(|action| match action {
        Action::Run(run) => commands::judge(&run, &event.home()),
        Action::Write(write) => guard.write(&write),
        Action::Delete(delete) => guard.take(&delete, delete.extent != Extent::Entry),
        Action::Permissions(change) => guard.permissions(&change),
        Action::Unknown(unknown) => files::unknown(&unknown),
        _ => None,
    })
}
