//! What more policies and a larger repository add to a call.

use anyhow::Result;
use serde_json::json;

use crate::hook::{self, Workload};
use crate::inputs::{captured, prompt, shell};
use crate::lab::Lab;
use crate::table::{self, figure};
use crate::timing::{self, Process};
use crate::{modules, policies};

const RUNS: usize = 60;
const LARGE_RUNS: usize = 15;
const EVENTS: usize = 10;

/// How many policies that concern no call are added in one home.
pub const OTHERS: usize = 50;

const LARGE_FILES: usize = 20_000;

const OPTIONAL: &str = "content context format gates notify rules script stack";

pub fn report(binary: &str) -> Result<()> {
    more_policies(binary)?;
    large_repository(binary)
}

/// The command that adds a module of its own, which wants only a tool that is never called.
pub fn adding_unconcerned(lab: &Lab, number: usize) -> Result<Process> {
    let name = format!("other-{number}");
    let mut manifest = modules::manifest(&name);
    manifest["wants"]["tools"] = json!([format!("Other{number}")]);
    lab.adding(&name, &modules::with_manifest(modules::handmade("", ""), &manifest), &[])
}

fn add_standard(lab: &Lab, names: &str) -> Result<()> {
    names.split(' ').try_for_each(|name| lab.run(&["add", &format!("std:{name}"), "--yes"]))
}

fn more_policies(binary: &str) -> Result<()> {
    let labs: [Lab; 5] = {
        let new = || Lab::new(binary);
        [new()?, new()?, new()?, new()?, new()?]
    };
    let [guards, crowded, team, hookify, optional] = &labs;
    for number in 0..OTHERS {
        adding_unconcerned(crowded, number)?.run()?;
    }
    team.adding("frozen", &modules::built("frozen-migrations"), &["--project"])?.run()?;
    policies::write_hookify_rules(hookify)?;
    add_standard(hookify, "hookify")?;
    add_standard(optional, OPTIONAL)?;

    let others = format!("With {OTHERS} that want other tools");
    let columns = [&others, "With a project's", "With 7 hookify rules", "With the other 8"];
    table::start(RUNS, &[&["Event, ms", "The guards"], &columns[..], &["`true`"]].concat());
    for workload in hook::everyday(guards, EVENTS)? {
        row(&labs, RUNS, &workload)?;
    }
    Ok(())
}

fn large_repository(binary: &str) -> Result<()> {
    let large = || {
        let lab = Lab::empty(binary)?;
        for number in 0..LARGE_FILES {
            lab.write(format!("app/src/part-{}/{number}.js", number / 100), "")?;
        }
        lab.filled()
    };
    let labs = [large()?, large()?];
    add_standard(&labs[1], OPTIONAL)?;
    let subject = format!("Among {LARGE_FILES} files, ms");
    table::start(LARGE_RUNS, &[&subject, "The guards", "With the other 8", "`true`"]);
    for (name, event) in [
        ("Shell, no file changed", shell("cargo test 2>&1 | tail -n 20")),
        ("Shell, `git add -A`", shell("git add -A && git commit -m 'Round the total once'")),
        ("Session start", captured("claude/SessionStart-startup", &[])),
        ("Prompt", prompt("Round the total once")),
        ("Prompt about git", prompt("Commit that")),
        ("Stop", captured("claude/Stop", &[])),
    ] {
        row(&labs, LARGE_RUNS, &Workload::passing(name, [event]))?;
    }
    Ok(())
}

/// Times those of the events that get their usual verdict in every lab.
fn row(labs: &[Lab], runs: usize, workload: &Workload) -> Result<()> {
    let mut events = Vec::new();
    for event in &workload.events {
        let lines = labs.iter().map(|lab| lab.judge("claude", event));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        if lines.iter().all(|(_, line)| line["verdict"] == workload.verdict) {
            events.push(event.clone());
        }
    }
    anyhow::ensure!(!events.is_empty(), "{}: none gets {}", workload.name, workload.verdict);
    let jobs = labs.iter().map(|lab| lab.calls("claude", &events, workload.verdict));
    let jobs = jobs.chain([Ok(timing::floor())]).collect::<Result<Vec<_>>>()?;
    table::row(workload.name, timing::medians(runs, &jobs)?.into_iter().map(figure));
    Ok(())
}
