//! Runs a policy in wasmtime, in a fresh instance, under limits, with only its grants linked in.

mod compile;
mod effects;
mod facts;
mod files;
mod limits;
mod link;
mod log;
mod payload;
mod program;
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
use hookcage_contract::Needs;
use limits::Limits;
pub use limits::{Fault, fuel_for};
pub use payload::{Payload, Places};
pub use program::{Answer, Code, Program, Run, input_size};
use wasmtime::component::Component;
use wasmtime::{Config, Engine, WasmBacktraceDetails};

use crate::cache::Sealed;
use crate::named::Runner;
use crate::rule_files::RuleFile;
use crate::supply::Import;
use crate::threads::is_address_space_limited;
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
    /// Whether a small instance can be left for the end of the process, which frees it sooner.
    pub is_near_exit: bool,
}

/// What the host keeps for one instance.
struct Guest {
    limits: Limits,
    granted: Vec<Import>,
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

impl Guest {
    fn new(limits: Limits, granted: Vec<Import>, payload: Arc<Payload>, access: Access) -> Self {
        let (effects, said, lines, needs, wasi) = Default::default();
        Self { limits, granted, payload, access, effects, said, lines, needs, wasi }
    }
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
        .debug_symbols(false)
        .native_unwind_info(false);
    // Under `ulimit -v` there may be no room to reserve 4 GiB for a memory, so the code checks bounds.
    if is_address_space_limited() {
        config.memory_reservation(0).memory_reservation_for_growth(16 << 20).memory_guard_size(0);
    }
    config
}

/// Loads compiled policies. A call that no policy wants never starts its engine.
#[derive(Default)]
pub struct Sandbox {
    engine: OnceLock<Engine>,
}

#[expect(unsafe_code, reason = "wasmtime trusts the compiled code that it is given")]
impl Sandbox {
    /// One that keeps memory mapped for this many threads. It starts later, and each run far sooner.
    pub fn pooled(threads: u32) -> Result<Self> {
        if is_address_space_limited() {
            return Ok(Self::default());
        }
        let engine = Engine::new(
            config().enable_compiler(false).allocation_strategy(limits::pool(threads)),
        )?;
        Ok(Self { engine: engine.into() })
    }

    fn engine(&self) -> Result<&Engine> {
        if let Some(engine) = self.engine.get() {
            return Ok(engine);
        }
        let engine = Engine::new(config().enable_compiler(false))?;
        Ok(self.engine.get_or_init(|| engine))
    }

    /// Maps code from the cache.
    pub fn map(&self, code: &Sealed) -> Result<Code> {
        // SAFETY: the seal shows that the file is what `compile` made. The cache replaces its files
        // by renaming, so a mapping never changes.
        let component = unsafe { Component::deserialize_file(self.engine()?, code.path()) }?;
        Ok(Code::new(component))
    }

    /// Loads code that has just been compiled.
    pub fn load(&self, code: &Compiled) -> Result<Code> {
        // SAFETY: only `compile` makes a `Compiled`.
        let component = unsafe { Component::deserialize(self.engine()?, code.bytes()) }?;
        Ok(Code::new(component))
    }
}
