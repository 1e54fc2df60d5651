//! Wraps the core module that rustc makes of a policy crate as a component.

use anyhow::Result;
use wit_component::ComponentEncoder;

/// The component, validated.
pub fn componentize(core: &[u8]) -> Result<Vec<u8>> {
    ComponentEncoder::default().validate(true).module(core)?.encode()
}
