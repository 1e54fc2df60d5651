//! GitHub Copilot CLI. The spelling of a registered event's name picks one of its two dialects.

mod decode;
mod encode;
mod register;
mod transcript;

use hookcage_contract::EventKind::*;

use super::moment::Power::*;
use super::moment::{Events, moment};
use super::{Adapter, Quirks};

pub(super) static ADAPTER: Adapter = Adapter {
    name: "copilot",
    title: "Copilot CLI",
    events: Events {
        registered: &[
            moment("PreToolUse", PreTool, Decide),
            moment("PostToolUse", PostTool, Tell),
            moment("PostToolUseFailure", ToolFailed, Tell),
            moment("UserPromptSubmit", Prompt, Refuse),
            moment("Stop", Stop, Tell),
            moment("SubagentStart", SubagentStart, Tell),
            moment("SubagentStop", SubagentStop, Tell),
            moment("SessionStart", SessionStart, Tell),
            moment("SessionEnd", SessionEnd, Tell),
            moment("Notification", Notification, Tell),
        ],
        others: &[
            moment("userPromptSubmitted", Prompt, Refuse),
            moment("agentStop", Stop, Tell),
            moment("permissionRequest", Other, Tell),
            moment("preCompact", Other, Tell),
            moment("errorOccurred", Other, Tell),
        ],
    },
    decode: decode::decode,
    keys: decode::KEYS,
    messages: transcript::messages,
    encode: encode::encode,
    registration: register::REGISTRATION,
    quirks: Quirks { event_name: decode::event_name, ..Quirks::NONE },
};
