//! What a tool is asked to do. Every agent's tools go by the names of Claude Code's, so that one
//! policy fits all.

use anyhow::{Context, Result};
use hookcage_actions::{Operation, Text, kind_of_file};
use hookcage_contract::{EventKind, McpCall, WriteMode};
use hookcage_matching::listed;
use serde_json::Value;

use super::entry::items;
use super::event::{Object, is_json, parse};
use super::mcp;

/// Tools that touch no file and run no command themselves. A subagent's calls are hooked one by one.
const INERT: &str = "Agent Task Skill WebSearch TodoWrite TaskCreate TaskUpdate TaskGet TaskList \
    TaskOutput TaskStop AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch";

/// Tools whose response only says that they worked.
const QUIET: &str = "Write Edit MultiEdit NotebookEdit";

#[derive(Default)]
pub struct Tool {
    pub name: Option<String>,
    pub operations: Vec<Operation>,
    /// An MCP call's.
    pub arguments: Option<Text>,
}

/// A tool's input.
pub struct Input<'a> {
    json: &'a str,
    fields: Object<'a>,
    keys: &'static [(&'static str, &'static str)],
}

impl<'a> Input<'a> {
    /// `keys` are the agent's own names for fields. It ignores any other name for those, so this does too.
    pub fn new(
        event: &'a Object,
        json: Option<&'a str>,
        keys: &'static [(&'static str, &'static str)],
    ) -> Self {
        let json = json.unwrap_or("{}");
        Self { json, fields: event.part(json), keys }
    }

    fn own<'k>(&self, key: &'k str) -> &'k str {
        let mut names = self.keys.iter().filter(|(usual, _)| *usual == key).map(|(_, own)| *own);
        names.clone().find(|own| self.fields.has(own)).or(names.next()).unwrap_or(key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.has(self.own(key))
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.fields.string(self.own(key))
    }

    pub fn value(&self, key: &str) -> Result<Value> {
        self.fields.value(self.own(key))
    }

    /// A text that an agent sends in place of JSON is one string.
    fn whole(&self) -> Result<Value> {
        parse(self.json)
            .or_else(|error| if is_json(self.json) { Err(error) } else { Ok(self.json.into()) })
    }

    /// One text or a list of them, or else the working directory.
    fn folders(&self, key: &str) -> Result<Vec<String>> {
        let listed = serde_json::from_value(self.value(key)?).ok();
        Ok((listed.filter(|all: &Vec<_>| !all.is_empty()))
            .unwrap_or_else(|| vec![self.string(key).unwrap_or(".".into())]))
    }

    pub fn required(&self, key: &str, tool: &str) -> Result<String> {
        self.string(key)
            .with_context(|| format!("this {tool} call has no valid text in `tool_input.{key}`"))
    }
}

/// The usual name of a tool. Each row of `names` has one, and the agent's own for it.
pub fn usual<'a>(names: &[(&'static str, &str)], own: &'a str) -> &'a str {
    names.iter().find(|(_, list)| listed(list, own)).map_or(own, |(name, _)| name)
}

impl Tool {
    pub fn new(name: &str, operations: Vec<Operation>) -> Self {
        Self { name: Some(name.into()), operations, arguments: None }
    }

    pub fn patch(text: String) -> Self {
        Self::new("Edit", vec![Operation::Patch(text)])
    }

    pub fn mcp(server: &str, tool: &str, input: &Input) -> Result<Self> {
        let call = Operation::Mcp(McpCall { server: server.into(), tool: tool.into() });
        let on_files = mcp::operations(tool, &input.whole()?);
        let operations = [call].into_iter().chain(on_files).collect();
        let arguments = Some(Text::Plain(input.json.into()));
        Ok(Self { arguments, ..Self::new(&format!("mcp__{server}__{tool}"), operations) })
    }

    /// A tool by its usual name.
    pub fn of(name: &str, input: &Input) -> Result<Self> {
        let required = |key| input.required(key, name);
        let text = |key| input.fields.text(input.own(key));
        let write = |key, mode, new, old| {
            anyhow::Ok(vec![Operation::Write { path: required(key)?, mode, new, old }])
        };
        let read = |paths: Vec<String>, shown| {
            Vec::from_iter(paths.into_iter().map(|path| Operation::Read { path, shown }))
        };
        let operations = match name {
            "Monitor"
                if !input.has("command")
                    && let Some(url) = input.fields.object("ws").string("url") =>
            {
                vec![Operation::Fetch(url)]
            }
            "Bash" | "PowerShell" | "Monitor" => vec![Operation::Shell(required("command")?)],
            "Write" => write("file_path", WriteMode::Replace, text("content"), None)?,
            "Edit" | "MultiEdit" => {
                let edit = |new, old| write("file_path", WriteMode::Edit, new, old);
                let listed = |one: &Value| {
                    let text = |key| Some(Text::Plain(one.get(key)?.as_str()?.into()));
                    edit(text("new_string"), text("old_string"))
                };
                let mut all = Vec::from_iter(items(&input.value("edits")?).iter().map(listed));
                if all.is_empty() || input.has("new_string") {
                    all.push(edit(text("new_string"), text("old_string")));
                }
                all.into_iter().collect::<Result<Vec<_>>>()?.concat()
            }
            "NotebookEdit" => write("notebook_path", WriteMode::Edit, text("new_source"), None)?,
            "Delete" => vec![Operation::Delete { path: required("file_path")?, moved: false }],
            "Read" => read(vec![required("file_path")?], true),
            "Glob" => read(input.folders("path")?, false),
            "Grep" => {
                let shown = input.string("output_mode").is_none_or(|mode| mode == "content");
                let (glob, mut all) = (input.string("glob"), Vec::new());
                for path in input.folders("path")? {
                    all.push(Operation::Read { path: path.clone(), shown });
                    let Some(glob) = glob.clone() else { continue };
                    if !glob.contains('!') {
                        let path = format!("{path}/{}", kind_of_file(&glob));
                        all.push(Operation::Read { path, shown });
                    }
                    all.extend(shown.then_some(Operation::Search { path, glob }));
                }
                all
            }
            "WebFetch" => vec![Operation::Fetch(required("url")?)],
            _ if let Some((server, tool)) =
                name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) =>
            {
                return Self::mcp(server, tool, input);
            }
            _ if listed(INERT, name) => Vec::new(),
            _ => {
                let on_files = mcp::of_other_tool(name, &input.whole()?);
                [Operation::UnknownTool(name.into())].into_iter().chain(on_files).collect()
            }
        };
        Ok(Self::new(name, operations))
    }

    pub fn is_quiet(name: &Option<String>, kind: EventKind) -> bool {
        kind == EventKind::PostTool && name.as_ref().is_some_and(|name| listed(QUIET, name))
    }
}
