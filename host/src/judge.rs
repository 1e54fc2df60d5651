//! Takes a call through its actions, the plan and the sandbox to a verdict.

use std::sync::Arc;

use anyhow::Result;
use hookcage_actions::{Actions, Surroundings, Text};
use hookcage_contract::{Action, Event, EventKind, Finding, Severity, Unknown, Unresolved};

use crate::call::Call;
use crate::home::Home;
use crate::machine::Disk;
use crate::output::{Output, Replacement};
use crate::plan::{Plan, Setup, Step};
use crate::sandbox::{Answer, Payload, Places, Sandbox};
use crate::tuning::Scene;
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

    let Description { event, payload, causes, output } = describe(home, call);
    if event.kind == EventKind::PreTool {
        verdict.add(HOST, event.actions.iter().filter_map(unparsed).collect());
    }
    let (payload, scene) = (Arc::new(payload), Scene { event: &event, causes: &causes });
    let (mut changes, mut withholds) = (Vec::new(), false);
    for Step { name, setup, program } in plan.steps(home, &sandbox, &event)? {
        let Setup { settings, readable, rewrites, tuning } = setup;
        let answer = program.and_then(|program| {
            program.evaluate(&settings, &readable, &event, &payload).map_err(|fault| {
                format!("{fault}. Ask the user to update it, or to run `hookcage remove {name}`")
            })
        });
        let mut own = Verdict::default();
        match answer {
            Ok(Answer { findings, replacements }) => {
                own.add(
                    &name,
                    findings
                        .into_iter()
                        .filter_map(|finding| tuning.apply(finding, scene))
                        .collect(),
                );
                let is_on = |change: &Replacement| {
                    !tuning.observe && tuning.is_on(&change.rule, None, scene)
                };
                changes.extend(replacements.into_iter().filter(is_on));
            }
            Err(cause) => {
                own.add_failure(event.kind, format!("the policy `{name}` failed: {cause}."));
                withholds |= rewrites && !tuning.observe;
            }
        }
        verdict.merge(if tuning.observe { own.observed() } else { own });
    }
    verdict.output =
        output.filter(|_| withholds || !changes.is_empty()).map(|output| match withholds {
            true => output.withheld(),
            false => output.replaced(changes),
        });
    Ok(Judgement { verdict, actions: event.actions })
}

/// What policies are shown of a call, and what the host needs to apply their answers.
struct Description {
    event: Event,
    payload: Payload,
    causes: Vec<Option<u32>>,
    /// The tool's output, if it can be changed.
    output: Option<Output>,
}

fn describe(user: &Home, call: Call) -> Description {
    let Call {
        json,
        kind,
        session,
        subagent,
        tool,
        prompt,
        arguments,
        mut output,
        cwd,
        start,
        operations,
    } = call;
    let disk = Disk::default();
    let home = disk.locate(user.as_str());
    let project = disk.project(&start, &home);
    let around = Surroundings {
        machine: &disk,
        home: &home.written,
        project: project.as_ref().map(|project| project.written.as_str()),
        cwd: &cwd,
    };
    let mut actions = Actions::derive(operations, around);
    let texts = [prompt, arguments, output.as_mut().map(|output| Text::Plain(output.text()))];
    let [prompt, arguments, shown] = texts.map(|text| text.map(|text| actions.keep(text)));
    let Actions { list, texts, causes, command } = actions;
    let places = Places { user: user.clone(), home: home.clone(), project: project.clone() };
    let output = output.filter(|_| kind == EventKind::PostTool);
    Description {
        event: Event {
            kind,
            session,
            subagent,
            tool,
            prompt,
            output: shown,
            command,
            arguments,
            cwd,
            home,
            project,
            actions: list,
        },
        payload: Payload { json, texts, output: output.as_ref().and(shown), places: Some(places) },
        causes,
        output,
    }
}

/// No policy can vouch for shell text that could not be followed, so the host asks.
fn unparsed(action: &Action) -> Option<Finding> {
    let Action::Unknown(Unknown { what: Unresolved::Syntax, text, .. }) = action else {
        return None;
    };
    let reason = format!(
        "hookcage cannot tell what this command does: {text}. Fix it, or write it more simply."
    );
    Some(Finding { rule: "unparsed".into(), severity: Severity::Ask, reason, action: None })
}
