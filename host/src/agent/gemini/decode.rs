//! Reads Gemini CLI's payloads.

use anyhow::{Context, Result};
use hookcage_actions::{Operation, Text, kind_of_file};
use hookcage_contract::EventKind;

use super::paths::readings;
use crate::agent::event::{Object, joined, project_variable};
use crate::agent::tool::{Input, Tool, usual};
use crate::agent::{Hint, Moment};
use crate::call::Call;

/// Its search has no `output_mode`.
pub const KEYS: &[(&str, &str)] =
    &[("path", "dir_path"), ("glob", "include_pattern"), ("output_mode", "")];

const TOOLS: [(&str, &str); 14] = [
    ("Bash", "run_shell_command"),
    ("Read", "read_file"),
    ("Write", "write_file"),
    ("Edit", "replace"),
    ("Glob", "glob list_directory"),
    ("Grep", "grep_search search_file_content"),
    ("WebSearch", "google_web_search"),
    ("Agent", "invoke_agent"),
    ("Skill", "activate_skill"),
    ("TodoWrite", "write_todos update_topic"),
    ("TaskOutput", "read_background_output list_background_processes"),
    ("AskUserQuestion", "ask_user"),
    ("EnterPlanMode", "enter_plan_mode"),
    ("ExitPlanMode", "exit_plan_mode"),
];

/// How many of the last lines of a command's result the client may have added.
const TRAILER: usize = 5;

pub fn decode(event: &Object, moment: Moment, _: Hint) -> Result<Call> {
    let (input, response) =
        (Input::new(event, event.raw("tool_input"), KEYS), event.object("tool_response"));
    let has_failed = response.raw("error").is_some_and(|error| error != "null");
    let kind = if has_failed && moment.kind == EventKind::PostTool {
        EventKind::ToolFailed
    } else {
        moment.kind
    };
    let mut call = event
        .call(Moment { kind, ..moment }, tool(event, &input), || response.value("llmContent"))?;
    call.start = project_variable().unwrap_or(call.start);
    call.can_change_output = true;
    call.operations =
        call.operations.into_iter().flat_map(|one| readings(one, &call.cwd)).collect();
    if call.is_bash() {
        call.cwd = joined(&call.cwd, &input.string("path").unwrap_or_default());
    }
    match call.kind {
        EventKind::PostTool if call.is_bash() => {
            let result = response.string("llmContent").unwrap_or_default();
            let says =
                |start| result.lines().rev().take(TRAILER).any(|line| line.starts_with(start));
            if says("Exit Code: ") && !says("Exit Code: 0") || says("Signal: ") {
                call.kind = EventKind::ToolFailed;
            } else {
                call.is_unfinished =
                    input.value("is_background")? == true || !says("Process Group");
            }
        }
        // The context of the session's start comes before the user's words.
        EventKind::Prompt
            if let Some(prompt) = event.string("prompt")
                && prompt.starts_with("<hook_context>")
                && let Some((_, own)) = prompt.split_once("</hook_context>") =>
        {
            call.prompt = Some(Text::Plain(own.trim_start().into()))
        }
        _ => {}
    }
    Ok(call)
}

fn tool(event: &Object, input: &Input) -> Result<Tool> {
    let (name, mcp) =
        (event.string("tool_name").context("it has no `tool_name`")?, event.object("mcp_context"));
    // The name alone does not tell where the server's ends.
    let guess =
        || name.strip_prefix("mcp_")?.split_once('_').filter(|(server, _)| !server.is_empty());
    let given = mcp.string("server_name").zip(mcp.string("tool_name"));
    if let Some((server, tool)) = given.as_ref().map(|(a, b)| (&**a, &**b)).or_else(guess) {
        return Tool::mcp(server, tool, input);
    }
    match name.as_str() {
        "web_fetch" => {
            let prose = match (input.string("url"), input.string("prompt")) {
                (Some(url), prompt) => format!("{url} {}", prompt.unwrap_or_default()),
                (None, _) => input.required("prompt", &name)?,
            };
            let urls = prose.split_whitespace().filter_map(|word| {
                let url = &word[word.to_ascii_lowercase().find("http")?..];
                url.contains("://").then(|| url.trim_end_matches(|c| ".,;:!?)>\"'".contains(c)))
            });
            Ok(Tool::new("WebFetch", urls.map(|url| Operation::Fetch(url.into())).collect()))
        }
        "read_many_files" => {
            let paths: Vec<String> = serde_json::from_value(input.value("include")?)
                .context("this read_many_files call has no list in `tool_input.include`")?;
            let read = |glob: String| {
                let named = Operation::Read { path: kind_of_file(&glob).into(), shown: true };
                [named, Operation::Search { path: ".".into(), glob }]
            };
            Ok(Tool::new("Read", paths.into_iter().flat_map(read).collect()))
        }
        name => Tool::of(usual(&TOOLS, name), input),
    }
}
