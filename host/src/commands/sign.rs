//! `hookcage sign`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ssh_key::PrivateKey;

use crate::home::Home;
use crate::supply::{Module, Signature, fingerprint};
use crate::{files, terminal};

/// Where `ssh-keygen` puts keys, the best kind first.
const USUAL_KEYS: [&str; 3] = [".ssh/id_ed25519", ".ssh/id_ecdsa", ".ssh/id_rsa"];

/// Sign a module with an SSH key, into MODULE.sig
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage sign frozen-migrations.wasm")]
pub struct Args {
    /// The module's file
    module: PathBuf,
    /// An OpenSSH private key [default: the first of ~/.ssh/id_ed25519, id_ecdsa and id_rsa]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

pub fn run(Args { module: path, key }: Args, home: &Home) -> Result<()> {
    let module = Module::read(&path)?;
    let usual = || USUAL_KEYS.iter().map(|key| home.join(key)).find(|key| key.exists());
    let key_path = key
        .or_else(usual)
        .context("there is no SSH key in ~/.ssh. Name one with `--key FILE`, or make one with `ssh-keygen -t ed25519`")?;
    let signature = Signature::sign(module.bytes(), &read_key(&key_path)?).with_context(|| {
        format!(
            "cannot sign with {}; try `ssh-keygen -Y sign -n hookcage -f KEY MODULE`",
            key_path.display()
        )
    })?;
    signature.write(&path)?;
    terminal::say(format!(
        "Wrote {}, signed by {}.",
        Signature::path(&path).display(),
        fingerprint(signature.signer())
    ))?;
    terminal::say(format!(
        "Install it with: hookcage add {} --signer {}.pub",
        path.display(),
        key_path.display()
    ))
}

fn read_key(path: &Path) -> Result<PrivateKey> {
    let shown = path.display();
    let key = PrivateKey::from_openssh(files::tidy_armour(&files::require_text(path)?))
        .map_err(|error| anyhow!("{shown} is not an OpenSSH private key: {error}"))?;
    if !key.is_encrypted() {
        return Ok(key);
    }
    ensure!(
        io::stderr().is_terminal(),
        "{shown} needs its passphrase, and there is no terminal to ask on"
    );
    let passphrase =
        dialoguer::Password::new().with_prompt(format!("Passphrase for {shown}")).interact()?;
    key.decrypt(passphrase).map_err(|_| anyhow!("that is not the passphrase of {shown}"))
}
