//! One line of the audit log. `docs/configuration.md` gives the format.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use anyhow::{Result, bail};
use hookcage_actions::{Operation, Text};
use hookcage_contract::{Action, EventKind};
use memchr::memmem::FinderRev;
use serde::{Deserialize, Serialize};

use super::Mask;
use crate::call::Call;
use crate::spelling::describe;
use crate::terminal::shortened;
use crate::tuning::file_of;
use crate::verdict::{Decision, Objection, Verdict};
use crate::{files, machine};

const VERSION: u32 = 1;

/// No line has this anywhere else, since a quote in a text is escaped.
const LINE_START: &str = r#"{"version":1,"time":"#;

/// The most bytes of a command, arguments or reasons, and of any other text.
const MAX_LONG: usize = 4096;
const MAX_SHORT: usize = 512;

/// The most actions and rules that are listed.
const MAX_ITEMS: usize = 100;

/// The most objections whose subjects are kept.
const MAX_ABOUT: usize = 10;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Entry {
    pub version: u32,
    pub time: String,
    pub id: String,
    pub agent: Option<String>,
    pub event: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    pub session: Option<String>,
    pub subagent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent_id: Option<String>,
    pub project: Option<String>,
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    pub command: Option<String>,
    /// Each as its kind and its target.
    pub actions: Vec<[String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    pub verdict: String,
    pub rules: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasons: Option<String>,
    pub policies: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<About>,
    /// What `approve` lets through, if it can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    #[serde(skip)]
    pub mask: Mask,
}

/// What a rule has objected to, as an exception would name it.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct About {
    pub rule: String,
    /// As it was written, and with links resolved if that differs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    /// Its words. One that the logged command does not show is null.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<Option<String>>,
}

impl Entry {
    pub fn new(agent: Option<&str>, event: &str) -> Self {
        let now = jiff::Timestamp::now();
        let id = RandomState::new().hash_one(now) & 0xffff_ffff_ffff;
        Self {
            version: VERSION,
            time: format!("{now:.3}"),
            id: format!("{id:012x}"),
            agent: agent.map(Into::into),
            event: event.into(),
            verdict: "pass".into(),
            ..Self::default()
        }
    }

    /// `None` for a damaged line. It fails on one of a newer format, unless that reads as this one.
    pub fn of_line(line: &str) -> Result<Option<Self>> {
        let whole = without_stump(line);
        let entry = serde_json::from_str(whole).ok();
        if entry.is_none()
            && let Some(version) =
                files::version_of(whole.as_bytes()).filter(|version| *version > VERSION)
        {
            bail!(
                "its line in the log has format version {version}, and this hookcage reads {VERSION}; upgrade hookcage"
            );
        }
        Ok(entry)
    }

    /// Whether the call was refused or asked about.
    pub fn was_stopped(&self) -> bool {
        ["ask", "deny"].contains(&&*self.verdict)
    }

    pub fn of_failed_command(name: &str, cause: &str) -> Self {
        Self {
            detail: Some(name.into()),
            outcome: Some("failed".into()),
            reasons: Some(Mask::default().text(cause, MAX_LONG)),
            ..Self::new(None, "NamedCommand")
        }
    }

    /// Neither a prompt, a file's content nor a tool's output is kept.
    pub fn note_call(&mut self, call: &Call) {
        let short = |text: &Option<String>| text.as_deref().map(|text| shortened(text, MAX_SHORT));
        self.event = short(&call.marks.event).unwrap_or_else(|| self.event.clone());
        self.detail = call.marks.detail.as_deref().map(|text| self.mask.text(text, MAX_SHORT));
        (self.session, self.call) = (short(&call.session), short(&call.marks.call_id));
        (self.subagent, self.subagent_id) = (short(&call.subagent), short(&call.marks.subagent_id));
        (self.tool, self.project) = (short(&call.tool), Some(shortened(&call.start, MAX_LONG)));
        for operation in &call.operations {
            match operation {
                Operation::Shell(text) => self.command = Some(self.mask.text(text, MAX_LONG)),
                Operation::Mcp(mcp) => self.server = Some(shortened(&mcp.server, MAX_SHORT)),
                _ => {}
            }
        }
        if let Some(Text::Plain(json)) = &call.arguments {
            self.arguments = Some(self.mask.json(json, MAX_LONG));
        }
        self.outcome = match call.kind {
            EventKind::PostTool if call.is_unfinished => Some("started".into()),
            EventKind::PostTool => Some("ran".into()),
            EventKind::ToolFailed => Some("failed".into()),
            _ => None,
        };
    }

