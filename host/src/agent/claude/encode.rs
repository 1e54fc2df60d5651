//! Writes the one reply that Claude Code obeys.
//!
//! A `null` field, or any other text on standard output, voids the JSON and lets the tool run. So a
//! refusal is said three ways: as JSON, on standard error, and as exit code 2.

use hookcage_contract::EventKind;
use serde_json::{Map, Value, json};

use super::Moment;
use super::events::Power;
use crate::agent::Reply;
use crate::verdict::{Decision, Verdict};

const REFUSE: i32 = 2;

/// No objection is silence, since `allow` would skip the user's own permission prompt.
pub fn encode(moment: Moment, verdict: &Verdict) -> Reply {
    let (mut reply, mut fields) = (Reply::default(), Map::new());
    let (decision, reasons) = (verdict.decision(), verdict.reasons());
    let mut for_user = verdict.notices.clone();
    let permission = |decision| json!({"hookEventName": moment.name, "permissionDecision": decision, "permissionDecisionReason": reasons});
    match (moment.power, decision) {
        (_, Decision::Pass) => {}
        (Power::Decide, Decision::Ask) => {
            drop(fields.insert("hookSpecificOutput".into(), permission("ask")))
        }
        // Where nobody can be asked, an ask refuses.
        (Power::Decide | Power::Refuse, Decision::Ask | Decision::Deny) => {
            if moment.kind == EventKind::PreTool {
                fields.insert("hookSpecificOutput".into(), permission("deny"));
            } else {
                fields.extend([
                    ("decision".into(), "block".into()),
                    ("reason".into(), reasons.as_str().into()),
                ]);
            }
            reply.stderr = format!("{reasons}\n");
            reply.exit_code = REFUSE;
        }
        (_, Decision::Warn) | (Power::Tell, _) => {
            let reaches_model = [
                EventKind::PostTool,
                EventKind::ToolFailed,
                EventKind::Prompt,
                EventKind::SessionStart,
            ];
            if moment.power == Power::Decide || reaches_model.contains(&moment.kind) {
                let context = json!({"hookEventName": moment.name, "additionalContext": reasons});
                fields.insert("hookSpecificOutput".into(), context);
            }
            for_user.push(reasons);
        }
    }
    if let Some(output) = &verdict.output {
        let specific =
            fields.entry("hookSpecificOutput").or_insert(json!({"hookEventName": moment.name}));
        specific["updatedToolOutput"] = output.clone();
    }
    if !for_user.is_empty() {
        fields.insert("systemMessage".into(), for_user.join("\n").into());
    }
    if !fields.is_empty() {
        reply.stdout = format!("{}\n", Value::Object(fields));
    }
    reply
}
