//! The one hook that users of coding agents register. It runs signed, hash-pinned WebAssembly
//! policies in a sandbox, and turns their findings into the agent's reply.
//!
//! `docs/architecture.md` maps the modules and the direction in which they depend on each other.

mod agent;
mod cache;
mod call;
mod cli;
mod commands;
mod facts;
mod failsafe;
mod files;
mod home;
mod judge;
mod machine;
mod output;
mod plan;
mod sandbox;
mod supply;
mod terminal;
mod tuning;
mod verdict;

pub use cli::main;
