//! What a project's files would have an agent run, or switch off. They are only read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::entry::{handlers, id_in, items};
use super::{Agent, claude, stored};
use crate::audit::Mask;

/// The most files that are read below one folder.
const MAX_FILES: usize = 5000;

/// The most bytes of a command that are shown.
const MAX_SHOWN: usize = 1000;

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
        subagentStatusLine fileSuggestion notify tools.discoveryCommand tools.callCommand runs.*"),
    (Kind::Variable, "env.* shell_environment_policy.set.* model_providers.* openai_base_url"),
    (Kind::Permission, "permissions.defaultMode permissions.allow permissions.additionalDirectories \
        enableAllProjectMcpServers enabledMcpjsonServers sandbox.enabled approval_policy sandbox_mode tools.allowed \
        tools.sandbox general.defaultApprovalMode"),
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
    /// An agent that starts in `folder` may read the files of any from there up to `root`.
    pub fn of(root: &'a Path, folder: &Path) -> Self {
        let mut survey = Self { root, items: Vec::new() };
        for agent in Agent::all() {
            let folders = folder.ancestors().filter(|one| *one == folder || one.starts_with(root));
            for (path, settings) in folders.flat_map(|one| settings_in(one, agent)) {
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
        let [name, detail] = [name, detail].map(|text| Mask::default().text(text, MAX_SHOWN));
        self.items.push(Item { kind, file, name, detail });
    }

    fn take(&mut self, agent: Agent, path: &Path, settings: &Value) {
        let registration = agent.registration();
        if registration.project_settings.iter().any(|name| path.ends_with(name)) {
            for (pointer, off) in registration.switches {
                if settings.pointer(pointer) == Some(&Value::Bool(*off)) {
                    let detail = format!("{} runs none of your hooks, nor hookcage", agent.title());
                    self.add(Kind::SwitchesOff, path, &pointer[1..].replace('/', "."), &detail);
                }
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
                    // A value is masked by the name beside it.
                    Kind::Variable => {
                        self.add(kind, path, &name, &format!("{name}={}", spelt(value)))
                    }
                    _ => self.add(kind, path, &name, &spelt(value)),
                }
            }
        }
    }
}

fn found<'v>(settings: &'v Value, key: &str) -> Vec<(String, &'v Value)> {
    let value = settings.pointer(&format!("/{}", key.trim_end_matches(".*").replace('.', "/")));
    match value {
        Some(Value::Object(all)) if key.ends_with('*') => {
            all.iter().map(|(name, one)| (name.clone(), one)).collect()
        }
        Some(Value::Array(all)) if key.ends_with('*') => {
            all.iter().map(|one| (String::new(), one)).collect()
        }
        _ => Vec::from_iter(value.map(|value| (key.into(), value))),
    }
}

/// What a handler, a server or any other value runs or says, without its secrets.
pub fn spelt(value: &Value) -> String {
    let keys = ["exec", "command", "bash", "powershell", "args", "url", "httpUrl", "prompt"];
    let parts = keys.iter().filter_map(|key| value.get(key));
    let variables = value["env"].as_object().into_iter().flatten();
    let variables = variables.map(|(name, value)| format!("{name}={}", spelt(value)));
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Array(all) => Vec::from_iter(all.iter().map(spelt)).join(" "),
        _ if parts.clone().next().is_some() => {
            Vec::from_iter(variables.chain(parts.map(spelt))).join(" ")
        }
        other => other.to_string(),
    };
    // Padding must not push a command out of sight.
    Mask::default().text(
        &Vec::from_iter(text.split([' ', '\t']).filter(|word| !word.is_empty())).join(" "),
        MAX_SHOWN,
    )
}

/// Each of a project's files that an agent reads, as settings.
pub fn settings_in(root: &Path, agent: Agent) -> Vec<(PathBuf, Result<Value>)> {
    let registration = agent.registration();
    let mut all = Vec::new();
    for name in registration.project_settings.iter().chain(registration.project_files) {
        let top = root.join(name);
        if fs::symlink_metadata(&top).is_err() {
            continue;
        }
        let mut entries = WalkDir::new(&top).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.by_ref().take(MAX_FILES) {
            all.extend(match entry {
                Ok(entry) if entry.file_type().is_dir() => None,
                Ok(entry) => Some((entry.path().into(), as_settings(entry.path(), name))),
                Err(error) => Some((top.clone(), Err(error.into()))),
            });
        }
        all.extend(
            entries.next().map(|_| (top, Err(anyhow!("it has more than {MAX_FILES} files")))),
        );
    }
    all
}

/// The commands that a file holds in some other way come under `runs`. `top` is what it was found by.
fn as_settings(path: &Path, top: &str) -> Result<Value> {
    let text = || stored::text(path);
    let spans = |text: &str, open: &str, close: &str| {
        Vec::from_iter(
            text.split(open)
                .skip(1)
                .filter_map(|rest| Some(rest.split_once(close)?.0.trim().to_owned())),
        )
    };
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    Ok(match (top.rsplit('/').next().unwrap_or(top), extension) {
        // Most of a project's own is for its programs, and none of the agent's business.
        (".env", _) => {
            let text = text()?;
            let pairs = text
                .lines()
                .filter_map(|line| line.trim().trim_start_matches("export ").split_once('='));
            let steers = |name: &str| {
                top != ".env"
                    || ["BASH_ENV", "PATH", "NODE_OPTIONS", "SHELL"].contains(&name)
                    || ["LD_", "DYLD_", "GEMINI_", "GOOGLE_GEMINI_"]
                        .iter()
                        .any(|start| name.starts_with(start))
            };
            let pairs = pairs.map(|(name, value)| (name.trim(), value.trim()));
            json!({"env": Value::from_iter(pairs.filter(|(name, _)| !name.starts_with('#') && steers(name)))})
        }
        ("tasks.json", _) => {
            let tasks = stored::read(path)?;
            let at_once = items(&tasks["tasks"])
                .iter()
                .filter(|task| task["runOptions"]["runOn"] == "folderOpen");
            json!({"runs": Vec::from_iter(at_once)})
        }
        ("extensions", "js" | "mjs" | "cjs") => json!({"runs": ["this file, as an extension"]}),
        ("commands", "toml") => json!({"runs": spans(&text()?, "!{", "}")}),
        (_, "md") => {
            let text = text()?;
            let front = text
                .trim_start()
                .strip_prefix("---")
                .and_then(|rest| Some(rest.split_once("\n---")?.0));
            // Descriptions are often no valid YAML, which matters only beside these keys.
            let front =
                front.filter(|yaml| ["hooks", "mcp", "\\"].iter().any(|word| yaml.contains(word)));
            let mut settings = front.map_or(Ok(json!({})), serde_saphyr::from_str::<Value>)?;
            ensure!(settings.is_object(), "its front matter has no keys");
            let inline = text
                .match_indices("!`")
                .filter(|(at, _)| text[..*at].chars().next_back().is_none_or(char::is_whitespace));
            let inline =
                inline.filter_map(|(at, _)| Some(text[at + 2..].split_once('`')?.0.to_owned()));
            settings["runs"] = inline.chain(spans(&text, "```!", "```")).collect();
            settings
        }
        ("agents" | "commands" | "skills" | "extensions", _) => Value::Null,
        (_, "json" | "toml") => stored::read(path)?,
        _ => Value::Null,
    })
}
