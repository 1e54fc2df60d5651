//! SSH signatures, as `ssh-keygen -Y sign` makes them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ssh_key::public::KeyData;
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

use crate::files;

/// Keeps a signature made for another purpose, such as a git commit, from passing as a module's.
pub const NAMESPACE: &str = "hookcage";

/// The signature of a module. It has not been checked.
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
        let shown = path.display();
        let text = files::read_text(&path)?.with_context(|| {
            format!("it is unsigned: the signature {shown} is missing (its author makes one with `hookcage sign`)")
        })?;
        let signature = SshSig::from_pem(files::tidy_armour(&text))
            .map_err(|error| anyhow!("{shown} is not an SSH signature: {error}"))?;
        Ok(Self(signature))
    }

    pub fn write(&self, module: &Path) -> Result<()> {
        files::write(&Self::path(module), self.0.to_pem(LineEnding::LF)?.as_bytes())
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
