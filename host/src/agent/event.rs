//! An event's JSON, and the fields that most agents share. What is not known is accepted.

use std::borrow::Cow;
use std::ptr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookcage_actions::Text;
use hookcage_contract::EventKind;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Moment;
use super::fields::{Fields, INPUT, split, split_with_input};
use super::tool::Tool;
use crate::call::{Call, Marks};
use crate::files::{BYTE_ORDER_MARK, PastLimit};
use crate::output::Output;

/// The fields that say why an event came about.
const DETAILS: [&str; 5] = ["notification_type", "source", "trigger", "load_reason", "reason"];

/// The deepest JSON, and the most values, in a tool's input or output. The first is serde_json's.
const MAX_DEPTH: usize = 127;
const MAX_VALUES: usize = 1_000_000;

/// Parses a part of an event. It fails past a limit, so that padding hides nothing.
pub fn parse(json: &str) -> Result<Value> {
    let commas = |text: &str| memchr::memchr_iter(b',', text.as_bytes()).count();
    if commas(json) >= MAX_VALUES && commas(&without_texts(json)) >= MAX_VALUES {
        bail!(PastLimit(format!("it has more than the limit of {MAX_VALUES} JSON values")));
    }
    serde_json::from_str(json).map_err(|error| match is_json(json) && depth(json) > MAX_DEPTH {
        true => {
            anyhow!(PastLimit(format!("its JSON is nested deeper than the limit of {MAX_DEPTH}")))
        }
        false => anyhow!("it is not JSON ({error})"),
    })
}

/// No limit applies.
pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn without_texts(json: &str) -> String {
    json.replace("\\\\", "").replace("\\\"", "").split('"').step_by(2).collect()
}

fn depth(json: &str) -> usize {
    let step = |open: &mut usize, byte| {
        *open += usize::from(b"[{".contains(&byte));
        *open -= usize::from(b"]}".contains(&byte));
        Some(*open)
    };
    without_texts(json).bytes().scan(0, step).max().unwrap_or(0)
}

/// An event's bytes as text that can be parsed.
pub fn text_of(bytes: Vec<u8>) -> Result<String> {
    let mut json = String::from_utf8(bytes).context("it is not UTF-8")?;
    if json.starts_with(BYTE_ORDER_MARK) {
        json.remove(0);
    }
    mend_surrogates(&mut json);
    ensure!(!json.trim_start().is_empty(), "it is empty");
    Ok(json)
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

/// A JSON object whose values are decoded only when they are asked for.
pub struct Object<'a> {
    /// The whole event.
    json: &'a str,
    fields: Fields<'a>,
    /// Those of the tool's input, if they were found in the same pass.
    input: Option<Fields<'a>>,
}

impl<'a> Object<'a> {
    pub fn event(json: &'a str) -> Result<Self> {
        match split_with_input(json)
            .map_or_else(|| Ok::<_, serde_json::Error>((split(json)?, None)), Ok)
        {
            Ok((fields, input)) => Ok(Self { json, fields, input }),
            Err(error) if error.is_eof() => bail!("it is cut off ({error})"),
            Err(error) if error.is_data() => bail!("it is not a JSON object"),
            Err(error) => bail!("it is not JSON ({error})"),
        }
    }

    /// A part of the same event. It is empty unless `json` is an object.
    pub fn part<'b>(&'b self, json: &'b str) -> Object<'b> {
        let is_input = self.raw(INPUT).is_some_and(|input| ptr::eq(input, json));
        let known = self.input.as_ref().filter(|_| is_input).cloned();
        let fields = known.unwrap_or_else(|| split(json).unwrap_or_default());
        Object { json: self.json, fields, input: None }
    }

    pub fn object(&self, key: &str) -> Object<'_> {
        self.part(self.raw(key).unwrap_or_default())
    }

    pub fn whole(&self) -> &'a str {
        self.json
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.contains_key(key)
    }

    /// A value as JSON.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.fields.get(key).copied()
    }

    /// The same for a value that may be sent inside a string.
    pub fn unwrapped(&self, key: &str) -> Option<Cow<'a, str>> {
        self.string(key).map(Cow::Owned).or(self.raw(key).map(Cow::Borrowed))
    }

    pub fn string(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub fn absolute(&self, key: &str) -> Option<String> {
        self.string(key).filter(|path| path.starts_with('/'))
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// Null if it is missing.
    pub fn value(&self, key: &str) -> Result<Value> {
        parse(self.raw(key).unwrap_or("null"))
    }

    /// A string that may be large.
    pub fn text(&self, key: &str) -> Option<Text> {
        match self.json.substr_range(self.raw(key).filter(|raw| raw.starts_with('"'))?) {
            Some(range) => Some(Text::InEvent(range.into())),
            None => self.string(key).map(Text::Plain),
        }
    }

    /// The call, as far as the usual fields tell. `output` reads what the model is to get of the
    /// tool, which may be large and is often not needed.
    pub fn call(
        &self,
        moment: Moment,
        tool: Result<Tool>,
        output: impl FnOnce() -> Result<Value>,
    ) -> Result<Call> {
        let Tool { name, operations, arguments } = match tool {
            Err(error) if moment.kind == EventKind::PreTool => return Err(error),
            Err(_) => Tool { name: self.string("tool_name"), ..Tool::default() },
            Ok(tool) => tool,
        };
        let cwd =
            self.absolute("cwd").map_or_else(|| own_folder().context("it has no `cwd`"), Ok)?;
        let is_after = matches!(moment.kind, EventKind::PostTool | EventKind::ToolFailed);
        let has_output = is_after && !Tool::is_quiet(&name, moment.kind);
        Ok(Call {
            json: String::new(),
            kind: moment.kind,
            session: self.string("session_id"),
            subagent: self.string("agent_type").filter(|_| self.has("agent_id")),
            output: has_output.then(output).transpose()?.and_then(Output::new),
            can_change_output: moment.kind == EventKind::PostTool,
            tool: name,
            prompt: self.text("prompt").filter(|_| moment.kind == EventKind::Prompt),
            arguments,
            start: cwd.clone(),
            cwd,
            operations,
            transcript: None,
            was_held: self.is_true("stop_hook_active"),
            is_unfinished: false,
            is_preview: false,
            marks: Marks {
                event: self.string("hook_event_name"),
                call_id: self.string("tool_use_id"),
                parent_id: self.string("parent_tool_use_id"),
                subagent_id: self.string("agent_id"),
                detail: DETAILS.iter().find_map(|key| self.string(key)),
                probe: self.string(super::probe::FIELD),
            },
        })
    }
}

/// The hook's working directory.
pub fn own_folder() -> Result<String> {
    Ok(std::env::current_dir()?.to_string_lossy().into_owned())
}

/// Where the session started, for the agents that put that in the hook's environment.
pub fn project_variable() -> Option<String> {
    std::env::var(hookcage_actions::PROJECT_VARIABLE).ok().filter(|path| path.starts_with('/'))
}

/// A folder that a tool is given, from `base`.
pub fn joined(base: &str, folder: &str) -> String {
    path_clean::clean(std::path::Path::new(base).join(folder)).to_string_lossy().into_owned()
}
