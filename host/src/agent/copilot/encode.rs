//! Writes the one reply that both of Copilot CLI's dialects obey.

use hookcage_contract::EventKind::*;
use serde_json::{Value, json};

use crate::agent::gist::{Gist, set};
use crate::agent::{Moment, Reply};

pub fn encode(moment: Moment, mut gist: Gist) -> Reply {
    // The user is shown only the start of a reason.
    if let (Some(id), Some((_, reason))) = (&gist.id, &mut gist.permission) {
        reason.insert_str(0, &format!("hookcage {id}: "));
        gist.refusal = Some(reason.clone());
    }
    let mut reply = match (&gist.permission, gist.marked_refusal(moment)) {
        (Some((decision, reason)), _) => {
            json!({"permissionDecision": decision, "permissionDecisionReason": reason})
        }
        (None, Some(reason)) => json!({"decision": "block", "reason": reason}),
        (None, None) => Value::Null,
    };
    let reaches_model = gist.refusal.is_none()
        && matches!(
            moment.kind,
            PreTool | PostTool | ToolFailed | Prompt | SessionStart | SubagentStart
        );
    set(&mut reply, "additionalContext", gist.for_model_alone().filter(|_| reaches_model));
    let result = |text| json!({"resultType": "success", "textResultForLlm": text});
    set(&mut reply, "modifiedResult", gist.output.take().map(result));
    set(&mut reply, "modifiedArgs", gist.input);
    Reply::new(reply, gist.refusal.filter(|_| moment.kind == PreTool))
}
