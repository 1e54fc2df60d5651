//! Claude Code's calls with the guards on, against the goals.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::inputs::{self, captured, path, shell, source};
use crate::lab::Lab;
use crate::table::{self, figure};
use crate::{memory, timing};

const RUNS: usize = 100;
const MEMORY_RUNS: usize = 15;

/// How many different events of a kind are sent, if they are small and if they are large.
const SMALL: usize = 50;
const LARGE: usize = 4;

/// Events of one kind.
pub struct Workload {
    pub name: &'static str,
    pub events: Vec<Value>,
    pub verdict: &'static str,
    /// The most that it may take, as a multiple of `true`.
    goal: Option<f64>,
}

impl Workload {
    pub fn passing(name: &'static str, events: impl IntoIterator<Item = Value>) -> Self {
        Self { name, events: Vec::from_iter(events), verdict: "pass", goal: None }
    }

    fn within(self, goal: f64) -> Self {
        Self { goal: Some(goal), ..self }
    }
}

/// With so many different events of each kind.
pub fn everyday(lab: &Lab, count: usize) -> Result<[Workload; 5]> {
    let commands = |verdict| anyhow::Ok(lab.commands(count, verdict)?.into_iter().map(shell));
    let workloads = [
        Workload::passing("Read", (0..count).map(inputs::read)),
        Workload::passing("Edit", (0..count).map(inputs::edit)),
        Workload::passing("Write, 10 KB", (0..count).map(|number| write(number, 10_000))),
        Workload::passing("Shell, from the case sets", commands("pass")?),
        Workload { verdict: "deny", ..Workload::passing("Shell, denied", commands("deny")?) },
    ];
    Ok(workloads.map(|workload| workload.within(3.5)))
}

fn write(number: usize, bytes: usize) -> Value {
    inputs::write("PreToolUse", &path(number), &source(number, bytes))
}

fn others() -> [Workload; 10] {
    let command = |name, text| Workload::passing(name, [shell(text)]).within(3.5);
    let outputs = |count, bytes| (0..count).map(move |n| inputs::output(&source(n, bytes)));
    let document = |n| shell(&format!("cat > all.txt <<'END'\n{}END", source(n, 1_000_000)));
    let unwanted = ["claude/Stop", "claude/Notification", "claude/SessionEnd"];
    [
        command("Shell, no file changed", "cargo test 2>&1 | tail -n 20 && git diff --stat"),
        command("Shell, files changed", "rm -rf dist && make all > \"$PWD/build.log\""),
        command("Shell, `git add -A`", "git add -A && git commit -m 'Round the total once'"),
        command("Shell, inline Python", "python3 -c \"print(open('a.json').read())\""),
        Workload::passing("One that no policy wants", unwanted.map(|name| captured(name, &[])))
            .within(2.5),
        Workload::passing("A prompt", [inputs::prompt("Round the total once")]),
        Workload::passing("A tool's output, 10 KB", outputs(SMALL, 10_000)),
        Workload::passing("Write, 1 MB", (0..LARGE).map(|n| write(n, 1_000_000))).within(15.0),
        Workload::passing("A tool's output, 1 MB", outputs(LARGE, 1_000_000)),
        Workload::passing("Shell, 1 MB here-document", (0..LARGE).map(document)),
    ]
}

pub fn report(binary: &str) -> Result<()> {
    let lab = Lab::new(binary)?;
    measure(&lab)?;
    let least = memory::peak(MEMORY_RUNS, &timing::floor())?;
    println!("\nThe goal for an everyday call is 8 MB. That of `true` measures as {least:.1} MB.");
    Ok(())
}

pub fn measure(lab: &Lab) -> Result<()> {
    let columns = ["Event", "ms", "`true`, ms", "x `true`", "Goal", "bash and jq, ms", "Peak MB"];
    table::start(RUNS, &columns);
    for Workload { name, events, verdict, goal } in
        everyday(lab, SMALL)?.into_iter().chain(others())
    {
        let hook = lab.calls("claude", &events, verdict).context(name)?;
        let jobs = [hook, timing::floor(), lab.script(&events)];
        let times = timing::medians(RUNS, &jobs)?;
        let (hook, floor, script) = (times[0], times[1], times[2]);
        let goal = goal.map(|goal| goal.to_string()).unwrap_or_default();
        let [hook, floor, ratio, script] = [hook, floor, hook / floor, script].map(figure);
        let peak = format!("{:.1}", memory::peak(MEMORY_RUNS, &jobs[0])?);
        table::row(name, [hook, floor, ratio, goal, script, peak]);
    }
    Ok(())
}
