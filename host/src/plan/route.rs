//! Decides, with no policy loaded, whether one is run on an event.

use anyhow::{Error, Result, ensure};
use hookcage_contract::{
    self as contract, Action, Concern, Event, Extent, Needs, Path, Unresolved, WriteMode,
};
use hookcage_manifest::{ActionKind, EventKind, Wants};
use hookcage_matching::{Glob, is_named, tool_names};
use serde::{Deserialize, Serialize};

use crate::machine;

/// The most filters and patterns by which settings narrow a policy's calls. Past that they do not.
const MAX_NARROWING: usize = 1000;

/// The calls that a policy is run on.
#[derive(Clone, Deserialize, Serialize)]
pub struct Route {
    manifest: Wants,
    /// If its settings narrow that, a call must match one of these too.
    concerns: Option<Vec<Wants>>,
}

impl Route {
    pub fn new(manifest: Wants, needs: Option<&Needs>) -> Result<Self> {
        let size = |one: &Concern| 1 + one.tools.len() + one.programs.len() + one.files.len();
        let concerns = needs.map(|needs| &needs.concerns);
        let concerns = concerns.filter(|all| all.iter().map(size).sum::<usize>() <= MAX_NARROWING);
        let concerns = concerns.map(|all| all.iter().map(as_wants).collect()).transpose()?;
        Ok(Self { manifest, concerns })
    }

    /// Whether its settings leave it nothing to do.
    pub fn is_idle(&self) -> bool {
        self.concerns.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn listens(&self, kind: contract::EventKind) -> bool {
        self.holds(|wants| wants.events.contains(&kind_of(kind)))
    }

    pub fn wants(&self, event: &Event) -> bool {
        self.holds(|one| wants(one, event))
    }

    fn holds(&self, test: impl Fn(&Wants) -> bool) -> bool {
        test(&self.manifest) && self.concerns.as_ref().is_none_or(|all| all.iter().any(test))
    }
}

fn as_wants(Concern { events, tools, actions, programs, files }: &Concern) -> Result<Wants> {
    use contract::ActionKind as Kind;
    let action = |kind: &Kind| match kind {
        Kind::Run => ActionKind::Run,
        Kind::Read => ActionKind::Read,
        Kind::Write => ActionKind::Write,
        Kind::Delete => ActionKind::Delete,
        Kind::Permissions => ActionKind::Permissions,
        Kind::Fetch => ActionKind::Fetch,
        Kind::Mcp => ActionKind::Mcp,
        Kind::Query => ActionKind::Query,
        Kind::Unknown => ActionKind::Unknown,
    };
    ensure!(events.len() + actions.len() <= MAX_NARROWING, "it repeats its events or actions");
    let glob = |text: &String| Glob::try_from(text.clone()).map_err(Error::msg);
    Ok(Wants {
        events: events.iter().copied().map(kind_of).collect(),
        tools: tools.clone(),
        actions: actions.iter().map(action).collect(),
        programs: programs.clone(),
        files: files.iter().map(glob).collect::<Result<_>>()?,
    })
}

fn kind_of(kind: contract::EventKind) -> EventKind {
    use contract::EventKind as Kind;
    match kind {
        Kind::PreTool => EventKind::PreTool,
        Kind::PostTool => EventKind::PostTool,
        Kind::ToolFailed => EventKind::ToolFailed,
        Kind::Prompt => EventKind::Prompt,
        Kind::Stop => EventKind::Stop,
        Kind::SubagentStart => EventKind::SubagentStart,
        Kind::SubagentStop => EventKind::SubagentStop,
        Kind::SessionStart => EventKind::SessionStart,
        Kind::SessionEnd => EventKind::SessionEnd,
        Kind::Notification => EventKind::Notification,
        Kind::ConfigChange => EventKind::ConfigChange,
        Kind::Other => EventKind::Other,
    }
}

/// The filters on tools and actions apply only to events that are about a tool.
fn wants(wants: &Wants, event: &Event) -> bool {
    let any_action = wants.actions.is_empty() && wants.programs.is_empty();
    let is_wanted = |action| wants_action(wants, action, event);
    let is_listed = |tool| wants.tools.iter().any(|name| is_named(name, tool));
    let makes_file = || {
        (event.actions.iter())
            .any(|one| matches!(one, Action::Write(write) if write.mode == WriteMode::Replace))
    };
    wants.events.contains(&kind_of(event.kind))
        && event.tool.as_ref().is_none_or(|tool| {
            (wants.tools.is_empty() || tool_names(tool, makes_file()).any(is_listed))
                && (any_action || event.actions.iter().any(is_wanted))
        })
}

fn wants_action(wants: &Wants, action: &Action, event: &Event) -> bool {
    let lists = |kind| wants.actions.contains(&kind);
    let covers = |path: &Path| {
        let file = (machine::names(path), machine::anchors(&event.home, event.project.as_ref()));
        wants.files.is_empty() || wants.files.iter().any(|glob| glob.covers(&file))
    };
    match action {
        Action::Run(_) if wants.programs.is_empty() => lists(ActionKind::Run),
        Action::Run(run) => wants.programs.iter().any(|glob| is_named(glob, &run.program)),
        Action::Read(read) => lists(ActionKind::Read) && covers(&read.path),
        Action::Write(write) => lists(ActionKind::Write) && covers(&write.path),
        // A folder may hold such files.
        Action::Delete(delete) => {
            lists(ActionKind::Delete) && (delete.extent != Extent::Entry || covers(&delete.path))
        }
        Action::Permissions(change) => lists(ActionKind::Permissions) && covers(&change.path),
        Action::Query(_) => lists(ActionKind::Query),
        Action::Fetch(_) => lists(ActionKind::Fetch),
        Action::Mcp(_) => lists(ActionKind::Mcp),
        // It could be any program, and it may be what a policy on files is looking for.
        Action::Unknown(unknown) => {
            lists(ActionKind::Unknown)
                || lists(ActionKind::Run)
                || match unknown.what {
                    Unresolved::ReadTarget => lists(ActionKind::Read),
                    Unresolved::WriteTarget => lists(ActionKind::Write),
                    Unresolved::DeleteTarget => lists(ActionKind::Delete),
                    Unresolved::PermissionsTarget => lists(ActionKind::Permissions),
                    Unresolved::Syntax
                    | Unresolved::Program
                    | Unresolved::ForkLoop
                    | Unresolved::Tool => !wants.programs.is_empty(),
                }
        }
    }
}

#[cfg(test)]
mod tests {
    use hookcage_contract::{Input, Run, Unknown};
    use serde_json::{Value, json};

