//! Works out what a tool call would do, as a list of the contract's actions.
//!
//! File tools and shell commands end in the same actions, so no policy parses shell. Nothing here
//! does I/O: the file system is seen through [`Machine`].

mod glob;
mod machine;
mod options;
mod programs;
mod shell;

use std::ops::Range;

use hookcage_contract::{Action, McpCall, TextId, Unknown, Unresolved, Write, WriteMode};
pub use machine::{Entry, LastLink, Machine, Surroundings, resolve};

/// What a tool is asked to do, in no agent's dialect.
#[derive(Clone, Debug)]
pub enum Operation {
    /// Run this shell text.
    Shell(String),
    /// Read this file or search this folder.
    Read(String),
    /// Create or change a file.
    Write {
        /// The file.
        path: String,
        /// How it is changed.
        mode: WriteMode,
        /// The text that goes in.
        new: Option<Text>,
        /// The text that comes out.
        old: Option<Text>,
    },
    /// Fetch this URL.
    Fetch(String),
    /// Call an MCP server's tool.
    Mcp(McpCall),
    /// Use a tool of this name, which the adapter does not know.
    UnknownTool(String),
}

/// A text that may be large, and that a policy fetches by its id.
#[derive(Clone, Debug, PartialEq)]
pub enum Text {
    /// The text itself.
    Plain(String),
    /// The bytes of the event that hold it as a JSON string. It is decoded only on demand.
    InEvent(Range<usize>),
}

/// Actions, and the texts that they name.
#[derive(Debug, Default)]
pub struct Actions {
    /// In the order in which they would happen.
    pub list: Vec<Action>,
    /// Indexed by [`TextId`].
    pub texts: Vec<Text>,
}

impl Actions {
    /// Derives the actions of one call.
    pub fn derive(operations: Vec<Operation>, around: Surroundings) -> Self {
        let mut actions = Self::default();
        for operation in operations {
            actions.add(operation, around);
        }
        actions
    }

    /// Keeps a text, and returns its id.
    pub fn keep(&mut self, text: Text) -> TextId {
        self.texts.push(text);
        (self.texts.len() - 1) as TextId
    }

    fn add(&mut self, operation: Operation, around: Surroundings) {
        let action = match operation {
            Operation::Shell(source) => return shell::analyse(&source, around, self),
            Operation::Read(path) => Action::Read(around.tool_path(&path)),
            Operation::Write { path, mode, new, old } => Action::Write(Write {
                path: around.tool_path(&path),
                mode,
                new_text: new.map(|text| self.keep(text)),
                old_text: old.map(|text| self.keep(text)),
                source: None,
            }),
            Operation::Fetch(url) => Action::Fetch(url),
            Operation::Mcp(call) => Action::Mcp(call),
            Operation::UnknownTool(name) => return self.unknown(Unresolved::Tool, name),
        };
        self.list.push(action);
    }

    fn unknown(&mut self, what: Unresolved, text: String) {
        self.list.push(Action::Unknown(Unknown { what, text, if_unset: None }));
    }
}
