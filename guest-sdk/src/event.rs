//! The event under judgement.

use crate::__private::View;
use crate::{Action, Delete, EventKind, File, Run, Unknown, Write};

/// Something that the agent is about to do, or has done.
#[derive(Clone, Debug)]
pub struct Event {
    pub(crate) view: View,
    #[cfg(not(target_family = "wasm"))]
    pub(crate) payload: crate::testing::Payload,
}

/// Defines a method that lists the actions of one kind.
macro_rules! only {
    ($(#[$doc:meta])* $method:ident, $case:ident, $item:ty) => {
        $(#[$doc])*
        pub fn $method(&self) -> impl Iterator<Item = $item> {
            self.actions().filter_map(|action| match action {
                Action::$case(item) => Some(item),
                _ => None,
            })
        }
    };
}

impl Event {
    pub(crate) fn new(view: View) -> Self {
        Self {
            view,
            #[cfg(not(target_family = "wasm"))]
            payload: Default::default(),
        }
    }

    /// The moment that the event reports.
    pub fn kind(&self) -> EventKind {
        self.view.kind
    }

    /// The tool's name as the agent gives it. Prefer [`actions`](Self::actions), which all agents share.
    pub fn tool(&self) -> Option<&str> {
        self.view.tool.as_deref()
    }

    /// The agent's id for the session.
    pub fn session(&self) -> Option<&str> {
        self.view.session.as_deref()
    }

    /// The type of subagent that made the call, if one did.
    pub fn subagent(&self) -> Option<&str> {
        self.view.subagent.as_deref()
    }

    /// The user's prompt, on an [`EventKind::Prompt`].
    pub fn prompt(&self) -> Option<String> {
        self.view.prompt.map(|id| self.text(id))
    }

    /// The agent's working directory.
    pub fn cwd(&self) -> &str {
        &self.view.cwd
    }

    /// The user's home directory.
    pub fn home(&self) -> File<'_> {
        File::new(&self.view.home, self)
    }

    /// The repository, or else the folder, where the session started. Never home or `/`.
    pub fn project(&self) -> Option<File<'_>> {
        self.view.project.as_ref().map(|path| File::new(path, self))
    }

    /// All that the call would do, in order.
    pub fn actions(&self) -> impl Iterator<Item = Action<'_>> {
        self.view.actions.iter().map(|action| Action::new(action, self))
    }

    only! {
        /// The programs that the call would start.
        runs, Run, Run<'_>
    }
    only! {
        /// The files and folders that the call would read.
        reads, Read, File<'_>
    }
    only! {
        /// The files that the call would create or change, by any tool or shell command.
        writes, Write, Write<'_>
    }
    only! {
        /// The paths that the call would delete or move away.
        deletes, Delete, Delete<'_>
    }
    only! {
        /// The parts of the call that the host could not resolve.
        unknowns, Unknown, Unknown<'_>
    }

    /// The event as the agent sent it. Each call copies it from the host.
    pub fn json(&self) -> String {
        cfg_select! {
            target_family = "wasm" => crate::__private::bindings::hookcage::policy::payload::json(),
            _ => self.payload.json.clone(),
        }
    }

    pub(crate) fn text(&self, id: u32) -> String {
        cfg_select! {
            target_family = "wasm" => crate::__private::bindings::hookcage::policy::payload::text(id),
            _ => self.payload.texts[id as usize].clone(),
        }
    }
}
