//! Cursor, from its documentation. It does not enforce an ask, so there an ask refuses.

mod decode;
mod encode;
mod register;

use hookcage_contract::EventKind::*;

use super::moment::Power::*;
use super::moment::{Events, moment};
use super::{Adapter, Quirks};

pub(super) static ADAPTER: Adapter = Adapter {
    name: "cursor",
    title: "Cursor",
    events: Events {
        registered: &[
            moment("preToolUse", PreTool, Refuse),
            moment("beforeMCPExecution", PreTool, Refuse),
            moment("beforeReadFile", PreTool, Refuse),
            moment("postToolUse", PostTool, Tell),
            moment("postToolUseFailure", ToolFailed, Tell),
            moment("beforeSubmitPrompt", Prompt, Refuse),
            moment("stop", Stop, Tell),
            moment("subagentStop", SubagentStop, Tell),
            moment("sessionStart", SessionStart, Tell),
            moment("sessionEnd", SessionEnd, Tell),
        ],
        others: &[
            moment("beforeShellExecution", PreTool, Refuse),
            moment("beforeTabFileRead", PreTool, Refuse),
            moment("afterShellExecution", PostTool, Tell),
            moment("afterFileEdit", PostTool, Tell),
            moment("subagentStart", SubagentStart, Tell),
        ],
    },
    decode: decode::decode,
    keys: decode::KEYS,
    messages: |_| Vec::new(),
    encode: encode::encode,
    registration: register::REGISTRATION,
    quirks: Quirks { echoes: true, ..Quirks::NONE },
};
