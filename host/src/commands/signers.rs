//! `hookcage signers`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use ssh_key::public::KeyData;

use super::target::Target;
use crate::files;
use crate::home::Home;
use crate::plan::Workshop;
use crate::sandbox::Sandbox;
use crate::site::Site;
use crate::supply::{Scope, Signer, Signers, fingerprint, read_public_key, spelt};
use crate::terminal::{self, say};

/// Manage the keys whose modules you let run
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage signers add author.pub")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Work on the system scope's signers
    #[arg(long, global = true)]
    managed: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Trust a key
    #[command(after_help = "Example: hookcage signers add author.pub")]
    Add {
        /// An SSH public key, or its file
        #[arg(value_name = "KEY.pub")]
        key: PathBuf,
        /// What to call it [default: the key's comment]
        #[arg(long)]
        name: Option<String>,
    },
    /// Stop trusting a key. Its modules stop at the next call
    #[command(after_help = "Example: hookcage signers remove author@example.com")]
    Remove {
        /// Its name, its fingerprint or its file
        signer: String,
    },
    /// List the keys, and the policies that each has signed
    #[command(after_help = "Example: hookcage signers list --json")]
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

pub fn run(Args { action, managed }: Args, home: &Home) -> Result<()> {
    let target = Target { project: false, managed };
    match action {
        Action::List { json } => {
            list(&if managed { Site::system(home) } else { Site::user(home) }, json)
        }
        Action::Add { key, name } => {
            let key = read_public_key(&key)?;
            let names = [name.as_deref().unwrap_or_default(), key.comment().as_str_lossy()];
            change(&target.site(home)?, |signers| {
                signers.add(key.key_data(), names)?;
                let name = signers.name_of(key.key_data()).unwrap_or_default();
                Ok(vec![format!("{} is trusted as {name}.", fingerprint(key.key_data()))])
            })
        }
        Action::Remove { signer } => {
            let site = target.site(home)?;
            change(&site, |signers| remove(&site, signers, &signer))
        }
    }
}

/// `edit` gives the lines to say once it is saved.
fn change(site: &Site, edit: impl FnOnce(&mut Signers) -> Result<Vec<String>>) -> Result<()> {
    let sandbox = Sandbox::default();
    let workshop = Workshop::for_a_change(site, &sandbox)?;
    let mut signers = Signers::read(&site.signers())?;
    let lines = edit(&mut signers)?;
    signers
        .changed()
        .into_iter()
        .try_for_each(|(path, text)| files::write(&path, text.as_bytes()))?;
    lines.iter().try_for_each(say)?;
    // Users cannot make the system's plan themselves.
    if site.tier == crate::site::Tier::System { workshop.build().map(drop) } else { Ok(()) }
}

fn remove(site: &Site, signers: &mut Signers, given: &str) -> Result<Vec<String>> {
    let from_file = read_public_key(Path::new(given)).ok();
    let is_meant = |Signer { name, key, .. }: &&Signer| {
        name == given
            || fingerprint(key) == given
            || from_file.as_ref().is_some_and(|file| file.key_data() == key)
    };
    let keys =
        Vec::from_iter(signers.trusted.iter().filter(is_meant).map(|signer| signer.key.clone()));
    ensure!(
        !keys.is_empty(),
        "`{given}` is not a signer's name, fingerprint or key; see `hookcage signers list`"
    );
    let mut lines = Vec::new();
    for key in keys {
        signers.remove(&key)?;
        lines.push(format!("{} is no longer trusted.", fingerprint(&key)));
        lines.extend(signed_by(site, &key).iter().map(|name| {
            format!("{name} has stopped, and tool calls are refused until you run `hookcage remove {name}{}`.", site.tier.flag())
        }));
    }
    Ok(lines)
}

fn list(site: &Site, json: bool) -> Result<()> {
    let (mut objects, mut rows) =
        (Vec::new(), vec![["NAME", "FINGERPRINT", "POLICIES"].map(String::from)]);
    for Signer { name, key, .. } in Signers::read(&site.signers())?.trusted {
        let (fingerprint, policies) = (fingerprint(&key), signed_by(site, &key));
        objects.push(json!({"name": name, "fingerprint": fingerprint, "key": spelt(&key)?, "policies": policies}));
        rows.push([name, fingerprint, policies.join(", ")]);
    }
    if json { terminal::json(&objects) } else { terminal::table(&rows) }
}

/// A broken config has none, and must not stand in the way of removing a key.
fn signed_by(site: &Site, key: &KeyData) -> Vec<String> {
    let Ok(scope) = Scope::read(site) else { return Vec::new() };
    let is_signed = |name: &&String| scope.pin(name).is_some_and(|pin| pin.signer == *key);
    scope.config.policies.keys().filter(is_signed).cloned().collect()
}
