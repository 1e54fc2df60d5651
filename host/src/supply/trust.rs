//! `trust.json`: the repositories that the user trusts or ignores, and what they approved in each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hookcage_manifest::{ALLOW, REWRITE};
use serde::{Deserialize, Serialize};

use super::{Instance, Module, Scope, commands_in};
use crate::files;
use crate::home::Home;
use crate::named::Definition;
use crate::site::Site;

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Trust {
    version: u32,
    /// The folders in all of whose projects the user's own commands work.
    pub under: BTreeSet<PathBuf>,
    ignored: BTreeSet<PathBuf>,
    trusted: BTreeMap<PathBuf, Approved>,
}

/// All that was ever approved in one repository, so that each branch finds its own.
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Approved {
    /// The capabilities of each module, by its digest or its `std:NAME`.
    modules: BTreeMap<String, BTreeSet<String>>,
    /// The user's own commands that each module may run.
    borrowed: BTreeMap<String, BTreeSet<String>>,
    commands: Vec<ApprovedCommand>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ApprovedCommand {
    name: String,
    /// As the project has it.
    definition: Definition,
    /// As it was found when it was approved.
    program: String,
    /// The same for its `PATH`, if it sets one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

/// What one of a project's policies asks for.
pub struct Request {
    module: String,
    pub capabilities: Vec<String>,
    /// Those of its commands that the project defines.
    pub own: Vec<String>,
    /// Their definitions, and those of the commands that give their secrets.
    pub commands: Vec<(String, Definition)>,
    /// The names of the others, which are the user's.
    pub borrowed: Vec<String>,
}

impl Request {
    pub fn of(project: &Scope, instance: &Instance, module: &Module) -> Result<Self> {
        let (config, capabilities) = (&project.config, module.manifest.capabilities.clone());
        let (own, borrowed): (Vec<_>, Vec<_>) = commands_in(&capabilities, &instance.settings)
            .into_iter()
            .partition(|name| config.commands.contains_key(name));
        let commands =
            own.iter().map(|name| config.definitions(name)).collect::<Result<Vec<_>>>()?.concat();
        let module = if instance.is_standard() { &instance.source } else { &module.sha256 }.clone();
        Ok(Self { module, capabilities, own, commands, borrowed })
    }

    /// What it has once it is approved. The calls that it makes for the rest do nothing.
    pub fn granted(&self) -> impl Iterator<Item = &String> {
        self.capabilities
            .iter()
            .filter(|capability| ![ALLOW, REWRITE].contains(&capability.as_str()))
    }
}

impl Trust {
    pub fn path(home: &Home) -> PathBuf {
        home.data().join("trust.json")
    }

    pub fn read(home: &Home) -> Result<Self> {
        let path = Self::path(home);
        let Some(text) = files::read_text(&path)? else {
            let (under, ignored, trusted) = Default::default();
            return Ok(Self { version: VERSION, under, ignored, trusted });
        };
        let parse = || {
            let value: serde_json::Value = serde_json::from_str(&text)?;
            let version = &value["version"];
            ensure!(
                *version == VERSION,
                "it has format version {version}, and this hookcage reads {VERSION}"
            );
            anyhow::Ok(serde_json::from_value(value)?)
        };
        parse().or_else(|error| {
            files::refuse_newer(&path, text.as_bytes(), VERSION)?;
            let shown = path.display();
            Err(error.context(format!(
                "{shown} cannot be read; fix it, or delete it to trust no project"
            )))
        })
    }

    /// Reads, edits and writes it, while no other process does.
    pub fn change<T>(home: &Home, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let _exclusive = Site::user(home).exclusive()?;
        let mut trust = Self::read(home)?;
        let result = edit(&mut trust)?;
        files::write(&Self::path(home), (serde_json::to_string_pretty(&trust)? + "\n").as_bytes())?;
        Ok(result)
    }

    /// Whether the user's own commands may work in the project at `root`.
    pub fn covers(&self, root: &Path) -> bool {
        let repository = Self::repository(root);
        !self.ignored.contains(&repository)
            && (self.trusted.contains_key(&repository)
                || self.under.iter().any(|folder| repository.starts_with(folder)))
    }

    pub fn ignores(&self, root: &Path) -> bool {
        !self.ignored.is_empty() && self.ignored.contains(&Self::repository(root))
    }

    pub fn allows(&self, root: &Path, request: &Request) -> bool {
        let approved = self.trusted.get(&Self::repository(root));
        let has_all =
            |wanted: &[String], by_module: Option<&BTreeMap<String, BTreeSet<String>>>| {
                let given = by_module.and_then(|all| all.get(&request.module));
                wanted.iter().all(|wanted| given.is_some_and(|given| given.contains(wanted)))
            };
        has_all(&request.capabilities, approved.map(|approved| &approved.modules))
            && has_all(&request.borrowed, approved.map(|approved| &approved.borrowed))
            && request
                .commands
                .iter()
                .all(|(name, wanted)| self.command(root, name, wanted).is_some())
    }

    /// A project's command with the program that was approved for it.
    pub fn command(&self, root: &Path, name: &str, definition: &Definition) -> Option<Definition> {
        let commands = &self.trusted.get(&Self::repository(root))?.commands;
        let found =
            commands.iter().find(|one| one.name == name && one.definition == *definition)?;
        let mut settled = definition.clone();
        settled.run[0] = found.program.clone();
        settled.env.extend(found.path.clone().map(|path| ("PATH".into(), path)));
        Some(settled)
    }

    pub fn approve(&mut self, root: &Path, requests: Vec<Request>, home: &Home) -> Result<()> {
        let repository = Self::repository(root);
        self.ignored.remove(&repository);
        let approved = self.trusted.entry(repository).or_default();
        for Request { module, capabilities, commands, borrowed, .. } in requests {
            approved.borrowed.entry(module.clone()).or_default().extend(borrowed);
            approved.modules.entry(module).or_default().extend(capabilities);
            for (name, definition) in commands {
                let (program, path) =
                    (definition.settled_program(home)?, definition.settled_path(None));
                approved.commands.retain(|old| old.name != name || old.definition != definition);
                approved.commands.push(ApprovedCommand { name, definition, program, path });
            }
        }
        Ok(())
    }

    /// Forgets all that was said of a project and, with `ignore`, has its policies left out.
    pub fn withdraw(&mut self, root: &Path, ignore: bool) {
        let repository = Self::repository(root);
        self.trusted.remove(&repository);
        self.ignored.remove(&repository);
        self.ignored.extend(ignore.then_some(repository));
    }

    /// What trust belongs to: for a worktree the repository that it is of, and otherwise `root`.
    pub fn repository(root: &Path) -> PathBuf {
        let main = || {
            let text = |path: &Path| files::read_text(path).ok()?;
            let own = fs::canonicalize(files::linked_git_folder(root)?).ok()?;
            let common = own.parent().filter(|all| all.ends_with("worktrees"))?.parent()?;
            // Any folder can claim to be a worktree, so the repository must say so too.
            let back = own.join(text(&own.join("gitdir"))?.trim());
            let is_known =
                fs::canonicalize(back.parent()?).ok()? == root && common.join("HEAD").is_file();
            let main = if common.ends_with(".git") { common.parent()? } else { common };
            is_known.then(|| main.into())
        };
        main().unwrap_or_else(|| root.into())
    }
}
