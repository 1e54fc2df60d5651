//! Makes the plan: verifies, compiles and checks each policy.

use std::fs::File;

use anyhow::{Result, anyhow, bail};
use hookcage_manifest::{CONVERSATION, EventKind, READ, REWRITE, Wants};

use super::{Entry, FILE, Setup, Sources, Step, Stored, binary_stamp};
use crate::cache::Cache;
use crate::home::Home;
use crate::sandbox::{self, CompileError, Program, Sandbox};
use crate::supply::{Instance, Scope, VerifiedModule, hint};

/// Ends the name of the record of why a module does not compile.
const FAILED: &str = "-failed";

/// The right to change the user's files and the cache. One process has it at a time.
pub struct Workshop<'a> {
    home: &'a Home,
    sandbox: &'a Sandbox,
    engine: u64,
    /// `None` where the data folder cannot be written. Then everything is compiled in memory.
    cache: Option<Cache>,
    _exclusive: Option<File>,
}

impl<'a> Workshop<'a> {
    pub fn enter(home: &'a Home, sandbox: &'a Sandbox) -> Result<Self> {
        let exclusive = home.exclusive().ok();
        let cache = exclusive.as_ref().and_then(|_| Cache::create(home));
        Ok(Self { home, sandbox, engine: sandbox::engine_id()?, cache, _exclusive: exclusive })
    }

    /// Makes the plan, and caches it if every policy is sound.
    pub fn build(&self) -> Result<Vec<(Option<Wants>, Step)>> {
        let (binary, mut sources) = (binary_stamp(), Sources::default());
        sources.stamp(Scope::sources(self.home));
        let scope = Scope::read(self.home)?;
        sources.stamp(scope.module_sources());
        let (mut entries, mut steps) = (Vec::new(), Vec::new());
        for (name, instance) in &scope.config.policies {
            let setup = Setup {
                settings: serde_json::to_string(&instance.settings)?,
                readable: Vec::new(),
                rewrites: instance.grant.iter().any(|grant| grant == REWRITE),
                tuning: instance.tuning(),
            };
            let (wants, setup, program) = match self.entry(&scope, name, instance, &setup) {
                Ok((entry, program)) => {
                    let Entry { wants, setup, .. } = entries.push_mut(entry);
                    (Some(wants.clone()), setup.clone(), Ok(program))
                }
                Err(error) => (wants_when_broken(instance), setup, Err(format!("{error:#}"))),
            };
            steps.push((wants, Step { name: name.clone(), setup, program }));
        }
        if let Some(cache) = &self.cache {
            cache.forget(FILE);
            if entries.len() == steps.len() {
                cache.remove_where(|name| entries.iter().all(|entry| entry.code != name));
                // Without it the next call is only slower.
                let _ =
                    cache.put(FILE, &postcard::to_stdvec(&Stored { binary, sources, entries })?);
            }
        }
        Ok(steps)
    }

    fn entry(
        &self,
        scope: &Scope,
        name: &str,
        instance: &Instance,
        setup: &Setup,
    ) -> Result<(Entry, Program)> {
        let reinstall = |error| {
            anyhow!(
                "{error:#}. The user can install it again with `hookcage add`, or run `hookcage remove {name}`"
            )
        };
        let module = scope.module(name, instance).map_err(reinstall)?;
        let program = self.program(&module).map_err(reinstall)?;
        scope.config.check_rules(name, &module.manifest)?;
        check_settings(&program, &setup.settings, |cause| {
            let place = scope
                .config
                .place_of(name, &["settings", hint::culprit(cause).unwrap_or_default()]);
            format!("The user can fix [policies.{name}.settings] in {place}")
        })?;
        // All that it asks for is granted, and a wider grant gives it no more.
        let globs = module.manifest.capabilities.iter().filter_map(|name| name.strip_prefix(READ));
        let readable = globs.filter_map(|glob| String::from(glob).try_into().ok()).collect();
        let entry = Entry {
            name: name.into(),
            setup: Setup { readable, ..setup.clone() },
            wants: module.manifest.wants.clone(),
            links: module.links,
            code: self.code_name(&module),
        };
        Ok((entry, program))
    }

    /// Has the modules that failed to compile tried again.
    pub fn forget_failures(&self) {
        if let Some(cache) = &self.cache {
            cache.remove_where(|name| name.ends_with(FAILED));
        }
    }

    /// Shows that a module compiles and takes these settings.
    pub fn try_out(&self, module: &VerifiedModule, instance: &Instance) -> Result<()> {
        check_settings(&self.program(module)?, &serde_json::to_string(&instance.settings)?, |_| {
            "Give settings with `--set KEY=VALUE`".into()
        })
    }

    /// Loads a module's code, which is compiled at most once.
    fn program(&self, module: &VerifiedModule) -> Result<Program> {
        let code = self.code_name(module);
        let failure = format!("{code}{FAILED}");
        if let Some(cache) = &self.cache {
            if let Some(program) =
                cache.get(&code).and_then(|code| self.sandbox.map(&code, module.links).ok())
            {
                return Ok(program);
            }
            if let Some(cause) = cache.read(&failure) {
                bail!(CompileError::Module(String::from_utf8_lossy(&cause).into()));
            }
        }
        let compiled = sandbox::compile(module);
        if let Some(cache) = &self.cache {
            // Without it the next call is only slower.
            let _ = match &compiled {
                Ok(compiled) => cache.put(&code, compiled.bytes()),
                Err(CompileError::Module(cause)) => cache.put(&failure, cause.as_bytes()),
                Err(CompileError::Machine(_)) => Ok(()),
            };
        }
        self.sandbox.load(&compiled?, module.links)
    }

    fn code_name(&self, module: &VerifiedModule) -> String {
        format!("{}-{:016x}", module.sha256, self.engine)
    }
}

/// A broken policy's manifest cannot be trusted, so it fails on all that it may have been shown. One
/// that only sees tools is also reported where the user is sure to be looking.
fn wants_when_broken(instance: &Instance) -> Option<Wants> {
    let events = vec![EventKind::PreTool, EventKind::Prompt, EventKind::SessionStart];
    let sees_all = instance.grant.iter().any(|name| name == CONVERSATION);
    (!sees_all).then(|| Wants { events, ..Wants::default() })
}

fn check_settings(program: &Program, settings: &str, fix: impl Fn(&str) -> String) -> Result<()> {
    program.check_settings(settings)?.map_err(|cause| {
        let cause = crate::terminal::one_line(&cause);
        anyhow!("it refuses its settings: {}. {}", hint::with_nearest(&cause), fix(&cause))
    })
}
