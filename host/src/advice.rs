//! Advice to Linux that makes a call quicker. If it is refused, as by an older kernel, or on
//! another system, nothing else changes.
//!
//! Pages that are fetched in one call cost about half of what they do when touched one by one, and
//! a huge page about a tenth.

cfg_select! {
    all(target_os = "linux", target_env = "gnu") => {
        mod code;
        mod heap;

        pub use code::{gather_code, read_ahead};
        pub use heap::{expect_megabytes, prepare_heap};

        const HUGE_PAGE: usize = 2 << 20;
    }
    _ => {
        pub fn gather_code() {}
        pub fn read_ahead(_: &std::path::Path) {}
        pub fn expect_megabytes() {}
        pub fn prepare_heap(_: usize) {}
    }
}
