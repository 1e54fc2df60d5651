//! A harmless event that shows whether a registered entry reaches hookcage and is obeyed.
//!
//! The hook judges it with nothing started, kept or logged. Before a tool it always refuses it, so
//! the mark is no way past a policy.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hookcage_contract::{EventKind, Finding, Severity};
use serde_json::{Value, json};
use subprocess::{Exec, Redirection};

use super::entry::{self, DEADLINE, words};
use super::{Caller, Gravity, Moment, Problem, Reply, Review};
use crate::terminal::shortened;
use crate::verdict::{FAILURE, HOST, Verdict};

/// The field of the event that holds what the hook is to say back.
pub const FIELD: &str = "hookcage_probe";

/// The most characters of a wrong answer that are shown.
const MAX_SHOWN: usize = 400;

impl Caller {
    /// Only the failures in `verdict` are passed on.
    pub fn answer_probe(self, mark: &str, mut verdict: Verdict) -> Reply {
        let reason = format!("this is the probe {mark}.");
        if self.moment.kind != EventKind::PreTool {
            return Reply { stderr: reason, ..Reply::default() };
        }
        verdict.objections.retain(|objection| objection.id == FAILURE);
        let finding =
            Finding { rule: "probe".into(), severity: Severity::Deny, reason, action: None };
        verdict.add(HOST, vec![finding]);
        self.encode(&verdict)
    }
}

impl Review {
    /// Compares each entry with what `init` writes, and sends it a probe. Gives how many answered.
    /// A fault that is known to be in the policies is not reported again.
    pub fn probe(&mut self, are_policies_sound: bool) -> usize {
        let folder = self.folders.first().cloned().unwrap_or_else(|| self.home.as_str().into());
        let (mut answered, mut problems) = (0, Vec::new());
        for settings in self.files() {
            let fix = format!(
                "Run `hookcage init --agent {}{}`.",
                self.agent.name(),
                settings.site.tier.flag()
            );
            let mut report = |kind: EventKind, what| {
                let gravity =
                    if kind == EventKind::PreTool { Gravity::Failure } else { Gravity::Warning };
                problems.push(Problem { gravity, what, fix: fix.clone() });
            };
            let (shown, Some(first)) = (settings.path.display(), settings.own().next()) else {
                continue;
            };
            let binary = entry::words(first.fields).into_iter().next().unwrap_or_default();
            if !Path::new(&binary).is_file() {
                report(
                    EventKind::PreTool,
                    format!("{binary} has been moved or deleted, and {shown} runs it"),
                );
                continue;
            }
            let lacking =
                settings.lacking(&binary, &entry::id_in(first.fields).unwrap_or_default());
            if let Some((gravest, _)) = lacking.first() {
                let events = some_of(lacking.iter().map(|(moment, _)| moment.name));
                report(
                    gravest.kind,
                    format!(
                        "in {shown}, the entry for {events} is missing, changed or out of date"
                    ),
                );
            }
            let mut faults = Vec::new();
            for handler in settings.own() {
                let moment = self.agent.adapter().events.identify(Some(handler.event), None);
                match send(moment, handler.fields, &folder, are_policies_sound) {
                    Ok(()) => answered += 1,
                    Err(error) => faults.push((moment, error)),
                }
            }
            faults.sort_by_key(|(moment, _)| moment.kind != EventKind::PreTool);
            if let Some((gravest, error)) = faults.first() {
                let events = some_of(faults.iter().map(|(moment, _)| moment.name));
                report(gravest.kind, format!("the probe of {events} failed: {error:#}"));
            }
        }
        self.problems.extend(problems);
        answered
    }
}

fn some_of<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let first = names.next().unwrap_or_default();
    match names.count() {
        0 => first.into(),
        more => format!("{first} and {more} more"),
    }
}

/// Starts a handler as its agent would.
fn send(moment: Moment, handler: &Value, folder: &Path, are_policies_sound: bool) -> Result<()> {
    let mark = format!("{:016x}", getrandom::u64()?);
    let event = json!({
        FIELD: mark,
        "hook_event_name": moment.name,
        "cwd": folder.to_string_lossy(),
        "tool_name": "Bash",
        "tool_input": {"command": "true", "file_path": "probe"},
    });
    let command = match (handler.get("args"), &words(handler)[..]) {
        (Some(_), [program, args @ ..]) => Exec::cmd(program).args(args),
        _ => Exec::shell(handler["command"].as_str().unwrap_or_default()),
    };
    let command = command.cwd(folder).stdin(event.to_string().into_bytes());
    let mut job = command.stdout(Redirection::Pipe).stderr(Redirection::Pipe).start()?;
    let limit = Duration::from_secs(DEADLINE as u64 + 5);
    let (stdout, stderr) = match job.communicate()?.limit_time(limit).read_string() {
        Ok(said) => said,
        Err(error) => return job.kill().and(Err(error)).context("it gave no answer"),
    };
    let status = job.wait()?;
    if let Some(failure) = stderr.lines().find(|line| are_policies_sound && line.contains(FAILURE))
    {
        bail!("it refuses tools: {}", shortened(failure, MAX_SHOWN));
    }
    let is_right = match moment.kind {
        EventKind::PreTool => {
            matches!(status.code(), Some(0 | 2))
                && stdout.contains(&mark)
                && serde_json::from_str::<Value>(&stdout).is_ok()
        }
        _ => status.success() && stdout.is_empty(),
    };
    let said = shortened(format!("{stderr} {stdout}").trim(), MAX_SHOWN);
    ensure!(
        is_right && stderr.contains(&mark),
        "it did not answer as hookcage does ({status}) {said}"
    );
    Ok(())
}
