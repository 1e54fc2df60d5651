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

use super::entry::{DEADLINE, words};
use super::{Caller, Moment, Reply};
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

/// Starts a handler as its agent would.
pub fn send(moment: Moment, handler: &Value, folder: &Path) -> Result<()> {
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
    if let Some(failure) = stderr.lines().find(|line| line.contains(FAILURE)) {
        bail!("it refuses tools: {}", shortened(failure, MAX_SHOWN));
    }
    let is_right = match moment.kind {
        EventKind::PreTool => {
            status.code() == Some(2)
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
