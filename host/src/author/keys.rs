//! Finds the author's SSH key, in a file or in ssh-agent, and signs with it.

use std::fs::{DirBuilder, File};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use ssh_key::private::Ed25519Keypair;
use ssh_key::public::KeyData;
use ssh_key::{LineEnding, PrivateKey, PublicKey};

use crate::home::Home;
use crate::supply::{NAMESPACE, Signature, fingerprint, spelt};
use crate::{files, terminal};

/// The key that `sign` makes. `ssh` offers it to no server.
pub const OWN_KEY: &str = ".ssh/hookcage_ed25519";

/// Where keys are looked for, the best first.
const USUAL_KEYS: [&str; 4] = [OWN_KEY, ".ssh/id_ed25519", ".ssh/id_ecdsa", ".ssh/id_rsa"];

/// The PEM labels of private keys that ssh-keygen reads and ssh-key does not.
const OLDER_FORMATS: [&str; 4] =
    ["RSA PRIVATE KEY", "EC PRIVATE KEY", "PRIVATE KEY", "ENCRYPTED PRIVATE KEY"];

pub enum Key {
    /// A private key, or the public half of one that lies beside it or that the agent holds.
    File(PathBuf),
    Agent(KeyData),
}

impl Key {
    pub fn usual(home: &Home) -> Option<Self> {
        let file = USUAL_KEYS.iter().map(|key| home.join(key)).find(|key| key.exists());
        file.map(Self::File).or_else(|| in_agent().into_iter().next().map(Self::Agent))
    }

    /// Makes a key with no passphrase, and its `.pub`.
    pub fn make(path: PathBuf) -> Result<Self> {
        let key = generate()?;
        let write = || {
            DirBuilder::new().recursive(true).mode(0o700).create(path.with_file_name(""))?;
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path)?;
            file.write_all(key.to_openssh(LineEnding::LF)?.as_bytes())?;
            files::write(
                &path.with_added_extension("pub"),
                (key.public_key().to_openssh()? + "\n").as_bytes(),
            )
        };
        write().with_context(|| format!("cannot make {}", path.display()))?;
        Ok(Self::File(path))
    }

    pub fn sign(&self, module: &[u8]) -> Result<Signature> {
        let path = match self {
            Self::File(path) => path,
            Self::Agent(key) => return sign_in_agent(key, module),
        };
        let (shown, text) = (path.display(), files::tidy_armour(&files::require_text(path)?));
        if let Ok(public) = PublicKey::from_openssh(&text) {
            let key = public.key_data();
            if in_agent().contains(key) {
                return sign_in_agent(key, module);
            }
            let private = path.with_extension("");
            ensure!(
                path.extension() == Some("pub".as_ref()) && private.is_file(),
                "{shown} is not an OpenSSH private key, and ssh-agent does not hold {}",
                fingerprint(key)
            );
            let signature = Self::File(private.clone()).sign(module)?;
            ensure!(
                signature.signer() == key,
                "{shown} is not the public half of {}",
                private.display()
            );
            return Ok(signature);
        }
        if OLDER_FORMATS.iter().any(|label| text.starts_with(&format!("-----BEGIN {label}-----"))) {
            return sign_in_openssh(path, module).map_err(|cause| {
                anyhow!(
                    "cannot sign with {shown}: {cause:#}. `ssh-keygen -p -f {}` converts it to OpenSSH's format",
                    terminal::quoted(&path.to_string_lossy())
                )
            });
        }
        let mut key = PrivateKey::from_openssh(text)
            .map_err(|error| anyhow!("{shown} is not an OpenSSH private key: {error}"))?;
        let public = key.public_key().key_data().clone();
        let cannot = || format!("cannot sign with {shown}");
        // The agent spares the passphrase. Only OpenSSH can reach a hardware token.
        let is_on_token = public.is_sk_ed25519() || public.is_sk_ecdsa_p256();
        if (key.is_encrypted() || is_on_token) && in_agent().contains(&public) {
            return sign_in_agent(&public, module);
        }
        if is_on_token {
            return sign_in_openssh(path, module).with_context(cannot);
        }
        check_private(path)?;
        if key.is_encrypted() {
            ensure!(
                io::stderr().is_terminal(),
                "{shown} needs its passphrase, and there is no terminal to ask on; `ssh-add` it first"
            );
            let passphrase = dialoguer::Password::new()
                .with_prompt(format!("Passphrase for {shown}"))
                .interact()?;
            key = key
                .decrypt(passphrase)
                .map_err(|_| anyhow!("that is not the passphrase of {shown}"))?;
        }
        Signature::sign(module, &key).with_context(cannot)
    }

    /// The file of its public half, if there is one.
    pub fn public_file(&self) -> Option<PathBuf> {
        let Self::File(path) = self else { return None };
        let is_public = |path: &&Path| path.extension() == Some("pub".as_ref()) && path.exists();
        [path.as_path(), &path.with_added_extension("pub")]
            .into_iter()
            .find(is_public)
            .map(Into::into)
    }
}

/// Refuses the key files that ssh-keygen does: those of the user's own that others have any right to.
fn check_private(key: &Path) -> Result<()> {
    let found = key.metadata()?;
    ensure!(
        found.mode() & 0o077 == 0 || found.uid() != rustix::process::getuid().as_raw(),
        "the private key {} is open to other users; run `chmod 600 {}`",
        key.display(),
        terminal::quoted(&key.to_string_lossy())
    );
    Ok(())
}

pub fn generate() -> Result<PrivateKey> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed)?;
    Ok(Ed25519Keypair::from_seed(&seed).into())
}

/// Where there is an agent there is OpenSSH, whose programs know every kind of key and token.
fn in_agent() -> Vec<KeyData> {
    let listed =
        Command::new("ssh-add").arg("-L").output().map(|output| output.stdout).unwrap_or_default();
    let lines = String::from_utf8_lossy(&listed);
    lines.lines().filter_map(|line| PublicKey::from_openssh(line).ok()).map(Into::into).collect()
}

fn sign_in_agent(key: &KeyData, module: &[u8]) -> Result<Signature> {
    let folder = tempfile::tempdir()?;
    let public = folder.path().join("key.pub");
    std::fs::write(&public, spelt(key)?)?;
    sign_in_openssh(&public, module)
        .with_context(|| format!("ssh-agent did not sign with {}", fingerprint(key)))
}

/// ssh-keygen keeps the terminal, where it asks for a passphrase, a PIN or a touch.
fn sign_in_openssh(key: &Path, module: &[u8]) -> Result<Signature> {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("module");
    std::fs::write(&input, module)?;
    let status = Command::new("ssh-keygen")
        .args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"])
        .args([key, &input])
        .status()
        .context("cannot run ssh-keygen")?;
    ensure!(status.success(), "ssh-keygen failed");
    let signature =
        Signature::parse(files::read_text(&Signature::path(&input))?, "from ssh-keygen")?;
    signature.check(module).map(|()| signature)
}
