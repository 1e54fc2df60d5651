//! SSH signatures, as `ssh-keygen -Y sign` makes them.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use ssh_key::public::KeyData;
use ssh_key::{Algorithm, Certificate, HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

use crate::files;

/// Keeps a signature made for another purpose, such as a git commit, from passing as a module's.
pub const NAMESPACE: &str = "hookcage";

/// OpenSSH takes no smaller RSA key, and the `rsa` crate no larger one.
const RSA_BITS: RangeInclusive<u32> = 1024..=8192;

const NO_CERTIFICATE: &str = "SSH certificates are not supported; use the key itself";

/// The signature of a module. It has not been checked.
#[derive(Clone)]
pub struct Signature(SshSig);

impl Signature {
    pub fn sign(module: &[u8], key: &PrivateKey) -> Result<Self> {
        check_kind(key.public_key().key_data())?;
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
        let found = SshSig::from_pem(unwrapped(&text))
            .map_err(|error| anyhow!("{place} is not an SSH signature: {error}"))?;
        check_kind(found.public_key())
            .and_then(|()| check_algorithm(&found))
            .with_context(|| format!("the signature {place} cannot be used"))?;
        // OpenSSH ignores the reserved field, which ssh-key would count among the signed bytes.
        let (key, signature) = (found.public_key().clone(), found.signature().clone());
        Ok(Self(SshSig::new(key, found.namespace(), found.hash_alg(), signature)?))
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

/// The armour with its body on one line. OpenSSH takes line breaks anywhere, and ssh-key only at
/// one width.
fn unwrapped(armour: &str) -> String {
    match Vec::from_iter(files::tidy_armour(armour).lines())[..] {
        [header, ref body @ .., footer] => format!("{header}\n{}\n{footer}", body.concat()),
        _ => armour.into(),
    }
}

/// Refuses a key whose signatures cannot be checked.
pub(super) fn check_kind(key: &KeyData) -> Result<()> {
    match key {
        KeyData::Ed25519(_)
        | KeyData::Ecdsa(_)
        | KeyData::SkEd25519(_)
        | KeyData::SkEcdsaSha2NistP256(_) => Ok(()),
        KeyData::Rsa(rsa) => {
            let unused = rsa.n().as_bytes().first().map_or(0, |byte| byte.leading_zeros());
            let bits = rsa.key_size() - unused;
            ensure!(
                RSA_BITS.contains(&bits),
                "the RSA key has {bits} bits, and must have from {} to {}",
                RSA_BITS.start(),
                RSA_BITS.end()
            );
            Ok(())
        }
        KeyData::Certificate(_) => bail!(NO_CERTIFICATE),
        _ => bail!("{} keys are not supported; use Ed25519, ECDSA or RSA", key.algorithm()),
    }
}

/// Refuses a signature that is not of its key's kind, and RSA with SHA-1.
fn check_algorithm(signature: &SshSig) -> Result<()> {
    match (signature.public_key().algorithm(), signature.algorithm()) {
        (Algorithm::Rsa { .. }, Algorithm::Rsa { hash }) => {
            ensure!(hash.is_some(), "it is made with SHA-1, which OpenSSH forbids here");
        }
        (key, used) => {
            ensure!(key == used, "it is of the kind {used}, and its key of the kind {key}")
        }
    }
    Ok(())
}

/// As `ssh-keygen -l` shows it.
pub fn fingerprint(key: &KeyData) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

/// The key as one line of a `.pub` file, with no comment.
pub fn spelt(key: &KeyData) -> Result<String> {
    Ok(PublicKey::from(key.clone()).to_openssh()?)
}

/// Reads a key's kind, its base64 and any comment, with any white space between them.
pub(super) fn parse_key(line: &str) -> Option<PublicKey> {
    PublicKey::from_openssh(&Vec::from_iter(line.split_whitespace()).join(" ")).ok()
}

/// Reads a public key from its file, or from the text itself if that is one.
pub fn read_public_key(given: &Path) -> Result<PublicKey> {
    let (text, place) = match given.to_str().filter(|text| parse_key(text).is_some()) {
        Some(text) => (text.into(), "the text".into()),
        None => (files::require_text(given)?, given.display().to_string()),
    };
    let mut lines = Vec::from_iter(text.lines().map(str::trim));
    lines.retain(|line| !line.is_empty() && !line.starts_with('#'));
    let count = lines.iter().copied().filter_map(parse_key).count();
    ensure!(count < 2, "{place} holds {count} keys; give only the one that signs");
    let line = lines.first().copied().unwrap_or_default();
    ensure!(Certificate::from_openssh(line).is_err(), "{place} cannot be used: {NO_CERTIFICATE}");
    parse_key(line).with_context(|| {
        format!(
            "{place} is not an SSH public key; those are one line, in a file such as id_ed25519.pub"
        )
    })
}
