//! What the commands show of a module.

use std::fmt;

use anyhow::Result;
use hookcage_manifest::Manifest;
use serde::Serialize;
use ssh_key::public::KeyData;

use crate::supply::{Import, Module, Signers, fingerprint};
use crate::terminal;

/// Who vouches for a module.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case", tag = "status")]
pub enum Vouched {
    /// The binary itself.
    Standard,
    /// The signature is good. `trusted_as` is the key's name in the user's signers.
    Signed {
        fingerprint: String,
        trusted_as: Option<String>,
    },
    Unverified {
        cause: String,
    },
}

impl Vouched {
    /// A module with no signer is a standard one.
    pub fn by(signer: Option<&KeyData>, signers: &Signers) -> Self {
        signer.map_or(Self::Standard, |key| Self::Signed {
            fingerprint: fingerprint(key),
            trusted_as: signers.name_of(key).map(Into::into),
        })
    }
}

impl fmt::Display for Vouched {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Standard => write!(f, "none needed: it is part of hookcage"),
            Self::Signed { fingerprint, trusted_as: Some(name) } => {
                write!(f, "{fingerprint}, trusted as {name}")
            }
            Self::Signed { fingerprint, trusted_as: None } => {
                write!(f, "{fingerprint}, not in your signers")
            }
            Self::Unverified { cause } => write!(f, "none: {cause}"),
        }
    }
}

#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(flatten)]
    manifest: &'a Manifest,
    sha256: &'a str,
    size: usize,
    imports_wasi: bool,
    signature: Vouched,
}

impl<'a> Summary<'a> {
    pub fn new(module: &'a Module, signature: Vouched) -> Self {
        let Module { manifest, sha256, linkage, .. } = module;
        let imports_wasi = linkage.imports.contains(&Import::Wasi);
        Self { manifest, sha256, size: module.bytes().len(), imports_wasi, signature }
    }

    pub fn print(&self) -> Result<()> {
        terminal::say(self.title())?;
        terminal::table(&Vec::from_iter(
            self.rows()?.into_iter().map(|[label, text]| [String::new(), label, text]),
        ))
    }

    /// Prints only the rows that differ from those of `old`.
    pub fn print_changes(&self, old: &Self) -> Result<()> {
        let (before, after) = (old.rows()?, self.rows()?);
        let only = |mark: &str, rows: &[[String; 2]], others: &[[String; 2]]| {
            let own = rows.iter().filter(|row| !others.contains(row)).cloned();
            Vec::from_iter(own.map(|[label, text]| [mark.into(), label, text]))
        };
        terminal::say(format!("{} -> {}", old.title(), self.title()))?;
        terminal::table(&[only("-", &before, &after), only("+", &after, &before)].concat())
    }

    fn title(&self) -> String {
        format!("{} {}", self.manifest.name, self.manifest.version)
    }

    fn rows(&self) -> Result<Vec<[String; 2]>> {
        let Manifest { description, rules, settings, wants, capabilities, .. } = self.manifest;
        let rows = [
            ("description", description.clone()),
            ("signer", self.signature.to_string()),
            ("sha256", self.sha256.into()),
            (
                "capabilities",
                if capabilities.is_empty() { "none".into() } else { names(capabilities)? },
            ),
            ("events", names(&wants.events)?),
            ("tools", names(&wants.tools)?),
            ("actions", names(&wants.actions)?),
            ("programs", names(&wants.programs)?),
            ("files", names(&wants.files)?),
        ];
        let rules = rules.iter().map(|rule| ("rule", format!("{}: {}", rule.id, rule.description)));
        let settings =
            settings.iter().map(|key| ("setting", format!("{}: {}", key.id, key.description)));
        let rows =
            rows.into_iter().chain(rules).chain(settings).filter(|(_, text)| !text.is_empty());
        Ok(rows.map(|(label, text)| [label.into(), text]).collect())
    }
}

/// A list as the manifest spells it.
fn names(list: &impl Serialize) -> Result<String> {
    Ok(serde_json::from_value::<Vec<String>>(serde_json::to_value(list)?)?.join(", "))
}
