//! One scope's config, lock, signers and store, taken together.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use ssh_key::public::KeyData;

use super::lock::{Lock, Locked};
use super::{
    Candidate, Config, Instance, Pin, Signers, VerifiedModule, check_provided, fingerprint,
    standard,
};
use crate::site::{Site, Tier};
use crate::{files, journal};

/// The most policies that the user or the system can have, and that a project can.
const MAX_POLICIES: usize = 256;
const MAX_PROJECT_POLICIES: usize = 16;

/// Keeps a repository's own rules from leaving a part of its scope out of a commit.
const PROJECT_GITIGNORE: &str =
    "# All of these must be committed.\n!hookcage.lock\n!modules/\n!*.wasm\n!*.sig\n";

pub struct Scope {
    pub site: Site,
    pub config: Config,
    pub signers: Signers,
    lock: Lock,
    /// The files of the modules that [`install`](Self::install) has pinned, to be saved.
    modules: Vec<(PathBuf, Vec<u8>)>,
    signatures: Vec<(PathBuf, String)>,
}

impl Scope {
    /// The files that [`read`](Self::read) depends on.
    pub fn sources(site: &Site) -> [PathBuf; 3] {
        [site.config(), site.lock(), site.signers()]
    }

    /// A user with no config has the standard guards on.
    pub fn read(site: &Site) -> Result<Self> {
        let [config, lock, signers] = Self::sources(site);
        [&config, &lock].into_iter().try_for_each(|path| site.check(path))?;
        let lock = Lock::read(&lock)?;
        let config = match (files::read_text(&config)?, lock.pins().next()) {
            (Some(text), _) => Config::parse(&config, text)?,
            (None, None) if site.tier == Tier::User => Config::standard(&config)?,
            (None, None) => Config::empty(&config)?,
            (None, Some((name, _))) => bail!(
                "{} is missing, though the lock pins `{name}`; restore it, or delete {} to start afresh",
                config.display(),
                site.lock().display(),
            ),
        };
        let signers = Signers::read(&signers)?;
        Ok(Self {
            site: site.clone(),
            config,
            signers,
            lock,
            modules: Vec::new(),
            signatures: Vec::new(),
        })
    }

    pub fn check_count(&self) -> Result<()> {
        let count = self.config.policies.len();
        let (who, most) = match self.site.tier {
            Tier::Project => ("project", MAX_PROJECT_POLICIES),
            _ => ("config", MAX_POLICIES),
        };
        ensure!(count <= most, "a {who} can have {most} policies, and this one would have {count}");
        Ok(())
    }

    /// The pin of a policy that is not a standard one.
    pub fn pin(&self, name: &str) -> Option<&Pin> {
        let Locked { source, pin } = self.lock.policies.get(name)?;
        pin.as_ref()
            .filter(|_| self.config.policies.get(name).is_none_or(|known| known.source == *source))
    }

    /// What to say of a name that is none of its policies'.
    pub fn lacks(&self, name: &str) -> String {
        format!("no policy is named `{name}` in the {} scope; see `hookcage list`", self.site.tier)
    }

    /// Whether a key's modules may run. A project's signers need no trust, since its modules are caged.
    pub fn accepts(&self, signer: &KeyData) -> bool {
        self.site.tier == Tier::Project || self.signers.name_of(signer).is_some()
    }

    /// A policy's module, if its digest and signature match the lock and its signer is accepted.
    pub fn module(&self, name: &str, instance: &Instance) -> Result<VerifiedModule> {
        if let Some(standard) = standard::find(&instance.source)? {
            return VerifiedModule::standard(standard);
        }
        let pin = self.pin(name).context("the lock does not pin its source")?;
        ensure!(
            self.accepts(&pin.signer),
            "its signer, {}, is not in {}",
            fingerprint(&pin.signer),
            self.site.signers().display(),
        );
        let Candidate { module, .. } = pin.read_from(&self.site)?;
        check_provided(&module.manifest.capabilities)?;
        Ok(module)
    }

