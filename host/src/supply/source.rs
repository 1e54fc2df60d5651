//! Where a module is added from, and getting it from there. The hook never comes here.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hookcage_remote::{Address, Reference};
use ssh_key::public::KeyData;

use super::module::MAX_MODULE;
use super::standard::{self, Standard};
use super::{Module, Signature, VerifiedModule, check_provided};
use crate::site::Site;
use crate::{files, terminal};

pub enum Source {
    Standard(&'static Standard),
    /// Absolute.
    File(PathBuf),
    Web(Address),
    Registry(Reference),
}

/// What is at a source. None of it has been checked.
pub struct Fetched {
    pub module: Module,
    pub signature: Result<Signature>,
    /// The digest of its manifest in a registry.
    artifact: Option<String>,
}

/// A module whose signature is good, though its signer may not be trusted yet.
pub struct Candidate {
    pub module: VerifiedModule,
    /// `None` for a standard policy.
    pub signature: Option<Signature>,
    pub artifact: Option<String>,
}

impl Source {
    /// As the user types it. A file wins over a registry that it looks like.
    pub fn given(text: &str) -> Result<Self> {
        let path = Path::new(text);
        let is_file = path.exists();
        ensure!(!path.is_dir(), "{text} is a folder, not a regular file; name the module's .wasm");
        if !is_file && !text.contains("://") && Reference::names_a_registry(text) {
            ensure!(
                !text.ends_with(".wasm"),
                "{text} does not exist. An address starts with https:// or oci://"
            );
            return Ok(Self::Registry(text.parse()?));
        }
        ensure!(
            is_file || standard::all().all(|standard| standard.name != text),
            "there is no such file; the standard policy is `{}{text}`",
            standard::PREFIX
        );
        Self::parse(text, &std::env::current_dir()?)
    }

    /// As a config has it.
    pub fn stored(text: &str, site: &Site) -> Result<Self> {
        Self::parse(text, site.root().unwrap_or(&site.folder))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        Ok(match standard::find(text)? {
            Some(standard) => Self::Standard(standard),
            None if text.starts_with("oci://") => Self::Registry(text.parse()?),
            None if text.contains("://") => Self::Web(text.parse()?),
            None => Self::File(path_clean::clean(folder.join(text))),
        })
    }

    /// For a config. A project's holds no path that is this machine's alone.
    pub fn spelt(&self, site: &Site) -> Result<String> {
        Ok(match self {
            Self::Standard(standard) => standard.source(),
            Self::Web(address) => address.to_string(),
            Self::Registry(reference) => reference.to_string(),
            Self::File(path) => {
                let relative = site.root().and_then(|root| pathdiff::diff_paths(path, root));
                relative.as_ref().unwrap_or(path).to_str().context("its path is not UTF-8")?.into()
            }
        })
    }

    /// For a registry, the source that still has what was once fetched.
    pub fn pinned_to(&self, artifact: Option<&str>) -> Result<Option<Self>> {
        match (self, artifact) {
            (Self::Registry(reference), Some(digest)) => {
                Ok(Some(Self::Registry(reference.at(digest)?)))
            }
            _ => Ok(None),
        }
    }

    pub fn fetch(&self) -> Result<Fetched> {
        let (module, signature, artifact) = match self {
            Self::Standard(standard) => {
                let unsigned = anyhow::anyhow!("a standard policy needs no signature");
                (Module::standard(standard)?, Err(unsigned), None)
            }
            Self::File(path) => (Module::read(path)?, Signature::read(path), None),
            Self::Web(address) => {
                terminal::working(&format!("Downloading {address}"), |progress| {
                    let bytes = address
                        .download(MAX_MODULE, progress)?
                        .context("the server has no such file")?;
                    let (module, beside) =
                        (Module::from_bytes(bytes)?, address.with_suffix(".sig"));
                    let text = beside
                        .download(files::MAX_TEXT, &|_, _| ())
                        .and_then(|found| found.map(files::text).transpose());
                    let text =
                        text.with_context(|| format!("cannot get the signature {beside}"))?;
                    anyhow::Ok((module, Signature::parse(text, beside), None))
                })?
            }
            Self::Registry(reference) => {
                let pulled = terminal::working(&format!("Downloading {reference}"), |progress| {
                    reference.pull(MAX_MODULE, progress)
                })?;
                let signature = Signature::parse(pulled.signature, format!("in {reference}"));
                (Module::from_bytes(pulled.module)?, signature, Some(pulled.digest))
            }
        };
        Ok(Fetched { module, signature, artifact })
    }

    /// Fetches it, and checks that it is signed by `expected`, or else by the key that it names.
    pub fn candidate(&self, expected: Option<&KeyData>) -> Result<Candidate> {
        if let Self::Standard(standard) = self {
            let module = VerifiedModule::standard(standard)?;
            return Ok(Candidate { module, signature: None, artifact: None });
        }
        let Fetched { module, signature, artifact } = self.fetch()?;
        let signature = signature?;
        let module = module.verify(&signature, expected.unwrap_or(signature.signer()))?;
        check_provided(&module.manifest.capabilities)?;
        Ok(Candidate { module, signature: Some(signature), artifact })
    }
}

impl Candidate {
    pub fn signer(&self) -> Option<&KeyData> {
        self.signature.as_ref().map(Signature::signer)
    }
}
