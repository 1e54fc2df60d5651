//! What a hook script's exit code and output mean.

use hookcage_sdk::{Event, EventKind, Finding, Outcome, excerpt};
use serde_json::Value;

const REFUSE: i32 = 2;

/// The most characters of a script's words that are passed on.
const MAX_SAID: usize = 8000;

/// A script can object and add context. It cannot approve or change a call.
pub fn obey(event: &Event, name: &str, outcome: Result<Outcome, String>) -> Vec<Finding> {
    let reply = outcome.and_then(|outcome| {
        let stdout = outcome.stdout.trim();
        let json = match serde_json::from_str::<Value>(stdout) {
            Err(error) if stdout.starts_with('{') && outcome.exit_code == 0 => {
                return Err(format!("its output is not valid JSON ({error})"));
            }
            json => json.ok().filter(Value::is_object).unwrap_or_default(),
        };
        match outcome.exit_code {
            0 | REFUSE => Ok((outcome, json)),
            code => Err(format!(
                "it exited with {code}, where 0 passes and 2 refuses. {}",
                excerpt(&outcome.stderr, MAX_SAID)
            )),
        }
    });
    match reply {
        Ok((outcome, json)) => heed(event, name, &outcome, &json),
        Err(cause) => {
            let reason = format!("the script `{name}` failed: {cause}");
            let is_before_tool = event.kind() == EventKind::PreTool;
            vec![if is_before_tool {
                Finding::deny(name, reason)
            } else {
                Finding::warn(name, reason)
            }]
        }
    }
}

fn heed(event: &Event, name: &str, outcome: &Outcome, json: &Value) -> Vec<Finding> {
    let said = |text: &str| Some(excerpt(text, MAX_SAID)).filter(|text| !text.is_empty());
    let (specific, text) = (&json["hookSpecificOutput"], |value: &Value| said(value.as_str()?));
    let reason = [&specific["permissionDecisionReason"], &json["reason"], &json["stopReason"]]
        .into_iter()
        .find_map(text)
        .or_else(|| said(&outcome.stderr))
        .or_else(|| said(&outcome.stdout).filter(|_| json.is_null()))
        .unwrap_or_else(|| format!("the script `{name}` objects, and gives no reason."));
    let is_plain_context = json.is_null()
        && outcome.exit_code == 0
        && matches!(event.kind(), EventKind::Prompt | EventKind::SessionStart);
    if let Some(context) =
        if is_plain_context { said(&outcome.stdout) } else { text(&specific["additionalContext"]) }
    {
        event.add_context(name, &context);
    }
    let decision = &specific["permissionDecision"];
    let refuses = outcome.exit_code == REFUSE || decision == "deny" || json["decision"] == "block";
    let mut findings =
        Vec::from_iter(text(&json["systemMessage"]).map(|text| Finding::warn(name, text)));
    match event.kind() {
        EventKind::Stop | EventKind::SubagentStop if refuses => event.keep_working(name, &reason),
        EventKind::Stop | EventKind::SubagentStop => {}
        _ if refuses || json["continue"] == false => findings.push(Finding::deny(name, reason)),
        _ if decision == "ask" => findings.push(Finding::ask(name, reason)),
        _ => {}
    }
    findings
}
