//! Reads Claude Code's payloads. Fields, tools and events that it does not know are accepted.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use hookcage_actions::{Operation, Text};
use hookcage_contract::{EventKind, McpCall, WriteMode};
use hookcage_matching::listed;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::events::Power;
use super::{Moment, transcript};
use crate::agent::mcp;
use crate::call::{Call, Marks};
use crate::files::BYTE_ORDER_MARK;
use crate::output::Output;
use crate::transcript::Transcript;

/// Tools that touch no file and run no command themselves. A subagent's calls are hooked one by one.
const INERT_TOOLS: &str = "Agent Task Skill WebSearch TodoWrite TaskCreate TaskUpdate TaskGet TaskList \
    TaskOutput TaskStop AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch";

/// Tools of whose response the model is told only that they worked.
const QUIET_TOOLS: &str = "Write Edit MultiEdit NotebookEdit";

/// The fields that say why an event came about.
const DETAILS: [&str; 5] = ["notification_type", "source", "trigger", "load_reason", "reason"];

/// Decodes an event. `registered_as` is the hook's `--on`.
pub fn decode(bytes: Vec<u8>, registered_as: Option<&str>) -> Result<(Moment, Call)> {
    let mut json = String::from_utf8(bytes).context("it is not UTF-8")?;
    if json.starts_with(BYTE_ORDER_MARK) {
        json.remove(0);
    }
    mend_surrogates(&mut json);
    ensure!(!json.trim_start().is_empty(), "it is empty");
    let event = match serde_json::from_str(&json) {
        Ok(fields) => Object { json: &json, fields },
        Err(error) if error.is_eof() => bail!("it is cut off ({error})"),
        Err(error) if error.is_data() => bail!("it is not a JSON object"),
        Err(error) => bail!("it is not JSON ({error})"),
    };

    let moment = Moment::identify(event.string("hook_event_name").as_deref(), registered_as);
    let (tool, operations) = match tool_call(&event) {
        Ok((tool, operations)) => (Some(tool), operations),
        Err(error) if moment.kind == EventKind::PreTool => return Err(error),
        Err(_)
            if moment.kind == EventKind::ConfigChange
                && let Some(path) = event.string("file_path") =>
        {
            (None, vec![Operation::Write { path, mode: WriteMode::Edit, new: None, old: None }])
        }
        Err(_) => (event.string("tool_name"), Vec::new()),
    };
    // Compaction ends as a subagent with no type, which must not be kept working.
    let is_compaction = event.string("agent_type").is_some_and(|name| name.is_empty());
    // The client tells the model of a background task's end as if the user did.
    let is_notice = event
        .fields
        .get("prompt")
        .is_some_and(|raw| raw.get().starts_with("\"<task-notification>"));
    let is_absolute = |path: &String| path.starts_with('/');
    let cwd = match event.string("cwd").filter(is_absolute) {
        Some(cwd) => cwd,
        None => std::env::current_dir().context("it has no `cwd`")?.to_string_lossy().into_owned(),
    };
    let output = match moment.kind {
        EventKind::PostTool if !tool.as_ref().is_some_and(|tool| listed(QUIET_TOOLS, tool)) => {
            "tool_response"
        }
        EventKind::ToolFailed => "error",
        _ => "",
    };
    // What is nested too deeply to parse is still text to check.
    let output = event
        .fields
        .get(output)
        .map(|raw| serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().into()));
    let is_mcp = matches!(operations.first(), Some(Operation::Mcp(_)));
    let is_unfinished = matches!(operations[..], [Operation::Shell(_)])
        && moment.kind == EventKind::PostTool
        && is_unfinished(&event);
    let call = Call {
        output: output.and_then(Output::new),
        arguments: event
            .fields
            .get("tool_input")
            .filter(|_| is_mcp)
            .map(|raw| Text::Plain(raw.get().into())),
        kind: match moment.kind {
            EventKind::SubagentStop if is_compaction => EventKind::Other,
            EventKind::Prompt if is_notice => EventKind::Other,
            kind => kind,
        },
        session: event.string("session_id"),
        subagent: event.string("agent_type").filter(|_| event.fields.contains_key("agent_id")),
        tool,
        prompt: event.text("prompt").filter(|_| moment.kind == EventKind::Prompt),
        start: std::env::var("CLAUDE_PROJECT_DIR")
            .ok()
            .filter(is_absolute)
            .unwrap_or_else(|| cwd.clone()),
        cwd,
        operations,
        transcript: (event.string("agent_transcript_path").or(event.string("transcript_path")))
            .filter(is_absolute)
            .map(|path| Transcript { path: path.into(), decode: transcript::messages }),
        was_held: event.is_true("stop_hook_active"),
        is_unfinished,
        marks: Marks {
            event: event.string("hook_event_name"),
            call_id: event.string("tool_use_id"),
            subagent_id: event.string("agent_id"),
            detail: DETAILS.iter().find_map(|key| event.string(key)),
        },
        rewrite: match moment.power {
            Power::Decide => rewrite,
            _ => |_, _| bail!("the input of a skill's inline command cannot be changed"),
        },
        json,
    };
    Ok((moment, call))
}

