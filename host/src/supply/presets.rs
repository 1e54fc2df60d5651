//! Ready-made named commands, which `add` copies into a config for the user to read and change.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Table};

use super::capability::RUN_KEY;
use super::{Config, commands_in};
use crate::named::OWN_PATH;

const PRESETS: &str = include_str!("presets.toml");

/// Defines the presets that a policy's settings name and the config lacks. A standard policy that
/// is new, and names no command, gets its usual ones. It returns what the user should know.
pub fn provide(
    config: &mut Config,
    name: &str,
    capabilities: &[String],
    is_new: bool,
) -> Result<Vec<String>> {
    let presets: DocumentMut = PRESETS.parse()?;
    let preset = |name: &str| {
        let own = presets.get(std::env::consts::OS).and_then(|system| system.get(name));
        own.or(presets["commands"].get(name))?.as_table()
    };
    let named = |config: &Config| commands_in(capabilities, &config.policies[name].settings);
    let (source, grant) =
        (config.policies[name].source.clone(), config.policies[name].grant.clone());
    if let Some(usual) = presets["usual"].get(&source).and_then(|usual| usual.as_array())
        && is_new
        && named(config).is_empty()
    {
        let is_there = |name: &&str| preset(name).is_some_and(|preset| lacking(preset).is_none());
        let usual = Vec::from_iter(usual.iter().filter_map(|name| name.as_str()));
        let found = Vec::from_iter(usual.iter().copied().filter(is_there));
        let chosen = Array::from_iter(if found.is_empty() { usual } else { found });
        config.set(name, &source, &grant, &[(RUN_KEY.into(), chosen.into())])?;
    }
    let mut notes = Vec::new();
    for command in named(config) {
        if let Some(preset) = preset(&command).filter(|_| !config.commands.contains_key(&command)) {
            let mut definition = preset.clone();
            definition.remove("needs");
            config
                .define(&command, &definition)
                .with_context(|| format!("the preset `{command}`"))?;
            notes.extend(lacking(preset).map(|program| {
                format!("The command `{command}` needs `{program}`, which is not installed here.")
            }));
        }
    }
    Ok(notes)
}

/// The program that a preset needs, if neither the user nor the project that they are in has it.
fn lacking(preset: &Table) -> Option<&str> {
    let own = preset.get("env").and_then(|env| env.get("PATH")?.as_str()).unwrap_or(OWN_PATH);
    let path = own.replace(OWN_PATH, &std::env::var("PATH").unwrap_or_default());
    let is_lacking = |program: &&str| which::which_in(program, Some(&path), ".").is_err();
    preset.get("needs")?.as_str().filter(is_lacking)
}
