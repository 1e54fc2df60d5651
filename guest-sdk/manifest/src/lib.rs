//! The manifest of a hookcage policy: who it is, what it wants to see and what it asks to do.
//!
//! It travels as JSON in a custom section of the component, so the module's digest covers it and
//! reading it runs nothing.

use hookcage_matching::{Glob, check_choices};
use serde::{Deserialize, Serialize};

/// The name of the custom section.
pub const SECTION: &str = "hookcage-manifest";

/// The version of the manifest format.
pub const FORMAT: u32 = 1;

/// The capability that shows a policy events other than [`EventKind::PreTool`].
pub const CONVERSATION: &str = "conversation";

/// The capability that shows a policy the git branch, the kube context and the like.
pub const FACTS: &str = "facts";

/// The capability that lets a policy change a tool's input or output.
pub const REWRITE: &str = "rewrite";

/// The capability that lets a policy add context for the model, and keep the agent working.
pub const STEER: &str = "steer";

/// The capability that lets a policy approve a call without the user's prompt.
pub const ALLOW: &str = "allow";

/// The capability that gives a policy a small store of its own.
pub const STATE: &str = "state";

/// Starts the capability that lets a policy run the user's command of that name.
pub const RUN: &str = "run:";

/// The capability that lets a policy run the commands that its settings name under a key `run`.
pub const RUN_NAMED: &str = "run:*";

/// Starts the capability that hands a policy the files of rules in one folder of home and of the project.
pub const RULE_FILES: &str = "rule-files:";

/// Starts the capability that lets a policy read the files that a glob matches.
pub const READ: &str = "read:";

/// The longest name of a policy or rule, in bytes.
const MAX_NAME: usize = 64;

/// A policy's description of itself.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// Always [`FORMAT`].
    pub format: u32,
    /// The name that the policy is installed under by default.
    pub name: String,
    /// The author's version number.
    pub version: String,
    /// One sentence on what the policy does.
    #[serde(default)]
    pub description: String,
    /// The rules that its findings name.
    #[serde(default)]
    pub rules: Vec<Described>,
    /// The keys of its settings.
    #[serde(default)]
    pub settings: Vec<Described>,
    /// The calls that it is run on.
    pub wants: Wants,
    /// The capabilities that it asks for.
    #[serde(default)]
    pub capabilities: Vec<String>,
}

/// One rule or setting of a policy.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Described {
    /// The part of a finding's id after the slash, or the setting's key.
    pub id: String,
    /// One sentence on what the rule objects to, or on what the setting does.
    pub description: String,
}

/// Which calls a policy is run on. An empty list, other than `events`, narrows nothing.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wants {
    /// The kinds of event.
    pub events: Vec<EventKind>,
    /// Tool names, as Claude Code has them, or patterns of them. A patch that adds a file is also a `Write`.
    pub tools: Vec<String>,
    /// The call must have an action of one of these kinds, or run one of `programs`.
    pub actions: Vec<ActionKind>,
    /// Globs of program names without their folder. These narrow [`ActionKind::Run`].
    pub programs: Vec<String>,
    /// These narrow the actions on files to those that one of them covers.
    pub files: Vec<Glob>,
}

/// The contract's `event-kind`.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the contract documents each case")]
pub enum EventKind {
    PreTool,
    PostTool,
    ToolFailed,
    Prompt,
    Stop,
    SubagentStart,
    SubagentStop,
    SessionStart,
    SessionEnd,
    Notification,
    ConfigChange,
    Other,
}

/// The cases of the contract's `action`.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the contract documents each case")]
pub enum ActionKind {
    Run,
    Read,
    Write,
    Delete,
    Permissions,
    Fetch,
    Mcp,
    Query,
    Unknown,
}

impl Manifest {
    /// The ids of the rules that it declares.
    pub fn rule_ids(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().map(|rule| rule.id.as_str())
    }

    /// Whether this can be one of its rules. Any can, if it declares none.
    pub fn may_have_rule(&self, id: &str) -> bool {
        self.rules.is_empty() || self.rule_ids().any(|declared| declared == id)
    }

    /// Checks what the types alone cannot.
    pub fn validate(&self) -> Result<(), String> {
        check_name(&self.name)?;
        self.rules.iter().try_for_each(|rule| check_name(&rule.id))?;
        let tools = self.wants.tools.iter().flat_map(|names| names.split('|'));
        tools.chain(self.wants.programs.iter().map(String::as_str)).try_for_each(check_choices)?;
        if self.wants.events.is_empty() {
            return Err("it names no event to run on, such as `pre-tool`".into());
        }
        let listens = self.wants.events.iter().any(|kind| *kind != EventKind::PreTool);
        if listens && !self.capabilities.iter().any(|name| name == CONVERSATION) {
            return Err(format!(
                "events other than `pre-tool` need the `{CONVERSATION}` capability"
            ));
        }
        Ok(())
    }
}

/// Checks the name of a policy or a rule.
pub fn check_name(name: &str) -> Result<(), String> {
    let plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if (1..=MAX_NAME).contains(&name.len()) && name.bytes().all(plain) && !name.starts_with('-') {
        return Ok(());
    }
    let shown: String = name.chars().take(MAX_NAME).collect();
    Err(format!(
        "{shown:?} is not a valid name: use 1 to {MAX_NAME} lower-case letters, digits and hyphens"
    ))
}
