//! What `uninstall` cannot tell from the settings alone.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::agent::Agent;
use crate::files::{self, BYTE_ORDER_MARK};
use crate::home::Home;

const VERSION: u32 = 1;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Receipt {
    pub version: u32,
    /// JSON pointers to the objects and lists that were there, and empty, before `init`.
    pub found_empty: Vec<String>,
    /// Whether it was `init` that set `allowManagedHooksOnly`, and `version`.
    pub set_only_managed: bool,
    pub set_version: bool,
    /// The outermost folder that `init` made.
    pub made_folder: Option<PathBuf>,
    pub spacing: Option<Spacing>,
}

impl Receipt {
    pub fn path(agent: Agent, data: &Path, settings: &Path) -> PathBuf {
        let digest = Sha256::digest(settings.as_os_str().as_encoded_bytes());
        data.join(format!("{}-{}.json", agent.name(), hex::encode(&digest[..8])))
    }

    /// A lost or broken one must not stand in the way.
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::require_text(path).unwrap_or_default();
        files::refuse_newer(path, text.as_bytes(), VERSION)?;
        Ok(serde_json::from_str(&text).unwrap_or_default())
    }

    pub fn write(self, path: &Path) -> Result<()> {
        Self::read(path)?;
        files::write(path, &serde_json::to_vec(&Self { version: VERSION, ..self })?)
    }
}

/// Whether `init` has registered the hook in this file, and `uninstall` has not taken it out.
pub fn is_registered_in(home: &Home, settings: &Path) -> bool {
    Agent::all().any(|agent| Receipt::path(agent, &home.data(), settings).exists())
}

/// A file's white space, which an edit may lay out anew. It has none of the content, which may be secret.
#[derive(Deserialize, Serialize)]
pub struct Spacing {
    /// What comes before each other character and after the last, with its place, if anything does.
    gaps: Vec<(usize, String)>,
    sha256: String,
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == BYTE_ORDER_MARK
}

impl Spacing {
    pub fn of(text: &str) -> Self {
        let gaps = text.split(|c| !is_space(c)).map(String::from).enumerate();
        let gaps = gaps.filter(|(_, gap)| !gap.is_empty()).collect();
        Self { gaps, sha256: hex::encode(Sha256::digest(text)) }
    }

    /// The file as it was, if `text` differs from that in white space alone.
    pub fn restore(&self, text: &str) -> Option<String> {
        let (mut restored, mut gaps) = (String::new(), self.gaps.iter().peekable());
        let others = text.chars().filter(|c| !is_space(*c)).map(Some);
        for (index, c) in others.chain([None]).enumerate() {
            restored.extend(gaps.next_if(|(place, _)| *place == index).map(|(_, gap)| &**gap));
            restored.extend(c);
        }
        (hex::encode(Sha256::digest(&restored)) == self.sha256).then_some(restored)
    }
}
