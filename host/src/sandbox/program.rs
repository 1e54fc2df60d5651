//! One policy's code, and a run of it.

use std::borrow::Cow;
use std::mem;
use std::sync::{Arc, OnceLock};

use hookcage_contract::{Event, Finding, Needs, Policy, PolicyPre};
use wasmtime::Store;
use wasmtime::component::Component;

use super::limits::{self, Fault, Limits};
use super::link::linker;
use super::{Access, Effect, Guest, Payload, wasi};
use crate::supply::{Import, Linkage};
use crate::threads::is_address_space_limited;

/// Bytes of linear memory past which an instance is freed at once. A standard policy starts with 1.4 MB.
const MOST_MEMORY_LEFT: usize = 2 << 20;

/// A loaded component, which all the policies that it holds share.
#[derive(Clone)]
pub struct Code {
    component: Component,
    linked: Arc<OnceLock<PolicyPre<Guest>>>,
}

impl Code {
    pub(super) fn new(component: Component) -> Self {
        Self { component, linked: Arc::default() }
    }

    pub fn program(&self, linkage: Linkage) -> Program {
        Program { code: self.clone(), linkage }
    }
}

/// A policy that is ready to run.
#[derive(Clone)]
pub struct Program {
    code: Code,
    linkage: Linkage,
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
    /// The inner error is the policy's objection to its settings.
    pub fn check_settings(
        &self,
        settings: &str,
        most_fuel: Option<u64>,
    ) -> Run<Result<Option<Needs>, String>> {
        let access = Access { most_fuel, ..Access::default() };
        self.run(settings.len(), &Arc::default(), access, |policy, store| {
            let guard = policy.hookcage_policy_guard();
            let answer = guard.call_check_settings(&mut *store, &self.addressed(settings))?;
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
            let guard = policy.hookcage_policy_guard();
            let findings = guard.call_evaluate(&mut *store, &self.addressed(settings), event)?;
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
            .granted
            .iter()
            .any(|import| matches!(import, Import::State | Import::Commands | Import::Transcript))
    }

    /// A bundle is told which of its policies the settings are for.
    fn addressed<'a>(&self, settings: &'a str) -> Cow<'a, str> {
        let member = self.linkage.member.as_ref();
        member.map_or(settings.into(), |name| format!("{name} {settings}").into())
    }

    fn linked(&self) -> wasmtime::Result<&PolicyPre<Guest>> {
        let Code { component, linked } = &self.code;
        if let Some(linked) = linked.get() {
            return Ok(linked);
        }
        let linker = linker(component.engine(), &self.linkage.imports)?;
        let made = PolicyPre::new(linker.instantiate_pre(component)?)?;
        Ok(linked.get_or_init(|| made))
    }

    fn run<T>(
        &self,
        input_bytes: usize,
        payload: &Arc<Payload>,
        access: Access,
        call: impl FnOnce(&Policy, &mut Store<Guest>) -> wasmtime::Result<T>,
    ) -> Run<T> {
        let engine = self.code.component.engine();
        let has_wasi = self.linkage.imports.contains(&Import::Wasi);
        let limits = Limits::new(input_bytes, has_wasi || self.linkage.is_nested, access.most_fuel);
        let guest = Guest::new(limits, self.linkage.granted.clone(), payload.clone(), access);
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
        if access.is_near_exit
            && limits.memory_used() <= MOST_MEMORY_LEFT
            && !is_address_space_limited()
        {
            mem::forget((store, self.code.clone()));
        }
        let result = result.map_err(|error| Fault::explain(error, &limits));
        Run { result, fuel: limits.used(fuel_left), lines, access }
    }
}

/// In bytes, without a policy's settings.
pub fn input_size(event: &Event, payload: &Payload) -> usize {
    payload.size() + limits::size_of_actions(event)
}
