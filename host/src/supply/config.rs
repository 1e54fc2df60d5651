//! `hookcage.toml`: which policies run, with which grants and settings.

mod edit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookcage_manifest::Manifest;
use hookcage_matching::Glob;
use serde::Deserialize;
use toml_edit::{Document, Item};

use super::{VerifiedModule, hint, standard, toml};
use crate::audit;
use crate::named::{Command, Definition};
use crate::tuning::{Exception, Level, Tuning};
use crate::verdict::HOST;

const VERSION: u32 = 1;

/// One policy, as the user has set it up.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Instance {
    /// Where it was added from. For a standard policy its name will do.
    #[serde(default)]
    pub source: String,
    /// The capabilities that the user has granted. In a project's config it means nothing.
    #[serde(default)]
    pub grant: Vec<String>,
    #[serde(default)]
    pub settings: serde_json::Map<String, serde_json::Value>,
    #[serde(default)]
    rules: BTreeMap<String, Level>,
    #[serde(default)]
    except: Vec<Exception>,
    #[serde(default)]
    observe: bool,
}

impl Instance {
    pub fn is_standard(&self) -> bool {
        self.source.starts_with(standard::PREFIX)
    }

    pub fn tuning(&self) -> Tuning {
        Tuning { observe: self.observe, rules: self.rules.clone(), except: self.except.clone() }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    policies: BTreeMap<String, Instance>,
    #[serde(default)]
    commands: BTreeMap<String, Definition>,
    #[serde(default)]
    projects: Projects,
    log: Option<audit::Settings>,
}

/// What the user or the system asks of all projects. In a project's config it means nothing.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Projects {
    pub require_known_signers: bool,
    pub ignore: Vec<Glob>,
}

/// The config and its text.
pub struct Config {
    path: PathBuf,
    pub text: String,
    /// They run in this order.
    pub policies: BTreeMap<String, Instance>,
    pub commands: BTreeMap<String, Definition>,
    pub projects: Projects,
    /// In a project's config it means nothing.
    pub log: Option<audit::Settings>,
}

impl Config {
    pub fn parse(path: &Path, text: String) -> Result<Self> {
        let Contents { policies, commands, projects, log, .. } = toml::parse(path, &text, VERSION)?;
        let mut config = Self { path: path.into(), text, policies, commands, projects, log };
        let unsourced = config.policies.iter().filter(|(_, instance)| instance.source.is_empty());
        for name in Vec::from_iter(unsourced.map(|(name, _)| name.clone())) {
            let source = format!("{}{name}", standard::PREFIX);
            standard::find(&source).with_context(|| {
                format!("{}: `{name}` has no `source`", config.place_of(&name, &[]))
            })?;
            config.policies.entry(name).and_modify(|instance| instance.source = source);
        }
        for (name, definition) in &config.commands {
            let place = || config.place_of_command(name);
            check_name(name)
                .and_then(|()| definition.check(&config.commands))
                .with_context(place)?;
        }
        for (name, instance) in &config.policies {
            check_name(name).with_context(|| path.display().to_string())?;
            if let Some(index) =
                instance.except.iter().position(|exception| !exception.has_condition())
            {
                bail!(
                    "{}: an exception needs a `path`, a `command` or a `project`; to switch \
                     a rule off, set it to \"off\" under `rules`",
                    config.place_of(name, &["except", &index.to_string()])
                );
            }
        }
        Ok(config)
    }

    /// Checks that the rules which the user names are the policy's, if its manifest lists any.
    pub fn check_rules(&self, name: &str, manifest: &Manifest) -> Result<()> {
        let check = |id: &str, keys: &[&str]| {
            ensure!(
                manifest.may_have_rule(id),
                "{}: {}",
                self.place_of(name, keys),
                hint::unknown("rule", id, manifest.rule_ids())
            );
            Ok(())
        };
        let instance = &self.policies[name];
        instance.rules.keys().try_for_each(|id| check(id, &["rules", id]))?;
        for (index, exception) in instance.except.iter().enumerate() {
            exception
                .rules
                .iter()
                .try_for_each(|id| check(id, &["except", &index.to_string(), "rules"]))?;
        }
        Ok(())
    }

    /// The file, and the line of the last of these keys or indices below a policy that is in it.
    pub fn place_of(&self, name: &str, keys: &[&str]) -> String {
        self.place(&[&["policies", name], keys].concat())
    }

    pub fn place_of_command(&self, name: &str) -> String {
        format!("{}: the command `{name}`", self.place(&["commands", name]))
    }

    fn place(&self, keys: &[&str]) -> String {
        let document = Document::parse(&self.text).ok();
        let mut item = document.as_ref().map(Document::as_item);
        let mut offset = 0;
        for key in keys {
            item = item
                .and_then(|item| item.get(key).or_else(|| item.get(key.parse::<usize>().ok()?)));
            offset = item.and_then(Item::span).map_or(offset, |span| span.start);
        }
        format!("{} line {}", self.path.display(), toml::line_at(&self.text, offset))
    }

    /// A command, with the commands that give its secrets.
    pub fn command(&self, name: &str) -> Result<Command> {
        Command::resolve(name, |name| {
            let definition = self.definition(name)?;
            ensure!(
                !definition.wants_own_path(),
                "{}: `$PATH` has yet to be filled in; `hookcage add` the policy again",
                self.place_of_command(name)
            );
            ensure!(
                definition.is_settled(),
                "{}: the program of the command `{name}` needs its whole path, since a project can set `PATH`. \
                 `hookcage add` the policy again, and it is put in",
                self.place(&["commands", name, "run"])
            );
            Ok(definition.clone())
        })
    }

    /// A command's name and definition, and those of the commands that give its secrets.
    pub fn definitions(&self, name: &str) -> Result<Vec<(String, Definition)>> {
        let sources = self.definition(name)?.secrets.values().map(String::as_str);
        [name]
            .into_iter()
            .chain(sources)
            .map(|name| Ok((name.into(), self.definition(name)?.clone())))
            .collect()
    }

    fn definition(&self, name: &str) -> Result<&Definition> {
        self.commands.get(name).with_context(|| {
            format!(
                "it runs the command `{name}`, which {} does not define; add `[commands.{name}]` \
                 with `run = [\"PROGRAM\", \"ARGUMENT\"]`. For a preset, `hookcage add` the policy again",
                self.path.display()
            )
        })
    }

    pub fn empty(path: &Path) -> Result<Self> {
        Self::parse(path, format!("version = {VERSION}\n"))
    }

    /// What a user who has no config gets.
    pub fn standard(path: &Path) -> Result<Self> {
        let mut config = Self::empty(path)?;
        for policy in &standard::GUARDS {
            let grant = &VerifiedModule::standard(policy)?.manifest.capabilities;
            config.set(policy.name, &policy.source(), grant, &[])?;
        }
        Ok(config)
    }
}

fn check_name(name: &str) -> Result<()> {
    ensure!(name != HOST, "it cannot be named `{HOST}`");
    hookcage_manifest::check_name(name).map_err(|cause| anyhow!(cause))
}
