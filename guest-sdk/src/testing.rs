//! Events for a policy's own `cargo test`, which needs no WebAssembly and no host.
//!
//! Home is [`HOME`]. The project and working directory are [`PROJECT`], and relative paths start
//! there.

use crate::__private::View;
use crate::__private::types::{self, Action, FileKind, Path};
use crate::{Event, EventKind, Extent, Word, WriteMode};

/// The home directory of every test event.
pub const HOME: &str = "/home/dev";

/// The project of every test event.
pub const PROJECT: &str = "/home/dev/app";

/// Stands in for the host's `payload` interface.
#[derive(Clone, Debug, Default)]
pub(crate) struct Payload {
    pub json: String,
    pub texts: Vec<String>,
}

/// Starts an event for a tool that is about to run.
pub fn pre_tool() -> Builder {
    event(EventKind::PreTool)
}

/// Starts an event of any kind.
pub fn event(kind: EventKind) -> Builder {
    let folder = |path: &str| Path {
        written: path.into(),
        resolved: path.into(),
        kind: FileKind::Directory,
    };
    let event = Event::new(View {
        kind,
        session: None,
        subagent: None,
        tool: None,
        prompt: None,
        cwd: PROJECT.into(),
        home: folder(HOME),
        project: Some(folder(PROJECT)),
        actions: Vec::new(),
    });
    Builder { event, links: Vec::new() }.json("{}")
}

/// An event under construction.
#[derive(Debug)]
#[must_use]
pub struct Builder {
    event: Event,
    links: Vec<(String, String)>,
}

impl Builder {
    /// Sets the tool's name.
    pub fn tool(mut self, name: &str) -> Self {
        self.event.view.tool = Some(name.into());
        self
    }

    /// Sets what [`Event::json`] returns.
    pub fn json(mut self, json: &str) -> Self {
        self.event.payload.json = json.into();
        self
    }

    /// Sets the user's prompt.
    pub fn prompt(mut self, text: &str) -> Self {
        self.event.view.prompt = self.text(text);
        self
    }

    /// Makes `path` a symbolic link to `target`, for the actions added after this.
    pub fn link(mut self, path: &str, target: &str) -> Self {
        self.links.push((absolute(path), absolute(target)));
        self
    }

    /// Adds starting a program.
    pub fn run(self, program: &str, args: &[&str]) -> Self {
        self.add(Action::Run(types::Run {
            program: program.into(),
            args: args.iter().map(|&text| Word { text: text.into(), known: true }).collect(),
            directory: Some(PROJECT.into()),
            input: types::Input::Inherited,
        }))
    }

    /// Adds reading a file.
    pub fn read(self, path: &str) -> Self {
        let path = self.path(path, FileKind::File);
        self.add(Action::Read(path))
    }

    /// Adds writing a file that does not exist yet.
    pub fn create(mut self, path: &str, text: &str) -> Self {
        let write = types::Write {
            path: self.path(path, FileKind::Missing),
            mode: WriteMode::Replace,
            new_text: self.text(text),
            old_text: None,
            source: None,
        };
        self.add(Action::Write(write))
    }

    /// Adds editing a file that exists.
    pub fn edit(mut self, path: &str, old: &str, new: &str) -> Self {
        let write = types::Write {
            path: self.path(path, FileKind::File),
            mode: WriteMode::Edit,
            new_text: self.text(new),
            old_text: self.text(old),
            source: None,
        };
        self.add(Action::Write(write))
    }

    /// Adds deleting a file or, for the other extents, a folder.
    pub fn delete(self, path: &str, extent: Extent) -> Self {
        let kind = if extent == Extent::Entry { FileKind::File } else { FileKind::Directory };
        let path = self.path(path, kind);
        self.add(Action::Delete(types::Delete { path, extent, moved: false }))
    }

    /// The finished event.
    pub fn build(self) -> Event {
        self.event
    }

    fn add(mut self, action: Action) -> Self {
        self.event.view.actions.push(action);
        self
    }

    fn text(&mut self, text: &str) -> Option<u32> {
        let texts = &mut self.event.payload.texts;
        texts.push(text.into());
        Some(texts.len() as u32 - 1)
    }

    fn path(&self, path: &str, kind: FileKind) -> Path {
        let written = absolute(path);
        let link = self.links.iter().find(|(link, _)| *link == written);
        let resolved = link.map_or(&written, |(_, target)| target).clone();
        Path { written, resolved, kind }
    }
}

fn absolute(path: &str) -> String {
    if path.starts_with('/') { path.into() } else { format!("{PROJECT}/{path}") }
}
