//! Stands in for the host's interfaces.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use hookcage_matching::below;

use crate::facts::{KubeContext, Load, Space, Time};
use crate::{Event, Message, Outcome};

#[derive(Clone, Debug, Default)]
pub(crate) struct Host {
    pub json: String,
    pub texts: Vec<String>,
    pub files: BTreeMap<String, String>,
    pub facts: Facts,
    pub transcript: Vec<Message>,
    pub state: RefCell<BTreeMap<String, String>>,
    pub outcomes: BTreeMap<String, Outcome>,
    effects: RefCell<Vec<Effect>>,
}

/// What [`Event::facts`] answers, whichever folder it is asked about. Paths are absolute.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "each is named after the method that returns it")]
pub struct Facts {
    /// `None` for the start of 1970.
    pub now: Option<Time>,
    pub disk: Option<Space>,
    pub memory: Option<Space>,
    pub load_average: Option<Load>,
    pub uptime: Option<u64>,
    pub git_branch: Option<String>,
    pub git_modified: Vec<String>,
    pub git_deleted: Vec<String>,
    pub git_staged: Vec<String>,
    pub git_untracked: Vec<String>,
    pub kube_context: Option<KubeContext>,
    pub terraform_workspace: Option<String>,
    pub log_size: u64,
    pub own_files: Vec<String>,
    pub registered_in: Vec<String>,
}

/// One thing that a policy has had the host do.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is named after a method of `Event`, and has its arguments")]
pub enum Effect {
    AddContext { rule: String, text: String },
    KeepWorking { rule: String, reason: String },
    Approve { rule: String, reason: String },
    ReplaceInput { rule: String, field: String, value: serde_json::Value },
    ReplaceOutput { rule: String, range: Range<usize>, text: String },
    RunCommand { name: String, placeholders: Vec<(String, String)> },
}

/// All that a policy has had the host do for this event, in order.
pub fn effects(event: &Event) -> Vec<Effect> {
    event.host.effects.borrow().clone()
}

/// The arguments of one call of [`Event::replace_output`].
pub type Replacement = (String, Range<usize>, String);

/// The changes that a policy has made to the event's output.
pub fn replacements(event: &Event) -> Vec<Replacement> {
    let replacement = |effect| match effect {
        Effect::ReplaceOutput { rule, range, text } => Some((rule, range, text)),
        _ => None,
    };
    effects(event).into_iter().filter_map(replacement).collect()
}

impl Host {
    pub fn record(&self, effect: Effect) {
        self.effects.borrow_mut().push(effect);
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        Ok(self.files.get(path).ok_or("it does not exist")?.clone().into())
    }

    pub fn below(&self, folder: &str) -> Vec<String> {
        self.files.keys().filter(|path| below(path, folder).is_some()).cloned().collect()
    }

    /// A file's text serves as its digest.
    pub fn all(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, String)> {
        self.files.clone().into_iter().filter(|(path, _)| is_wanted(path)).collect()
    }

    pub fn tail(&self, count: u32) -> Vec<Message> {
        self.transcript[self.transcript.len().saturating_sub(count as usize)..].into()
    }

    pub fn set_state(&self, key: &str, value: Option<&str>) {
        let mut state = self.state.borrow_mut();
        match value {
            Some(value) => state.insert(key.into(), value.into()),
            None => state.remove(key),
        };
    }

    pub fn run(&self, name: &str, placeholders: Vec<(String, String)>) -> Result<Outcome, String> {
        self.record(Effect::RunCommand { name: name.into(), placeholders });
        self.outcomes.get(name).cloned().ok_or_else(|| format!("no command is named `{name}`"))
    }
}
