//! Writes the one reply that Claude Code obeys. Any other text on standard output voids it.

use hookcage_contract::EventKind;
use serde_json::{Value, json};

use crate::agent::gist::{Gist, nest, set};
use crate::agent::moment::Power;
use crate::agent::{Moment, Reply};

/// The events, besides `PreToolUse`, whose context the model reads. At a stop it would keep working.
const REACH_MODEL: [EventKind; 5] = [
    EventKind::PostTool,
    EventKind::ToolFailed,
    EventKind::Prompt,
    EventKind::SessionStart,
    EventKind::SubagentStart,
];

pub fn encode(moment: Moment, gist: Gist) -> Reply {
    let (mut reply, mut specific) = match (gist.permission, &gist.refusal) {
        (Some((decision, reason)), _) => (
            Value::Null,
            json!({"permissionDecision": decision, "permissionDecisionReason": reason}),
        ),
        (None, Some(reason)) => (json!({"decision": "block", "reason": reason}), Value::Null),
        (None, None) => (Value::Null, Value::Null),
    };
    let reaches_model = moment.power == Power::Decide || REACH_MODEL.contains(&moment.kind);
    set(&mut specific, "additionalContext", gist.for_model.filter(|_| reaches_model));
    set(&mut specific, "updatedInput", gist.input);
    set(&mut specific, "updatedToolOutput", gist.output);
    nest(&mut reply, moment, specific);
    set(&mut reply, "systemMessage", gist.for_user);
    Reply::new(reply, gist.refusal)
}
