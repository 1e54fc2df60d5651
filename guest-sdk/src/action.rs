//! What a tool call would do.

use std::fmt;
use std::ops::Deref;

use hookcage_matching::{Anchors, Named};

use crate::__private::types;
use crate::{Event, Extent, File, McpCall, Origin, Run, Unresolved, WriteMode};

/// One thing that a tool call would do. File tools and shell commands give the same actions.
#[derive(Clone, Copy, Debug)]
pub enum Action<'a> {
    /// Starting a program.
    Run(Run<'a>),
    /// Reading a file or searching a folder.
    Read(Read<'a>),
    /// Creating or changing a file.
    Write(Write<'a>),
    /// Deleting a path or moving it away.
    Delete(Delete<'a>),
    /// Changing a path's mode or owner.
    Permissions(Permissions<'a>),
    /// Fetching this URL.
    Fetch(&'a str),
    /// Calling a tool of an MCP server.
    Mcp(&'a McpCall),
    /// Sending a statement to a database, from inline code.
    Query(Query<'a>),
    /// Something that the host could not resolve.
    Unknown(Unknown<'a>),
}

impl<'a> Action<'a> {
    pub(crate) fn new(index: u32, action: &'a types::Action, event: &'a Event) -> Self {
        let file = |path| File::new(path, event);
        match action {
            types::Action::Run(run) => Self::Run(Run { index, run, event }),
            types::Action::Read(read) => Self::Read(Read { index, file: file(&read.path), read }),
            types::Action::Write(write) => {
                Self::Write(Write { index, file: file(&write.path), write })
            }
            types::Action::Delete(delete) => Self::Delete(Delete {
                index,
                file: file(&delete.path),
                extent: delete.extent,
                moved: delete.moved,
            }),
            types::Action::Permissions(change) => Self::Permissions(Permissions {
                index,
                file: file(&change.path),
                recursive: change.recursive,
                mode: change.mode.as_deref(),
            }),
            types::Action::Fetch(url) => Self::Fetch(url),
            types::Action::Mcp(call) => Self::Mcp(call),
            types::Action::Query(text) => Self::Query(Query { index, text }),
            types::Action::Unknown(unknown) => Self::Unknown(Unknown {
                index,
                what: unknown.what,
                text: &unknown.text,
                if_unset: unknown.if_unset.as_ref().map(file),
                within: unknown.within.as_ref().map(file),
                origin: unknown.origin,
            }),
        }
    }
}

/// An action that a finding can be [`about`](crate::Finding::about).
pub trait Subject {
    /// Its place among the event's actions.
    fn index(&self) -> u32;
}

/// Reading a [`File`] or searching a folder.
#[derive(Clone, Copy, Debug)]
pub struct Read<'a> {
    index: u32,
    file: File<'a>,
    read: &'a types::Read,
}

impl<'a> Read<'a> {
    /// Whether the content reaches the model. It does not with `wc`, `grep -q` or `source`.
    pub fn is_shown(&self) -> bool {
        self.read.shown
    }

    /// Whether the content is sent to the network.
    pub fn is_sent(&self) -> bool {
        self.read.sent
    }

    /// The files that the content is copied, redirected or archived into.
    pub fn copies(&self) -> impl Iterator<Item = File<'a>> + use<'a> {
        let event = self.file.event;
        self.read.copies.iter().map(move |path| File::new(path, event))
    }
}

/// A statement or call that inline code sends to a database.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    index: u32,
    /// A statement, or a call's name and `()`, as in `drop_all()`.
    pub text: &'a str,
}

/// Creating or changing a [`File`].
#[derive(Clone, Copy, Debug)]
pub struct Write<'a> {
    index: u32,
    file: File<'a>,
    write: &'a types::Write,
}

impl<'a> Write<'a> {
    /// Whether the file is replaced, appended to or edited.
    pub fn mode(&self) -> WriteMode {
        self.write.mode
    }

    /// The text that goes in, if it is known. Each call copies it from the host.
    pub fn new_text(&self) -> Option<String> {
        self.write.new_text.map(|id| self.file.event.text(id))
    }

    /// The text that an edit takes out. Each call copies it from the host.
    pub fn old_text(&self) -> Option<String> {
        self.write.old_text.map(|id| self.file.event.text(id))
    }

    /// The file that is copied, moved or linked here.
    pub fn source(&self) -> Option<File<'a>> {
        self.write.source.as_ref().map(|path| File::new(path, self.file.event))
    }
}

/// Deleting a [`File`], or moving it away.
#[derive(Clone, Copy, Debug)]
pub struct Delete<'a> {
    index: u32,
    file: File<'a>,
    /// How much goes.
    pub extent: Extent,
    /// Whether it lives on under another name.
    pub moved: bool,
}

/// Changing the mode or the owner of a [`File`].
#[derive(Clone, Copy, Debug)]
pub struct Permissions<'a> {
    index: u32,
    file: File<'a>,
    /// Whether all below it changes too.
    pub recursive: bool,
    /// The new mode, as written. `None` if the owner or the group changes.
    pub mode: Option<&'a str>,
}

/// A part of a call that the host could not resolve.
#[derive(Clone, Copy, Debug)]
pub struct Unknown<'a> {
    index: u32,
    /// Which part.
    pub what: Unresolved,
    /// The word, tool name or parse error.
    pub text: &'a str,
    /// For a recursive delete or change of permissions, its target if the variables that the
    /// command never set are empty.
    pub if_unset: Option<File<'a>>,
    /// For a delete or a change of permissions, the folder that its target is known to be below.
    pub within: Option<File<'a>>,
    /// For code, where it comes from, if that is known.
    pub origin: Option<Origin>,
}

/// Lets an action on a file be used as that file.
macro_rules! is_a_file {
    ($action:ident) => {
        impl<'a> Deref for $action<'a> {
            type Target = File<'a>;

            fn deref(&self) -> &File<'a> {
                &self.file
            }
        }

        impl Named for $action<'_> {
            fn names(&self) -> [&str; 2] {
                self.file.names()
            }

            fn anchors(&self) -> Anchors<'_> {
                self.file.anchors()
            }
        }

        impl fmt::Display for $action<'_> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.file.fmt(f)
            }
        }
    };
}

is_a_file!(Read);
is_a_file!(Write);
is_a_file!(Delete);
is_a_file!(Permissions);

macro_rules! subjects {
    ($($action:ident),*) => {$(
        impl Subject for $action<'_> {
            fn index(&self) -> u32 {
                self.index
            }
        }
    )*};
}

subjects!(Run, Read, Write, Delete, Permissions, Query, Unknown);

impl Subject for u32 {
    fn index(&self) -> u32 {
        *self
    }
}
