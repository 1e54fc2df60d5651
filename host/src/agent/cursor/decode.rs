//! Reads Cursor's payloads.

use anyhow::{Context, Result};
use hookcage_contract::EventKind;
use serde_json::Value;

use crate::agent::event::{Object, joined, parse};
use crate::agent::tool::{Input, Tool, usual};
use crate::agent::{Hint, Moment};
use crate::call::Call;

pub const KEYS: &[(&str, &str)] = &[("content", "content"), ("content", "contents")];

const TOOLS: [(&str, &str); 2] = [("Bash", "Shell"), ("Agent", "Task")];

/// The events that are about one tool, and have its input among their own fields.
const SPECIFIC: [(&str, &str); 3] = [
    ("Bash", "beforeShellExecution afterShellExecution"),
    ("Read", "beforeReadFile beforeTabFileRead"),
    ("Edit", "afterFileEdit"),
];

pub fn decode(event: &Object, moment: Moment, _: Hint) -> Result<Call> {
    let json = event.unwrapped("tool_input");
    let input = Input::new(event, json.as_deref().or(Some(event.whole())), KEYS);
    let output =
        ["tool_output", "output", "error_message"].iter().find_map(|key| event.unwrapped(key));
    let output = output.map(|text| parse(&text).unwrap_or_else(|_| Value::from(text)));
    let has_failed = output
        .as_ref()
        .and_then(|output| output["exitCode"].as_i64())
        .is_some_and(|code| code != 0);
    let mut call =
        event.call(moment, tool(event, moment, &input), || Ok(output.unwrap_or_default()))?;

    // The hook's own folder is none of the project's.
    let roots: Vec<String> =
        serde_json::from_value(event.value("workspace_roots")?).unwrap_or_default();
    let mut roots = roots.into_iter().filter(|root| root.starts_with('/')).peekable();
    let is_shell = call.is_bash();
    let base = event.absolute("cwd").or(roots.peek().cloned()).unwrap_or(call.cwd);
    let folder = ["working_directory", "cwd"].iter().find_map(|key| input.string(key));
    call.cwd = joined(&base, &folder.filter(|_| is_shell).unwrap_or_default());
    // Of several roots, it is the one that the call is in.
    let (first, place) =
        (roots.peek().cloned(), input.string("file_path").map(|path| joined(&call.cwd, &path)));
    let holds = |root: &String| {
        hookcage_matching::below(place.as_ref().unwrap_or(&call.cwd), root).is_some()
    };
    call.start = roots.find(holds).or(first).unwrap_or(base);

    call.session = event.string("conversation_id").or(call.session);
    call.subagent = event.string("subagent_type");
    call.was_held = event.value("loop_count")?.as_u64().is_some_and(|count| count > 0);
    call.can_change_output = false;
    match call.kind {
        EventKind::PostTool if is_shell && has_failed => call.kind = EventKind::ToolFailed,
        EventKind::Stop if event.string("status").is_some_and(|status| status != "completed") => {
            call.kind = EventKind::Other
        }
        _ => {}
    }
    Ok(call)
}

fn tool(event: &Object, moment: Moment, input: &Input) -> Result<Tool> {
    if let name = usual(&SPECIFIC, moment.name)
        && name != moment.name
    {
        return Tool::of(name, input);
    }
    let name = event.string("tool_name").context("it has no `tool_name`")?;
    let server = event.string("mcp_server_name").unwrap_or_default();
    match name.strip_prefix("MCP:") {
        Some(tool) => Tool::mcp(&server, tool, input),
        None if moment.name == "beforeMCPExecution" => Tool::mcp(&server, &name, input),
        None if name == "Write" && !input.has("content") => Tool::of("Edit", input),
        None => Tool::of(usual(&TOOLS, &name), input),
    }
}
