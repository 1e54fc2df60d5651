//! Gemini CLI. It waits for ever when a hook asks and nobody is there, so there an ask refuses.

mod decode;
mod encode;
mod paths;
mod register;
mod transcript;

use hookcage_contract::EventKind::*;

use super::moment::Power::*;
use super::moment::{Events, moment};
use super::{Adapter, Quirks};

pub(super) static ADAPTER: Adapter = Adapter {
    name: "gemini",
    title: "Gemini CLI",
    events: Events {
        registered: &[
            moment("BeforeTool", PreTool, Refuse),
            moment("AfterTool", PostTool, Tell),
            moment("BeforeAgent", Prompt, Refuse),
            moment("AfterAgent", Stop, Tell),
            moment("SessionStart", SessionStart, Tell),
            moment("SessionEnd", SessionEnd, Tell),
            moment("Notification", Notification, Tell),
        ],
        others: &[],
    },
    decode: decode::decode,
    keys: decode::KEYS,
    messages: transcript::messages,
    encode: encode::encode,
    registration: register::REGISTRATION,
    quirks: Quirks::NONE,
};
