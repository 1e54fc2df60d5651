//! The adapters. Each decodes an agent's events, encodes its replies, and registers the hook.
//!
//! An agent is a variant of [`Agent`] and a module with its [`Adapter`]. All else here is shared.

mod caller;
pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod entry;
mod event;
mod fields;
mod gemini;
mod gist;
mod mcp;
mod moment;
mod probe;
mod quirks;
mod registration;
mod review;
mod settings;
mod stored;
mod survey;
mod tool;

use anyhow::Result;
pub use caller::{Caller, Hint, decode};
pub use entry::DEADLINE;
#[cfg(test)]
pub use entry::arguments;
use event::Object;
use gist::Gist;
use hookcage_contract::Message;
use moment::Events;
pub use moment::Moment;
use quirks::Quirks;
use registration::{Registration, Switch};
pub use review::{Gravity, Problem, Review};
pub use settings::{Settings, is_registered_in};
pub use survey::{Item, Kind, Survey};

use crate::call::Call;

/// The agents that hookcage can guard.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Agent {
    /// Claude Code
    Claude,
    /// OpenAI's Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
    /// GitHub Copilot CLI
    Copilot,
    /// Cursor
    Cursor,
}

/// All that is particular to one agent.
struct Adapter {
    /// As `--agent` takes it.
    name: &'static str,
    title: &'static str,
    events: Events,
    decode: fn(&Object, Moment, Hint) -> Result<Call>,
    /// The names that its tools have for the fields that Claude Code's have.
    keys: &'static [(&'static str, &'static str)],
    /// The messages in a row of its transcript.
    messages: fn(&serde_json::Value) -> Vec<Message>,
    encode: fn(Moment, Gist) -> Reply,
    registration: Registration,
    quirks: Quirks,
}

impl Agent {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as clap::ValueEnum>::value_variants().iter().copied()
    }

    fn adapter(self) -> &'static Adapter {
        match self {
            Self::Claude => &claude::ADAPTER,
            Self::Codex => &codex::ADAPTER,
            Self::Gemini => &gemini::ADAPTER,
            Self::Copilot => &copilot::ADAPTER,
            Self::Cursor => &cursor::ADAPTER,
        }
    }

    pub fn name(self) -> &'static str {
        self.adapter().name
    }

    pub fn title(self) -> &'static str {
        self.adapter().title
    }
}

/// All that the hook process says.
#[derive(Debug, Default)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: i32,
    /// The reason of an ask. It becomes a refusal if standard output cannot take it.
    pub question: Option<String>,
}

impl Reply {
    /// Null is silence. An agent ignores JSON that it finds fault with, and lets the tool run, so a
    /// refusal also goes to standard error and exits 2.
    fn new(json: serde_json::Value, refusal: Option<String>) -> Self {
        Self {
            stdout: if json.is_null() { String::new() } else { format!("{json}\n") },
            exit_code: if refusal.is_some() { 2 } else { 0 },
            stderr: refusal.map(|reason| reason + "\n").unwrap_or_default(),
            question: None,
        }
    }
}
