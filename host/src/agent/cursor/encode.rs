//! Writes the one reply that Cursor obeys. Any reply that the event does not have blocks.

use hookcage_contract::EventKind::*;
use serde_json::{Value, json};

use crate::agent::gist::{Gist, set};
use crate::agent::{Moment, Reply};

pub fn encode(moment: Moment, gist: Gist) -> Reply {
    let mut reply = match (gist.marked_refusal(moment), moment.kind) {
        (None, _) => Value::Null,
        // In some versions only the first reaches the model.
        (Some(why), PreTool) => {
            json!({"permission": "deny", "user_message": why, "agent_message": why})
        }
        (Some(why), Prompt) => json!({"continue": false, "user_message": why}),
        (Some(why), _) => json!({"followup_message": why}),
    };
    let reaches_model =
        ["sessionStart", "postToolUse", "postToolUseFailure"].contains(&moment.name);
    set(&mut reply, "additional_context", gist.for_model_alone().filter(|_| reaches_model));
    set(&mut reply, "updated_input", gist.input);
    Reply::new(reply, gist.refusal.filter(|_| moment.kind == PreTool))
}
