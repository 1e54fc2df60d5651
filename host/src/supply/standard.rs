//! The standard policies. They are part of the binary, which vouches for them.

use anyhow::{Context, Result};

/// What marks a source as one of them.
pub const PREFIX: &str = "std:";

pub struct Standard {
    pub name: &'static str,
    pub(super) bytes: &'static [u8],
    /// Whether its component holds other policies too.
    pub(super) is_bundled: bool,
}

impl Standard {
    pub fn source(&self) -> String {
        format!("{PREFIX}{}", self.name)
    }
}

/// The bytes of a component. They have a name, by which `layout/` keeps them from among the constants.
macro_rules! built {
    ($name:literal) => {{
        const BYTES: &[u8] = include_bytes!(concat!("../../../policies/built/", $name, ".wasm"));
        static COMPONENT: [u8; BYTES.len()] = *BYTES.as_array().unwrap();
        &COMPONENT
    }};
}

macro_rules! standard {
    ($name:literal) => {
        Standard { name: $name, bytes: built!($name), is_bundled: false }
    };
}

const fn guard(name: &'static str) -> Standard {
    Standard { name, bytes: built!("guards"), is_bundled: true }
}

/// These are on in a new config.
pub static GUARDS: [Standard; 7] = [
    guard("destructive"),
    guard("git"),
    guard("infra"),
    guard("paths"),
    guard("remote-code"),
    guard("secrets"),
    guard("self-protect"),
];

/// These wait for `hookcage add`.
static OPTIONAL: [Standard; 9] = [
    standard!("content"),
    standard!("context"),
    standard!("format"),
    standard!("gates"),
    standard!("hookify"),
    standard!("notify"),
    standard!("rules"),
    standard!("script"),
    standard!("stack"),
];

pub fn all() -> impl Iterator<Item = &'static Standard> {
    GUARDS.iter().chain(&OPTIONAL)
}

/// The policy that a source names, or `None` if the source does not start with [`PREFIX`].
pub fn find(source: &str) -> Result<Option<&'static Standard>> {
    let Some(name) = source.strip_prefix(PREFIX) else {
        return Ok(None);
    };
    let found = all().find(|standard| standard.name == name).with_context(|| {
        super::hint::unknown("standard policy", name, all().map(|standard| standard.name))
    })?;
    Ok(Some(found))
}
