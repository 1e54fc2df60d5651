//! Formats files after an edit.

mod config;
mod presets;

use hookcage_sdk::{
    ActionKind, Concern, Event, EventKind, Finding, Glob, List, Needs, Reliance, Write, excerpt,
    policy,
};
use presets::{PRESETS, TRIM};
use serde::Deserialize;

/// What `env` and shells exit with if there is no such program.
const NOT_FOUND: i32 = 127;

/// The most commands for one call, and the most characters of a formatter's complaint.
const MAX_RUNS: usize = 30;
const MAX_COMPLAINT: usize = 1500;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Settings {
    run: List<String>,
    formatter: List<Formatter>,
    skip: List<Glob>,
    code_config: List<Glob>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Formatter {
    files: List<Glob>,
    run: List<String>,
}

#[policy(
    name = "format",
    on = ["pre-tool", "post-tool"],
    actions = "write",
    capabilities = ["conversation", "state", "read:{Cargo.toml,package.json,.prettierrc*}", "run:*"],
    setup = setup,
    rule("failed", "A formatter has failed"),
    rule("config", "Writing a formatter's config that is code, or that loads code"),
    setting("run", "The presets that are on: `prettier`, `rustfmt`, `ruff`, `gofmt` and `trim`"),
    setting("formatter", "Tables with `files`, and the named commands to `run` on them in place of a preset"),
    setting("skip", "Globs of files that are never formatted"),
    setting("code-config", "Globs of more config files that are code"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    if event.kind() == EventKind::PreTool {
        return event
            .writes()
            .filter_map(|write| config::judge(event, &write, &settings.code_config))
            .collect();
    }
    let mut jobs: Vec<(&str, Write)> = Vec::new();
    for write in event.writes().filter(|write| is_edit(write, settings)) {
        for name in settings.commands(&write) {
            let is_new = jobs
                .iter()
                .all(|(other, file)| (*other, file.resolved()) != (name, write.resolved()));
            jobs.extend((is_new && jobs.len() < MAX_RUNS).then_some((name, write)));
        }
    }
    jobs.iter().filter_map(|(name, file)| Some(format(event, name, file)?.about(file))).collect()
}

fn setup(settings: &Settings) -> Result<Needs, String> {
    let mut files = Vec::new();
    for name in settings.run.iter() {
        let known = PRESETS.map(|(name, _)| name).join("`, `");
        let unknown = || {
            format!(
                "unknown preset `{name}`, expected one of `{known}`; a command of your own goes in a `formatter`"
            )
        };
        files.push(presets::files(name).ok_or_else(unknown)?);
    }
    if settings.formatter.iter().any(|one| one.files.is_empty() || one.run.is_empty()) {
        return Err("a `formatter` needs `files` and `run`".into());
    }
    files.extend(settings.formatter.iter().flat_map(|one| one.files.iter().map(Glob::as_ref)));
    let on_writes = |kind| Concern::on(&[kind]).actions(&[ActionKind::Write]);
    let configs = config::all().chain(settings.code_config.iter().map(Glob::as_ref));
    let concerns = [
        on_writes(EventKind::PostTool).files(&files),
        on_writes(EventKind::PreTool).files(configs),
    ];
    let names = settings.run.iter().chain(settings.formatter.iter().flat_map(|one| one.run.iter()));
    Ok(Needs {
        concerns: if files.is_empty() { Vec::new() } else { concerns.into() },
        reliances: names
            .map(|name| Reliance::on(name).filling(&["file", "edition"], &["file"]))
            .collect(),
    })
}

/// A copy is not the agent's writing, and a formatter's config is for the project alone.
fn is_edit(write: &Write, settings: &Settings) -> bool {
    write.is_in_project()
        && write.exists()
        && !(write.is_unseen() || write.is_dir() || write.source().is_some())
        && !write.matches("**/.git/**")
        && !settings.skip.iter().any(|glob| glob.covers(write))
}

impl Settings {
    /// The user's own for this file, or else the preset's. Trimming is for what has no formatter.
    fn commands(&self, file: &Write) -> Vec<&str> {
        let own =
            self.formatter.iter().filter(|one| one.files.iter().any(|glob| glob.covers(file)));
        let own = Vec::from_iter(own.flat_map(|one| one.run.iter().map(String::as_str)));
        let is_on = |name: &str| self.run.iter().any(|given| given == name);
        let preset = PRESETS.iter().find(|(name, files)| is_on(name) && file.matches(files));
        match preset.filter(|_| own.is_empty()) {
            Some((TRIM, _)) if !presets::needs_trimming(file) => Vec::new(),
            Some((name, _)) => vec![name],
            None => own,
        }
    }
}

fn format(event: &Event, name: &str, file: &Write) -> Option<Finding> {
    let edition = if file.matches("*.rs") { presets::edition(event, file) } else { None };
    let values = [("file", file.resolved()), ("edition", edition.as_deref().unwrap_or("2021"))];
    let (cause, is_lasting) = match event.run_command(name, &values) {
        Ok(outcome) if outcome.exit_code == 0 => return None,
        Ok(outcome) => (outcome.stderr + &outcome.stdout, outcome.exit_code == NOT_FOUND),
        Err(cause) => (cause, true),
    };
    // What is not about this file would be the same after every edit.
    let cause = excerpt(&cause, MAX_COMPLAINT);
    if is_lasting {
        if event.state(name).as_ref() == Some(&cause) {
            return None;
        }
        let _ = event.set_state(name, Some(&cause));
    }
    Some(Finding::warn("failed", format!("`{name}` did not format {file}: {cause}")))
}