    pub fn note_judgement(&mut self, verdict: &Verdict, actions: &[Action], project: Option<&str>) {
        // The command has the arguments, where a secret is next to the name that gives it away.
        let spelt = |action: &Action| match action {
            Action::Run(run) => ["run".into(), self.mask.text(&run.program, MAX_SHORT)],
            other => describe(other).map(|text| self.mask.text(&text, MAX_SHORT)),
        };
        self.actions = actions.iter().take(MAX_ITEMS).map(spelt).collect();
        if let Some(more @ 1..) = actions.len().checked_sub(MAX_ITEMS) {
            self.actions.push(["more".into(), more.to_string()]);
        }
        self.project = project.map(|root| shortened(root, MAX_LONG));
        for Objection { id, action, .. } in verdict.objections.iter().take(MAX_ABOUT) {
            let subject =
                action.map_or_else(|| sole_subject(actions), |index| actions.get(index as usize));
            let about = subject.and_then(|action| self.about(id, action));
            self.about.extend(about.filter(|about| !self.about.contains(about)));
        }
    }

    fn about(&mut self, rule: &str, action: &Action) -> Option<About> {
        let mut about = About { rule: rule.into(), ..About::default() };
        if let Action::Run(run) = action {
            let words = [&run.program].into_iter().chain(run.args.iter().map(|word| &word.text));
            let is_shown = |word: &&String| {
                word.len() <= MAX_SHORT
                    && self.command.as_ref().is_some_and(|text| text.contains(*word))
            };
            about.command = words.map(|word| Some(word).filter(is_shown).cloned()).collect();
            return (about.command.len() <= MAX_ITEMS && about.command[0].is_some())
                .then_some(about);
        }
        about.path =
            machine::names(file_of(action)??).map(|name| self.mask.text(name, MAX_SHORT)).into();
        about.path.dedup();
        Some(about)
    }

    pub fn note_verdict(&mut self, verdict: &Verdict) {
        self.verdict = String::from(match verdict.decision() {
            _ if !verdict.holds.is_empty() => "hold",
            _ if verdict.approval().is_some() => "allow",
            Decision::Pass => "pass",
            Decision::Warn => "warn",
            Decision::Ask => "ask",
            Decision::Deny => "deny",
        });
        let ids = verdict.objections.iter().map(|objection| &objection.id).chain(&verdict.deeds);
        self.rules = BTreeSet::from_iter(ids).into_iter().take(MAX_ITEMS).cloned().collect();
        let reasons = verdict.reasons();
        let said = [&reasons].into_iter().chain(&verdict.holds).chain(&verdict.notices);
        let said = Vec::from_iter(said.map(String::as_str).filter(|text| !text.is_empty()));
        self.reasons = (!said.is_empty()).then(|| self.mask.text(&said.join("\n"), MAX_LONG));
    }

    /// What the event was about, in short.
    pub fn subject(&self) -> String {
        let targets = Vec::from_iter(self.actions.iter().map(|[_, target]| &**target)).join(", ");
        let texts = [&self.command, &self.arguments, &Some(targets), &self.detail];
        texts.into_iter().flatten().find(|text| !text.is_empty()).cloned().unwrap_or_default()
    }

    pub fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

/// A hook that was killed as it wrote leaves a stump before the next line.
pub fn without_stump(line: &str) -> &str {
    static START: LazyLock<FinderRev> = LazyLock::new(|| FinderRev::new(LINE_START));
    &line[START.rfind(line).unwrap_or(0)..]
}

/// What an exception must name to cover a whole call: its only file, or else its only program.
fn sole_subject(actions: &[Action]) -> Option<&Action> {
    let only = |is_it: fn(&&Action) -> bool| match Vec::from_iter(actions.iter().filter(is_it))[..]
    {
        [only] => Some(only),
        _ => None,
    };
    let program = || only(|action| matches!(action, Action::Run(_))).filter(|_| actions.len() == 1);
    only(|action| file_of(action).is_some()).or_else(program)
}
