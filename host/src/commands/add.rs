//! `hookcage add`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ssh_key::PublicKey;
use toml_edit::Value;

use super::summary::{Summary, Vouched};
use crate::home::Home;
use crate::plan::Workshop;
use crate::sandbox::Sandbox;
use crate::supply::{
    Module, Scope, Signature, VerifiedModule, check_grants, fingerprint, standard,
};
use crate::{files, terminal};

/// Install a signed policy and pin it, or replace it with a new build
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage add frozen-migrations.wasm --signer author.pub")]
pub struct Args {
    /// A module's file, with its .sig beside it, or `std:NAME`
    source: String,
    /// The public key that must have signed it. It is added to your trusted signers
    #[arg(long, value_name = "KEY.pub")]
    signer: Option<PathBuf>,
    /// Grant a capability that the module asks for
    #[arg(long, value_name = "CAP")]
    grant: Vec<String>,
    /// Install it under this name, in place of its own
    #[arg(long)]
    name: Option<String>,
    /// Set one of its settings. The value is TOML, or else plain text
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting)]
    set: Vec<(String, Value)>,
    /// Do not ask. This trusts no new signer, and grants only to standard policies
    #[arg(long, short)]
    yes: bool,
}

/// A module whose signature is good, though its signer may not be trusted yet.
struct Candidate {
    source: String,
    module: VerifiedModule,
    /// `None` for a standard policy.
    signed: Option<(Signature, PublicKey)>,
}

pub fn run(args: Args, home: &Home) -> Result<()> {
    install(&args, home).with_context(|| format!("cannot add {}", args.source))
}

fn install(args: &Args, home: &Home) -> Result<()> {
    let candidate = Candidate::read(args)?;
    let Candidate { source, module, signed } = &candidate;
    let name = args.name.as_ref().unwrap_or(&module.manifest.name);
    let scope = Scope::read(home)?;
    candidate.check_replaces(name, &scope)?;
    let grant = candidate.grants(args, name, &scope)?;
    candidate.get_consent(args, name, &scope)?;

    // The user may have taken a while to answer, so read the files again, now under the lock.
    let sandbox = Sandbox::default();
    let workshop = Workshop::enter(home, &sandbox)?;
    let mut scope = Scope::read(home)?;
    candidate.check_replaces(name, &scope)?;
    scope.config.set(name, source, &grant, &args.set)?;
    workshop.forget_failures();
    workshop.try_out(module, &scope.config.policies[name])?;
    let replaced = scope.pin(name).cloned();
    if let Some((signature, key)) = signed {
        scope.store(name, source, module, signature)?;
        scope.signers.add(key, name)?;
    }
    scope.save()?;
    scope.discard(replaced)?;
    workshop.build()?;
    terminal::say(format!("Added {name}. It is on from the next call."))
}

impl Candidate {
    fn read(args: &Args) -> Result<Self> {
        if let Some(standard) = standard::find(&args.source)? {
            return Ok(Self {
                source: args.source.clone(),
                module: VerifiedModule::standard(standard)?,
                signed: None,
            });
        }
        ensure!(
            !args.source.contains("://"),
            "only local files and `std:NAME` can be added; download it and its .sig first"
        );
        let path = std::path::absolute(&args.source)?;
        let is_standard = standard::ALL.iter().any(|standard| standard.name == args.source);
        ensure!(
            path.exists() || !is_standard,
            "there is no such file; the standard policy is `std:{}`",
            args.source
        );
        let (module, signature) = (Module::read(&path)?, Signature::read(&path)?);
        let key = match &args.signer {
            Some(path) => read_key(path)?,
            None => signature.signer().clone().into(),
        };
        Ok(Self {
            source: path.to_str().context("its path is not UTF-8")?.into(),
            module: module.verify(&signature, key.key_data())?,
            signed: Some((signature, key)),
        })
    }

    /// A name that is taken stays with its author, so a stranger's module cannot displace a policy.
    fn check_replaces(&self, name: &str, scope: &Scope) -> Result<()> {
        let Some(existing) = scope.config.policies.get(name) else {
            return Ok(());
        };
        let same_author = match (&self.signed, scope.pin(name)) {
            (Some((_, key)), Some(pin)) => *key.key_data() == pin.signer,
            (None, _) => existing.source.starts_with(standard::PREFIX),
            (Some(_), None) => existing.source == self.source,
        };
        ensure!(
            same_author,
            "a policy named `{name}` is installed already, from {} and another signer. Choose \
             another name with `--name`, or first run `hookcage remove {name}`",
            existing.source,
        );
        Ok(())
    }

    /// The capabilities that it will have.
    fn grants(&self, args: &Args, name: &str, scope: &Scope) -> Result<Vec<String>> {
        let requested = &self.module.manifest.capabilities;
        for capability in &args.grant {
            ensure!(
                requested.contains(capability),
                "it does not ask for the capability `{capability}`"
            );
        }
        let earlier = scope.config.policies.get(name).map_or(&[][..], |instance| &instance.grant);
        let granted =
            if self.signed.is_some() { &[&args.grant, earlier].concat() } else { requested };
        check_grants(&self.module, granted)?;
        Ok(requested.clone())
    }

    fn get_consent(&self, args: &Args, name: &str, scope: &Scope) -> Result<()> {
        let key = self.signed.as_ref().map(|(_, key)| key.key_data());
        Summary::new(
            &self.module,
            key.map_or(Vouched::Standard, |key| Vouched::signed(key, &scope.signers)),
        )
        .print()?;
        match key.filter(|key| args.signer.is_none() && scope.signers.name_of(key).is_none()) {
            Some(stranger) => {
                let stranger = fingerprint(stranger);
                let refusal = format!(
                    "its signer, {stranger}, is not one that you trust. Give the author's public key with `--signer KEY.pub`"
                );
                ensure!(!args.yes, refusal);
                terminal::confirm(&format!("Trust {stranger} and add {name}?"), &refusal)
            }
            None if args.yes => Ok(()),
            None => terminal::confirm(
                &format!("Add {name}?"),
                "there is no terminal to ask on; pass `--yes`",
            ),
        }
    }
}

fn read_key(path: &Path) -> Result<PublicKey> {
    PublicKey::from_openssh(files::require_text(path)?.trim()).map_err(|_| {
        anyhow!(
            "{} is not an SSH public key; those are one line, in a file such as id_ed25519.pub",
            path.display()
        )
    })
}

fn parse_setting(setting: &str) -> Result<(String, Value)> {
    let (key, value) = setting.split_once('=').context("expected KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().parse().unwrap_or_else(|_| value.into())))
}
