//! What one run of a policy may use, and the faults that end it.
//!
//! Every limit depends on the input alone, so the same event gets the same verdict on a busy machine.

use hookcage_contract::{Action, Event, Path, Unknown};
use wasmtime::{
    AsContext, CallHook, Enabled, PoolingAllocationConfig, ResourceLimiter, Store, Trap,
};

use super::Guest;

/// Fuel for any call. One unit is about one WebAssembly instruction.
const BASE_FUEL: u64 = 100_000_000;

/// More fuel for each byte of settings, event and actions.
const FUEL_PER_BYTE: u64 = 1000;

/// More fuel for each byte of a file or the transcript that is read, up to [`MAX_READ`] bytes.
const FUEL_PER_BYTE_READ: u64 = 500;
const MAX_READ: usize = 16 << 20;

/// The price of one call to the host.
const HOST_CALL_FUEL: u64 = 10_000;

/// The same for a component that imports WASI or is made of others, where it must pay for any work on [`MAX_WASI_TRANSFER`] bytes.
const WASI_CALL_FUEL: u64 = 100_000;

/// Bytes of linear memory and tables, all together, for any call.
const BASE_MEMORY: usize = 64 << 20;

/// More memory for each byte of input, which a parser's tree takes, up to a most in all.
const MEMORY_PER_BYTE: usize = 32;
const MAX_MEMORY: usize = 2 << 30;

/// Bytes of native stack.
pub const STACK: usize = 512 << 10;

/// Bytes that a policy may hand to the host at once, its result included.
pub const MAX_TRANSFER: usize = 1 << 20;

/// The same for a component that imports WASI, whose functions cannot be charged by size.
pub const MAX_WASI_TRANSFER: usize = 64 << 10;

const MAX_INSTANCES: usize = 32;
const MAX_MEMORIES: usize = 4;
const MAX_TABLES: usize = 16;

/// What an action counts as, in input bytes, on top of its own text.
const ACTION_BYTES: usize = 256;

/// Bytes of a pooled memory or table that are cleared by hand, which is faster than by the system.
const KEPT_RESIDENT: usize = 2 << 20;

/// Room for one run on each thread.
pub fn pool(threads: u32) -> PoolingAllocationConfig {
    let [instances, memories, tables] =
        [MAX_INSTANCES, MAX_MEMORIES, MAX_TABLES].map(|most| most as u32);
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(threads)
        .total_stacks(0)
        .total_core_instances(threads * instances)
        .total_memories(threads * memories * 4)
        .max_memories_per_module(memories)
        .total_tables(threads * tables)
        .max_tables_per_module(tables)
        .table_elements(BASE_MEMORY / size_of::<usize>())
        .pagemap_scan(Enabled::Auto)
        .linear_memory_keep_resident(KEPT_RESIDENT)
        .table_keep_resident(KEPT_RESIDENT);
    pool
}

/// Why a run ended without an answer.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it ran out of fuel, after about {0} instructions")]
    Fuel(u64),
    #[error("it asked for more than its {} MiB of memory", .0 >> 20)]
    Memory(usize),
    #[error("it overflowed its {} KiB stack", STACK >> 10)]
    Stack,
    #[error("its result, or an argument to the host, is larger than {} KiB", .0 >> 10)]
    TooLarge(usize),
    #[error("it named a bad rule: {0}")]
    BadRule(String),
    #[error("it crashed ({0})")]
    Trap(Trap),
    #[error("it crashed ({0})")]
    Panic(String),
    #[error("it broke the sandbox's rules: {0:#}")]
    Other(wasmtime::Error),
}

