//! One event, in no agent's dialect.

use anyhow::Result;
use hookcage_actions::{Operation, Text};
use hookcage_contract::EventKind;
use serde_json::{Map, Value};

use crate::output::Output;
use crate::transcript::Transcript;

/// The largest event, in bytes.
pub const MAX_EVENT: usize = 64 << 20;

/// The one thing that judging a call asks of the agent that made it.
pub trait Rewrite {
    /// Sets fields of the tool's input in an event. It gives the whole new input, and the new call.
    fn rewrite(&self, json: &str, fields: Map<String, Value>) -> Result<(Value, Call)>;
}

/// What an adapter decodes an event to.
pub struct Call {
    /// The event as the agent sent it.
    pub json: String,
    pub kind: EventKind,
    pub session: Option<String>,
    pub subagent: Option<String>,
    pub tool: Option<String>,
    pub prompt: Option<Text>,
    /// An MCP call's arguments.
    pub arguments: Option<Text>,
    pub output: Option<Output>,
    pub can_change_output: bool,
    /// Absolute.
    pub cwd: String,
    /// The folder where the agent's session started. Absolute.
    pub start: String,
    pub operations: Vec<Operation>,
    pub transcript: Option<Transcript>,
    /// At a stop, whether a hook has already kept the agent working in this turn.
    pub was_held: bool,
    /// Whether the tool goes on in the background, or was cut short.
    pub is_unfinished: bool,
    /// Whether the agent only wants to know the verdict, and runs nothing.
    pub is_preview: bool,
    pub marks: Marks,
}

/// What no policy needs, in the agent's own words.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub event: Option<String>,
    /// It is the same before and after a tool.
    pub call_id: Option<String>,
    /// That of the call which this one is a part of.
    pub parent_id: Option<String>,
    pub subagent_id: Option<String>,
    /// Why the event came about, such as how a session started.
    pub detail: Option<String>,
    /// What `doctor` wants to hear back, if the event is its own.
    pub probe: Option<String>,
}

impl Call {
    /// What the model gets in place of the tool's output if this call cannot be judged.
    pub fn withheld(&self) -> Option<Value> {
        self.output.clone().filter(|_| self.can_change_output).map(Output::withheld)
    }

    pub fn is_bash(&self) -> bool {
        self.tool.as_deref() == Some("Bash")
    }

    /// For a client that reports every command as a success. `None` means that it still runs.
    pub fn take_ending(&mut self, has_succeeded: Option<bool>) {
        match has_succeeded {
            Some(true) => {}
            Some(false) => self.kind = EventKind::ToolFailed,
            None => self.is_unfinished = true,
        }
    }
}