fn is_unfinished(event: &Object) -> bool {
    let has_left_off = |response: Object| {
        response.fields.contains_key("backgroundTaskId") || response.is_true("interrupted")
    };
    event.string("tool_name").is_some_and(|tool| tool == "Monitor")
        || event.object("tool_input").is_some_and(|input| input.is_true("run_in_background"))
        || event.object("tool_response").is_some_and(has_left_off)
}

fn rewrite(json: &str, fields: Map<String, Value>) -> Result<(Value, Call)> {
    let mut event: Value = serde_json::from_str(json)?;
    event["tool_input"].as_object_mut().context("the call has no input")?.extend(fields);
    let (_, call) = decode(serde_json::to_vec(&event)?, None)?;
    Ok((event["tool_input"].take(), call))
}

/// Puts U+FFFD in place of half a character, which cutting a text short can leave, and which no Rust
/// string can hold.
fn mend_surrogates(json: &mut String) {
    let unit = |json: &str, at: usize| {
        u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
    };
    let starts = Vec::from_iter(memchr::memmem::find_iter(json.as_bytes(), b"\\u"));
    let mut paired = None;
    for at in starts {
        let is_escape = json[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
        match (unit(json, at).filter(|_| is_escape && paired != Some(at)), unit(json, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => paired = Some(at + 6),
            (Some(0xd800..=0xdfff), _) => json.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
}

/// The tool's name and what it is asked to do.
fn tool_call(event: &Object) -> Result<(String, Vec<Operation>)> {
    let input = event.object("tool_input");
    let has = |key| input.as_ref().is_some_and(|input| input.fields.contains_key(key));
    // A payload typed by hand names no tool.
    let tool = match event.string("tool_name") {
        Some(tool) => tool,
        None if has("command") => "Bash".into(),
        None if has("file_path") => "Write".into(),
        None => {
            bail!("it has no `tool_name`, and no `tool_input` with a `command` or a `file_path`")
        }
    };

    let optional = |key| input.as_ref()?.string(key);
    let required = |key| {
        optional(key)
            .with_context(|| format!("this {tool} call has no valid text in `tool_input.{key}`"))
    };
    let text = |key| input.as_ref()?.text(key);
    let write =
        |key, mode, new, old| anyhow::Ok(Operation::Write { path: required(key)?, mode, new, old });
    let operation = match tool.as_str() {
        "Monitor"
            if !has("command")
                && let Some(url) =
                    input.as_ref().and_then(|input| input.object("ws")?.string("url")) =>
        {
            Operation::Fetch(url)
        }
        "Bash" | "PowerShell" | "Monitor" => Operation::Shell(required("command")?),
        "Write" => write("file_path", WriteMode::Replace, text("content"), None)?,
        "Edit" | "MultiEdit" => {
            write("file_path", WriteMode::Edit, text("new_string"), text("old_string"))?
        }
        "NotebookEdit" => write("notebook_path", WriteMode::Edit, text("new_source"), None)?,
        "Read" => Operation::Read { path: required("file_path")?, shown: true },
        "Glob" => Operation::Read { path: optional("path").unwrap_or_default(), shown: false },
        "Grep" => {
            let folder = optional("path").unwrap_or(".".into());
            let shown = optional("output_mode").is_none_or(|mode| mode == "content");
            // A glob such as `**/.env*` names a kind of file.
            let named = optional("glob").map(|glob| {
                format!("{folder}/{}", glob.trim_start_matches("**/").trim_end_matches('*'))
            });
            let paths = [folder].into_iter().chain(named);
            return Ok((tool, paths.map(|path| Operation::Read { path, shown }).collect()));
        }
        "WebFetch" => Operation::Fetch(required("url")?),
        name if let Some((server, own_name)) =
            name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) =>
        {
            let call = Operation::Mcp(McpCall { server: server.into(), tool: own_name.into() });
            let arguments =
                event.fields.get("tool_input").and_then(|raw| serde_json::from_str(raw.get()).ok());
            let on_files = mcp::operations(own_name, &arguments.unwrap_or_default());
            return Ok((tool, [call].into_iter().chain(on_files).collect()));
        }
        name if listed(INERT_TOOLS, name) => return Ok((tool, Vec::new())),
        name => Operation::UnknownTool(name.into()),
    };
    let mut operations = vec![operation];
    if tool == "Bash" && !event.fields.contains_key("tool_name") && has("file_path") {
        operations.push(write("file_path", WriteMode::Replace, text("content"), None)?);
    }
    Ok((tool, operations))
}

/// A JSON object whose values are decoded only when they are asked for.
struct Object<'a> {
    /// The whole event.
    json: &'a str,
    fields: BTreeMap<String, &'a RawValue>,
}

impl Object<'_> {
    fn string(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.fields.get(key)?.get()).ok()
    }

    fn is_true(&self, key: &str) -> bool {
        self.fields.get(key).is_some_and(|raw| raw.get() == "true")
    }

    fn object(&self, key: &str) -> Option<Self> {
        Some(Self {
            json: self.json,
            fields: serde_json::from_str(self.fields.get(key)?.get()).ok()?,
        })
    }

    /// A string that may be large.
    fn text(&self, key: &str) -> Option<Text> {
        let raw = Some(self.fields.get(key)?.get()).filter(|raw| raw.starts_with('"'))?;
        Some(Text::InEvent(self.json.substr_range(raw)?.into()))
    }
}
