//! What the code that `#[policy]` generates calls. Not part of the API.

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use crate::bundle::Member;
use crate::{Event, Finding};

#[allow(missing_docs, unsafe_code, clippy::undocumented_unsafe_blocks, reason = "generated")]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        pub_export_macro: true,
        additional_derives: [PartialEq, Eq],
    });
}

pub use bindings::export;
pub use bindings::exports::hookcage::policy::guard::{Event as View, Guest};
pub(crate) use bindings::hookcage::policy::{self as imports, types};

/// The settings of a policy that takes none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoSettings {}

/// `_check` is there to name the settings' type.
pub fn check_settings<S: DeserializeOwned>(
    settings: &str,
    _check: impl Fn(&Event, &S) -> Vec<Finding>,
    setup: impl Fn(&S) -> Result<(), String>,
) -> Result<(), String> {
    report_panics();
    let settings = serde_json::from_str::<S>(settings).map_err(|error| {
        // The position is one in the host's JSON, which the user never sees.
        let position = format!(" at line {} column {}", error.line(), error.column());
        error.to_string().replace(&position, "")
    })?;
    setup(&settings)
}

pub fn declare(needs: crate::Needs) {
    imports::setup::declare(&needs);
}

pub fn evaluate<S: DeserializeOwned>(
    settings: &str,
    view: View,
    check: impl Fn(&Event, &S) -> Vec<Finding>,
) -> Vec<Finding> {
    report_panics();
    let settings = serde_json::from_str(settings).expect("the host has checked the settings");
    check(&Event::new(view), &settings)
}

pub fn debug(line: &str) {
    cfg_select! {
        target_family = "wasm" => imports::log::debug(line),
        _ => eprintln!("{line}"),
    }
}

/// WebAssembly has no standard error to print them on.
fn report_panics() {
    #[cfg(target_family = "wasm")]
    std::panic::set_hook(Box::new(|panic| imports::log::panicked(&panic.to_string())));
}
