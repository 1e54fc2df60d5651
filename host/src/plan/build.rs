//! Makes the plan: verifies, admits, compiles and checks each policy.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use hookcage_contract::Needs;
use hookcage_manifest::{CONVERSATION, EventKind, REWRITE, Wants};

use super::{Built, Entry, General, Off, Route, Setup, Sources, Step, Stored, Workshop};
use crate::binary;
use crate::named::Command;
use crate::sandbox::{self, Program};
use crate::site::Tier;
use crate::supply::{
    Admission, Instance, Oversight, Request, Scope, VerifiedModule, check_grants, commands_in,
    globs_in, hint, rule_files_in, standard,
};

enum Outcome {
    On(Box<Entry>, Program),
    Off(String),
}

impl Workshop<'_> {
    /// Makes the plan, and caches it if every policy is sound.
    pub fn build(&self) -> Result<Built> {
        let site = self.site;
        let (sources, entries, off, general) = Default::default();
        let mut plan = Stored { binary: binary::stamp(), sources, entries, off, general };
        // The store's own stamp tells when a module is deleted or replaced.
        plan.sources.stamp(Scope::sources(site).into_iter().chain([site.store()]));
        plan.sources.stamp(site.root().into_iter().flat_map(|_| Oversight::sources(&site.home)));
        let oversight = Oversight::of(site)?;
        if oversight.as_ref().is_some_and(Oversight::ignores) {
            self.keep(Some(&plan))?;
            return Ok(Built { is_ignored: true, ..Built::default() });
        }
        let scope = Scope::read(site)?;
        scope.check_count()?;
        plan.general =
            General { log: scope.config.log, ignore: scope.config.projects.ignore.clone() };

        let mut steps = Vec::new();
        for (name, instance) in &scope.config.policies {
            let setup = self.setup(instance)?;
            let (route, setup, program) = match self.entry(&scope, oversight.as_ref(), name, &setup)
            {
                Ok(Outcome::On(entry, program)) => {
                    let Entry { route, setup, .. } = plan.entries.push_mut(*entry);
                    (Some(route.clone()), setup.clone(), Ok(program))
                }
                Ok(Outcome::Off(why)) => {
                    plan.off.push(Off { name: name.clone(), why });
                    continue;
                }
                Err(error) => {
                    (self.route_when_broken(&scope, name), setup, Err(format!("{error:#}")))
                }
            };
            steps.push((route, Step { name: name.clone(), setup, program }));
        }
        self.keep((plan.entries.len() == steps.len()).then_some(&plan))?;
        Ok(Built { steps, off: plan.off, general: plan.general, is_ignored: false })
    }

    fn entry(
        &self,
        scope: &Scope,
        oversight: Option<&Oversight>,
        name: &str,
        setup: &Setup,
    ) -> Result<Outcome> {
        let (instance, tier) = (&scope.config.policies[name], self.site.tier);
        let reinstall = |error: anyhow::Error| match (tier, tier.flag()) {
            (Tier::Project, _) => error,
            (_, flag) => anyhow!(
                "{error:#}. The user can restore it with `hookcage sync{flag}`, install it again with \
                 `hookcage add{flag}`, or run `hookcage remove {name}{flag}`"
            ),
        };
        standard::find(&instance.source)
            .with_context(|| scope.config.place_of(name, &["source"]))?;
        let mut stored = Sources::default();
        if let Some(pin) = scope.pin(name) {
            stored.stamp(pin.files_in(self.site)?);
        }
        let module = scope.module(name, instance).map_err(reinstall)?;
        let capabilities = &module.manifest.capabilities;
        let admission = match oversight {
            Some(oversight) => {
                oversight.admit(scope, name, &Request::of(scope, instance, &module)?)?
            }
            None => {
                check_grants(capabilities, &instance.grant).map_err(reinstall)?;
                let command = |name: &String| Ok((name.clone(), scope.config.command(name)?));
                let names = commands_in(capabilities, &instance.settings);
                Admission::On(names.iter().map(command).collect::<Result<_>>()?)
            }
        };
        let check = || {
            let (code, program) = self.program(&module).map_err(reinstall)?;
            scope.config.check_rules(name, &module.manifest)?;
            let needs = self.check_settings(&program, &setup.settings, |cause| {
                let key = hint::culprit(cause).unwrap_or_default();
                let place = scope.config.place_of(name, &["settings", key]);
                format!("The user can fix [policies.{name}.settings] in {place}")
            })?;
            anyhow::Ok((code, program, needs))
        };
        let commands = match admission {
            Admission::On(commands) => commands,
            // A command also checks what is off, so that a fault shows before the user switches it on.
            Admission::Off(why) if !self.is_hurried => return check().map(|_| Outcome::Off(why)),
            Admission::Off(why) => return Ok(Outcome::Off(why)),
        };
        let (code, program, needs) = check()?;
        check_reliances(scope, needs.as_ref(), &commands)?;
        let entry = Entry {
            name: name.into(),
            setup: Setup { commands, ..setup.clone().of(&module) },
            route: Route::new(module.manifest.wants.clone(), needs.as_ref())?,
            linkage: module.linkage.clone(),
            code,
            stored,
        };
        Ok(Outcome::On(Box::new(entry), program))
    }

    fn setup(&self, instance: &Instance) -> Result<Setup> {
        Ok(Setup {
            settings: serde_json::to_string(&instance.settings)?,
            rewrites: self.is_granted(instance, REWRITE),
            tuning: instance.tuning(),
            ..Setup::default()
        })
    }

    /// Shows that a module compiles and takes the settings of the policy `name`. Its plan has no commands.
    pub fn try_out(&self, scope: &Scope, name: &str, module: &VerifiedModule) -> Result<Built> {
        let setup = self.setup(&scope.config.policies[name])?.of(module);
        scope.config.check_rules(name, &module.manifest)?;
        let (_, program) = self.program(module)?;
        let needs = self.check_settings(&program, &setup.settings, |_| {
            format!(
                "Give each setting as `--set KEY=text` or `--set 'KEY=[\"a\", \"b\"]'`, or in {}",
                self.site.config().display()
            )
        })?;
        check_reliances(scope, needs.as_ref(), &BTreeMap::new())?;
        let route = Route::new(module.manifest.wants.clone(), needs.as_ref())?;
        let step = Step { name: name.into(), setup, program: Ok(program) };
        Ok(Built { steps: vec![(Some(route), step)], ..Built::default() })
    }

    fn check_settings(
        &self,
        program: &Program,
        settings: &str,
        fix: impl Fn(&str) -> String,
    ) -> Result<Option<Needs>> {
        // A project's settings buy it no more fuel.
        let most_fuel = self.site.root().map(|_| sandbox::fuel_for(0));
        program.check_settings(settings, most_fuel).result?.map_err(|cause| {
            let cause = crate::terminal::one_line(&crate::terminal::shortened(&cause, 1000));
            anyhow!("it refuses its settings: {}. {}", hint::with_nearest(&cause), fix(&cause))
        })
    }

    /// A broken policy fails on all that it may have been shown, and is also reported where the user
    /// is sure to be looking. Only a manifest that is still sound can show that it never sees a tool.
    fn route_when_broken(&self, scope: &Scope, name: &str) -> Option<Route> {
        let instance = &scope.config.policies[name];
        let mut events =
            match scope.module(name, instance).map(|module| module.manifest.wants.events.clone()) {
                Ok(own) if !own.contains(&EventKind::PreTool) => own,
                _ if self.is_granted(instance, CONVERSATION) => return None,
                _ => vec![EventKind::PreTool],
            };
        events.extend([EventKind::Prompt, EventKind::SessionStart]);
        Route::new(Wants { events, ..Wants::default() }, None).ok()
    }

    fn is_granted(&self, instance: &Instance, capability: &str) -> bool {
        self.site.tier != Tier::Project && instance.grant.iter().any(|name| name == capability)
    }
}

impl Setup {
    /// All that the module asks for is granted, and a wider grant gives it no more.
    fn of(self, module: &VerifiedModule) -> Self {
        let capabilities = &module.manifest.capabilities;
        Self {
            sha256: module.sha256.clone(),
            readable: globs_in(capabilities),
            rule_files: rule_files_in(capabilities),
            has_capabilities: !capabilities.is_empty(),
            ..self
        }
    }
}

/// Checks the commands that are `settled`, and otherwise those that the scope itself defines.
fn check_reliances(
    scope: &Scope,
    needs: Option<&Needs>,
    settled: &BTreeMap<String, Command>,
) -> Result<()> {
    needs.iter().flat_map(|needs| &needs.reliances).try_for_each(|reliance| {
        let name = &reliance.command;
        let found = settled.get(name).map(|command| &command.definition);
        (found.or(scope.config.commands.get(name)))
            .map_or(Ok(()), |definition| definition.check_reliance(reliance))
            .with_context(|| scope.config.place_of_command(name))
    })
}
