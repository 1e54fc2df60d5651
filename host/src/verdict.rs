//! Findings, merged into one answer.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Display;

use hookcage_contract::{EventKind, Finding, Severity};
use serde::Serialize;

use crate::terminal;

/// How many reasons of one rule are spelt out. The rest are counted.
const MAX_REASONS_PER_RULE: usize = 20;

/// The name under which the host reports its own findings. No policy can take it.
pub const HOST: &str = "hookcage";

/// The id of the objection to a call that could not be judged.
pub const FAILURE: &str = "hookcage/failure";

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    Pass,
    Warn,
    Ask,
    Deny,
}

#[derive(Clone, Debug, Serialize)]
pub struct Objection {
    /// `policy/rule`.
    pub id: String,
    pub severity: Decision,
    pub reason: String,
    /// The index of the action that it is about.
    #[serde(skip)]
    pub action: Option<u32>,
    /// Whether it is the system scope's, which the user cannot overrule.
    #[serde(skip)]
    pub is_binding: bool,
}

impl Objection {
    fn new(id: String, severity: Decision, reason: &str, action: Option<u32>) -> Self {
        Self { id, severity, reason: indented(reason), action, is_binding: false }
    }

    fn repeats(&self, other: &Self) -> bool {
        (&self.id, self.severity, &self.reason) == (&other.id, other.severity, &other.reason)
    }
}

/// The answer to one event.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub objections: Vec<Objection>,
    /// What only the user is told: failures on events where they must not block, and the findings of
    /// policies that only observe.
    pub notices: Vec<String>,
    /// What the model gets in place of the tool's output.
    pub output: Option<serde_json::Value>,
    /// What the tool gets in place of its input.
    pub input: Option<serde_json::Value>,
    /// What only the model is told.
    pub context: Vec<String>,
    /// The reasons to keep the agent working.
    pub holds: Vec<String>,
    /// The reasons to skip the user's prompt. See [`approval`](Self::approval).
    pub approvals: Vec<String>,
    /// The `policy/rule` of all that was done other than to object.
    pub deeds: BTreeSet<String>,
    /// What the user can do about a refusal. It follows the reasons.
    pub recourse: Option<String>,
    /// That of a refusal's line in the audit log.
    pub id: Option<String>,
}

impl Verdict {
    /// The verdict on an event that the host could not judge.
    pub fn host_failure(kind: EventKind, cause: impl Display) -> Self {
        Self::failure(kind, &format!("hookcage could not check this: {cause}"))
    }

    /// Adds a policy's findings, each once. A reason may quote the call, so credentials are taken out.
    pub fn add(&mut self, policy: &str, findings: Vec<Finding>) {
        let mut seen = BTreeSet::new();
        for Finding { rule, severity, reason, action } in findings {
            let severity = match severity {
                Severity::Warn => Decision::Warn,
                Severity::Ask => Decision::Ask,
                Severity::Deny => Decision::Deny,
            };
            if seen.insert((rule.clone(), severity, reason.clone())) {
                let reason = hookcage_credentials::redacted(&reason);
                self.objections.push(Objection::new(
                    format!("{policy}/{rule}"),
                    severity,
                    &reason,
                    action,
                ));
            }
        }
    }

    /// A failure denies before a tool runs. On other events it only tells the user.
    pub fn failure(kind: EventKind, message: &str) -> Self {
        if kind == EventKind::PreTool {
            let objections = vec![Objection::new(FAILURE.into(), Decision::Deny, message, None)];
            Self { objections, ..Self::default() }
        } else {
            Self { notices: vec![indented(message)], ..Self::default() }
        }
    }

