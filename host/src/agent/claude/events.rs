//! Claude Code's hook events.

use hookcage_contract::EventKind::*;

use crate::agent::moment::Power::*;
use crate::agent::moment::{Events, moment};

pub const EVENTS: Events = Events {
    registered: &[
        moment("PreToolUse", PreTool, Decide),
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
    ],
    // These fire too often, or a hook that says nothing changes what the agent does.
    others: &[
        moment("PreModelSwitch", Other, Tell),
        moment("FileChanged", Other, Tell),
        moment("TeammateIdle", Other, Tell),
        moment("ElicitationResult", Other, Tell),
        moment("MessageDisplay", Other, Tell),
        moment("WorktreeCreate", Other, Tell),
        moment("WorktreeRemove", Other, Tell),
    ],
};
