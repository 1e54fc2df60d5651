//! Works out what a tool call would do, as a list of the contract's actions.
//!
//! File tools and shell commands end in the same actions, so no policy parses shell. Nothing here
//! does I/O: the file system is seen through [`Machine`].

mod glob;
mod machine;
mod options;
mod patch;
mod programs;
mod shell;
mod success;

use std::ops::Range;

pub use glob::kind_of_file;
use hookcage_contract::{
    Action, Delete, Extent, FileKind, McpCall, Path, Read, TextId, Unknown, Unresolved, Write,
    WriteMode,
};
pub use machine::{Entry, LastLink, Machine, Name, Surroundings, resolve};
pub use shell::PROJECT_VARIABLE;
pub use success::Successes;

/// What a tool is asked to do, in no agent's dialect.
#[derive(Clone, Debug)]
pub enum Operation {
    /// Run this shell text.
    Shell(String),
    /// Read a file or search a folder.
    Read {
        /// The file or folder.
        path: String,
        /// Whether the model gets the content, and not only names or counts.
        shown: bool,
    },
    /// Show what is in the files below a folder that a glob picks, as ripgrep takes one.
    Search {
        /// The folder.
        path: String,
        /// White space, and commas outside braces, part several.
        glob: String,
    },
    /// Send a file to the network.
    Upload(String),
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
    /// Delete a file or folder.
    Delete {
        /// The file or folder.
        path: String,
        /// Whether it lives on under another name.
        moved: bool,
    },
    /// Apply this patch, in the format of `apply_patch`.
    Patch(String),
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
    /// For each action, the index of the `run` that brings it about, if one does. It may be short.
    pub causes: Vec<Option<u32>>,
    /// The text of the shell command, if there is one.
    pub command: Option<TextId>,
    /// What its exit statuses prove.
    pub successes: Successes,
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
            Operation::Shell(source) => {
                shell::analyse(&source, around, self);
                return self.command = Some(self.keep(Text::Plain(source)));
            }
            Operation::Patch(text) => return shell::analyse_patch(&text, around, self),
            Operation::Search { path, glob } => {
                let folder = around.tool_path(&path, LastLink::Follow).written;
                return shell::analyse_search(&folder, &glob, around, self);
            }
            Operation::Upload(path) => {
                let path = around.tool_path(&path, LastLink::Follow).written;
                return shell::analyse_upload(&path, around, self);
            }
            Operation::Read { path, shown } => Action::Read(Read {
                path: around.tool_path(&path, LastLink::Follow),
                shown,
                sent: false,
                copies: Vec::new(),
            }),
            Operation::Write { path, mode, new, old } => Action::Write(Write {
                path: around.tool_path(&path, LastLink::Follow),
                mode,
                new_text: new.map(|text| self.keep(text)),
                old_text: old.map(|text| self.keep(text)),
                source: None,
            }),
            Operation::Delete { path, moved } => {
                let delete = whole(around.tool_path(&path, LastLink::Keep), moved);
                return shell::analyse_delete(delete, around, self);
            }
            Operation::Fetch(url) => Action::Fetch(url),
            Operation::Mcp(call) => Action::Mcp(call),
            Operation::UnknownTool(name) => return self.unknown(Unresolved::Tool, name),
        };
        self.list.push(action);
    }

    fn unknown(&mut self, what: Unresolved, text: String) {
        self.list.push(Action::Unknown(unknown(what, text)));
    }

    /// Makes `run` the cause of the actions from `start` on that have none yet.
    fn attribute(&mut self, start: usize, run: u32) {
        self.causes.resize(self.list.len(), None);
        self.causes[start..].iter_mut().for_each(|cause| *cause = cause.or(Some(run)));
    }
}

/// Taking away whatever is at a path.
fn whole(path: Path, moved: bool) -> Delete {
    let is_leaf = matches!(path.kind, FileKind::File | FileKind::Link | FileKind::Other);
    Delete { path, extent: if is_leaf { Extent::Entry } else { Extent::Tree }, moved }
}

fn unknown(what: Unresolved, text: String) -> Unknown {
    Unknown { what, text, if_unset: None, within: None, origin: None }
}
