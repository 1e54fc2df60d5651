//! What policies are shown of a call.

use std::sync::Arc;
use std::time::Instant;

use hookcage_actions::{Actions, Surroundings, Text};
use hookcage_contract::{Action, Event, EventKind};
use sha2::{Digest, Sha256};

use crate::call::Call;
use crate::home::Home;
use crate::machine::Disk;
use crate::output::Output;
use crate::sandbox::{Payload, Places};
use crate::state::Session;
use crate::tuning::Scene;

/// A call for policies, and what the host needs to apply their answers.
pub struct Description {
    pub event: Event,
    pub payload: Arc<Payload>,
    causes: Vec<Option<u32>>,
    /// The tool's output, if it can be changed.
    pub output: Option<Output>,
}

/// `until` is when named commands are stopped.
pub fn locate(user: &Home, call: &Call, disk: &Disk, until: Instant) -> Places {
    let home = disk.locate(user.as_str());
    let project = disk.project(&call.start, &home);
    let root = project.as_ref().map(|project| project.resolved.clone());
    let session = Session { home: user.clone(), project: root, id: call.session.clone() };
    let (start, transcript) = (call.start.clone(), call.transcript.clone());
    Places { session, home, project, start, transcript, until }
}

impl Description {
    pub fn new(call: Call, places: Places, disk: &Disk) -> Self {
        let Call {
            json,
            kind,
            session,
            subagent,
            tool,
            prompt,
            arguments,
            mut output,
            can_change_output,
            cwd,
            operations,
            is_unfinished,
            ..
        } = call;
        let (home, project) = (places.home.clone(), places.project.clone());
        let around = Surroundings {
            machine: disk,
            home: &home.written,
            project: project.as_ref().map(|project| project.written.as_str()),
            cwd: &cwd,
        };
        let mut actions = Actions::derive(operations, around);
        let texts = [prompt, arguments, output.as_mut().map(|output| Text::Plain(output.text()))];
        let [prompt, arguments, shown] = texts.map(|text| text.map(|text| actions.keep(text)));
        let Actions { list, texts, causes, command, mut successes } = actions;
        if is_unfinished || kind == EventKind::ToolFailed {
            successes.latest.clear();
        }
        let output = output.filter(|_| can_change_output);
        let payload = Payload { json, texts, successes, output: shown, places: Some(places) };
        let event = Event {
            kind,
            session,
            subagent,
            tool,
            prompt,
            output: shown,
            command,
            arguments,
            cwd,
            home,
            project,
            actions: list,
        };
        Self { event, payload: Arc::new(payload), causes, output }
    }

    /// It is the same for two calls that would do the same, whichever agent makes them. It leaves
    /// out an MCP server's name, which not every event has.
    pub fn digest(&self) -> Vec<u8> {
        let Event { kind, tool, command, project, actions, .. } = &self.event;
        let tool = tool.as_ref().filter(|_| actions.is_empty());
        let mut digest = Sha256::new_with_prefix(format!("{:?}", (kind, tool, project)));
        for action in actions {
            match action {
                Action::Mcp(call) => digest.update(format!("{:?}", call.tool)),
                other => digest.update(format!("{other:?}")),
            }
        }
        // Where the actions leave something out, the call's own words tell it.
        let is_told = !actions.iter().any(|action| matches!(action, Action::Unknown(_)));
        for id in 0..self.payload.texts.len() as u32 {
            let mut text = self.payload.text(id).unwrap_or_default();
            // The actions have a command's words, but not what joins them.
            if is_told && Some(id) == *command {
                text.retain(|c| !" '\"".contains(c));
            }
            digest.update(Sha256::digest(text));
        }
        if self.payload.texts.is_empty() && (!is_told || actions.is_empty()) {
            let event: serde_json::Value =
                serde_json::from_str(&self.payload.json).unwrap_or_default();
            digest.update(event["tool_input"].to_string());
        }
        digest.finalize().to_vec()
    }

    pub fn scene(&self) -> Scene<'_> {
        Scene { event: &self.event, causes: &self.causes }
    }
}
