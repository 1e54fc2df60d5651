//! Reads Copilot CLI's payloads, in either dialect.

use anyhow::{Context, Result};
use hookcage_actions::Operation;
use hookcage_contract::EventKind;
use serde_json::Value;

use crate::agent::event::{Object, project_variable};
use crate::agent::tool::{Input, Tool, usual};
use crate::agent::{Hint, Moment};
use crate::call::Call;

pub const KEYS: &[(&str, &str)] = &[
    ("file_path", "path"),
    ("file_path", "file_path"),
    ("content", "file_text"),
    ("content", "content"),
    ("old_string", "old_str"),
    ("new_string", "new_str"),
    ("path", "paths"),
    ("path", "path"),
];

const TOOLS: [(&str, &str); 15] = [
    ("Bash", "bash"),
    ("PowerShell", "powershell"),
    ("Read", "view"),
    ("Write", "create"),
    ("Edit", "edit str_replace_editor apply_patch"),
    ("Grep", "grep rg"),
    ("Glob", "glob"),
    ("WebFetch", "web_fetch"),
    ("WebSearch", "web_search fetch_copilot_cli_documentation"),
    ("Agent", "task write_agent"),
    ("Skill", "skill"),
    ("TaskOutput", "read_bash list_bash read_agent list_agents"),
    ("TaskStop", "stop_bash"),
    ("TodoWrite", "update_todo report_intent"),
    ("AskUserQuestion", "ask_user"),
];

/// Events of the camelCase dialect, each with a field that gives it away.
const TELLTALES: [(&str, &str); 8] = [
    ("postToolUse", "toolResult"),
    ("postToolUseFailure", "error"),
    ("preToolUse", "toolName"),
    ("userPromptSubmitted", "prompt"),
    ("agentStop", "stopReason"),
    ("subagentStart", "agentName"),
    ("sessionStart", "source"),
    ("sessionEnd", "reason"),
];

pub fn event_name(event: &Object) -> Option<String> {
    let told = TELLTALES.iter().find(|(_, key)| event.has(key)).map(|(name, _)| *name);
    event.string("hookName").or(told.map(Into::into))
}

pub fn decode(event: &Object, moment: Moment, _: Hint) -> Result<Call> {
    let result = event.object("tool_result").string("text_result_for_llm");
    let result = result.or_else(|| event.object("toolResult").string("textResultForLlm"));
    // A command that fails is a success to the client, which adds a last line on how it ended.
    let ending = result.as_deref().and_then(|text| {
        let (_, code) = text.lines().next_back()?.rsplit_once(" with exit code ")?;
        Some(code.starts_with('0'))
    });
    let output = || result.map_or_else(|| event.value("error"), |text| Ok(Value::from(text)));
    let mut call = event.call(moment, tool(event), output)?;
    call.start = project_variable().unwrap_or(call.start);
    call.session = call.session.or(event.string("sessionId"));
    if call.kind == EventKind::PostTool && call.is_bash() {
        call.take_ending(ending);
    }
    Ok(call)
}

fn tool(event: &Object) -> Result<Tool> {
    let own = event.string("tool_name").or(event.string("toolName"));
    let own = own.context("it has no `tool_name`")?;
    let json = ["tool_input", "toolArgs", "toolInput"].iter().find_map(|key| event.unwrapped(key));
    let input = Input::new(event, json.as_deref(), KEYS);
    match usual(&TOOLS, &own) {
        "Edit"
            if let Some(text) =
                json.as_ref().filter(|text| !text.trim_start().starts_with('{')) =>
        {
            Ok(Tool::patch(String::from(&**text)))
        }
        "Edit" => edit(&input),
        name if !name.starts_with("mcp__")
            && let Some((server, tool)) = server_and_tool(name) =>
        {
            Tool::mcp(server, tool, &input)
        }
        name => Tool::of(name, &input),
    }
}

/// Several tools go by this name, and each ignores the others' fields. So all that the input could mean counts.
fn edit(input: &Input) -> Result<Tool> {
    let patches = ["input", "patch"].iter().filter_map(|key| input.string(key));
    let mut operations = Vec::from_iter(patches.map(Operation::Patch));
    let (creates, edits) =
        (input.has("content"), input.has("old_string") || input.has("new_string"));
    let views = input.string("command").is_some_and(|verb| verb == "view");
    let is_bare = !(creates || views) && (operations.is_empty() || input.has("file_path"));
    for (name, applies) in [("Read", views), ("Write", creates), ("Edit", edits || is_bare)] {
        if applies {
            operations.extend(Tool::of(name, input)?.operations);
        }
    }
    let only_reads = matches!(operations[..], [Operation::Read { .. }]);
    Ok(Tool::new(if only_reads { "Read" } else { "Edit" }, operations))
}

/// Both names may have hyphens, but a tool's seldom has those and underscores too.
fn server_and_tool(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('-').filter(|(_, tool)| tool.contains('_')).or(name.split_once('-'))
}
