//! `hookcage publish`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use hookcage_remote::{Artifact, Reference};

use crate::author::cargo;
use crate::supply::{Signature, spelt};
use crate::terminal::{self, quoted, say};

/// Push a module and its signature to an OCI registry, as a Wasm artifact
#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "The login comes from Docker's config.\n\nExample: hookcage publish registry.example.com/team/frozen-migrations"
)]
pub struct Args {
    /// The module's file, with its .sig beside it [default: build the crate that you are in]
    module: Option<PathBuf>,
    /// REGISTRY/NAME[:TAG]. With no tag it gets two: its version, and `latest`
    reference: String,
}

pub fn run(Args { module, reference }: Args) -> Result<()> {
    let reference: Reference = reference.parse()?;
    let (path, module) = cargo::module(module)?;
    let publish = || {
        let signature = Signature::read(&path)?;
        signature.check(module.bytes())?;
        let [imports, exports] =
            module.interfaces.each_ref().map(|names| names.iter().map(String::as_str).collect());
        let artifact = Artifact {
            name: &module.manifest.name,
            version: &module.manifest.version,
            description: &module.manifest.description,
            imports,
            exports,
            module: module.bytes(),
            signature: signature.armoured()?,
            created: jiff::Timestamp::now().to_string(),
        };
        let tags =
            terminal::working(&format!("Uploading to {reference}"), |_| reference.push(&artifact))?;
        anyhow::Ok((tags, spelt(signature.signer())?))
    };
    let (tags, key) = publish().with_context(|| format!("cannot publish {}", path.display()))?;
    tags.iter().try_for_each(|tag| say(format!("Published {tag}")))?;
    say(format!("Others install it with: hookcage add {reference} --signer {}", quoted(&key)))
}
