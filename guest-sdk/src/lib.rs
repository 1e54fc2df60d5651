//! Write hookcage policies in Rust.
//!
//! A policy is one function from an [`Event`] to its [`Finding`]s:
//!
//! ```
//! use hookcage_sdk::{Event, Finding, policy, testing};
//!
//! #[policy(name = "frozen-migrations", on = "pre-tool")]
//! fn check(event: &Event) -> Vec<Finding> {
//!     event
//!         .writes()
//!         .filter(|file| file.exists() && file.matches("db/migrations/**"))
//!         .map(|file| Finding::deny("edit", format!("{file} has shipped; add a new migration")))
//!         .collect()
//! }
//!
//! let event = testing::pre_tool().edit("db/migrations/001.sql", "int", "bigint").build();
//! assert_eq!(check(&event)[0].rule, "edit");
//! ```

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod action;
mod after;
mod bundle;
mod capabilities;
mod event;
pub mod facts;
mod file;
mod finding;
mod git;
mod run;
mod settings;
mod setup;
#[cfg(not(target_family = "wasm"))]
pub mod testing;

pub use __private::bindings::hookcage::policy::commands::Outcome;
pub use __private::bindings::hookcage::policy::setup::{ActionKind, Concern, Needs, Reliance};
pub use __private::bindings::hookcage::policy::transcript::{Message, Role};
pub use __private::bindings::hookcage::policy::types::{
    EventKind, Extent, Finding, McpCall, Origin, Severity, Unresolved, Word, WriteMode,
};
pub use action::{Action, Delete, Permissions, Query, Read, Subject, Unknown, Write};
pub use event::Event;
pub use file::File;
pub use finding::excerpt;
pub use git::Git;
pub use hookcage_credentials::files::Secrecy;
pub use hookcage_credentials::redacted;
pub use hookcage_matching::{Glob, file_name, is_named, is_rebuilt, listed, wildcard};
/// Makes a function the crate's policy, and writes its manifest.
///
/// The function takes `&Event` and returns `Vec<Finding>`. A second parameter, a reference to any
/// `Deserialize` type, receives the user's settings. Settings that do not deserialise are refused
/// before the policy is run. The version and description come from `Cargo.toml`.
///
/// | Argument | Meaning |
/// |---|---|
/// | `name = "…"` | Required. Lower-case letters, digits and hyphens. |
/// | `on = "pre-tool"` | Required. The [`EventKind`]s to run on, in kebab case. |
/// | `actions = ["write"]` | Run only if the call has one of these [`Action`]s. |
/// | `programs = ["git"]` | Run only if the call starts a program that one of these globs matches, or has one of `actions`. |
/// | `tools = ["Skill"]` | Run only for these tools, by their [`Event::tool_names`]. |
/// | `files = ["*.sql"]` | Of the actions on files, count only those that one of these globs covers. |
/// | `setup = function` | A function from the settings to `Result<Needs, String>`. It runs only when they are checked, and can refuse them or narrow the calls by them. See [`Needs`]. |
/// | `capabilities = […]` | What the policy asks the user to grant. |
/// | `rule("id", "description")` | One of its rules. Repeat it for each. |
/// | `setting("key", "description")` | One of its settings. Repeat it for each. |
///
/// Each list can also be one string.
pub use hookcage_sdk_macros::policy;
pub use run::{Args, Input, Run};
pub use settings::List;

/// Formats a line that `hookcage test` shows. A hook drops it, and `cargo test` prints it.
#[macro_export]
macro_rules! debug {
    ($($format:tt)+) => {
        $crate::__private::debug(&::std::format!($($format)+))
    };
}

#[cfg(all(feature = "initial-heap", target_family = "wasm"))]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
