//! Claude Code's hook events, and what a hook can do at each.

use hookcage_contract::EventKind::{self, *};

/// What an objection can achieve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Power {
    /// Refuse the tool, ask the user, or warn the model.
    Decide,
    /// Refuse what is about to happen, or tell the model what was wrong with what has happened.
    Refuse,
    /// Only tell the user. At a stop, refusing would keep the agent working.
    Tell,
}

use Power::*;

/// An event, by the name that Claude Code gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub name: &'static str,
    pub kind: EventKind,
    pub(super) power: Power,
}

const fn moment(name: &'static str, kind: EventKind, power: Power) -> Moment {
    Moment { name, kind, power }
}

/// The events that `init` registers: those where a hook that says nothing does no harm.
pub const REGISTERED: [Moment; 28] = [
    Moment::PRE_TOOL,
    moment("PreSkillShellCommand", PreTool, Refuse),
    moment("PermissionRequest", Other, Tell),
    moment("PermissionDenied", Other, Tell),
    moment("PostToolUse", PostTool, Refuse),
    moment("PostToolUseFailure", ToolFailed, Refuse),
    moment("PostToolBatch", Other, Tell),
    moment("UserPromptSubmit", Prompt, Refuse),
    moment("UserPromptExpansion", Other, Tell),
    moment("Stop", Stop, Tell),
    moment("StopFailure", Other, Tell),
    moment("Interrupt", Other, Tell),
    moment("SubagentStart", SubagentStart, Tell),
    moment("SubagentStop", SubagentStop, Tell),
    moment("SessionStart", SessionStart, Tell),
    moment("SessionEnd", SessionEnd, Tell),
    moment("Setup", Other, Tell),
    moment("Notification", Notification, Tell),
    moment("PreCompact", Other, Tell),
    moment("PostCompact", Other, Tell),
    moment("PostModelSwitch", Other, Tell),
    moment("ConfigChange", ConfigChange, Refuse),
    moment("InstructionsLoaded", Other, Tell),
    moment("CwdChanged", Other, Tell),
    moment("DirectoryAdded", Other, Tell),
    moment("TaskCreated", Other, Tell),
    moment("TaskCompleted", Other, Tell),
    moment("Elicitation", Other, Tell),
];

/// The events that fire too often, or where a hook that says nothing changes what the agent does.
const NOT_REGISTERED: [&str; 7] = [
    "PreModelSwitch",
    "FileChanged",
    "TeammateIdle",
    "ElicitationResult",
    "MessageDisplay",
    "WorktreeCreate",
    "WorktreeRemove",
];

impl Moment {
    /// What is assumed when nothing names the event.
    pub const PRE_TOOL: Self = moment("PreToolUse", PreTool, Decide);

    /// Any event that is not registered.
    const OTHER: Self = moment("", Other, Tell);

    /// The event, from the names that its payload and the hook's `--on` give it. Only the agent
    /// can vouch for an event that is not known here; a mistyped `--on` must not let a tool run.
    pub fn identify(in_payload: Option<&str>, registered_as: Option<&str>) -> Self {
        let in_payload = in_payload.filter(|name| !name.is_empty());
        let known = |name: &str| {
            let registered =
                REGISTERED.iter().find(|moment| moment.name.eq_ignore_ascii_case(name));
            registered.copied().or(NOT_REGISTERED.contains(&name).then_some(Self::OTHER))
        };
        let fallback = if in_payload.is_some() { Self::OTHER } else { Self::PRE_TOOL };
        in_payload.into_iter().chain(registered_as).find_map(known).unwrap_or(fallback)
    }
}
