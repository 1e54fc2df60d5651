//! Writes the one reply that Gemini CLI obeys. Valid JSON decides, whatever the exit code.

use hookcage_contract::EventKind::*;
use serde_json::{Value, json};

use crate::agent::gist::{Gist, nest, set};
use crate::agent::{Moment, Reply};

pub fn encode(moment: Moment, mut gist: Gist) -> Reply {
    // The reason of a deny is all that the model gets of a tool's output.
    let reason = gist.take_output().or(gist.marked_refusal(moment));
    let mut reply =
        reason.map(|why| json!({"decision": "deny", "reason": why})).unwrap_or_default();
    let mut specific = Value::Null;
    let reaches_model = matches!(moment.kind, PostTool | Prompt | SessionStart);
    set(&mut specific, "additionalContext", gist.for_model.filter(|_| reaches_model));
    set(&mut specific, "tool_input", gist.input);
    nest(&mut reply, moment, specific);
    set(&mut reply, "systemMessage", gist.for_user);
    Reply::new(reply, gist.refusal.filter(|_| moment.kind == PreTool))
}
