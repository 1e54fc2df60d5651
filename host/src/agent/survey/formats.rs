//! Reads the files that agents take from a project, whatever their format, as settings.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use hookcage_matching::wildcard;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::agent::entry::items;
use crate::agent::{Agent, stored};

/// The most files that are read below one folder.
const MAX_FILES: usize = 5000;

/// The variables in a project's own `.env` that bear on the agent, and not only on its programs.
const STEERING: &str =
    "{bash_env,path,shell,node_*,ld_*,dyld_*,gemini_*,google_*_url,code_assist_*,*_proxy}";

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

/// What a file runs or permits in some way of its own comes under `runs` and `permits`. `top` is
/// what it was found by.
fn as_settings(path: &Path, top: &str) -> Result<Value> {
    let text = || stored::text(path);
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    Ok(match (top.rsplit('/').next().unwrap_or(top), extension) {
        (".env", _) => variables(&text()?, if top == ".env" { STEERING } else { "*" }),
        ("tasks.json", _) => {
            let tasks = stored::read(path)?;
            let is_at_once = |task: &&Value| task["runOptions"]["runOn"] == "folderOpen";
            json!({"runOn": {"folderOpen": Vec::from_iter(items(&tasks["tasks"]).iter().filter(is_at_once))}})
        }
        ("worktrees.json", _) => json!({"runs": stored::read(path)?}),
        ("extensions", "js" | "mjs" | "cjs") => json!({"runs": ["this file, as an extension"]}),
        ("rules" | "policies", _) => json!({"permits": ["what the rules in this file allow"]}),
        ("commands", "toml") => json!({"runs": Vec::from_iter(spans(&text()?, "!{", "}"))}),
        (_, "md") => markdown(&text()?)?,
        ("skills" | "extensions", _) => Value::Null,
        (_, "json" | "toml") => stored::read(path)?,
        _ => Value::Null,
    })
}

fn spans<'t>(text: &'t str, open: &str, close: &str) -> impl Iterator<Item = &'t str> {
    text.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0.trim()))
}

fn variables(text: &str, wanted: &str) -> Value {
    let pairs =
        text.lines().filter(|line| !line.trim_start().starts_with('#')).filter_map(|line| {
            let (name, value) = line.split_once(['=', ':'])?;
            Some((name.split_whitespace().next_back()?, value.trim()))
        });
    json!({"env": Value::from_iter(pairs.filter(|(name, _)| wildcard(wanted, &name.to_lowercase())))})
}

/// A skill, a command or a subagent.
fn markdown(text: &str) -> Result<Value> {
    let front = text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    // A description is often no valid YAML, so that is taken out.
    let lines = front.iter().flat_map(|(yaml, _)| yaml.lines());
    let lines = lines.map(|line| match line.split_once(": ") {
        Some((key @ ("description" | "argument-hint" | "name"), value))
            if !value.starts_with(['|', '>']) =>
        {
            format!("{key}: a")
        }
        _ => line.into(),
    });
    let yaml = Vec::from_iter(lines).join("\n");
    let mut settings =
        if yaml.trim().is_empty() { json!({}) } else { serde_saphyr::from_str(&yaml)? };
    ensure!(settings.is_object(), "its front matter has no keys");
    let starts_word =
        |(at, _): &(usize, _)| text[..*at].chars().next_back().is_none_or(char::is_whitespace);
    let inline = text.match_indices("!`").filter(starts_word);
    let inline = inline.filter_map(|(at, _)| Some(text[at + 2..].split_once('`')?.0));
    settings["runs"] = inline.chain(spans(text, "```!", "```")).collect();
    Ok(settings)
}
