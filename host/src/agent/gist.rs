//! What a verdict comes to at one event, before it is put in an agent's words.

use hookcage_contract::EventKind;
use serde_json::Value;

use super::Moment;
use super::moment::Power;
use crate::output::Output;
use crate::verdict::{Decision, Verdict};

/// Starts the reason to keep working, for the agents that hand it back as if it were a prompt.
pub const HOLD_MARK: &str = "From hookcage, before you stop: ";

#[derive(Default)]
pub struct Gist {
    /// Why the tool, the prompt or the stop is refused.
    pub refusal: Option<String>,
    /// `deny`, `ask` or `allow` for a tool, and why. No objection is none, since `allow` skips the
    /// user's own prompt.
    pub permission: Option<(&'static str, String)>,
    /// The refusal's id, and its reasons alone.
    pub id: Option<String>,
    pub reasons: Option<String>,
    pub for_model: Option<String>,
    pub for_user: Option<String>,
    /// What the tool gets in place of its input.
    pub input: Option<Value>,
    /// What the model gets in place of its output.
    pub output: Option<Value>,
}

impl Gist {
    pub fn of(moment: Moment, verdict: &Verdict) -> Self {
        let (mut for_user, mut for_model) = (verdict.notices.clone(), verdict.context.clone());
        let mut refusal = lines(verdict.holds.clone());
        let mut permission =
            verdict.approval().filter(|_| moment.power == Power::Decide).map(|why| ("allow", why));
        let reasons = [verdict.reasons()].into_iter().chain(verdict.recourse.clone());
        let reasons = lines(reasons.collect()).unwrap_or_default();
        match (moment.power, verdict.decision()) {
            (_, Decision::Pass) => {}
            (Power::Decide, Decision::Ask) => permission = Some(("ask", reasons)),
            // Where nobody can be asked, an ask refuses.
            (Power::Decide | Power::Refuse, Decision::Ask | Decision::Deny) => {
                refusal = Some(reasons)
            }
            (_, Decision::Warn) | (Power::Tell, _) => {
                // An agent may cut a long text short.
                for_model.insert(0, reasons.clone());
                for_user.push(reasons);
            }
        }
        let denial = refusal.clone().filter(|_| moment.kind == EventKind::PreTool);
        Self {
            permission: denial.map(|reason| ("deny", reason)).or(permission),
            id: verdict.id.clone(),
            reasons: refusal.as_ref().map(|_| verdict.reasons()),
            for_model: lines(for_model),
            for_user: lines(for_user),
            input: verdict.input.clone().filter(|_| refusal.is_none()),
            output: verdict.output.clone(),
            refusal,
        }
    }

    /// The changed output as text, and after it all that the model is to be told.
    pub fn take_output(&mut self) -> Option<String> {
        let text = Output::new(self.output.take()?).map(|mut output| output.text());
        Some(lines(text.into_iter().chain(self.for_model.take()).collect()).unwrap_or_default())
    }

    /// For an agent that shows the user nothing of a hook, the model passes it on.
    pub fn for_model_alone(&self) -> Option<String> {
        let is_new = |line: &&str| self.for_model.as_ref().is_none_or(|said| !said.contains(line));
        let notices = self.for_user.iter().flat_map(|text| text.lines()).filter(is_new);
        let notices = notices.map(|line| format!("Tell the user: {line}"));
        lines(self.for_model.clone().into_iter().chain(notices).collect())
    }

    /// The refusal, with a stop's marked.
    pub fn marked_refusal(&self, moment: Moment) -> Option<String> {
        let mark = if moment.kind == EventKind::Stop { HOLD_MARK } else { "" };
        self.refusal.as_ref().map(|reason| format!("{mark}{reason}"))
    }
}

pub fn lines(texts: Vec<String>) -> Option<String> {
    (!texts.is_empty()).then(|| texts.join("\n"))
}

/// Sets a field if it has a value. A `null` would void the whole reply.
pub fn set(object: &mut Value, key: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        object[key] = value.into();
    }
}

/// Puts the fields that belong to one event into a reply, if there are any.
pub fn nest(reply: &mut Value, moment: Moment, mut specific: Value) {
    if !specific.is_null() {
        specific["hookEventName"] = moment.name.into();
        reply["hookSpecificOutput"] = specific;
    }
}