impl Fault {
    pub(super) fn explain(error: wasmtime::Error, limits: &Limits) -> Self {
        match error.downcast_ref::<Trap>() {
            Some(Trap::OutOfFuel) => Self::Fuel(limits.fuel),
            Some(Trap::StackOverflow) => Self::Stack,
            Some(Trap::HostcallFuelExhausted) => Self::TooLarge(limits.transfer),
            Some(trap) => Self::Trap(*trap),
            None => error.downcast().unwrap_or_else(Self::Other),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Limits {
    fuel: u64,
    /// What `fuel` can grow to.
    most_fuel: u64,
    host_call_fuel: u64,
    host_fuel_used: u64,
    transfer: usize,
    memory: usize,
    memory_used: usize,
}

impl Limits {
    /// `is_unmetered` if some of its calls to the host cannot be charged by size.
    pub fn new(input_bytes: usize, is_unmetered: bool, most_fuel: Option<u64>) -> Self {
        let [fuel, most_fuel] = [0, MAX_READ as u64].map(|read| {
            (fuel_for(input_bytes) + FUEL_PER_BYTE_READ * read).min(most_fuel.unwrap_or(u64::MAX))
        });
        Self {
            fuel,
            most_fuel,
            host_call_fuel: if is_unmetered { WASI_CALL_FUEL } else { HOST_CALL_FUEL },
            host_fuel_used: 0,
            transfer: if is_unmetered { MAX_WASI_TRANSFER } else { MAX_TRANSFER },
            memory: MAX_MEMORY.min(BASE_MEMORY + MEMORY_PER_BYTE * input_bytes),
            memory_used: 0,
        }
    }

    pub fn memory_used(&self) -> usize {
        self.memory_used
    }

    /// Adds fuel for bytes that have been read, and says how much.
    pub fn allow_for(&mut self, bytes: usize) -> u64 {
        let more = (FUEL_PER_BYTE_READ * bytes as u64).min(self.most_fuel - self.fuel);
        self.fuel += more;
        more
    }

    /// The guest's fuel and the host's, together.
    pub fn used(&self, fuel_left: u64) -> u64 {
        (self.fuel - fuel_left + self.host_fuel_used).min(self.fuel)
    }

    /// Counts the host's work against the fuel that the guest has left. It is a tally of its own,
    /// because a call hook cannot change the store's fuel.
    pub fn charge(&mut self, fuel: u64, fuel_left: u64) -> wasmtime::Result<()> {
        self.host_fuel_used += fuel;
        if self.host_fuel_used > fuel_left { Err(Trap::OutOfFuel.into()) } else { Ok(()) }
    }

    /// Traps past the limit. A refusal would look to the user like any other crash.
    fn grow(
        &mut self,
        from: usize,
        to: usize,
        own_maximum: Option<usize>,
        unit: usize,
    ) -> wasmtime::Result<bool> {
        if own_maximum.is_some_and(|maximum| to > maximum) {
            return Ok(false);
        }
        let bytes = (to - from).saturating_mul(unit);
        self.memory_used = self.memory_used.saturating_add(bytes);
        if self.memory_used > self.memory {
            Err(Fault::Memory(self.memory).into())
        } else {
            Ok(true)
        }
    }
}

impl ResourceLimiter for Limits {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, 1)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, size_of::<usize>())
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }

    fn tables(&self) -> usize {
        MAX_TABLES
    }
}

/// The fuel of one run.
pub fn fuel_for(input_bytes: usize) -> u64 {
    BASE_FUEL + FUEL_PER_BYTE * input_bytes as u64
}

/// Puts a store under its guest's limits.
pub(super) fn apply(store: &mut Store<Guest>) -> wasmtime::Result<()> {
    store.limiter(|guest| &mut guest.limits);
    store.set_hostcall_fuel(store.data().limits.transfer);
    store.call_hook(|mut store, transition| match transition {
        CallHook::CallingHost => {
            let fuel_left = store.as_context().get_fuel()?;
            let limits = &mut store.data_mut().limits;
            limits.charge(limits.host_call_fuel, fuel_left)
        }
        _ => Ok(()),
    });
    store.set_fuel(store.data().limits.fuel)
}

/// Loops and globs can make a short command into many long actions, and they count as input too.
pub fn size_of_actions(event: &Event) -> usize {
    let path = |path: &Path| path.written.len() + path.resolved.len();
    let text = |action: &Action| match action {
        Action::Run(run) => {
            let words = run.args.iter().chain(run.environment.iter().map(|(_, value)| value));
            words.map(|word| size_of_val(word) + word.text.len()).sum()
        }
        Action::Read(read) => read.copies.iter().chain([&read.path]).map(path).sum(),
        Action::Write(write) => path(&write.path),
        Action::Delete(delete) => path(&delete.path),
        Action::Permissions(change) => path(&change.path),
        Action::Unknown(Unknown { text, .. }) | Action::Fetch(text) | Action::Query(text) => {
            text.len()
        }
        Action::Mcp(_) => 0,
    };
    event.actions.iter().map(|action| ACTION_BYTES + text(action)).sum()
}
