//! Writes the one reply that Claude Code obeys.
//!
//! A `null` field, or any other text on standard output, voids the JSON and lets the tool run. So a
//! refusal is said three ways: as JSON, on standard error, and as exit code 2.

use hookcage_contract::EventKind;
use serde_json::{Value, json};

use super::Moment;
use super::events::Power;
use crate::agent::Reply;
use crate::verdict::{Decision, Verdict};

const REFUSE: i32 = 2;

/// The events, besides `PreToolUse`, whose context the model reads. At a stop it would keep working.
const REACH_MODEL: [EventKind; 5] = [
    EventKind::PostTool,
    EventKind::ToolFailed,
    EventKind::Prompt,
    EventKind::SessionStart,
    EventKind::SubagentStart,
];

/// No objection is silence, since `allow` would skip the user's own permission prompt.
pub fn encode(moment: Moment, verdict: &Verdict) -> Reply {
    let (mut fields, mut specific) = (Value::Null, Value::Null);
    let (mut for_user, mut for_model) = (verdict.notices.clone(), verdict.context.clone());
    let mut refusal = (!verdict.holds.is_empty()).then(|| verdict.holds.join("\n"));
    let mut permission =
        verdict.approval().filter(|_| moment.power == Power::Decide).map(|why| ("allow", why));
    let reasons = verdict.reasons();
    match (moment.power, verdict.decision()) {
        (_, Decision::Pass) => {}
        (Power::Decide, Decision::Ask) => permission = Some(("ask", reasons)),
        // Where nobody can be asked, an ask refuses.
        (Power::Decide | Power::Refuse, Decision::Ask | Decision::Deny) => refusal = Some(reasons),
        (_, Decision::Warn) | (Power::Tell, _) => {
            for_model.push(reasons.clone());
            for_user.push(reasons);
        }
    }
    match (&refusal, &verdict.input) {
        (Some(reason), _) if moment.kind == EventKind::PreTool => {
            permission = Some(("deny", reason.clone()))
        }
        (Some(reason), _) => fields = json!({"decision": "block", "reason": reason}),
        (None, Some(input)) => specific["updatedInput"] = input.clone(),
        (None, None) => {}
    }
    if let Some((decision, reason)) = permission {
        specific["permissionDecision"] = decision.into();
        specific["permissionDecisionReason"] = reason.into();
    }
    if !for_model.is_empty()
        && (moment.power == Power::Decide || REACH_MODEL.contains(&moment.kind))
    {
        specific["additionalContext"] = for_model.join("\n").into();
    }
    if let Some(output) = &verdict.output {
        specific["updatedToolOutput"] = output.clone();
    }
    if !specific.is_null() {
        specific["hookEventName"] = moment.name.into();
        fields["hookSpecificOutput"] = specific;
    }
    if !for_user.is_empty() {
        fields["systemMessage"] = for_user.join("\n").into();
    }
    Reply {
        stdout: if fields.is_null() { String::new() } else { format!("{fields}\n") },
        exit_code: if refusal.is_some() { REFUSE } else { 0 },
        stderr: refusal.map(|reason| reason + "\n").unwrap_or_default(),
    }
}
