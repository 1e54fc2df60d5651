//! Claude Code.

mod decode;
mod encode;
mod events;
mod home;
mod neighbours;
mod register;
mod transcript;
mod validate;

pub use home::home;
pub use neighbours::{HOOKIFY, Neighbours};
pub(super) use register::{PROJECT_SETTINGS, reminder};
pub use transcript::{PastCall, folder_of, past_calls};

use super::{Adapter, Quirks};

pub(super) static ADAPTER: Adapter = Adapter {
    name: "claude",
    title: "Claude Code",
    events: events::EVENTS,
    decode: decode::decode,
    keys: &[],
    messages: transcript::messages,
    encode: encode::encode,
    registration: register::REGISTRATION,
    quirks: Quirks {
        reads_byte_order_mark: true,
        only_managed: Some(register::ONLY_MANAGED),
        ..Quirks::NONE
    },
};
