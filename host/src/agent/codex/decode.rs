//! Reads Codex's payloads.

use anyhow::{Context, Result};
use hookcage_contract::EventKind;

use super::transcript::exit_code;
use crate::agent::event::{Object, own_folder};
use crate::agent::tool::{Input, Tool, usual};
use crate::agent::{Hint, Moment};
use crate::call::Call;

pub const KEYS: &[(&str, &str)] = &[("file_path", "path"), ("file_path", "file_path")];

const TOOLS: [(&str, &str); 5] = [
    ("Read", "view_image"),
    ("Agent", "spawn_agent"),
    ("TaskOutput", "wait_agent list_agent_models"),
    ("TodoWrite", "update_plan"),
    ("AskUserQuestion", "request_user_input"),
];

pub fn decode(event: &Object, moment: Moment, hint: Hint) -> Result<Call> {
    let mut call = event.call(moment, tool(event), || event.value("tool_response"))?;
    // `cwd` follows a command's `workdir`, and the hook's own folder stays where the session is.
    let own = || hint.is_registered.then(|| own_folder().ok())?;
    call.start = event.absolute("workspace_cwd").or_else(own).unwrap_or(call.start);
    call.is_preview = event.is_true("review_only");
    if call.kind == EventKind::PostTool && call.is_bash() {
        let place = event.absolute("transcript_path").zip(call.marks.call_id.as_ref());
        let code = place.and_then(|(path, id)| exit_code(path.as_ref(), id));
        call.take_ending(code.map(|code| code == 0));
    }
    Ok(call)
}

fn tool(event: &Object) -> Result<Tool> {
    let input = Input::new(event, event.raw("tool_input"), KEYS);
    match event.string("tool_name").context("it has no `tool_name`")?.as_str() {
        name @ "apply_patch" => Ok(Tool::patch(input.required("command", name)?)),
        name => Tool::of(usual(&TOOLS, name), &input),
    }
}