    /// The same without the objections that the user waives, if the call is then no longer refused.
    /// Where the agent cannot ask, a waiver is also the answer to the system's question.
    pub fn waived(&self, is_waived: impl Fn(&str) -> bool, can_ask: bool) -> Option<Self> {
        let mut rest = Self { approvals: Vec::new(), ..self.clone() };
        rest.objections.retain(|Objection { id, severity, is_binding, .. }| {
            let can_go = !is_binding || *severity == Decision::Ask && !can_ask;
            !(*severity >= Decision::Ask && can_go && is_waived(id))
        });
        let refusal = if can_ask { Decision::Deny } else { Decision::Ask };
        (rest.objections.len() < self.objections.len() && rest.decision() < refusal).then_some(rest)
    }

    /// Adds the verdict of another policy, less what a first hearing has already said.
    pub fn merge(&mut self, mut other: Verdict) {
        other.objections.retain(|new| !self.objections.iter().any(|old| old.repeats(new)));
        other.notices.retain(|notice| !self.notices.contains(notice));
        self.objections.extend(other.objections);
        self.notices.extend(other.notices);
        self.context.extend(other.context);
        self.holds.extend(other.holds);
        self.approvals.extend(other.approvals);
        self.deeds.extend(other.deeds);
    }

    /// Why the call needs no prompt, if a policy says so and none asks or denies.
    pub fn approval(&self) -> Option<String> {
        (!self.approvals.is_empty() && self.decision() < Decision::Ask)
            .then(|| self.approvals.join("\n"))
    }

    /// The same, as notices that stop nothing.
    pub fn observed(self) -> Self {
        let reasons = self.reasons();
        let observed = reasons
            .lines()
            .chain(self.holds.iter().map(String::as_str))
            .map(|line| format!("Observed only: {line}"));
        Self { notices: observed.chain(self.notices).collect(), ..Self::default() }
    }

    /// The strictest finding wins.
    pub fn decision(&self) -> Decision {
        self.objections.iter().map(|objection| objection.severity).max().unwrap_or(Decision::Pass)
    }

    /// A line for each objection, the strictest first.
    pub fn reasons(&self) -> String {
        let mut sorted: Vec<_> = self.objections.iter().collect();
        sorted.sort_by_key(|objection| (Reverse(objection.severity), &objection.id));
        let mut lines = Vec::new();
        for group in sorted.chunk_by(|a, b| (a.severity, &a.id) == (b.severity, &b.id)) {
            let Objection { id, severity, .. } = group[0];
            let label = match severity {
                Decision::Deny => "Blocked",
                Decision::Ask => "Needs approval",
                Decision::Warn | Decision::Pass => "Warning",
            };
            let (shown, rest) = group.split_at(group.len().min(MAX_REASONS_PER_RULE));
            lines.extend(
                shown.iter().map(|objection| format!("{label}: {} [{id}]", objection.reason)),
            );
            if !rest.is_empty() {
                lines.push(format!("{label}: and {} more [{id}]", rest.len()));
            }
        }
        lines.join("\n")
    }
}

/// No line of a reason can pass for another finding.
fn indented(reason: &str) -> String {
    terminal::lines(reason).replace('\n', "\n  ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finding(severity: Severity, reason: impl Display) -> Finding {
        Finding { rule: "r".into(), severity, reason: reason.to_string(), action: None }
    }

    #[test]
    fn the_strictest_wins_and_every_reason_is_given_once() {
        let mut verdict = Verdict::default();
        verdict.add("a", vec![finding(Severity::Warn, "w"), finding(Severity::Warn, "w")]);
        verdict.add("b", vec![finding(Severity::Deny, "d")]);
        verdict.add("c", vec![finding(Severity::Ask, "q")]);
        assert_eq!(verdict.decision(), Decision::Deny);
        assert_eq!(
            verdict.reasons(),
            "Blocked: d [b/r]\nNeeds approval: q [c/r]\nWarning: w [a/r]"
        );
    }

    #[test]
    fn a_flood_from_one_rule_is_counted() {
        let mut verdict = Verdict::default();
        verdict.add("a", (0..25).map(|n| finding(Severity::Deny, n)).collect());
        assert!(verdict.reasons().ends_with("Blocked: 19 [a/r]\nBlocked: and 5 more [a/r]"));
    }
}
