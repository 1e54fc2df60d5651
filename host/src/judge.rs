//! Takes a call through its actions, the plan and the sandbox to a verdict.

use std::sync::Arc;

use anyhow::Result;
use hookcage_actions::{Actions, Surroundings};
use hookcage_contract::{Action, Event, EventKind, Finding, Severity, Unknown, Unresolved};

use crate::call::Call;
use crate::home::Home;
use crate::machine::{self, Disk};
use crate::plan::{Plan, Step};
use crate::sandbox::{Payload, Sandbox};
use crate::verdict::{HOST, Verdict};

/// A verdict, and the actions that it was reached on.
pub struct Judgement {
    pub verdict: Verdict,
    pub actions: Vec<Action>,
}

/// A policy that fails is part of the verdict. An error is a failure of the host.
pub fn judge(home: &Home, call: Call) -> Result<Judgement> {
    let sandbox = Sandbox::default();
    let plan = Plan::load(home, &sandbox)?;
    let mut verdict = Verdict::default();
    if call.kind != EventKind::PreTool && !plan.concerns(call.kind) {
        return Ok(Judgement { verdict, actions: Vec::new() });
    }

    let (event, payload) = describe(home, call);
    if event.kind == EventKind::PreTool {
        verdict.add(HOST, event.actions.iter().filter_map(unparsed).collect());
    }
    let payload = Arc::new(payload);
    for Step { name, settings, program } in plan.steps(home, &sandbox, &event)? {
        let outcome = program.and_then(|program| {
            program.evaluate(&settings, &event, &payload).map_err(|fault| {
                format!("{fault}. Ask the user to update it, or to run `hookcage remove {name}`")
            })
        });
        match outcome {
            Ok(findings) => verdict.add(&name, findings),
            Err(cause) => {
                verdict.add_failure(event.kind, format!("the policy `{name}` failed: {cause}."))
            }
        }
    }
    Ok(Judgement { verdict, actions: event.actions })
}

/// What policies are shown of a call.
fn describe(home: &Home, call: Call) -> (Event, Payload) {
    let Call { json, kind, session, subagent, tool, prompt, cwd, start, operations } = call;
    let home = machine::locate(home.as_str());
    let project = machine::project(&start, &home);
    let around = Surroundings {
        machine: &Disk,
        home: &home.written,
        project: project.as_ref().map(|project| project.written.as_str()),
        cwd: &cwd,
    };
    let mut actions = Actions::derive(operations, around);
    let prompt = prompt.map(|text| actions.keep(text));
    let event =
        Event { kind, session, subagent, tool, prompt, cwd, home, project, actions: actions.list };
    (event, Payload { json, texts: actions.texts })
}

/// No policy can vouch for shell text that could not be followed, so the host asks.
fn unparsed(action: &Action) -> Option<Finding> {
    let Action::Unknown(Unknown { what: Unresolved::Syntax, text, .. }) = action else {
        return None;
    };
    let reason = format!(
        "hookcage cannot tell what this command does: {text}. Fix it, or write it more simply."
    );
    Some(Finding { rule: "unparsed".into(), severity: Severity::Ask, reason })
}
