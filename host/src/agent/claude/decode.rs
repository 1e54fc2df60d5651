//! Reads Claude Code's payloads.

use anyhow::{Result, bail};
use hookcage_actions::Operation;
use hookcage_contract::{EventKind, WriteMode};

use crate::agent::event::{Object, project_variable};
use crate::agent::tool::{Input, Tool};
use crate::agent::{Hint, Moment};
use crate::call::Call;

pub fn decode(event: &Object, moment: Moment, _: Hint) -> Result<Call> {
    let output = if moment.kind == EventKind::ToolFailed { "error" } else { "tool_response" };
    let mut call = event.call(moment, tool(event), || event.value(output))?;
    call.start = project_variable().unwrap_or(call.start);
    match call.kind {
        EventKind::ConfigChange if let Some(path) = event.string("file_path") => {
            let mode = WriteMode::Edit;
            call.operations = vec![Operation::Write { path, mode, new: None, old: None }];
        }
        // Compaction ends as a subagent with no type, which must not be kept working.
        EventKind::SubagentStop if event.raw("agent_type") == Some("\"\"") => {
            call.kind = EventKind::Other
        }
        // The client tells the model of a background task's end as if the user did.
        EventKind::Prompt
            if event.raw("prompt").is_some_and(|raw| raw.starts_with("\"<task-notification>")) =>
        {
            call.kind = EventKind::Other
        }
        EventKind::PostTool if let [Operation::Shell(_)] = call.operations[..] => {
            let response = event.object("tool_response");
            call.is_unfinished = call.tool.as_deref() == Some("Monitor")
                || event.object("tool_input").is_true("run_in_background")
                || response.has("backgroundTaskId")
                || response.is_true("interrupted");
        }
        _ => {}
    }
    Ok(call)
}

fn tool(event: &Object) -> Result<Tool> {
    let input = &Input::new(event, event.raw("tool_input"), &[]);
    // A payload typed by hand names no tool.
    match (event.string("tool_name"), input.has("command"), input.has("file_path")) {
        (Some(name), ..) => Tool::of(&name, input),
        (None, true, true) => {
            let both = [Tool::of("Bash", input)?.operations, Tool::of("Write", input)?.operations];
            Ok(Tool::new("Bash", both.concat()))
        }
        (None, true, false) => Tool::of("Bash", input),
        (None, false, true) => Tool::of("Write", input),
        (None, false, false) => {
            bail!("it has no `tool_name`, and no `tool_input` with a `command` or a `file_path`")
        }
    }
}
