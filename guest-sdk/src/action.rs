//! What a tool call would do.

use std::fmt;
use std::ops::Deref;

use crate::__private::types;
use crate::{Event, Extent, File, McpCall, Unresolved, Word, WriteMode};

/// One thing that a tool call would do. File tools and shell commands give the same actions.
#[derive(Clone, Copy, Debug)]
pub enum Action<'a> {
    /// Starting a program.
    Run(Run<'a>),
    /// Reading a file or searching a folder.
    Read(File<'a>),
    /// Creating or changing a file.
    Write(Write<'a>),
    /// Deleting a path or moving it away.
    Delete(Delete<'a>),
    /// Fetching this URL.
    Fetch(&'a str),
    /// Calling a tool of an MCP server.
    Mcp(&'a McpCall),
    /// Something that the host could not resolve.
    Unknown(Unknown<'a>),
}

impl<'a> Action<'a> {
    pub(crate) fn new(action: &'a types::Action, event: &'a Event) -> Self {
        let file = |path| File::new(path, event);
        match action {
            types::Action::Run(run) => Self::Run(Run { run, event }),
            types::Action::Read(path) => Self::Read(file(path)),
            types::Action::Write(write) => Self::Write(Write { file: file(&write.path), write }),
            types::Action::Delete(delete) => Self::Delete(Delete {
                file: file(&delete.path),
                extent: delete.extent,
                moved: delete.moved,
            }),
            types::Action::Fetch(url) => Self::Fetch(url),
            types::Action::Mcp(call) => Self::Mcp(call),
            types::Action::Unknown(unknown) => Self::Unknown(Unknown {
                what: unknown.what,
                text: &unknown.text,
                if_unset: unknown.if_unset.as_ref().map(file),
            }),
        }
    }
}

/// Starting a program. A wrapper such as `sudo` and the program it starts are one each.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    run: &'a types::Run,
    event: &'a Event,
}

impl<'a> Run<'a> {
    /// The program's name without its folder.
    pub fn program(&self) -> &'a str {
        &self.run.program
    }

    /// The arguments, after quote removal and expansion.
    pub fn args(&self) -> &'a [Word] {
        &self.run.args
    }

    /// Whether one of the arguments is exactly `text`.
    pub fn has_arg(&self, text: &str) -> bool {
        self.args().iter().any(|word| word.text == text)
    }

    /// The working directory, if it is known.
    pub fn directory(&self) -> Option<&'a str> {
        self.run.directory.as_deref()
    }

    /// Where standard input comes from.
    pub fn input(&self) -> Input<'a> {
        let event = self.event;
        match &self.run.input {
            types::Input::Inherited => Input::Inherited,
            types::Input::Pipe(index) => match event.view.actions.get(*index as usize) {
                Some(types::Action::Run(run)) => Input::Pipe(Run { run, event }),
                _ => Input::Unknown,
            },
            types::Input::File(path) => Input::File(File::new(path, event)),
            types::Input::Text(id) => Input::Text(event.text(*id)),
            types::Input::Unknown => Input::Unknown,
        }
    }
}

/// Where a program's standard input comes from.
#[derive(Clone, Debug)]
pub enum Input<'a> {
    /// It is not redirected.
    Inherited,
    /// Another program's output.
    Pipe(Run<'a>),
    /// A file.
    File(File<'a>),
    /// A here-document or here-string.
    Text(String),
    /// Some other source.
    Unknown,
}

/// Creating or changing a [`File`].
#[derive(Clone, Copy, Debug)]
pub struct Write<'a> {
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
    file: File<'a>,
    /// How much goes.
    pub extent: Extent,
    /// Whether it lives on under another name.
    pub moved: bool,
}

/// A part of a call that the host could not resolve.
#[derive(Clone, Copy, Debug)]
pub struct Unknown<'a> {
    /// Which part.
    pub what: Unresolved,
    /// The word, tool name or parse error.
    pub text: &'a str,
    /// For a recursive delete, what goes if the variables that the command never set are empty.
    pub if_unset: Option<File<'a>>,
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

        impl fmt::Display for $action<'_> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.file.fmt(f)
            }
        }
    };
}

is_a_file!(Write);
is_a_file!(Delete);
