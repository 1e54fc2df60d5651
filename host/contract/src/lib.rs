//! The host's side of the `hookcage:policy` contract, generated from `wit/`.

#[allow(missing_docs, unsafe_code, clippy::undocumented_unsafe_blocks, reason = "generated")]
mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        additional_derives: [PartialEq, Eq],
    });
}

pub use bindings::Policy;
pub use bindings::hookcage::policy::types::{
    Action, Delete, Event, EventKind, Extent, FileKind, Finding, Input, McpCall, Path, Run,
    Severity, TextId, Unknown, Unresolved, Word, Write, WriteMode,
};

/// The package that the contract's interfaces belong to.
pub const PACKAGE: &str = "hookcage:policy";

/// The interface that every policy exports.
pub const GUARD: &str = "hookcage:policy/guard@0.1.0";

/// The interface of types, which has no functions.
pub const TYPES: &str = "hookcage:policy/types@0.1.0";

/// The interface that hands over the large parts of the event.
pub const PAYLOAD: &str = "hookcage:policy/payload@0.1.0";
