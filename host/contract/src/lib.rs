//! The host's side of the `hookcage:policy` contract, generated from `wit/`.

#[allow(missing_docs, unsafe_code, clippy::undocumented_unsafe_blocks, reason = "generated")]
mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        additional_derives: [PartialEq, Eq],
    });
}

pub use bindings::Policy;
pub use bindings::hookcage::policy::facts::KubeContext;
pub use bindings::hookcage::policy::types::{
    Action, Delete, Event, EventKind, Extent, FileKind, Finding, Input, McpCall, Origin, Path,
    Permissions, Read, Run, Severity, TextId, Unknown, Unresolved, Word, Write, WriteMode,
};

/// Its command line, with no quoting.
impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.program)?;
        self.args.iter().try_for_each(|word| write!(f, " {}", word.text))
    }
}

/// The package that the contract's interfaces belong to.
pub const PACKAGE: &str = "hookcage:policy";

/// The interface that every policy exports.
pub const GUARD: &str = "hookcage:policy/guard@0.1.0";

/// The interface of types, which has no functions.
pub const TYPES: &str = "hookcage:policy/types@0.1.0";

/// The interface that hands over the large parts of the event.
pub const PAYLOAD: &str = "hookcage:policy/payload@0.1.0";

/// The interface of the `facts` capability.
pub const FACTS: &str = "hookcage:policy/facts@0.1.0";

/// The interface of the `read:GLOB` capability.
pub const FILES: &str = "hookcage:policy/files@0.1.0";

/// The interface of the `rewrite` capability.
pub const REWRITE: &str = "hookcage:policy/rewrite@0.1.0";
