//! The ways in which one agent differs from the rest, for the shared code that must allow for them.

use super::Agent;
use super::event::Object;

pub struct Quirks {
    /// Tells the name of an event that neither its payload nor its entry names.
    pub event_name: fn(&Object) -> Option<String>,
    /// Whether it sends each event to the user's entry for Claude Code as well as to its own.
    pub echoes: bool,
    /// Whether it can type into a terminal of its own with no hook being told.
    pub types_unseen: bool,
    /// Whether it reads settings that start with a byte-order mark.
    pub reads_byte_order_mark: bool,
    /// The managed setting without which a project's own hook could change a call once it is judged.
    pub only_managed: Option<&'static str>,
}

impl Quirks {
    pub const NONE: Self = Self {
        event_name: |_| None,
        echoes: false,
        types_unseen: false,
        reads_byte_order_mark: false,
        only_managed: None,
    };
}

impl Agent {
    pub(super) fn quirks(self) -> &'static Quirks {
        &self.adapter().quirks
    }

    /// The programs that can answer a question on a terminal in the user's place.
    pub fn typists() -> impl Iterator<Item = &'static str> {
        let agents = Self::all().filter(|agent| agent.quirks().types_unseen);
        agents.flat_map(|agent| agent.registration().programs).copied()
    }
}
