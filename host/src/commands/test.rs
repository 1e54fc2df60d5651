//! `hookcage test`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::HumanCount;
use serde::Serialize;

use crate::author::trial::{Report, Trial};
use crate::author::{cargo, cases};
use crate::files;
use crate::sandbox::Sandbox;
use crate::terminal::{self, say};

/// Build the policy, and run its cases in the sandbox
#[derive(clap::Args)]
#[command(
    after_help = "The commands in cases are judged, never run. Exits 1 if a case fails.\n\nExample: hookcage test"
)]
pub struct Args {
    /// A module's file, or a crate's folder [default: build the crate that you are in]
    module: Option<PathBuf>,
    /// The cases [default: cases.txt beside the module]
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    line: usize,
    case: &'a str,
    #[serde(flatten)]
    report: Report,
}

pub fn run(Args { module, cases, json }: Args) -> Result<()> {
    let (path, module) = cargo::module(module)?;
    let file = cases.unwrap_or_else(|| path.with_file_name("cases.txt"));
    let (shown, text) = (file.display(), files::require_text(&file)?);
    let lines = cases::parse(&text).with_context(|| shown.to_string())?;
    let sandbox = Sandbox::default();
    let mut trial = terminal::spinning("Compiling", |_| Trial::new(module, &sandbox))?;
    let mut rows = Vec::new();
    for (line, case, step) in lines {
        let report = trial.take(&step).with_context(|| format!("{shown}: line {line}"))?;
        rows.extend(report.map(|report| Row { line, case, report }));
    }
    ensure!(!rows.is_empty(), "{shown} has no case; add a line such as `pass ls`");

    let failed = rows.iter().filter(|row| !row.report.ok).count();
    if json {
        terminal::json(&rows)?;
    } else {
        rows.iter().try_for_each(print)?;
        say(format!("{} passed, {failed} failed, in {}.", rows.len() - failed, path.display()))?;
    }
    ensure!(failed == 0, "{failed} of {} cases failed", rows.len());
    Ok(())
}

fn print(Row { line, case, report }: &Row) -> Result<()> {
    let Report { ok, fault, answers, fuel, debug } = report;
    let cost = fuel.map_or("not run".into(), |fuel| format!("{} fuel", HumanCount(fuel)));
    say(format!("{:6} {cost:>16}  {case}", if *ok { "ok" } else { "FAILED" }))?;
    let detail = |text: &str| say(format!("{:25}{text}", ""));
    debug
        .iter()
        .flat_map(|text| text.lines())
        .try_for_each(|text| detail(&format!("debug: {text}")))?;
    match (ok, fault, fuel) {
        (true, ..) => Ok(()),
        (_, Some(fault), _) => detail(&format!("line {line}: {fault}")),
        (_, _, None) => detail(&format!(
            "line {line}: the policy's `on`, `tools`, `actions`, `programs`, `files` or `setup` leave this call out"
        )),
        _ if answers.is_empty() => detail(&format!("line {line} got: pass")),
        _ => answers.iter().try_for_each(|answer| detail(&format!("line {line} got: {answer}"))),
    }
}
