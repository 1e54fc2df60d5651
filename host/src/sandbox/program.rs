//! One policy's code, and a run of it.

use std::mem;
use std::sync::{Arc, OnceLock};

use hookcage_contract::{Event, Finding, Needs, Policy, PolicyPre};
use wasmtime::Store;
use wasmtime::component::{Component, Linker};

use super::leftovers::LEFTOVERS;
use super::limits::{self, Fault, Limits};
use super::{
    Access, Effect, Guest, Payload, effects, facts, files, log, payload, session, setup, wasi,
};
use crate::supply::{Import, Linkage};

/// A policy that is ready to run.
#[derive(Clone)]
pub struct Program {
    component: Component,
    linkage: Linkage,
    linked: Arc<OnceLock<PolicyPre<Guest>>>,
    /// Whether its instances are left among the [`LEFTOVERS`].
    lingers: bool,
}

/// All that a policy answers.
pub struct Answer {
    pub findings: Vec<Finding>,
    pub effects: Vec<Effect>,
}

/// How one run went.
pub struct Run<T> {
    pub result: Result<T, Fault>,
    pub fuel: u64,
    /// Its debug lines.
    pub lines: Vec<String>,
    pub access: Access,
}

impl Program {
    pub(super) fn new(component: Component, linkage: Linkage, lingers: bool) -> Self {
        Self { component, linkage, linked: Arc::default(), lingers }
    }

    /// The inner error is the policy's objection to its settings.
    pub fn check_settings(
        &self,
        settings: &str,
        most_fuel: Option<u64>,
    ) -> Run<Result<Option<Needs>, String>> {
        let access = Access { most_fuel, ..Access::default() };
        self.run(settings.len(), &Arc::default(), access, |policy, store| {
            let answer =
                policy.hookcage_policy_guard().call_check_settings(&mut *store, settings)?;
            Ok(answer.map(|()| store.data_mut().needs.take()))
        })
    }

    pub fn evaluate(
        &self,
        settings: &str,
        access: Access,
        event: &Event,
        payload: &Arc<Payload>,
    ) -> Run<Answer> {
        self.run(settings.len() + input_size(event, payload), payload, access, |policy, store| {
            let findings =
                policy.hookcage_policy_guard().call_evaluate(&mut *store, settings, event)?;
            let effects = mem::take(&mut store.data_mut().effects);
            let rules = findings.iter().map(|finding| &finding.rule);
            for rule in rules.chain(effects.iter().map(|effect| &effect.rule)) {
                hookcage_manifest::check_name(rule).map_err(Fault::BadRule)?;
            }
            Ok(Answer { findings, effects })
        })
    }

    /// Whether its answer can depend on earlier calls, or on what a command says.
    pub fn has_history(&self) -> bool {
        self.linkage
            .imports
            .iter()
            .any(|import| matches!(import, Import::State | Import::Commands | Import::Transcript))
    }

    fn linked(&self) -> wasmtime::Result<&PolicyPre<Guest>> {
        if let Some(linked) = self.linked.get() {
            return Ok(linked);
        }
        let mut linker = Linker::new(self.component.engine());
        self.linkage.imports.iter().try_for_each(|import| link(*import, &mut linker))?;
        let linked = PolicyPre::new(linker.instantiate_pre(&self.component)?)?;
        Ok(self.linked.get_or_init(|| linked))
    }

    fn run<T>(
        &self,
        input_bytes: usize,
        payload: &Arc<Payload>,
        access: Access,
        call: impl FnOnce(&Policy, &mut Store<Guest>) -> wasmtime::Result<T>,
    ) -> Run<T> {
        if self.lingers {
            LEFTOVERS.make_room();
        }
        let engine = self.component.engine();
        let has_wasi = self.linkage.imports.contains(&Import::Wasi);
        let guest = Guest {
            limits: Limits::new(input_bytes, has_wasi || self.linkage.is_nested, access.most_fuel),
            payload: payload.clone(),
            access,
            effects: Vec::new(),
            said: 0,
            lines: Vec::new(),
            needs: None,
            wasi: None,
        };
        let mut store = Store::new(engine, guest);
        let run = || {
            let runtime = has_wasi.then(wasi::runtime).transpose()?;
            let _entered = runtime.as_ref().map(tokio::runtime::Runtime::enter);
            limits::apply(&mut store)?;
            let policy = self.linked()?.instantiate(&mut store)?;
            call(&policy, &mut store)
        };
        let result = run();
        let fuel_left = store.get_fuel().unwrap_or_default();
        let Guest { limits, access, lines, .. } = store.data_mut();
        let (limits, access, lines) = (*limits, mem::take(access), mem::take(lines));
        if self.lingers {
            LEFTOVERS.add((store, self.clone()), limits.memory_used());
        }
        let result = result.map_err(|error| Fault::explain(error, &limits));
        Run { result, fuel: limits.used(fuel_left), lines, access }
    }
}

/// In bytes, without a policy's settings.
pub fn input_size(event: &Event, payload: &Payload) -> usize {
    payload.size() + limits::size_of_actions(event)
}

fn link(import: Import, linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    match import {
        Import::Payload => payload::link(linker),
        Import::Log => log::link(linker),
        Import::Setup => setup::link(linker),
        Import::RuleFiles => setup::link_rule_files(linker),
        Import::Facts => facts::link(linker),
        Import::Files => files::link(linker),
        Import::Rewrite => effects::link_rewrite(linker),
        Import::Steer => effects::link_steer(linker),
        Import::Allow => effects::link_allow(linker),
        Import::Transcript => session::link_transcript(linker),
        Import::State => session::link_state(linker),
        Import::Commands => session::link_commands(linker),
        Import::Wasi => wasi::link(linker),
    }
}
