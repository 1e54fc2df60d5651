//! Compiles each module at most once, and keeps the cache tidy.

use std::cell::{Cell, RefCell};
use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::File;

use anyhow::{Result, anyhow, bail, ensure};

use super::{FOR_PROJECT, Stored, file_of};
use crate::cache::Cache;
use crate::sandbox::{self, CPU_SECONDS, Code, CompileError, Program, Sandbox};
use crate::site::{Site, Tier};
use crate::supply::{Oversight, VerifiedModule};
use crate::{advice, files, journal};

/// Ends the name of the record of why a module does not compile.
const FAILED: &str = "-failed";

/// The processor time for a project's module while a call waits. After one has failed the project is
/// broken anyway, so no other is begun.
const PROJECT_SECONDS: u64 = 5;

/// The right to change a scope's files and its part of the cache. One process has it at a time.
pub struct Workshop<'a> {
    pub(super) site: &'a Site,
    sandbox: &'a Sandbox,
    engine: u64,
    /// Where it cannot be written, what it lacks is compiled in memory.
    cache: Option<Cache>,
    exclusive: Result<File>,
    /// Whether it is a project's, and a call is waiting.
    pub(super) is_hurried: bool,
    has_failed: Cell<bool>,
    /// By digest, each with its name in the cache.
    loaded: RefCell<BTreeMap<String, (String, Code)>>,
}

impl<'a> Workshop<'a> {
    pub fn enter(site: &'a Site, sandbox: &'a Sandbox) -> Result<Self> {
        Self::with(site, sandbox, site.exclusive())
    }

    /// The same without the right, so that it writes nothing.
    pub fn for_a_look(site: &'a Site, sandbox: &'a Sandbox) -> Result<Self> {
        Self::with(site, sandbox, Err(anyhow!("this command only looks")))
    }

    fn with(site: &'a Site, sandbox: &'a Sandbox, exclusive: Result<File>) -> Result<Self> {
        let cache = match exclusive {
            Ok(_) => journal::recover(&site.journal()).map(|()| Cache::create(site))?,
            Err(_) => Cache::open(site),
        };
        Ok(Self {
            site,
            sandbox,
            engine: sandbox::engine_id()?,
            cache,
            exclusive,
            is_hurried: false,
            has_failed: Cell::new(false),
            loaded: RefCell::default(),
        })
    }

    /// The same for a command of the user's, which also tries again the modules that did not compile.
    pub fn for_a_command(site: &'a Site, sandbox: &'a Sandbox) -> Result<Self> {
        let workshop = Self::enter(site, sandbox)?;
        if let Some(cache) = workshop.writable() {
            cache.remove_where(|name, _| name.ends_with(FAILED) && workshop.owns(name));
        }
        Ok(workshop)
    }

    /// The same for a command that changes the scope, which it must not do without the lock.
    pub fn for_a_change(site: &'a Site, sandbox: &'a Sandbox) -> Result<Self> {
        // A fault in these would otherwise show only once the change is made.
        Oversight::of(site)?;
        let workshop = Self::for_a_command(site, sandbox)?;
        match workshop.exclusive {
            Ok(_) => Ok(workshop),
            Err(error) => Err(error),
        }
    }

    /// Keeps a project from holding a call up for long.
    pub(super) fn for_a_call(self) -> Self {
        Self { is_hurried: self.site.tier == Tier::Project, ..self }
    }

    /// Loads a module's code, and gives its name in the cache too.
    pub(super) fn program(&self, module: &VerifiedModule) -> Result<(String, Program)> {
        let mut loaded = self.loaded.borrow_mut();
        let (name, code) = match loaded.entry(module.component.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(self.code(module)?),
        };
        Ok((name.clone(), code.program(module.linkage.clone())))
    }

    fn code(&self, module: &VerifiedModule) -> Result<(String, Code)> {
        let shared = format!("{}-{:016x}", module.component, self.engine);
        let own = if self.site.tier == Tier::Project {
            format!("{FOR_PROJECT}{shared}")
        } else {
            shared.clone()
        };
        for name in [&shared, &own] {
            if let Some(file) = self.cache.as_ref().and_then(|cache| cache.get(name))
                && let Ok(code) = self.sandbox.map(&file)
            {
                return Ok((name.clone(), code));
            }
        }
        let code = self.compile(module, &own).inspect_err(|_| self.has_failed.set(true))?;
        Ok((own, code))
    }

    fn compile(&self, module: &VerifiedModule, name: &str) -> Result<Code> {
        let failure = format!("{name}{FAILED}");
        if let Some(cause) = self.cache.as_ref().and_then(|cache| cache.read(&failure)) {
            bail!(CompileError::Module(String::from_utf8_lossy(&cause).into()));
        }
        ensure!(
            !(self.is_hurried && self.has_failed.get()),
            "it is not compiled, since another has failed to be"
        );
        let compiled =
            sandbox::compile(module, if self.is_hurried { PROJECT_SECONDS } else { CPU_SECONDS });
        if let Some(cache) = self.writable() {
            // Without it the next call is only slower.
            let _ = match &compiled {
                Ok(compiled) => cache.put(name, compiled.bytes()),
                Err(CompileError::Module(cause)) => cache.put(&failure, cause.as_bytes()),
                Err(CompileError::Machine(_)) => Ok(()),
            };
        }
        self.sandbox.load(&compiled?)
    }

    /// Replaces the cached plan. Code that it does not name goes, though a project's only when old,
    /// since another project or branch may have it.
    pub(super) fn keep(&self, plan: Option<&Stored>) -> Result<()> {
        let Some(cache) = self.writable() else { return Ok(()) };
        cache.forget(&file_of(self.site));
        if let Some(plan) = plan {
            cache.remove_where(|name, path| {
                self.owns(name)
                    && plan.entries.iter().all(|entry| entry.code != name)
                    && (self.site.tier != Tier::Project || files::is_old(path))
            });
            // Without it the next call is only slower.
            if cache.put(&file_of(self.site), &postcard::to_vec(plan)?).is_ok() {
                // The binary may be new.
                advice::gather_code();
            }
        }
        Ok(())
    }

    fn writable(&self) -> Option<&Cache> {
        self.cache.as_ref().filter(|_| self.exclusive.is_ok())
    }

    /// The user and their projects share a folder. A name with a dot is a file still being written.
    fn owns(&self, name: &str) -> bool {
        !name.starts_with('.') && name.starts_with(FOR_PROJECT) == (self.site.tier == Tier::Project)
    }
}
