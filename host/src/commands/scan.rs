//! `hookcage scan`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::target::folders_up_from;
use crate::agent::{Item, Kind, Survey};
use crate::home::Home;
use crate::rule_files::Pattern;
use crate::site::Site;
use crate::supply::{Scope, fingerprint};
use crate::terminal::{self, say, shortened};

/// Where a project keeps the rules that `std:hookify` runs.
const HOOKIFY_RULES: &str = ".claude/hookify.*.local.md";

/// The most characters of a name and of a command in the table.
const MAX_NAME: usize = 40;
const MAX_SHOWN: usize = 1000;

/// Show what a repository would make an agent run or switch off, before you open it in one
#[derive(clap::Args)]
#[command(
    after_help = "It only reads files, and executes nothing.\n\nExample: hookcage scan ~/src/cloned"
)]
pub struct Args {
    /// The folder that you would start the agent in
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Exit 1 if it brings anything but hookcage policies
    #[arg(long)]
    strict: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { dir, strict, json }: Args, home: &Home) -> Result<()> {
    let dir = dir.canonicalize().with_context(|| format!("cannot scan {}", dir.display()))?;
    ensure!(dir.is_dir(), "{} is not a folder", dir.display());
    let folders = folders_up_from(&dir, home)?;
    let root = folders.last().unwrap_or(&dir);
    let mut survey = Survey::of(root, &folders);
    policies(&mut survey, root, home);
    let mut items = survey.items;
    items.sort();
    items.dedup();
    if json { terminal::json(&items) } else { print(root, &items) }?;
    let is_caged = items.iter().all(|item| item.kind == Kind::Policy);
    ensure!(!strict || is_caged, "it brings more than caged policies");
    Ok(())
}

fn print(root: &Path, items: &[Item]) -> Result<()> {
    let shown = root.display();
    if items.is_empty() {
        return say(format!(
            "{shown} has no agent settings that run anything or switch anything off."
        ));
    }
    say(format!("In an agent, {shown} brings:"))?;
    let row = |Item { kind, file, name, detail }: &Item| {
        let rest = if detail.chars().count() > MAX_SHOWN {
            " (it goes on; `--json` has all of it)"
        } else {
            ""
        };
        [
            label(*kind).into(),
            file.clone(),
            shortened(name, MAX_NAME),
            shortened(detail, MAX_SHOWN) + rest,
        ]
    };
    terminal::table(&Vec::from_iter(items.iter().map(row)))?;
    let has = |kinds: &[Kind]| items.iter().any(|item| kinds.contains(&item.kind));
    let advice = [
        (
            has(&[Kind::SwitchesOff]),
            "It switches guards off. Take those settings out before you start an agent there.",
        ),
        (
            has(&[Kind::Hook, Kind::Server, Kind::Command]),
            "Its hooks, servers and commands run with all your rights. A hook can also change a call that hookcage has passed.",
        ),
        (has(&[Kind::Variable]), "Its variables reach the agent and all that it starts."),
        (
            has(&[Kind::Policy]),
            "Its hookcage policies run caged and can only tighten. Capabilities wait for `hookcage trust`.",
        ),
    ];
    advice.into_iter().filter(|(applies, _)| *applies).try_for_each(|(_, line)| say(line))
}

fn label(kind: Kind) -> &'static str {
    match kind {
        Kind::SwitchesOff => "switches off",
        Kind::Unreadable => "unreadable",
        Kind::Hook => "hook",
        Kind::Server => "MCP server",
        Kind::Command => "command",
        Kind::Variable => "variable",
        Kind::Permission => "permission",
        Kind::Plugin => "plugin",
        Kind::Policy => "policy",
    }
}

/// A module is verified and its manifest is read, but it is not compiled.
fn policies(survey: &mut Survey, root: &Path, home: &Home) {
    let rules = Pattern::parse(HOOKIFY_RULES)
        .map(|pattern| pattern.read(root, |path| path.starts_with(root)));
    for (path, _) in rules.into_iter().flatten() {
        survey.add(Kind::Policy, path.as_ref(), "hookify", "a rule, if you have `std:hookify` on");
    }
    let site = Site::project(home, root);
    let (config, scope) = match Scope::read(&site)
        .and_then(|scope| scope.check_count().map(|()| scope))
    {
        Ok(scope) => (site.config(), scope),
        Err(error) => return survey.add(Kind::Unreadable, &site.folder, "", &format!("{error:#}")),
    };
    for (name, instance) in &scope.config.policies {
        let signer = scope.pin(name).map(|pin| format!(", signed by {}", fingerprint(&pin.signer)));
        let asks = match scope
            .module(name, instance)
            .map(|module| module.manifest.capabilities.join(", "))
        {
            Ok(all) if all.is_empty() => "asks for no capability".into(),
            Ok(all) => format!("asks for {all}"),
            Err(error) => format!("is broken: {error:#}"),
        };
        survey.add(
            Kind::Policy,
            &config,
            name,
            &format!("{}{}, {asks}", instance.source, signer.unwrap_or_default()),
        );
    }
    for (name, definition) in &scope.config.commands {
        survey.add(Kind::Command, &config, name, &format!("after `hookcage trust`: {definition}"));
    }
}
