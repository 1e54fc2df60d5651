//! The user's config, lock, signers and store, taken together.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use hookcage_manifest::CONVERSATION;

use super::config::Config;
use super::lock::{Lock, Locked};
use super::{Instance, Module, Pin, Signature, Signers, VerifiedModule, fingerprint, standard};
use crate::files;
use crate::home::Home;

/// The capabilities that this version of hookcage can give.
const PROVIDED: [&str; 1] = [CONVERSATION];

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
    pub fn module_sources(&self, name: &str) -> Vec<PathBuf> {
        let module = self.pin(name).map(|pin| self.stored(pin));
        module.into_iter().flat_map(|module| [Signature::path(&module), module]).collect()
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

    /// Writes the lock and the config, and drops the modules that they no longer need.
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
        self.config.save()?;
        self.lock.policies.retain(|name, _| self.config.policies.contains_key(name));
        self.lock.save()?;

        for entry in fs::read_dir(self.home.store()).into_iter().flatten() {
            let path = entry?.path();
            if !path.file_prefix().is_some_and(|digest| {
                self.lock.pins().any(|(_, pin)| digest == pin.sha256.as_str())
            }) {
                files::remove(&path)?;
            }
        }
        Ok(())
    }

    fn stored(&self, pin: &Pin) -> PathBuf {
        self.home.store().join(&pin.sha256).with_extension("wasm")
    }
}

/// A policy runs with all the capabilities that it asks for, or not at all.
pub fn check_grants(module: &Module, granted: &[String]) -> Result<()> {
    for capability in &module.manifest.capabilities {
        ensure!(
            PROVIDED.contains(&capability.as_str()),
            "it asks for the capability {capability:?}, which this hookcage does not provide"
        );
        ensure!(
            granted.contains(capability),
            "it asks for the capability `{capability}`, which is not granted (`--grant {capability}`)"
        );
    }
    Ok(())
}
