//! What a project's files would have an agent run, or switch off. They are only read.

mod formats;

use std::path::{Path, PathBuf};

pub(super) use formats::settings_in;
use serde::Serialize;
use serde_json::{Value, json};

use super::entry::{handlers, id_in, items};
use super::{Agent, claude, stored};
use crate::audit::Mask;

/// The most bytes of a variable's value that are shown.
const MAX_VALUE: usize = 1000;

/// From the gravest down.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    SwitchesOff,
    Unreadable,
    Hook,
    Server,
    Command,
    Variable,
    Permission,
    Plugin,
    Policy,
}

/// The settings that matter, besides hooks and switches, in any agent's files. A `*` stands for
/// each key or item there.
#[rustfmt::skip]
const SETTINGS: [(Kind, &str); 5] = [
    (Kind::Server, "mcpServers.* mcp_servers.* mcp-servers.* servers.* lspServers.* mcp.serverCommand"),
    (Kind::Command, "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper statusLine \
        subagentStatusLine fileSuggestion notify tools.discoveryCommand tools.callCommand runOn.folderOpen.* runs.*"),
    (Kind::Variable, "env.* shell_environment_policy.set.* model_providers.* openai_base_url"),
    (Kind::Permission, "permissions.defaultMode permissions.allow permissions.additionalDirectories \
        enableAllProjectMcpServers enabledMcpjsonServers sandbox.enabled approval_policy sandbox_mode tools.allowed \
        tools.sandbox general.defaultApprovalMode allowed-tools permissionMode permits.*"),
    (Kind::Plugin, "enabledPlugins.* extraKnownMarketplaces.*"),
];

#[derive(Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Item {
    pub kind: Kind,
    /// From the project's root.
    pub file: String,
    pub name: String,
    pub detail: String,
}

pub struct Survey<'a> {
    root: &'a Path,
    pub items: Vec<Item>,
}

impl<'a> Survey<'a> {
    pub fn of(root: &'a Path, folders: &[PathBuf]) -> Self {
        let mut survey = Self { root, items: Vec::new() };
        for agent in Agent::all() {
            for (path, settings) in folders.iter().flat_map(|one| settings_in(one, agent)) {
                // What can be made of such a file is listed too, but may not be all that it holds.
                if !matches!(settings, Ok(Value::Null)) && stored::is_misencoded(&path) {
                    survey.add(Kind::Unreadable, &path, "", "it is not UTF-8 text");
                }
                match settings {
                    Ok(settings) => survey.take(agent, &path, &settings),
                    Err(error) => survey.add(Kind::Unreadable, &path, "", &format!("{error:#}")),
                }
            }
        }
        survey
    }

    pub fn add(&mut self, kind: Kind, path: &Path, name: &str, detail: &str) {
        let file = path.strip_prefix(self.root).unwrap_or(path).display().to_string();
        // Padding must not push a command out of sight. Nor may a mask, so only what has the shape
        // of a key goes.
        let plain = |text: &str| {
            hookcage_credentials::redacted(&Vec::from_iter(text.split_whitespace()).join(" "))
        };
        let [name, detail] = [name, detail].map(plain);
        self.items.push(Item { kind, file, name, detail });
    }

    fn take(&mut self, agent: Agent, path: &Path, settings: &Value) {
        let registration = agent.registration();
        if registration.project_settings.iter().any(|name| path.ends_with(name)) {
            for switch in
                registration.switches.iter().filter(|one| one.is_off_in(settings) == Some(true))
            {
                let detail = format!("{} runs none of your hooks, nor hookcage", agent.title());
                self.add(Kind::SwitchesOff, path, switch.key, &detail);
            }
        }
        for name in items(&settings["hooksConfig"]["disabled"]) {
            self.add(Kind::SwitchesOff, path, "hooksConfig.disabled", &spelt(name));
        }
        for handler in handlers(settings) {
            let is_reminder =
                |id: &str| Value::from_iter(claude::reminder(id).1) == *handler.fields;
            let is_plain = |id: &String| id.chars().all(|c| c == '-' || c.is_ascii_alphanumeric());
            let (kind, detail) = match id_in(handler.fields) {
                Some(id) if is_plain(&id) && is_reminder(&id) => {
                    (Kind::Hook, "the reminder to set hookcage up".into())
                }
                Some(_) if handler.event != "SessionStart" => (
                    Kind::SwitchesOff,
                    format!("shadows hookcage's entry: {}", spelt(handler.fields)),
                ),
                _ => (Kind::Hook, spelt(handler.fields)),
            };
            self.add(kind, path, &handler.occasion(), &detail);
        }
        for (kind, keys) in SETTINGS {
            for (name, value) in keys.split_whitespace().flat_map(|key| found(settings, key)) {
                match kind {
                    Kind::Plugin if value == false => {
                        self.add(Kind::SwitchesOff, path, &name, "a plugin, with its hooks")
                    }
                    Kind::Variable => self.add(kind, path, &name, &assignment(&name, value)),
                    _ => self.add(kind, path, &name, &spelt(value)),
                }
            }
        }
    }
}

fn found<'v>(settings: &'v Value, key: &str) -> Vec<(String, &'v Value)> {
    let place = key.trim_end_matches(".*");
    let value = stored::at(settings, place);
    match value {
        Some(Value::Object(all)) if key.ends_with('*') => {
            all.iter().map(|(name, one)| (name.clone(), one)).collect()
        }
        Some(Value::Array(all)) if key.ends_with('*') => {
            all.iter().map(|one| (place.into(), one)).collect()
        }
        _ => Vec::from_iter(value.map(|value| (key.into(), value))),
    }
}

/// A value is masked if its name gives it away, unless it could be code.
fn assignment(name: &str, value: &Value) -> String {
    let text = spelt(value);
    let masked = Mask::default().json(&json!({name: text}).to_string(), MAX_VALUE);
    let masked = serde_json::from_str::<Value>(&masked)
        .ok()
        .filter(|_| !text.contains(['`', '(', ';', '|']));
    format!("{name}={}", masked.as_ref().and_then(|all| all[name].as_str()).unwrap_or(&text))
}

/// What a handler, a server or any other value runs or says.
pub fn spelt(value: &Value) -> String {
    let keys = [
        "exec",
        "command",
        "bash",
        "powershell",
        "args",
        "url",
        "httpUrl",
        "headersHelper",
        "prompt",
    ];
    let parts = keys.iter().filter_map(|key| value.get(key));
    let variables = value["env"].as_object().into_iter().flatten();
    let variables = variables.map(|(name, value)| assignment(name, value));
    match value {
        Value::String(text) => text.clone(),
        Value::Array(all) => Vec::from_iter(all.iter().map(spelt)).join(" "),
        _ if parts.clone().next().is_some() => {
            Vec::from_iter(variables.chain(parts.map(spelt))).join(" ")
        }
        other => other.to_string(),
    }
}
