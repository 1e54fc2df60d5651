//! A module in the CNCF's layout for Wasm artifacts.
//!
//! That layout has exactly one layer, so the signature travels as an annotation of the manifest.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::http::check_size;
use crate::reference::check_digest;
use crate::registry::{MANIFEST_TYPE, Registry};
use crate::{Progress, Reference};

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";
const SIGNATURE: &str = "hookcage.signature";

/// A signed module, and what the registry shows of it.
#[expect(missing_docs, reason = "each is the module's own")]
pub struct Artifact<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub description: &'a str,
    pub imports: Vec<&'a str>,
    pub exports: Vec<&'a str>,
    pub module: &'a [u8],
    /// In OpenSSH's armour.
    pub signature: String,
    /// In the form of RFC 3339.
    pub created: String,
}

/// What a registry holds under a reference.
pub struct Pulled {
    /// The one layer.
    pub module: Vec<u8>,
    /// `None` if it was not published with one.
    pub signature: Option<String>,
    /// The digest of the manifest, which still names these bytes when the tag has moved on.
    pub digest: String,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    media_type: String,
    digest: String,
    size: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    schema_version: u32,
    media_type: Option<String>,
    config: Descriptor,
    layers: [Descriptor; 1],
    annotations: Option<BTreeMap<String, String>>,
}

impl Manifest {
    /// `None` for any other kind of image or artifact.
    fn parse(json: &[u8]) -> Option<Self> {
        serde_json::from_slice(json).ok().filter(|found: &Self| {
            found.schema_version == 2
                && found.media_type.as_deref().is_none_or(|kind| kind == MANIFEST_TYPE)
                && found.config.media_type == CONFIG_TYPE
                && found.layers[0].media_type == LAYER_TYPE
        })
    }

    fn signature(&self) -> Option<&String> {
        self.annotations.as_ref()?.get(SIGNATURE)
    }
}

impl Reference {
    /// Gets a module of at most `limit` bytes, a whole number of MiB.
    pub fn pull(&self, limit: usize, progress: Progress) -> Result<Pulled> {
        let mut registry = Registry::of(self, "pull")?;
        let json = registry.manifest(self.version())?.with_context(|| {
            format!("{} has no Wasm artifact under that name and tag", self.registry)
        })?;
        let digest = digest_of(&json);
        ensure!(
            self.digest.as_ref().is_none_or(|asked| *asked == digest),
            "the registry sent a manifest with another digest, {digest}"
        );
        let manifest = Manifest::parse(&json).with_context(|| {
            format!(
                "it is not a Wasm artifact, which is an OCI manifest with one {LAYER_TYPE} layer and an {CONFIG_TYPE} config"
            )
        })?;
        let [layer] = &manifest.layers;
        check_digest(&layer.digest).context("its manifest cannot be used")?;
        check_size(layer.size, limit)?;
        let module = registry.blob(&layer.digest, limit, progress)?;
        ensure!(digest_of(&module) == layer.digest, "the download does not match its digest");
        ensure!(
            module.len() as u64 == layer.size,
            "the download has {} bytes, and its manifest says {}",
            module.len(),
            layer.size
        );
        Ok(Pulled { module, signature: manifest.signature().cloned(), digest })
    }

    /// Pushes under this tag, or with none under the module's version and `latest`.
    pub fn push(&self, artifact: &Artifact) -> Result<Vec<Self>> {
        ensure!(self.digest.is_none(), "give a tag, not a digest");
        let targets = match self.tag {
            Some(_) => vec![self.clone()],
            // A tag cannot hold the `+` of a version's build number.
            None => vec![
                self.tagged(&artifact.version.replace('+', "_")).context("give a tag")?,
                self.tagged(self.version())?,
            ],
        };
        let mut registry = Registry::of(self, "pull,push")?;
        let json = match self.published(&mut registry, &targets[0], artifact)? {
            Some(json) => json,
            None => artifact.upload(&mut registry)?,
        };
        targets.iter().try_for_each(|target| registry.put_manifest(target.version(), &json))?;
        Ok(targets)
    }

    /// The manifest at `target`, if it is of this very artifact. It is kept, since locks pin it.
    fn published(
        &self,
        registry: &mut Registry,
        target: &Self,
        artifact: &Artifact,
    ) -> Result<Option<Vec<u8>>> {
        let Some(json) = registry.manifest(target.version())? else { return Ok(None) };
        let found = Manifest::parse(&json);
        let same = found.filter(|found| found.layers[0].digest == digest_of(artifact.module));
        ensure!(
            same.is_some() || self.tag.is_some(),
            "{target} is published already, with other bytes. Raise the version, or name that tag to replace it"
        );
        let is_same = same.is_some_and(|found| found.signature() == Some(&artifact.signature));
        Ok(is_same.then_some(json))
    }
}

impl Artifact<'_> {
    /// Uploads the module and its config, and gives the manifest that names them.
    fn upload(&self, registry: &mut Registry) -> Result<Vec<u8>> {
        let mut upload = |media_type: &str, bytes: &[u8]| {
            let digest = digest_of(bytes);
            registry.put_blob(&digest, bytes)?;
            anyhow::Ok(Descriptor {
                media_type: media_type.into(),
                digest,
                size: bytes.len() as u64,
            })
        };
        let mut layer = serde_json::to_value(upload(LAYER_TYPE, self.module)?)?;
        layer["annotations"] =
            json!({"org.opencontainers.image.title": format!("{}.wasm", self.name)});
        let config = json!({
            "created": self.created,
            "architecture": "wasm",
            "os": "wasip2",
            "layerDigests": [layer["digest"]],
            "component": {"imports": self.imports, "exports": self.exports},
        });
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": upload(CONFIG_TYPE, config.to_string().as_bytes())?,
            "layers": [layer],
            "annotations": {
                "org.opencontainers.image.version": self.version,
                "org.opencontainers.image.description": self.description,
                SIGNATURE: self.signature,
            },
        });
        Ok(manifest.to_string().into())
    }
}

fn digest_of(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}
