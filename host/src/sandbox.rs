//! Runs a policy in wasmtime, in a fresh instance, under limits, with nothing of the host linked in.

mod capabilities;
mod compile;
mod limits;
mod payload;
mod wasi;

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::Result;
pub use compile::{
    COMPILE_COMMAND, CompileError, Compiled, compile, compile_from_stdin, engine_id,
};
use hookcage_contract::{Event, Finding, Policy};
use hookcage_matching::Glob;
pub use limits::Fault;
use limits::Limits;
pub use payload::{Payload, Places};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, Store};

use crate::cache::Sealed;
use crate::output::Replacement;
use crate::supply::Links;

/// What the host keeps for one instance.
struct Guest {
    limits: Limits,
    payload: Arc<Payload>,
    /// The files that it may read.
    readable: Vec<Glob>,
    replacements: Vec<Replacement>,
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
        .generate_address_map(false)
        .native_unwind_info(false);
    config
}

/// Loads compiled policies. A call that no policy wants never starts its engine.
#[derive(Default)]
pub struct Sandbox(OnceCell<Engine>);

#[expect(unsafe_code, reason = "wasmtime trusts the compiled code that it is given")]
impl Sandbox {
    fn engine(&self) -> Result<&Engine> {
        if let Some(engine) = self.0.get() {
            return Ok(engine);
        }
        let engine = Engine::new(config().enable_compiler(false))?;
        Ok(self.0.get_or_init(|| engine))
    }

    /// Maps code from the cache.
    pub fn map(&self, code: &Sealed, links: Links) -> Result<Program> {
        // SAFETY: the seal shows that the file is what `compile` made. The cache replaces its files
        // by renaming, so a mapping never changes.
        let component = unsafe { Component::deserialize_file(self.engine()?, code.path()) }?;
        Ok(Program { component, links })
    }

    /// Loads code that has just been compiled.
    pub fn load(&self, code: &Compiled, links: Links) -> Result<Program> {
        // SAFETY: only `compile` makes a `Compiled`.
        let component = unsafe { Component::deserialize(self.engine()?, code.bytes()) }?;
        Ok(Program { component, links })
    }
}

/// A policy that is ready to run.
pub struct Program {
    component: Component,
    links: Links,
}

/// All that a policy answers.
pub struct Answer {
    pub findings: Vec<Finding>,
    pub replacements: Vec<Replacement>,
}

impl Program {
    /// The inner error is the policy's objection to its settings.
    pub fn check_settings(&self, settings: &str) -> Result<Result<(), String>, Fault> {
        self.run(Limits::new(settings.len(), self.links), &Arc::default(), &[], |policy, store| {
            policy.hookcage_policy_guard().call_check_settings(store, settings)
        })
    }

    pub fn evaluate(
        &self,
        settings: &str,
        readable: &[Glob],
        event: &Event,
        payload: &Arc<Payload>,
    ) -> Result<Answer, Fault> {
        let limits = Limits::new(
            settings.len() + payload.size() + limits::size_of_actions(event),
            self.links,
        );
        let answer = self.run(limits, payload, readable, |policy, store| {
            let findings =
                policy.hookcage_policy_guard().call_evaluate(&mut *store, settings, event)?;
            Ok(Answer {
                findings,
                replacements: std::mem::take(&mut store.data_mut().replacements),
            })
        })?;
        for finding in &answer.findings {
            hookcage_manifest::check_name(&finding.rule).map_err(Fault::BadRule)?;
        }
        Ok(answer)
    }

    fn run<T>(
        &self,
        limits: Limits,
        payload: &Arc<Payload>,
        readable: &[Glob],
        call: impl FnOnce(&Policy, &mut Store<Guest>) -> wasmtime::Result<T>,
    ) -> Result<T, Fault> {
        let engine = self.component.engine();
        let guest = Guest {
            limits,
            payload: payload.clone(),
            readable: readable.into(),
            replacements: Vec::new(),
            wasi: None,
        };
        let mut store = Store::new(engine, guest);
        let run = || {
            let mut linker = Linker::new(engine);
            if self.links.payload {
                payload::link(&mut linker)?;
            }
            if self.links.facts {
                capabilities::link_facts(&mut linker)?;
            }
            if self.links.files {
                capabilities::link_files(&mut linker)?;
            }
            if self.links.rewrite {
                capabilities::link_rewrite(&mut linker)?;
            }
            if self.links.wasi {
                wasi::link(&mut linker)?;
            }
            limits::apply(&mut store)?;
            let policy = Policy::instantiate(&mut store, &self.component, &linker)?;
            call(&policy, &mut store)
        };
        run().map_err(|error| Fault::explain(error, &limits))
    }
}
