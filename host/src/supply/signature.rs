//! SSH signatures, as `ssh-keygen -Y sign` makes them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ssh_key::public::KeyData;
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

use crate::files;

/// Keeps a signature made for another purpose, such as a git commit, from passing as a module's.
pub const NAMESPACE: &str = "hookcage";

/// The signature of a module. It has not been checked.
#[derive(Clone)]
pub struct Signature(SshSig);

impl Signature {
    pub fn sign(module: &[u8], key: &PrivateKey) -> Result<Self> {
        Ok(Self(key.sign(NAMESPACE, HashAlg::Sha512, module)?))
    }

    /// Where the signature of the module at this path is kept.
    pub fn path(module: &Path) -> PathBuf {
        module.with_added_extension("sig")
    }

    /// Reads the signature that lies beside a module.
    pub fn read(module: &Path) -> Result<Self> {
        let path = Self::path(module);
        Self::parse(files::read_text(&path)?, path.display())
    }

    /// `text` is `None` if there was nothing at `place`.
    pub fn parse(text: Option<String>, place: impl Display) -> Result<Self> {
        let text = text.with_context(|| {
            format!("it is unsigned: the signature {place} is missing (its author makes one with `hookcage sign`)")
        })?;
        let signature = SshSig::from_pem(files::tidy_armour(&text))
            .map_err(|error| anyhow!("{place} is not an SSH signature: {error}"))?;
        Ok(Self(signature))
    }

    pub fn armoured(&self) -> Result<String> {
        Ok(self.0.to_pem(LineEnding::LF)?)
    }

    /// The key that it claims to be from.
    pub fn signer(&self) -> &KeyData {
        self.0.public_key()
    }

    /// Checks that [`signer`](Self::signer) signed these bytes, for hookcage.
    pub fn check(&self, module: &[u8]) -> Result<()> {
        let namespace = self.0.namespace();
        ensure!(
            namespace == NAMESPACE,
            "its signature is for the namespace {namespace:?}, not {NAMESPACE:?}"
        );
        PublicKey::from(self.signer().clone())
            .verify(NAMESPACE, module, &self.0)
            .map_err(|_| anyhow!("its signature does not match its bytes: one of them has changed since it was signed"))
    }
}

/// As `ssh-keygen -l` shows it.
pub fn fingerprint(key: &KeyData) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

/// The key as one line of a `.pub` file, with no comment.
pub fn spelt(key: &KeyData) -> Result<String> {
    Ok(PublicKey::from(key.clone()).to_openssh()?)
}

/// Reads a public key from its file, or from the text itself if that is one.
pub fn read_public_key(given: &Path) -> Result<PublicKey> {
    if let Some(key) = given.to_str().and_then(|text| PublicKey::from_openssh(text).ok()) {
        return Ok(key);
    }
    PublicKey::from_openssh(files::require_text(given)?.trim()).map_err(|_| {
        anyhow!(
            "{} is not an SSH public key; those are one line, in a file such as id_ed25519.pub",
            given.display()
        )
    })
}
