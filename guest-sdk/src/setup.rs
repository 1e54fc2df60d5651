//! What a policy's `setup` function answers.

use crate::{ActionKind, Concern, EventKind, Reliance};

fn owned(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    items.into_iter().map(|item| item.as_ref().into()).collect()
}

/// Each method narrows it as the [`policy`](crate::policy) argument of its name does.
impl Concern {
    /// All events of these kinds.
    pub fn on(events: &[EventKind]) -> Self {
        let (tools, actions, programs, files) = Default::default();
        Self { events: events.into(), tools, actions, programs, files }
    }

    /// Only for these tools, by their [`Event::tool_names`](crate::Event::tool_names).
    #[must_use]
    pub fn tools(self, tools: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { tools: owned(tools), ..self }
    }

    /// Only if the call has one of these actions.
    #[must_use]
    pub fn actions(self, actions: &[ActionKind]) -> Self {
        Self { actions: actions.into(), ..self }
    }

    /// Only if the call starts one of these programs, or has one of the actions.
    #[must_use]
    pub fn programs(self, programs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { programs: owned(programs), ..self }
    }

    /// Only the actions on these files count.
    #[must_use]
    pub fn files(self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { files: owned(globs), ..self }
    }
}

impl Reliance {
    /// The policy needs this command's outcome, and fills no placeholder.
    pub fn on(command: &str) -> Self {
        let (fills, requires) = Default::default();
        Self { command: command.into(), fills, requires, event: false, outcome: true }
    }

    /// It has values for these placeholders, and the command must have those that it `requires`.
    #[must_use]
    pub fn filling(self, fills: &[&str], requires: &[&str]) -> Self {
        Self { fills: owned(fills), requires: owned(requires), ..self }
    }
}
