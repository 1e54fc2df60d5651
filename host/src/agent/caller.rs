//! Which agent is calling, and at which event. Cursor and Copilot CLI also run the hooks in Claude
//! Code's settings, and ignore a reply in its words.

use anyhow::{Context, Result, ensure};
use hookcage_contract::EventKind;
use serde_json::{Map, Value, json};

use super::event::{self, Object};
use super::gist::{Gist, HOLD_MARK};
use super::moment::Power;
use super::{Agent, Moment, Reply, fields, is_registered_in};
use crate::call::{Call, Rewrite};
use crate::home::Home;
use crate::site::Site;
use crate::transcript::Transcript;
use crate::verdict::Verdict;

/// What the hook's entry says of the call.
#[derive(Clone, Copy, Default)]
pub struct Hint<'a> {
    pub agent: Option<Agent>,
    pub on: Option<&'a str>,
    /// Whether an agent has started the hook, and so chosen its working directory.
    pub is_registered: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Caller {
    pub agent: Agent,
    pub moment: Moment,
    is_sure: bool,
    is_registered: bool,
}

impl Caller {
    /// Before the event is read.
    pub fn expected(hint: Hint) -> Self {
        let agent = hint.agent.unwrap_or(Agent::Claude);
        let moment = agent.adapter().events.identify(None, hint.on);
        Self { agent, moment, is_sure: agent != Agent::Claude, is_registered: hint.is_registered }
    }

    fn of(event: &Object, hint: Hint) -> Self {
        let name = event.string("hook_event_name");
        let agent = (hint.agent.filter(|agent| *agent != Agent::Claude))
            .unwrap_or_else(|| recognise(event, name.as_deref().unwrap_or_default()));
        let name =
            name.or_else(|| hint.on.is_none().then(|| (agent.quirks().event_name)(event))?);
        let moment = agent.adapter().events.identify(name.as_deref(), hint.on);
        Self { agent, moment, is_sure: true, is_registered: hint.is_registered }
    }

    /// Whether the agent puts an ask to the user.
    pub fn can_ask(self) -> bool {
        self.moment.power == Power::Decide
    }

    pub fn can_refuse(self) -> bool {
        self.moment.power != Power::Tell
    }

    /// Whether this is another agent's entry, and the caller's own hears of the event too.
    pub fn is_echo(self, hint: Hint, home: &Home) -> bool {
        self.agent.quirks().echoes
            && hint.agent != Some(self.agent)
            // Only a tool is worth judging twice.
            && self.moment.kind != EventKind::PreTool
            && is_registered_in(home, &self.agent.file(&Site::user(home)))
    }

    pub fn encode(self, verdict: &Verdict) -> Reply {
        let gist = Gist::of(self.moment, verdict);
        match &gist.permission {
            Some(("deny", reason)) if !self.is_sure => refusal_for_anyone(reason),
            permission => {
                let asked = permission.as_ref().filter(|(decision, _)| *decision == "ask");
                let question = asked.map(|(_, reason)| format!("{reason}\n"));
                Reply { question, ..(self.agent.adapter().encode)(self.moment, gist) }
            }
        }
    }
}

/// Claude Code's payloads have nothing of their own, so the others' marks decide. Two are needed
/// where a later Claude Code might well have one.
fn recognise(event: &Object, name: &str) -> Agent {
    let has_transcript = event.has("transcript_path");
    let is_gemini_name = name.starts_with("Before") || name.starts_with("After");
    match () {
        _ if event.has("cursor_version") || event.has("workspace_roots") => Agent::Cursor,
        _ if event.has("sessionId") && !event.has("session_id") => Agent::Copilot,
        _ if event.has("prompt_id") => Agent::Claude,
        _ if event.has("turn_id") && event.has("model") => Agent::Codex,
        _ if !event.has("timestamp") => Agent::Claude,
        _ if is_gemini_name => Agent::Gemini,
        _ if !has_transcript || event.has("stop_reason") => Agent::Copilot,
        _ if ["SessionStart", "SessionEnd", "Notification", "PreCompress"].contains(&name) => {
            Agent::Gemini
        }
        _ => Agent::Claude,
    }
}

fn refusal_for_anyone(reason: &str) -> Reply {
    let mut reply = json!({"permissionDecision": "deny", "permissionDecisionReason": reason});
    reply["hookSpecificOutput"] = reply.clone();
    reply["hookSpecificOutput"]["hookEventName"] = "PreToolUse".into();
    (reply["decision"], reply["reason"]) = ("block".into(), reason.into());
    Reply::new(reply, Some(reason.into()))
}

pub fn decode(bytes: Vec<u8>, hint: Hint) -> Result<(Caller, Call)> {
    let json = event::text_of(bytes)?;
    let event = Object::event(&json)?;
    let caller = Caller::of(&event, hint);
    let adapter = caller.agent.adapter();
    let mut call = (adapter.decode)(&event, caller.moment, hint)?;
    let is_hold = |raw: &str| raw.strip_prefix('"').is_some_and(|text| text.starts_with(HOLD_MARK));
    if call.kind == EventKind::Prompt && event.raw("prompt").is_some_and(is_hold) {
        call.kind = EventKind::Other;
    }
    call.transcript = ["agent_transcript_path", "transcript_path", "transcriptPath"]
        .iter()
        .find_map(|key| event.absolute(key))
        .map(|path| Transcript { path: path.into(), decode: adapter.messages });
    Ok((caller, Call { json, ..call }))
}

impl Rewrite for Caller {
    fn rewrite(&self, json: &str, fields: Map<String, Value>) -> Result<(Value, Call)> {
        let Self { agent, moment, is_registered, .. } = *self;
        let adapter = agent.adapter();
        ensure!(moment == adapter.events.registered[0], "it cannot be changed at {}", moment.name);
        let mut event: Value = serde_json::from_str(json)?;
        let place = if event.get("toolArgs").is_some() { "toolArgs" } else { fields::INPUT };
        let input = event[place].as_object_mut().context("the call's input has no fields")?;
        for (key, value) in fields {
            let own =
                adapter.keys.iter().find(|(usual, own)| *usual == key && input.contains_key(*own));
            input.insert(own.map_or(key, |(_, own)| String::from(*own)), value);
        }
        let hint = Hint { agent: Some(agent), on: Some(moment.name), is_registered };
        let (_, call) = decode(serde_json::to_vec(&event)?, hint)?;
        Ok((event[place].take(), call))
    }
}
