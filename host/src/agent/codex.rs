//! OpenAI's Codex CLI. It runs a tool when a hook asks, so there an ask refuses.

mod decode;
mod encode;
mod register;
mod transcript;

use hookcage_contract::EventKind::*;

use super::moment::Power::*;
use super::moment::{Events, moment};
use super::{Adapter, Quirks};

pub(super) static ADAPTER: Adapter = Adapter {
    name: "codex",
    title: "Codex",
    events: Events {
        registered: &[
            moment("PreToolUse", PreTool, Refuse),
            moment("PostToolUse", PostTool, Tell),
            moment("UserPromptSubmit", Prompt, Refuse),
            moment("Stop", Stop, Tell),
            moment("SubagentStart", SubagentStart, Tell),
            moment("SubagentStop", SubagentStop, Tell),
            moment("SessionStart", SessionStart, Tell),
            moment("SessionEnd", SessionEnd, Tell),
        ],
        others: &[],
    },
    decode: decode::decode,
    keys: decode::KEYS,
    messages: transcript::messages,
    encode: encode::encode,
    registration: register::REGISTRATION,
    quirks: Quirks { types_unseen: true, ..Quirks::NONE },
};
