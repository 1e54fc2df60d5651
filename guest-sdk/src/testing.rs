//! Events for a policy's own `cargo test`, which needs no WebAssembly and no host.
//!
//! Home is [`HOME`]. The project and working directory are [`PROJECT`], and relative paths start
//! there.

mod host;

pub(crate) use host::Host;
pub use host::{Effect, Facts, Replacement, effects, replacements};

use crate::__private::View;
use crate::__private::types::{self, Action, FileKind, Path};
use crate::{Event, EventKind, Extent, McpCall, Message, Outcome, Role, Word, WriteMode};

/// The home directory of every test event.
pub const HOME: &str = "/home/dev";

/// The project of every test event.
pub const PROJECT: &str = "/home/dev/app";

/// Starts an event for a tool that is about to run.
pub fn pre_tool() -> Builder {
    event(EventKind::PreTool)
}

/// Starts an event of any kind.
pub fn event(kind: EventKind) -> Builder {
    let event = Event::new(View {
        kind,
        session: None,
        subagent: None,
        tool: None,
        prompt: None,
        output: None,
        command: None,
        arguments: None,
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
        self.event.host.json = json.into();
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

    /// Sets the text of a shell command. It adds no action.
    pub fn command(mut self, text: &str) -> Self {
        self.event.view.command = self.text(text);
        self
    }

    /// Sets what the tool returned.
    pub fn output(mut self, text: &str) -> Self {
        self.event.view.output = self.text(text);
        self
    }

    /// Sets what [`Event::facts`] answers.
    pub fn facts(mut self, facts: Facts) -> Self {
        self.event.host.facts = facts;
        self
    }

    /// Adds a file for [`Event::read_file`] and the like to find. [`Event::rule_files`] gives them all.
    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.event.host.files.insert(absolute(path), text.into());
        self
    }

    /// Adds a message to the end of [`Event::transcript`].
    pub fn message(mut self, role: Role, text: &str) -> Self {
        self.event.host.transcript.push(Message { role, text: text.into(), tool: None });
        self
    }

    /// Adds a tool call, with its input as JSON, to the end of [`Event::transcript`].
    pub fn earlier_call(mut self, tool: &str, input: &str) -> Self {
        let (text, tool) = (input.into(), Some(tool.into()));
        self.event.host.transcript.push(Message { role: Role::ToolCall, text, tool });
        self
    }

    /// Sets what [`Event::state`] returns for a key.
    pub fn state(self, key: &str, value: &str) -> Self {
        self.event.host.set_state(key, Some(value));
        self
    }

    /// Sets what [`Event::run_command`] returns for a name. Other names fail.
    pub fn outcome(mut self, name: &str, exit_code: i32, stdout: &str) -> Self {
        let outcome = Outcome { exit_code, stdout: stdout.into(), stderr: String::new() };
        self.event.host.outcomes.insert(name.into(), outcome);
        self
    }

    /// Adds starting a program, which may be named with its folder. Programs are joined as by `&&`.
    pub fn run(self, program: &str, args: &[&str]) -> Self {
        let (folder, program) = program.split_at(program.rfind('/').map_or(0, |index| index + 1));
        self.add(Action::Run(types::Run {
            program: program.into(),
            folder: folder.into(),
            args: args.iter().copied().map(word).collect(),
            environment: Vec::new(),
            directory: Some(PROJECT.into()),
            host: None,
            input: types::Input::Inherited,
        }))
    }

    /// Exports a variable to the program that was added last.
    pub fn variable(self, name: &str, value: &str) -> Self {
        self.with_run(|run| run.environment.push((name.into(), word(value))))
    }

    /// Gives text on standard input to the program that was added last.
    pub fn input(mut self, text: &str) -> Self {
        let input = self.text(text).map_or(types::Input::Unknown, types::Input::Text);
        self.with_run(|run| run.input = input)
    }

    /// Sets the working directory of the program that was added last.
    pub fn directory(self, path: &str) -> Self {
        self.with_run(|run| run.directory = Some(absolute(path)))
    }

    /// Moves the program that was added last to another machine or a container.
    pub fn host(self, name: &str) -> Self {
        self.with_run(|run| run.host = Some(name.into()))
    }

    /// Adds calling a tool of an MCP server, with its arguments as a JSON object.
    pub fn mcp(mut self, server: &str, tool: &str, arguments: &str) -> Self {
        self.event.view.arguments = self.text(arguments);
        self.add(Action::Mcp(McpCall { server: server.into(), tool: tool.into() }))
    }

    /// Adds a statement that inline code sends to a database.
    pub fn query(self, text: &str) -> Self {
        self.add(Action::Query(text.into()))
    }

    /// Adds reading a file and showing it to the model.
    pub fn read(self, path: &str) -> Self {
        let path = self.path(path, FileKind::File);
        self.add(Action::Read(types::Read { path, shown: true, sent: false, copies: Vec::new() }))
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
        self.event.folded = crate::event::folded_programs(&self.event.view);
        self
    }

    fn with_run(mut self, change: impl FnOnce(&mut types::Run)) -> Self {
        match self.event.view.actions.last_mut() {
            Some(Action::Run(run)) => change(run),
            _ => panic!("call `run` first"),
        }
        self
    }

    fn text(&mut self, text: &str) -> Option<u32> {
        let texts = &mut self.event.host.texts;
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

pub(crate) fn folder(path: &str) -> Path {
    Path { written: path.into(), resolved: path.into(), kind: FileKind::Directory }
}

fn absolute(path: &str) -> String {
    if path.starts_with('/') { path.into() } else { format!("{PROJECT}/{path}") }
}

fn word(text: &str) -> Word {
    Word { text: text.into(), known: true }
}
