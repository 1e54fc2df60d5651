//! What policies are shown of a call.

use std::sync::Arc;
use std::time::Instant;

use hookcage_actions::{Actions, Surroundings, Text};
use hookcage_contract::{Event, EventKind};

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
        let output = output.filter(|_| kind == EventKind::PostTool);
        let (changeable, places) = (output.as_ref().and(shown), Some(places));
        let payload = Payload { json, texts, successes, output: changeable, places };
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

    pub fn scene(&self) -> Scene<'_> {
        Scene { event: &self.event, causes: &self.causes }
    }
}
