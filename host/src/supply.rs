//! Where policies come from: modules, signatures, configs, lockfiles and the user's trust.
//!
//! The hook comes here only when its cached plan is out of date.

mod capability;
mod config;
pub mod hint;
mod lock;
mod module;
mod oversight;
pub mod presets;
mod scope;
mod signature;
mod signers;
mod source;
pub mod standard;
mod store;
mod toml;
mod trust;

pub use capability::{
    Import, Linkage, check_grants, check_provided, commands_in, globs_in, rule_files_in,
};
pub use config::{Config, Instance};
pub use lock::Pin;
pub use module::{Module, VerifiedModule};
pub use oversight::{Admission, Oversight, is_ignored};
pub use scope::Scope;
pub use signature::{NAMESPACE, Signature, fingerprint, read_public_key, spelt};
pub use signers::{Signer, Signers};
pub use source::{Candidate, Fetched, Source};
pub use trust::{Request, Trust};
