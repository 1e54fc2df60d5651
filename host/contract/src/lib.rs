//! The host's side of the `hookcage:policy` contract, generated from `wit/`.

#[allow(missing_docs, unsafe_code, clippy::undocumented_unsafe_blocks, reason = "generated")]
mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        additional_derives: [PartialEq, Eq],
    });
}

pub use bindings::hookcage::policy::commands::Outcome;
pub use bindings::hookcage::policy::facts::{KubeContext, Load, Space, Time};
pub use bindings::hookcage::policy::setup::{ActionKind, Concern, Needs, Reliance};
pub use bindings::hookcage::policy::transcript::{Message, Role};
pub use bindings::hookcage::policy::types::{
    Action, Delete, Event, EventKind, Extent, FileKind, Finding, Input, McpCall, Origin, Path,
    Permissions, Read, Run, Severity, TextId, Unknown, Unresolved, Word, Write, WriteMode,
};
pub use bindings::{Policy, PolicyPre};

/// Its command line, with no quoting.
impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.program)?;
        self.args.iter().try_for_each(|word| write!(f, " {}", word.text))
    }
}

/// The package that the contract's interfaces belong to.
pub const PACKAGE: &str = "hookcage:policy";

/// The name of one of the contract's interfaces, as a component imports or exports it.
#[macro_export]
macro_rules! interface {
    ($name:literal) => {
        concat!("hookcage:policy/", $name, "@0.1.0")
    };
}
