//! Where policies come from: modules, signatures, the config and the lockfile.
//!
//! The hook comes here only when its cached plan is out of date.

mod config;
pub mod hint;
mod lock;
mod module;
mod scope;
mod signature;
mod signers;
pub mod standard;
mod toml;

pub use config::Instance;
pub use lock::Pin;
pub use module::{Links, Module, VerifiedModule};
pub use scope::{Scope, check_grants};
pub use signature::{Signature, fingerprint};
pub use signers::Signers;
