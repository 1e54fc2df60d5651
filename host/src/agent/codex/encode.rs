//! Writes the one reply that Codex obeys. A key that the event does not have voids it.

use hookcage_contract::EventKind::*;
use serde_json::{Value, json};

use crate::agent::gist::{Gist, nest, set};
use crate::agent::{Moment, Reply};

pub fn encode(moment: Moment, mut gist: Gist) -> Reply {
    // The reason of a block is all that the model gets of a tool's output.
    let refusal = gist.take_output().or(gist.refusal);
    let (mut reply, mut specific) = match (&refusal, gist.input) {
        (Some(reason), _) if moment.kind == PreTool => {
            (Value::Null, json!({"permissionDecision": "deny", "permissionDecisionReason": reason}))
        }
        (Some(reason), _) => (json!({"decision": "block", "reason": reason}), Value::Null),
        // Here `allow` only makes the change count.
        (None, Some(input)) => {
            (Value::Null, json!({"permissionDecision": "allow", "updatedInput": input}))
        }
        (None, None) => (Value::Null, Value::Null),
    };
    let reaches_model =
        matches!(moment.kind, PreTool | PostTool | Prompt | SessionStart | SubagentStart);
    set(&mut specific, "additionalContext", gist.for_model.filter(|_| reaches_model));
    nest(&mut reply, moment, specific);
    set(&mut reply, "systemMessage", gist.for_user);
    Reply::new(reply, refusal)
}
