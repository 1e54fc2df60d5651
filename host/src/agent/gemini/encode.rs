//! Writes the one reply that Gemini CLI obeys. Valid JSON decides, whatever the exit code.

use hookcage_contract::EventKind::*;
use serde_json::{Value, json};

use crate::agent::gist::{Gist, lines, nest, set};
use crate::agent::{Moment, Reply};

pub fn encode(moment: Moment, mut gist: Gist) -> Reply {
    // The reason of a deny is all that the model gets of a tool's output.
    let reason = gist.take_output().or(gist.marked_refusal(moment));
    let mut reply =
        reason.as_ref().map(|why| json!({"decision": "deny", "reason": why})).unwrap_or_default();
    let mut specific = Value::Null;
    let reaches_model = matches!(moment.kind, PostTool | Prompt | SessionStart);
    set(&mut specific, "additionalContext", gist.for_model.filter(|_| reaches_model));
    set(&mut specific, "tool_input", gist.input);
    nest(&mut reply, moment, specific);
    // The user is not shown a call that is refused, nor why.
    let reasons = gist.reasons.filter(|_| moment.kind == PreTool);
    set(&mut reply, "systemMessage", lines(reasons.into_iter().chain(gist.for_user).collect()));
    Reply::new(reply, reason)
}
