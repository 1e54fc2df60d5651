//! Downloads modules over HTTPS, and pulls and pushes them as OCI artifacts.
//!
//! Nothing that arrives is trusted: the caller checks digests and signatures.
//!
//! It speaks the registry's protocol itself. oci-client and what it needs add 200 KB of tables that
//! the loader relocates at each start, which costs every hook call 0.2 ms.

mod artifact;
mod http;
mod https;
mod reference;
mod registry;

pub use artifact::{Artifact, Pulled};
pub use http::Progress;
pub use https::Address;
pub use reference::Reference;
