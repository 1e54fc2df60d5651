//! The user's config, lock, signers and store, taken together.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use hookcage_manifest::{CONVERSATION, FACTS, READ, REWRITE};
use hookcage_matching::Glob;

use super::config::Config;
use super::lock::{Lock, Locked};
use super::{Instance, Module, Pin, Signature, Signers, VerifiedModule, fingerprint, standard};
use crate::files;
use crate::home::Home;

/// The capabilities that this version of hookcage can give, besides `read:GLOB`.
const PROVIDED: [&str; 3] = [CONVERSATION, FACTS, REWRITE];

pub struct Scope {
    home: Home,
    pub config: Config,
    pub signers: Signers,
    lock: Lock,
}

impl Scope {
    /// The files that [`read`](Self::read) depends on.
    pub fn sources(home: &Home) -> [PathBuf; 3] {
        [home.config(), home.lock(), home.signers()]
    }

    /// With no config, the standard policies are on.
    pub fn read(home: &Home) -> Result<Self> {
        let [config, lock, signers] = Self::sources(home);
        let lock = Lock::read(&lock)?;
        let config = match (files::read_text(&config)?, lock.pins().next()) {
            (Some(text), _) => Config::parse(&config, text)?,
            (None, None) => Config::standard(&config)?,
            (None, Some((name, _))) => bail!(
                "{} is missing, though the lock pins `{name}`; restore it, or delete {} to start afresh",
                config.display(),
                home.lock().display(),
            ),
        };
        Ok(Self { home: home.clone(), config, signers: Signers::read(&signers)?, lock })
    }

    /// The pin of a policy that is not a standard one.
    pub fn pin(&self, name: &str) -> Option<&Pin> {
        self.lock.policies.get(name)?.pin.as_ref()
    }

    /// The files that [`module`](Self::module) depends on, beyond [`sources`](Self::sources).
    pub fn module_sources(&self) -> impl Iterator<Item = PathBuf> {
        self.config
            .policies
            .keys()
            .filter_map(|name| self.pin(name))
            .flat_map(|pin| self.stored_files(pin))
    }

    /// A policy's module, if its digest and signature match the lock and all that it asks for is granted.
    pub fn module(&self, name: &str, instance: &Instance) -> Result<VerifiedModule> {
        let module = match standard::find(&instance.source)? {
            Some(standard) => VerifiedModule::standard(standard)?,
            None => self.pinned(name, instance)?,
        };
        check_grants(&module, &instance.grant)?;
        Ok(module)
    }

    fn pinned(&self, name: &str, instance: &Instance) -> Result<VerifiedModule> {
        let locked = self.lock.policies.get(name).filter(|locked| locked.source == instance.source);
        let pin = locked
            .and_then(|locked| locked.pin.as_ref())
            .context("the lock does not pin its source")?;
        ensure!(
            self.signers.name_of(&pin.signer).is_some(),
            "its signer, {}, is not in {}",
            fingerprint(&pin.signer),
            self.home.signers().display(),
        );
        let path = self.stored(pin);
        let module = Module::read_pinned(&path, Some(&pin.sha256))?
            .verify(&Signature::read(&path)?, &pin.signer)?;
        ensure!(
            Pin::of(&module, &pin.signer) == *pin,
            "its version or capabilities are not those in the lock"
        );
        Ok(module)
    }

    /// Copies a module into the store, and pins it under `name`.
    pub fn store(
        &mut self,
        name: &str,
        source: &str,
        module: &VerifiedModule,
        signature: &Signature,
    ) -> Result<()> {
        let pin = Pin::of(module, signature.signer());
        let clashes = |other: &Pin| other.sha256 == pin.sha256 && other.signer != pin.signer;
        if let Some((other, _)) =
            self.lock.pins().find(|(other, pinned)| *other != name && clashes(pinned))
        {
            bail!(
                "the same module is installed as `{other}` with another signer; remove that first"
            );
        }
        files::write(&self.stored(&pin), module.bytes())?;
        signature.write(&self.stored(&pin))?;
        self.lock.policies.insert(name.into(), Locked { source: source.into(), pin: Some(pin) });
        Ok(())
    }

    /// Writes the lock and the config. The pin of a policy that the config lacks is kept, since the
    /// user may only have commented it out.
    pub fn save(&mut self) -> Result<()> {
        for (name, Instance { source, .. }) in &self.config.policies {
            if source.starts_with(standard::PREFIX) {
                self.lock
                    .policies
                    .insert(name.clone(), Locked { source: source.clone(), pin: None });
            }
        }
        // Wherever this is cut short, there is a config and all that it names is pinned.
        if !self.home.config().exists() {
            Config::standard(&self.home.config())?.save()?;
        }
        self.lock.save()?;
        self.config.save()
    }

    /// Takes a policy out of the config, then the lock, then the store.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        let is_known =
            self.config.policies.contains_key(name) || self.lock.policies.contains_key(name);
        ensure!(is_known, "no policy is named `{name}`; see `hookcage list`");
        self.config.remove(name)?;
        self.config.save()?;
        let removed = self.lock.policies.remove(name).and_then(|locked| locked.pin);
        self.save()?;
        self.discard(removed)
    }

    /// Deletes the stored module of a pin that has been dropped, unless another policy has it too.
    pub fn discard(&self, dropped: Option<Pin>) -> Result<()> {
        let unused =
            dropped.filter(|dropped| self.lock.pins().all(|(_, pin)| pin.sha256 != dropped.sha256));
        unused
            .iter()
            .flat_map(|pin| self.stored_files(pin))
            .try_for_each(|path| files::remove(&path))
    }

    fn stored_files(&self, pin: &Pin) -> [PathBuf; 2] {
        [self.stored(pin), Signature::path(&self.stored(pin))]
    }

    fn stored(&self, pin: &Pin) -> PathBuf {
        self.home.store().join(&pin.sha256).with_extension("wasm")
    }
}

/// A policy runs with all the capabilities that it asks for, or not at all.
pub fn check_grants(module: &Module, granted: &[String]) -> Result<()> {
    for capability in &module.manifest.capabilities {
        let glob =
            capability.strip_prefix(READ).and_then(|glob| Glob::try_from(glob.to_owned()).ok());
        ensure!(
            PROVIDED.contains(&capability.as_str()) || glob.is_some(),
            "it asks for the capability {capability:?}, which this hookcage does not provide"
        );
        ensure!(
            granted.contains(capability),
            "it asks for the capability `{capability}`, which is not granted (`--grant {capability}`)"
        );
    }
    Ok(())
}
