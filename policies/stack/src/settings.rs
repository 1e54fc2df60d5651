//! The user's lists, which are checked as they deserialise.

use hookcage_sdk::wildcard;
use serde::Deserialize;
use serde_json::Value;

use crate::dependency::{Dependency, Ecosystem};
use crate::files::Kind;
use crate::imports::is_standard;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub ban: Vec<Ban>,
    pub allow: Vec<Pattern>,
    ask_new: Option<bool>,
}

impl Settings {
    pub fn asks(&self) -> bool {
        self.ask_new.unwrap_or(self.ban.is_empty() && self.allow.is_empty())
    }

    fn bans_in(&self, ecosystem: Ecosystem) -> bool {
        self.ban.iter().any(|ban| ban.pattern.applies_to(ecosystem))
    }

    pub fn ban_on(&self, dependency: &Dependency) -> Option<&Ban> {
        self.ban.iter().find(|ban| ban.pattern.matches(dependency))
    }

    pub fn allowed_in(&self, ecosystem: Ecosystem) -> impl Iterator<Item = &Pattern> {
        self.allow.iter().filter(move |pattern| pattern.applies_to(ecosystem))
    }

    /// Whether it matters that a dependency of this ecosystem is new.
    pub fn minds_new_in(&self, ecosystem: Ecosystem) -> bool {
        self.asks() || self.allowed_in(ecosystem).next().is_some()
    }

    pub fn minds(&self, ecosystem: Ecosystem) -> bool {
        self.bans_in(ecosystem) || self.minds_new_in(ecosystem)
    }

    pub fn minds_writes_to(&self, kind: Kind) -> bool {
        match kind {
            Kind::Manifest(_) => self.minds(kind.ecosystem()),
            Kind::Source(_) => self.bans_in(kind.ecosystem()),
        }
    }
}

/// A name with wildcards, in one ecosystem or in all.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    pub name: String,
    ecosystem: Option<Ecosystem>,
    is_wild: bool,
    /// The name as each ecosystem folds it.
    keys: [String; 4],
}

impl Pattern {
    fn applies_to(&self, ecosystem: Ecosystem) -> bool {
        self.ecosystem.is_none_or(|own| own == ecosystem)
    }

    pub fn matches(&self, dependency: &Dependency) -> bool {
        let Dependency { ecosystem, .. } = dependency;
        let own = &self.keys[*ecosystem as usize];
        // A bare `uuid` or `time` means someone's package, and not the language's own module.
        self.applies_to(*ecosystem)
            && dependency.keys().any(|key| key == own || self.is_wild && wildcard(own, key))
            && (self.ecosystem.is_some() || !is_standard(dependency))
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (ecosystem, name) = match text.split_once(':') {
            Some((label, name)) => {
                let found = Ecosystem::ALL.into_iter().find(|known| known.label() == label);
                let unknown = || {
                    format!(
                        "`{text}`: start with `npm:`, `python:`, `cargo:` or `go:`, or leave the prefix out"
                    )
                };
                (Some(found.ok_or_else(unknown)?), name)
            }
            None if text.starts_with('@') => (Some(Ecosystem::Npm), text.as_str()),
            None => (text.contains('/').then_some(Ecosystem::Go), text.as_str()),
        };
        let sample = name.replace(['*', '?'], "x");
        let sample =
            if name.starts_with('@') && name.contains('*') { sample + "/x" } else { sample };
        if name.ends_with('/') || ecosystem.unwrap_or(Ecosystem::Npm).named(&sample).is_none() {
            return Err(format!(
                "`{text}` is not a package's name: give one name with no version, such as \
                `moment`, `npm:@scope/*` or `cargo:openssl*`"
            ));
        }
        Ok(Self {
            name: name.into(),
            ecosystem,
            is_wild: name.contains(['*', '?']),
            keys: Ecosystem::ALL.map(|ecosystem| ecosystem.fold(name)),
        })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Ban {
    pattern: Pattern,
    pub instead: Option<String>,
}

impl TryFrom<Value> for Ban {
    type Error = String;

    fn try_from(entry: Value) -> Result<Self, String> {
        const SHAPE: &str =
            r#"write a ban as "moment" or { name = "moment", instead = "date-fns" }"#;
        let (mut name, mut instead) = (entry.as_str(), None);
        for (key, value) in entry.as_object().into_iter().flatten() {
            match (key.as_str(), value.as_str().filter(|text| !text.trim().is_empty())) {
                ("name", Some(text)) => name = Some(text),
                ("instead", Some(text)) => instead = Some(text.into()),
                ("name" | "instead", None) => return Err(format!("`{key}` needs a text: {SHAPE}")),
                _ => return Err(format!("unknown key `{key}`: {SHAPE}")),
            }
        }
        let name = name.ok_or_else(|| format!("a ban has no name: {SHAPE}"))?;
        Ok(Self { pattern: String::from(name).try_into()?, instead })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_refused_with_its_fix() {
        for (settings, expected) in [
            (r#"{"ban": ["pip:requests"]}"#, "`python:`"),
            (r#"{"ban": ["moment@2"]}"#, "no version"),
            (r#"{"ban": ["moment, lodash"]}"#, "one name"),
            (r#"{"ban": ["@angular"]}"#, "`npm:@scope/*`"),
            (r#"{"ban": ["go:github.com/pkg/"]}"#, "not a package's name"),
            (r#"{"allow": ["python:requests>=2"]}"#, "no version"),
            (r#"{"allow": [""]}"#, "not a package's name"),
            (r#"{"ban": [{"name": "a", "use": "b"}]}"#, "unknown key `use`"),
            (r#"{"ban": [{"instead": "b"}]}"#, "no name"),
            (r#"{"ban": [{"name": "a", "instead": 1}]}"#, "`instead` needs a text"),
            (r#"{"deny": []}"#, "`ask-new`"),
        ] {
            let error = serde_json::from_str::<Settings>(settings).err().unwrap().to_string();
            assert!(error.contains(expected), "{settings}: {error}");
        }
    }
}
