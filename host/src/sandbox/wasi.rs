//! WASI 0.2 with nothing behind it, for components from languages whose runtime imports it.
//!
//! There are no files, variables, arguments or sockets. Input is empty and output is dropped. Time
//! stands still and randomness is the same in every run, so neither can sway a verdict.

use std::num::NonZero;
use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, ResourceTable};
use wasmtime_wasi::clocks::WasiClocksView;
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock::Host as _;
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, WasiCtx, WasiCtxView, WasiView};

use super::Guest;
use super::limits::MAX_WASI_TRANSFER;

/// The interface whose timers are replaced, at the version that wasmtime-wasi links.
const MONOTONIC_CLOCK: &str = "wasi:clocks/monotonic-clock@0.2.12";

/// The most random bytes that one call may ask for.
const MAX_RANDOM_BYTES: u64 = 4096;

/// The most handles, such as streams, that may be open at once.
const MAX_HANDLES: usize = 256;

pub struct Context {
    wasi: WasiCtx,
    handles: ResourceTable,
}

impl Context {
    fn new() -> Self {
        let wasi = WasiCtx::builder()
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .wall_clock(Stopped)
            .monotonic_clock(Stopped)
            .secure_random(SmallRng::seed_from_u64(0))
            .insecure_random(SmallRng::seed_from_u64(1))
            .insecure_random_seed(0)
            .max_random_size(MAX_RANDOM_BYTES)
            .max_io_size(const { NonZero::new(MAX_WASI_TRANSFER).unwrap() })
            .build();
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        Self { wasi, handles }
    }
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let context = self.wasi.get_or_insert_with(|| Box::new(Context::new()));
        WasiCtxView { ctx: &mut context.wasi, table: &mut context.handles }
    }
}

/// Without one, wasmtime-wasi starts threads, as many as a variable says. Nothing here ever waits.
pub(super) fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().build()
}

pub(super) fn link(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    // Its timers would sleep on the real clock. These are ready at once.
    let mut clock = linker.allow_shadowing(true).instance(MONOTONIC_CLOCK)?;
    for name in ["subscribe-duration", "subscribe-instant"] {
        clock.func_wrap(name, |mut store: StoreContextMut<Guest>, (_,): (u64,)| {
            Ok((store.data_mut().clocks().subscribe_duration(0)?,))
        })?;
    }
    Ok(())
}

/// A clock that always reads zero.
struct Stopped;

impl HostWallClock for Stopped {
    fn resolution(&self) -> Duration {
        Duration::from_secs(1)
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }
}

impl HostMonotonicClock for Stopped {
    fn resolution(&self) -> u64 {
        1
    }

    fn now(&self) -> u64 {
        0
    }
}
