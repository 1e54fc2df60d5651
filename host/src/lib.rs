//! The one hook that users of coding agents register. It runs signed, hash-pinned WebAssembly
//! policies in a sandbox, and turns their findings into the agent's reply.
//!
//! `docs/architecture.md` maps the modules and the direction in which they depend on each other.

mod advice;
mod agent;
mod audit;
mod author;
mod binary;
mod cache;
mod call;
mod cli;
mod commands;
mod facts;
mod failsafe;
mod files;
#[cfg(any(feature = "fuzzing", clippy))]
pub mod fuzzing;
mod home;
mod journal;
mod judge;
mod machine;
mod named;
mod output;
mod plan;
mod replay;
mod rule_files;
mod sandbox;
mod site;
mod spelling;
mod state;
mod supply;
mod terminal;
mod threads;
mod transcript;
mod tuning;
mod verdict;
mod waiver;

pub use author::cases::{Case, Expected};
pub use cli::main;
