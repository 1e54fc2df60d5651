//! What the commands show of a module.

use anyhow::Result;
use hookcage_manifest::Manifest;
use serde::Serialize;
use ssh_key::public::KeyData;

use crate::supply::{Module, Signers, fingerprint};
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
    pub fn signed(key: &KeyData, signers: &Signers) -> Self {
        Self::Signed {
            fingerprint: fingerprint(key),
            trusted_as: signers.name_of(key).map(Into::into),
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
        let Module { manifest, sha256, links, .. } = module;
        Self { manifest, sha256, size: module.bytes().len(), imports_wasi: links.wasi, signature }
    }

    pub fn print(&self) -> Result<()> {
        let Manifest { name, version, description, rules, settings, wants, capabilities, .. } =
            self.manifest;
        let signer = match &self.signature {
            Vouched::Standard => "none needed: it is part of hookcage".into(),
            Vouched::Signed { fingerprint, trusted_as: Some(name) } => {
                format!("{fingerprint}, trusted as {name}")
            }
            Vouched::Signed { fingerprint, trusted_as: None } => {
                format!("{fingerprint}, not in your signers")
            }
            Vouched::Unverified { cause } => format!("none: {cause}"),
        };
        let rows = [
            ("description", description.clone()),
            ("signer", signer),
            ("sha256", self.sha256.into()),
            (
                "capabilities",
                if capabilities.is_empty() { "none".into() } else { names(capabilities)? },
            ),
            ("events", names(&wants.events)?),
            ("tools", names(&wants.tools)?),
            ("actions", names(&wants.actions)?),
            ("programs", names(&wants.programs)?),
        ];
        let rules = rules.iter().map(|rule| ("rule", format!("{}: {}", rule.id, rule.description)));
        let settings =
            settings.iter().map(|key| ("setting", format!("{}: {}", key.id, key.description)));
        let rows =
            rows.into_iter().chain(rules).chain(settings).filter(|(_, text)| !text.is_empty());
        terminal::say(format!("{name} {version}"))?;
        terminal::table(&Vec::from_iter(
            rows.map(|(label, text)| [String::new(), label.into(), text]),
        ))
    }
}

/// A list as the manifest spells it.
fn names(list: &impl Serialize) -> Result<String> {
    Ok(serde_json::from_value::<Vec<String>>(serde_json::to_value(list)?)?.join(", "))
}
