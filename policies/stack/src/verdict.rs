//! Holds what a call adds against the settings.

use std::collections::HashSet;

use hookcage_sdk::Finding;

use crate::dependency::{Dependency, Ecosystem, Role};
use crate::settings::Settings;

/// The most names that one reason gives, of the call's and of the `allow` list's.
const MOST_NAMED: usize = 10;
const MOST_LISTED: usize = 100;

/// The packages that one action brings in.
pub struct Addition {
    pub ecosystem: Ecosystem,
    /// The file that they go into, unless a command installs them.
    pub place: Option<String>,
    pub dependencies: Vec<Dependency>,
    /// Those that it installs because one of the project's requirements files lists them.
    pub standing: Vec<Dependency>,
}

pub fn judge(settings: &Settings, addition: &Addition, action: u32) -> Vec<Finding> {
    let Addition { ecosystem, place, dependencies, standing } = addition;
    let allowed = Vec::from_iter(settings.allowed_in(*ecosystem));
    let label = ecosystem.label();
    let place = place.as_ref().map(|file| format!(" to {file}")).unwrap_or_default();
    let (mut findings, mut unlisted, mut new) = (Vec::new(), Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    for dependency in dependencies.iter().filter(|dependency| seen.insert(&*dependency.key)) {
        let name = dependency.name.as_str();
        if let Some(ban) = settings.ban_on(dependency) {
            let advice = match &ban.instead {
                Some(other) => format!("Use {other} instead."),
                None => "Use what the project has, or ask the user.".into(),
            };
            let reason = format!(
                "This would add the {label} package {name}{place}, and it is banned here. {advice}"
            );
            findings.push(Finding::deny("banned", reason));
        } else if dependency.role != Role::Required {
        } else if !allowed.is_empty() && !allowed.iter().any(|pattern| pattern.matches(dependency))
        {
            unlisted.push(name);
        } else if settings.asks() {
            new.push(name);
        }
    }
    findings.truncate(MOST_NAMED);
    if !unlisted.is_empty() {
        let allowed = Vec::from_iter(allowed.iter().map(|pattern| pattern.name.as_str()));
        let reason = format!(
            "This would add {}{place}, and the only new {label} dependencies allowed here are: {}. \
            Use those or what the project has, or ask the user.",
            list(&unlisted, MOST_NAMED),
            list(&allowed, MOST_LISTED),
        );
        findings.push(Finding::deny("unlisted", reason));
    }
    if !new.is_empty() {
        let what = if new.len() == 1 {
            format!("a new {label} dependency")
        } else {
            format!("new {label} dependencies")
        };
        findings.push(Finding::ask(
            "new",
            format!("This would add {what}{place}: {}.", list(&new, MOST_NAMED)),
        ));
    }
    // A refusal would leave a project that has a banned package with no way to be set up.
    let banned = standing.iter().filter(|dependency| settings.ban_on(dependency).is_some());
    let banned = Vec::from_iter(banned.map(|dependency| dependency.name.as_str()));
    if !banned.is_empty() {
        let names = list(&banned, MOST_NAMED);
        let reason = format!(
            "This would install what the project's requirements list, but is banned here: {names}."
        );
        findings.push(Finding::ask("banned", reason));
    }
    findings.into_iter().map(|finding| finding.about(&action)).collect()
}

fn list(names: &[&str], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
