//! The commands that people type.

use anyhow::Result;
use serde_json::{Value, json};

use crate::inputs::{self, source};
use crate::lab::Lab;
use crate::setups::{OTHERS, adding_unconcerned};
use crate::timing::Job;
use crate::{modules, table};

const RUNS: usize = 15;

/// How many hooks, and how many skills, the larger project that is scanned has.
const SCANNED: usize = 500;

pub fn report(binary: &str) -> Result<()> {
    let (lab, crowded, adder) = (&Lab::new(binary)?, Lab::new(binary)?, Lab::new(binary)?);
    for number in 0..OTHERS {
        adding_unconcerned(&crowded, number)?.run()?;
    }
    let (few, many) = (with_hooks(binary, 3)?, with_hooks(binary, SCANNED)?);
    let large = inputs::write("PreToolUse", &inputs::path(0), &source(0, 1_000_000));
    lab.write("large.json", lab.localised(&large.to_string()))?;
    let check = |verdict, exit| -> Result<Job> {
        let commands = lab.commands(RUNS, verdict)?;
        Ok(Box::new(move |run| {
            Ok(lab.hookcage(&["check", &lab.localised(commands[run])]).exiting(exit))
        }))
    };
    // Each has a digest of its own, so that it must be compiled.
    let add_real = |run: usize| {
        let mut module = modules::built("frozen-migrations");
        module.extend(&wat::parse_str(format!(r#"(component (@custom "run" "{run}"))"#))?[8..]);
        adder.adding("frozen", &module, &["--name", &format!("frozen-{run}")])
    };
    let rows: [(&str, Job); _] = [
        ("`check` of a command that passes", check("pass", 0)?),
        ("`check` of one that is denied", check("deny", 2)?),
        ("`check --write`", lab.job(&["check", "--write", "host/src/lib.rs"])),
        ("`check --event`, 1 MB", lab.job(&["check", "--event", "../large.json"])),
        ("`add` of a tiny module", Box::new(|run| adding_unconcerned(&adder, run))),
        ("`add` of the example policy", Box::new(add_real)),
        ("`verify`", lab.job(&["verify"])),
        (&format!("`verify` with {OTHERS} more"), crowded.job(&["verify"])),
        (&format!("`sync` with {OTHERS} more"), crowded.job(&["sync"])),
        (&format!("`update` with {OTHERS} more"), crowded.job(&["update"])),
        (&format!("`list` with {OTHERS} more"), crowded.job(&["list"])),
        ("`why`", lab.job(&["why"])),
        ("`doctor`", lab.job(&["doctor"])),
        ("`scan` of a project with no settings", lab.job(&["scan"])),
        ("`scan` of 3 hooks and 3 skills", few.job(&["scan"])),
        (&format!("`scan` of {SCANNED} of each"), many.job(&["scan"])),
    ];
    table::compare("Command", RUNS, rows.map(|(name, job)| (name.into(), job)).into())
}

fn with_hooks(binary: &str, count: usize) -> Result<Lab> {
    let (lab, mut hooks) = (Lab::empty(binary)?, Vec::<Value>::new());
    for (number, command) in inputs::commands("pass").take(count).enumerate() {
        hooks.push(json!({"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}));
        let body = source(number, 3000);
        let skill = format!("---\nname: skill-{number}\n---\nStatus: !`git status`\n{body}");
        lab.write(format!("app/.claude/skills/skill-{number}/SKILL.md"), skill)?;
    }
    lab.write("app/.claude/settings.json", json!({"hooks": {"PreToolUse": hooks}}).to_string())?;
    Ok(lab)
}
