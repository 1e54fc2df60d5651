//! `hookcage.lock`: the exact bytes and signer of each policy.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use ssh_key::PublicKey;
use ssh_key::public::KeyData;
use toml_edit::{Array, DocumentMut, Table, value};

use super::{Module, spelt, toml};
use crate::files;

const VERSION: u32 = 1;

const HEADER: &str =
    "# Written by hookcage. Change it with `hookcage add`, `update` and `remove`.\n";

/// One policy's entry. A standard policy is locked by its source alone.
#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub struct Locked {
    pub source: String,
    pub pin: Option<Pin>,
}

/// What a module from outside the binary must be.
#[derive(Clone, PartialEq)]
pub struct Pin {
    pub version: String,
    pub sha256: String,
    pub signer: KeyData,
    pub capabilities: Vec<String>,
    /// For a module from a registry, the digest of its manifest there, which outlasts its tag.
    pub artifact: Option<String>,
}

impl Pin {
    pub fn of(module: &Module, signer: &KeyData, artifact: Option<String>) -> Self {
        Self {
            version: module.manifest.version.clone(),
            sha256: module.sha256.clone(),
            signer: signer.clone(),
            capabilities: module.manifest.capabilities.clone(),
            artifact,
        }
    }

    pub fn is_digest(text: &str) -> bool {
        hex::decode(text).is_ok_and(|bytes| bytes.len() == 32)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    source: String,
    version: Option<String>,
    sha256: Option<String>,
    signer: Option<String>,
    #[serde(default)]
    capabilities: Vec<String>,
    artifact: Option<String>,
}

impl TryFrom<Written> for Locked {
    type Error = anyhow::Error;

    fn try_from(
        Written { source, version, sha256, signer, capabilities, artifact }: Written,
    ) -> Result<Self> {
        let pin = match (version, sha256, signer) {
            (None, None, None) => None,
            (Some(version), Some(sha256), Some(signer)) => {
                // It becomes a file's name.
                ensure!(Pin::is_digest(&sha256), "`sha256` is not 64 hexadecimal digits");
                let signer = PublicKey::from_openssh(&signer)
                    .map_err(|error| anyhow!("`signer` is not an SSH public key: {error}"))?;
                Some(Pin { version, sha256, signer: signer.into(), capabilities, artifact })
            }
            _ => return Err(anyhow!("a pin needs all of `version`, `sha256` and `signer`")),
        };
        Ok(Self { source, pin })
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    policies: BTreeMap<String, Locked>,
}

pub struct Lock {
    pub policies: BTreeMap<String, Locked>,
}

impl Lock {
    /// A missing file locks nothing.
    pub fn read(path: &Path) -> Result<Self> {
        let contents = files::read_text(path)?.map(|text| toml::parse(path, &text, VERSION));
        let Contents { policies, .. } = contents.transpose()?.unwrap_or_default();
        Ok(Self { policies })
    }

    pub fn pins(&self) -> impl Iterator<Item = (&String, &Pin)> {
        self.policies.iter().filter_map(|(name, locked)| Some((name, locked.pin.as_ref()?)))
    }

    pub fn text(&self) -> Result<String> {
        let mut policies = Table::new();
        policies.set_implicit(true);
        for (name, Locked { source, pin }) in &self.policies {
            let mut entry = Table::new();
            entry["source"] = value(source);
            if let Some(Pin { version, sha256, signer, capabilities, artifact }) = pin {
                entry["version"] = value(version);
                entry["sha256"] = value(sha256);
                entry["signer"] = value(spelt(signer)?);
                entry["capabilities"] = value(Array::from_iter(capabilities));
                if let Some(artifact) = artifact {
                    entry["artifact"] = value(artifact);
                }
            }
            policies[name] = entry.into();
        }
        let mut document = DocumentMut::new();
        document["version"] = value(i64::from(VERSION));
        document["policies"] = policies.into();
        Ok(format!("{HEADER}{document}"))
    }
}
