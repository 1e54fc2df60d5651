//! Decides from a manifest alone whether a policy is run on an event.

use hookcage_contract::{self as contract, Action, Event, Unresolved};
use hookcage_manifest::{ActionKind, EventKind, Wants};
use hookcage_matching::wildcard;

pub fn listens(wants: &Wants, kind: contract::EventKind) -> bool {
    use contract::EventKind as Kind;
    wants.events.contains(&match kind {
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
    })
}

/// The filters on tools and actions apply only to events that are about a tool.
pub fn wants(wants: &Wants, event: &Event) -> bool {
    let any_action = wants.actions.is_empty() && wants.programs.is_empty();
    listens(wants, event.kind)
        && event.tool.as_ref().is_none_or(|tool| {
            (wants.tools.is_empty() || wants.tools.contains(tool))
                && (any_action || event.actions.iter().any(|action| wants_action(wants, action)))
        })
}

fn wants_action(wants: &Wants, action: &Action) -> bool {
    let lists = |kind| wants.actions.contains(&kind);
    match action {
        Action::Run(_) if wants.programs.is_empty() => lists(ActionKind::Run),
        Action::Run(run) => wants.programs.iter().any(|glob| wildcard(glob, &run.program)),
        Action::Read(_) => lists(ActionKind::Read),
        Action::Write(_) => lists(ActionKind::Write),
        Action::Delete(_) => lists(ActionKind::Delete),
        Action::Permissions(_) => lists(ActionKind::Permissions),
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