    use super::*;

    fn routed(manifest: &Value, action: Action) -> bool {
        let event = Event {
            kind: contract::EventKind::PreTool,
            session: None,
            subagent: None,
            tool: Some("Bash".into()),
            prompt: None,
            output: None,
            command: None,
            arguments: None,
            cwd: "/".into(),
            home: crate::machine::Disk::default().locate("/"),
            project: None,
            actions: vec![action],
        };
        wants(&serde_json::from_value(manifest.clone()).unwrap(), &event)
    }

    fn run(program: &str) -> Action {
        Action::Run(Run {
            program: program.into(),
            folder: String::new(),
            args: vec![],
            environment: vec![],
            host: None,
            directory: None,
            input: Input::Inherited,
        })
    }

    fn unknown(what: Unresolved) -> Action {
        Action::Unknown(Unknown {
            what,
            text: "$X".into(),
            if_unset: None,
            within: None,
            origin: None,
        })
    }

    #[test]
    fn each_filter_narrows() {
        assert!(routed(&json!({"events": ["pre-tool"]}), run("ls")));
        assert!(!routed(&json!({"events": ["stop"]}), run("ls")));
        assert!(!routed(&json!({"events": ["pre-tool"], "tools": ["Skill"]}), run("ls")));
        assert!(!routed(&json!({"events": ["pre-tool"], "actions": ["write"]}), run("ls")));
        let git = json!({"events": ["pre-tool"], "programs": ["git*"]});
        assert!(routed(&git, run("git-lfs")) && !routed(&git, run("ls")));
    }

    #[test]
    fn an_unknown_goes_to_all_who_might_care() {
        assert!(routed(
            &json!({"events": ["pre-tool"], "programs": ["git"]}),
            unknown(Unresolved::Program)
        ));
        assert!(routed(
            &json!({"events": ["pre-tool"], "actions": ["run"]}),
            unknown(Unresolved::Tool)
        ));
        let writes = json!({"events": ["pre-tool"], "actions": ["write"]});
        assert!(routed(&writes, unknown(Unresolved::WriteTarget)));
        assert!(!routed(&writes, unknown(Unresolved::ReadTarget)));
    }
}
