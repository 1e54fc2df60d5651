//! Runs a policy in wasmtime, in a fresh instance, under limits, with only its grants linked in.

mod compile;
mod effects;
mod facts;
mod files;
mod limits;
mod log;
mod payload;
mod session;
mod setup;
mod wasi;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
pub use compile::{
    COMPILE_COMMAND, CPU_SECONDS, CompileError, Compiled, compile, compile_from_stdin, engine_id,
};
pub use effects::{Effect, What};
pub use files::Readable;
use hookcage_contract::{Event, Finding, Needs, Policy, PolicyPre};
use limits::Limits;
pub use limits::{Fault, fuel_for};
pub use payload::{Payload, Places};
use rustix::process::{Resource, getrlimit};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, Store, WasmBacktraceDetails};

use crate::cache::Sealed;
use crate::named::Runner;
use crate::rule_files::RuleFile;
use crate::supply::{Import, Linkage};
use crate::{audit, state};

/// What one run of a policy can reach, and what it has left there.
#[derive(Default)]
pub struct Access {
    pub readable: Readable,
    pub state: state::Store,
    pub commands: Runner,
    pub rule_files: Vec<RuleFile>,
    pub log: audit::Settings,
    /// What is left of its scope's fuel, if that is limited.
    pub most_fuel: Option<u64>,
}

/// What the host keeps for one instance.
struct Guest {
    limits: Limits,
    payload: Arc<Payload>,
    access: Access,
    effects: Vec<Effect>,
    /// The bytes of the effects that go into the reply.
    said: usize,
    lines: Vec<String>,
    needs: Option<Needs>,
    /// Made on the first WASI call.
    wasi: Option<Box<wasi::Context>>,
}

/// The settings that compiled code depends on, shared by the compiler and the sandbox.
fn config() -> Config {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .max_wasm_stack(limits::STACK)
        .relaxed_simd_deterministic(true)
        .wasm_memory64(false)
        .wasm_backtrace_max_frames(None)
        // It would otherwise follow a variable, which a project can set.
        .wasm_backtrace_details(WasmBacktraceDetails::Disable)
        .generate_address_map(false)
        .native_unwind_info(false);
    // Under `ulimit -v` there may be no room to reserve 4 GiB for a memory, so the code checks bounds.
    if getrlimit(Resource::As).current.is_some() {
        config.memory_reservation(0).memory_reservation_for_growth(16 << 20).memory_guard_size(0);
    }
    config
}

/// Loads compiled policies. A call that no policy wants never starts its engine.
#[derive(Default)]
pub struct Sandbox(OnceLock<Engine>);

#[expect(unsafe_code, reason = "wasmtime trusts the compiled code that it is given")]
impl Sandbox {
    /// One that keeps memory mapped for this many threads. It starts later, and each run far sooner.
    pub fn pooled(threads: u32) -> Result<Self> {
        let engine = Engine::new(
            config().enable_compiler(false).allocation_strategy(limits::pool(threads)),
        )?;
        Ok(Self(engine.into()))
    }

    fn engine(&self) -> Result<&Engine> {
        if let Some(engine) = self.0.get() {
            return Ok(engine);
        }
        let engine = Engine::new(config().enable_compiler(false))?;
        Ok(self.0.get_or_init(|| engine))
    }

    /// Maps code from the cache.
    pub fn map(&self, code: &Sealed, linkage: Linkage) -> Result<Program> {
        // SAFETY: the seal shows that the file is what `compile` made. The cache replaces its files
        // by renaming, so a mapping never changes.
        let component = unsafe { Component::deserialize_file(self.engine()?, code.path()) }?;
        Ok(Program { component, linkage, linked: Arc::default() })
    }

    /// Loads code that has just been compiled.
    pub fn load(&self, code: &Compiled, linkage: Linkage) -> Result<Program> {
        // SAFETY: only `compile` makes a `Compiled`.
        let component = unsafe { Component::deserialize(self.engine()?, code.bytes()) }?;
        Ok(Program { component, linkage, linked: Arc::default() })
    }
}

/// A policy that is ready to run.
#[derive(Clone)]
pub struct Program {
    component: Component,
    linkage: Linkage,
    linked: Arc<OnceLock<PolicyPre<Guest>>>,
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
            let effects = std::mem::take(&mut store.data_mut().effects);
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
        let Guest { limits, access, lines, .. } = store.into_data();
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
