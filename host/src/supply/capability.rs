//! The interfaces that a module can import, and the capabilities that it needs for them.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use hookcage_contract::interface;
use hookcage_manifest::{
    ALLOW, CONVERSATION, FACTS, READ, REWRITE, RULE_FILES, RUN, RUN_NAMED, STATE, STEER, check_name,
};
use hookcage_matching::Glob;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::rule_files::Pattern;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum Import {
    Payload,
    Log,
    Setup,
    Facts,
    Files,
    RuleFiles,
    Rewrite,
    Steer,
    Allow,
    Transcript,
    State,
    Commands,
    Wasi,
}

/// What the sandbox must know of a module besides its code.
#[derive(Clone, Deserialize, Serialize)]
pub struct Linkage {
    /// Each is linked only for the components that have it.
    pub imports: Vec<Import>,
    /// Those that this policy may call. In a bundle the rest are other policies'.
    pub granted: Vec<Import>,
    /// Its name, if the component is a bundle.
    pub member: Option<String>,
    /// Whether components inside it call each other, so that the host converts their strings.
    pub is_nested: bool,
}

/// Each of the contract's interfaces, and the capability that it needs or the start of that.
const INTERFACES: [(Import, &str, Option<&str>); 12] = [
    (Import::Payload, interface!("payload"), None),
    (Import::Log, interface!("log"), None),
    (Import::Setup, interface!("setup"), None),
    (Import::RuleFiles, interface!("rule-files"), Some(RULE_FILES)),
    (Import::Facts, interface!("facts"), Some(FACTS)),
    (Import::Files, interface!("files"), Some(READ)),
    (Import::Rewrite, interface!("rewrite"), Some(REWRITE)),
    (Import::Steer, interface!("steer"), Some(STEER)),
    (Import::Allow, interface!("allow"), Some(ALLOW)),
    (Import::Transcript, interface!("transcript"), Some(CONVERSATION)),
    (Import::State, interface!("state"), Some(STATE)),
    (Import::Commands, interface!("commands"), Some(RUN)),
];

impl Import {
    /// What a component with these imports is linked to, each once.
    pub fn all_of(names: &[&str]) -> Result<Vec<Self>> {
        let mut imports = Vec::new();
        for &name in names {
            let import = match INTERFACES.iter().find(|(_, known, _)| *known == name) {
                Some(&(import, ..)) => import,
                None if name == interface!("types") => continue,
                None if name.starts_with("wasi:") && name.contains("@0.2.") => Self::Wasi,
                None => bail!("it imports `{name}`, which hookcage grants to no policy"),
            };
            imports.extend((!imports.contains(&import)).then_some(import));
        }
        Ok(imports)
    }

    /// `None` for WASI, which is many interfaces.
    pub fn interface(self) -> Option<&'static str> {
        self.row().map(|(_, name, _)| name)
    }

    fn row(self) -> Option<(Self, &'static str, Option<&'static str>)> {
        INTERFACES.into_iter().find(|(import, ..)| *import == self)
    }

    /// The user grants what the manifest asks for, so an import must be among that.
    pub fn check_requested(self, capabilities: &[String]) -> Result<()> {
        if let Some((_, name, Some(needed))) = self.row() {
            ensure!(
                capabilities.iter().any(|capability| kind_of(capability) == needed),
                "it imports `{name}`, and its manifest does not ask for the capability `{needed}`"
            );
        }
        Ok(())
    }
}

/// A capability up to and with its colon.
fn kind_of(capability: &str) -> &str {
    capability.split_inclusive(':').next().unwrap_or_default()
}

pub fn check_provided(capabilities: &[String]) -> Result<()> {
    for capability in capabilities {
        let kind = kind_of(capability);
        let is_provided = match (kind, &capability[kind.len()..]) {
            (READ, glob) => Glob::try_from(glob.to_owned()).is_ok(),
            (RULE_FILES, pattern) => Pattern::parse(pattern).is_some(),
            (RUN, name) => capability == RUN_NAMED || check_name(name).is_ok(),
            _ => INTERFACES.iter().any(|(.., needed)| *needed == Some(kind)),
        };
        ensure!(
            is_provided,
            "it asks for the capability {capability:?}, which this hookcage does not provide"
        );
    }
    Ok(())
}

/// A policy runs with all the capabilities that it asks for, or not at all.
pub fn check_grants(requested: &[String], granted: &[String]) -> Result<()> {
    match requested.iter().find(|capability| !granted.contains(capability)) {
        Some(capability) => bail!(
            "it asks for the capability `{capability}`, which is not granted (`--grant {}`)",
            crate::terminal::quoted(capability)
        ),
        None => Ok(()),
    }
}

/// The globs of the `read:` capabilities.
pub fn globs_in(capabilities: &[String]) -> Vec<Glob> {
    let globs = capabilities.iter().filter_map(|capability| capability.strip_prefix(READ));
    globs.filter_map(|glob| String::from(glob).try_into().ok()).collect()
}

pub fn rule_files_in(capabilities: &[String]) -> Vec<Pattern> {
    let patterns = capabilities.iter().filter_map(|capability| capability.strip_prefix(RULE_FILES));
    patterns.filter_map(Pattern::parse).collect()
}

/// The commands that a policy with these capabilities and settings can run.
pub fn commands_in(capabilities: &[String], settings: &Map<String, Value>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for capability in capabilities {
        match capability.strip_prefix(RUN) {
            Some(_) if capability == RUN_NAMED => add_named(settings, &mut names),
            name => names.extend(name.map(String::from)),
        }
    }
    names
}

/// The key under which settings name commands, at any depth.
pub const RUN_KEY: &str = "run";

fn add_named(table: &Map<String, Value>, names: &mut BTreeSet<String>) {
    for (key, value) in table {
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match item {
                Value::String(name) if key == RUN_KEY => drop(names.insert(name.clone())),
                Value::Object(inner) => add_named(inner, names),
                _ => {}
            }
        }
    }
}
