//! A scope's copies of the modules that it pins, each with its signature.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Candidate, Module, Pin, Signature};
use crate::files;
use crate::site::Site;

impl Pin {
    /// Where a site's store has the module and its signature.
    pub fn files_in(&self, site: &Site) -> Result<[PathBuf; 2]> {
        let module = site.module(&self.sha256);
        let signature = Signature::path(&module);
        site.check(&module).and(site.check(&signature)).map(|()| [module, signature])
    }

    /// The module from a site's store, if it is all that the pin says.
    pub fn read_from(&self, site: &Site) -> Result<Candidate> {
        let [path, _] = self.files_in(site)?;
        let module = Module::read_pinned(&path, Some(&self.sha256))?;
        let signature = Signature::read(&path)?;
        let module = module.verify(&signature, &self.signer)?;
        self.check(&module)?;
        Ok(Candidate { module, signature: Some(signature), artifact: self.artifact.clone() })
    }

    pub fn check(&self, module: &Module) -> Result<()> {
        let (theirs, ours) = (&module.sha256, &self.sha256);
        ensure!(theirs == ours, "its SHA-256 digest is {theirs}, and the lock pins {ours}");
        ensure!(
            Self::of(module, &self.signer, self.artifact.clone()) == *self,
            "its version or capabilities are not those in the lock"
        );
        Ok(())
    }
}

impl Candidate {
    /// Puts it in a site's store, where `pin` looks for it.
    pub fn store(&self, pin: &Pin, site: &Site) -> Result<()> {
        let [module, signature] = pin.files_in(site)?;
        files::write(&module, self.module.bytes())?;
        self.signature
            .iter()
            .try_for_each(|found| files::write(&signature, found.armoured()?.as_bytes()))
    }
}
