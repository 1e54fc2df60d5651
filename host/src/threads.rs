//! Threads for work that is only quicker with them.

use std::sync::LazyLock;
use std::thread;

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustix::process::{Resource, getrlimit};

/// As many as work of a second or so can use.
pub const FEW: usize = 4;

/// In bytes, as the main thread usually has.
const STACK: usize = 8 << 20;

/// Whether the process was started under `ulimit -v`.
pub fn is_address_space_limited() -> bool {
    static IS_LIMITED: LazyLock<bool> = LazyLock::new(|| getrlimit(Resource::As).current.is_some());
    *IS_LIMITED
}

/// A thread for each core, up to `most`. Where threads or address space are short, it is this one
/// alone.
pub fn pool(most: usize) -> Result<ThreadPool> {
    let count = thread::available_parallelism().map_or(1, usize::from).min(most);
    if !is_address_space_limited()
        && let Ok(pool) = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK).build()
    {
        return Ok(pool);
    }
    Ok(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()?)
}
