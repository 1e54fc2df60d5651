//! `hookcage sign`.

use std::path::PathBuf;

use anyhow::Result;

use crate::author::cargo;
use crate::author::keys::{Key, OWN_KEY};
use crate::files;
use crate::home::Home;
use crate::supply::{Signature, fingerprint, spelt};
use crate::terminal::{self, quoted, say};

/// Sign a module with an SSH key, into MODULE.sig
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage sign frozen-migrations.wasm")]
pub struct Args {
    /// The module's file [default: build the crate that you are in]
    module: Option<PathBuf>,
    /// An OpenSSH private key, or the .pub of one in ssh-agent [default: a key in ~/.ssh, or else
    /// ssh-agent's first]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Make a key if there is none, and do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(Args { module, key, yes }: Args, home: &Home) -> Result<()> {
    let (path, module) = cargo::module(module)?;
    let key = match key.map(Key::File).or_else(|| Key::usual(home)) {
        Some(key) => key,
        None => {
            if !yes {
                terminal::confirm(
                    &format!("You have no SSH key. Make one for signing, in ~/{OWN_KEY}?"),
                    "there is no SSH key in ~/.ssh or ssh-agent. Pass `--yes` to make one, or name one with `--key FILE`",
                )?;
            }
            let key = Key::make(home.join(OWN_KEY))?;
            say(format!(
                "Made ~/{OWN_KEY}. Back it up: an update that another key signs needs each user's consent."
            ))?;
            key
        }
    };
    let (signature, file) = (key.sign(module.bytes())?, Signature::path(&path));
    files::write(&file, signature.armoured()?.as_bytes())?;
    say(format!("Wrote {}, signed by {}.", file.display(), fingerprint(signature.signer())))?;
    let public = key
        .public_file()
        .map_or_else(|| spelt(signature.signer()), |file| Ok(file.display().to_string()))?;
    say(format!(
        "Install it with: hookcage add {} --signer {}",
        quoted(&path.to_string_lossy()),
        quoted(&public)
    ))
}
