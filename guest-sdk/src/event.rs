//! The event under judgement.

use hookcage_matching::{Named, below};

use crate::__private::{View, types};
use crate::facts::Facts;
use crate::{
    Action, Delete, EventKind, File, Finding, Permissions, Query, Read, Run, Subject, Unknown,
    Write, WriteMode,
};

/// The temporary folders of Linux and macOS, which on macOS are also in `/private`.
const SCRATCH: [&str; 4] = ["/tmp", "/var/tmp", "/var/folders", "/dev/shm"];

/// Something that the agent is about to do, or has done.
#[derive(Clone, Debug)]
pub struct Event {
    pub(crate) view: View,
    /// The lower-case name of each program that is written with capitals, by its action's index.
    pub(crate) folded: Vec<(u32, String)>,
    /// The indices of the writes, by their resolved paths. It is made when it is first needed.
    pub(crate) by_path: std::sync::OnceLock<Vec<(String, u32)>>,
    #[cfg(not(target_family = "wasm"))]
    pub(crate) host: crate::testing::Host,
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

pub(crate) fn folded_programs(view: &View) -> Vec<(u32, String)> {
    let fold = |(index, action): (u32, &types::Action)| match action {
        types::Action::Run(run) if run.program.bytes().any(|byte| byte.is_ascii_uppercase()) => {
            Some((index, run.program.to_ascii_lowercase()))
        }
        _ => None,
    };
    (0..).zip(&view.actions).filter_map(fold).collect()
}

impl Event {
    pub(crate) fn new(view: View) -> Self {
        Self {
            folded: folded_programs(&view),
            by_path: Default::default(),
            view,
            #[cfg(not(target_family = "wasm"))]
            host: Default::default(),
        }
    }

    /// The moment that the event reports.
    pub fn kind(&self) -> EventKind {
        self.view.kind
    }

    /// The tool's name, which is Claude Code's for the like. Prefer [`actions`](Self::actions), which cover the shell too.
    pub fn tool(&self) -> Option<&str> {
        self.view.tool.as_deref()
    }

    /// All the names that the tool answers to. A patch is an `Edit`, and also a `Write` if it makes
    /// a whole file.
    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        let makes_file = self.writes().any(|write| write.mode() == WriteMode::Replace);
        self.tool()
            .into_iter()
            .flat_map(move |tool| hookcage_matching::tool_names(tool, makes_file))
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

    /// What the tool returned, on an [`EventKind::PostTool`] or [`EventKind::ToolFailed`].
    pub fn output(&self) -> Option<String> {
        self.view.output.map(|id| self.text(id))
    }

    /// The text of a shell command. Judge its actions, unless the text itself is what matters.
    pub fn command(&self) -> Option<String> {
        self.view.command.map(|id| self.text(id))
    }

    /// The server and tool, if the call is an MCP call.
    pub fn mcp(&self) -> Option<&crate::McpCall> {
        self.actions()
            .find_map(|action| if let Action::Mcp(call) = action { Some(call) } else { None })
    }

    /// An MCP call's arguments, as a JSON object.
    pub fn arguments(&self) -> Option<String> {
        self.view.arguments.map(|id| self.text(id))
    }

    /// What the host knows of the machine. It needs the `facts` capability.
    pub fn facts(&self) -> Facts<'_> {
        Facts(self)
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

    /// The part of an absolute path that is below the project's root, if the path is in the project.
    pub fn in_project<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.project()?.rest_of(path)
    }

    /// Whether an absolute path is a temporary folder or is in one. Home and the project are never
    /// scratch, wherever they are.
    pub fn is_scratch(&self, path: &str) -> bool {
        let mut kept = self.project().into_iter().chain([self.home()]);
        let public = path.strip_prefix("/private").unwrap_or(path);
        SCRATCH.iter().any(|folder| below(public, folder).is_some())
            && !path.split('/').any(|part| part == "..")
            && !kept.any(|folder| folder.rest_of(path).is_some())
    }

    /// An absolute path from the project's root if it is in the project, or else from `~/` if it is
    /// in home.
    pub fn shorten(&self, path: &str) -> String {
        let inside = |folder: File| folder.rest_of(path).filter(|rest| !rest.is_empty());
        match (self.project().and_then(inside), inside(self.home())) {
            (Some(rest), _) => rest.into(),
            (None, Some(rest)) => format!("~/{rest}"),
            (None, None) => path.into(),
        }
    }

    /// The same in lower case, to compare with names of the policy's own.
    pub fn fold(&self, path: &str) -> String {
        let mut short = self.shorten(path);
        short.make_ascii_lowercase();
        short
    }

    /// Whether a glob covers an absolute path, which is taken to have no links in it.
    pub fn covers(&self, glob: &crate::Glob, path: &str) -> bool {
        glob.covers(&([path; 2], self.home().anchors()))
    }

    /// Whether an absolute path says that its file holds credentials.
    pub fn secrecy(&self, path: &str) -> Option<crate::Secrecy> {
        hookcage_credentials::files::secrecy(&self.fold(path))
    }

    /// All that the call would do, in order.
    pub fn actions(&self) -> impl Iterator<Item = Action<'_>> {
        (0..).zip(&self.view.actions).map(|(index, action)| Action::new(index, action, self))
    }

    /// What `judge` finds in each action, as findings that are [`about`](Finding::about) that action.
    pub fn judge_actions<'a>(
        &'a self,
        mut judge: impl FnMut(Action<'a>) -> Option<Finding>,
    ) -> Vec<Finding> {
        let actions = (0_u32..).zip(self.actions());
        actions.filter_map(|(index, action)| Some(judge(action)?.about(&index))).collect()
    }

    only! {
        /// The programs that the call would start.
        runs, Run, Run<'_>
    }
    only! {
        /// The files and folders that the call would read.
        reads, Read, Read<'_>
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
        /// The paths whose mode or owner the call would change.
        permissions, Permissions, Permissions<'_>
    }
    only! {
        /// What inline code would send to a database.
        queries, Query, Query<'_>
    }
    only! {
        /// The parts of the call that the host could not resolve.
        unknowns, Unknown, Unknown<'_>
    }

    /// After a tool has run, the programs whose success follows from the call's. That leaves out the
    /// first of `a; b` and of `a | b`, and all of a call that goes on in the background.
    pub fn succeeded(&self) -> impl Iterator<Item = Run<'_>> {
        self.runs_at(None)
    }

    /// The programs that must have succeeded for an action to happen, as the first of `a && b`.
    pub fn succeeded_before(&self, action: &impl Subject) -> impl Iterator<Item = Run<'_>> {
        self.runs_at(Some(action.index()))
    }

    fn runs_at(&self, before: Option<u32>) -> impl Iterator<Item = Run<'_>> {
        let indices = cfg_select! {
            target_family = "wasm" => crate::__private::imports::payload::succeeded(before),
            _ => Vec::from_iter(0..before.unwrap_or(self.view.actions.len() as u32)),
        };
        self.runs().filter(move |run| indices.contains(&run.index))
    }

    /// The event as the agent sent it. Each call copies it from the host.
    pub fn json(&self) -> String {
        cfg_select! {
            target_family = "wasm" => crate::__private::imports::payload::json(),
            _ => self.host.json.clone(),
        }
    }

    pub(crate) fn text(&self, id: u32) -> String {
        cfg_select! {
            target_family = "wasm" => crate::__private::imports::payload::text(id),
            _ => self.host.texts[id as usize].clone(),
        }
    }
}