    /// Pins a module under `name`, which is in the config.
    pub fn install(&mut self, name: &str, candidate: &Candidate) -> Result<()> {
        let Candidate { module, signature, artifact } = candidate;
        let pin = signature
            .as_ref()
            .map(|signature| Pin::of(module, signature.signer(), artifact.clone()));
        if let (Some(pin), Some(signature)) = (&pin, signature) {
            let [module_file, signature_file] = pin.files_in(&self.site)?;
            self.modules.push((module_file, module.bytes().into()));
            self.signatures.push((signature_file, signature.armoured()?));
            // From the user's store `sync` can restore a project's module with no network.
            let user = Site::user(&self.site.home);
            if self.site.tier == Tier::Project && !pin.files_in(&user)?[1].exists() {
                candidate.store(pin, &user)?;
            }
        }
        let source = self.config.policies[name].source.clone();
        self.lock.policies.insert(name.into(), Locked { source, pin });
        Ok(())
    }

    /// Takes a policy out of the config and the lock, and gives its pin.
    pub fn remove(&mut self, name: &str) -> Result<Option<Pin>> {
        let is_known =
            self.config.policies.contains_key(name) || self.lock.policies.contains_key(name);
        ensure!(is_known, self.lacks(name));
        self.config.remove(name)?;
        Ok(self.lock.policies.remove(name).and_then(|locked| locked.pin))
    }

    /// Writes all the changes, or none. The pin of a policy that the config lacks is kept, since the
    /// user may only have commented it out. Call it under [`Site::exclusive`].
    pub fn save(&mut self) -> Result<()> {
        for (name, instance) in &self.config.policies {
            if instance.is_standard() {
                self.lock
                    .policies
                    .insert(name.clone(), Locked { source: instance.source.clone(), pin: None });
            }
        }
        self.check_signatures_agree()?;
        let ignore = self.site.folder.join(".gitignore");
        let is_new_project =
            self.site.tier == Tier::Project && !ignore.is_symlink() && !ignore.exists();
        // A module that nothing pins does no harm, so these need no journal.
        self.modules.drain(..).try_for_each(|(path, bytes)| files::write(&path, &bytes))?;
        let texts = (self.signatures.drain(..))
            .chain(self.signers.changed())
            .chain(is_new_project.then(|| (ignore, PROJECT_GITIGNORE.into())))
            .chain([
                (self.site.lock(), self.lock.text()?),
                (self.site.config(), self.config.text.clone()),
            ]);
        journal::commit(&self.site.journal(), texts.collect())?;
        self.prune()
    }

    /// The store has one signature for each module.
    fn check_signatures_agree(&self) -> Result<()> {
        let pins = Vec::from_iter(self.lock.pins());
        for (index, (name, pin)) in pins.iter().enumerate() {
            let clashes =
                |(_, other): &&(_, &Pin)| other.sha256 == pin.sha256 && other.signer != pin.signer;
            if let Some((other, _)) = pins[..index].iter().find(clashes) {
                bail!("`{other}` and `{name}` would be the same module, each with another signer");
            }
        }
        Ok(())
    }

    /// A project commits its store, so that holds only what is pinned.
    fn prune(&self) -> Result<()> {
        if self.site.tier != Tier::Project {
            return Ok(());
        }
        self.site.check(&self.site.store())?;
        for entry in fs::read_dir(self.site.store()).into_iter().flatten() {
            let path = entry?.path();
            let digest = path.file_prefix().and_then(|name| name.to_str()).unwrap_or_default();
            if Pin::is_digest(digest) && !self.pins(digest) {
                files::remove(&path)?;
            }
        }
        Ok(())
    }

    /// Deletes the stored module of a pin that has been dropped, unless another policy has it too.
    pub fn discard(&self, dropped: &Pin) -> Result<()> {
        let files = dropped.files_in(&self.site)?;
        files
            .iter()
            .filter(|_| !self.pins(&dropped.sha256))
            .try_for_each(|path| files::remove(path))
    }

    fn pins(&self, sha256: &str) -> bool {
        self.lock.pins().any(|(_, pin)| pin.sha256 == sha256)
    }
}
