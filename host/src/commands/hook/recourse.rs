//! What the user can do about a call that is stopped, and what they have done.

use crate::agent::Caller;
use crate::audit::Entry;
use crate::home::Home;
use crate::verdict::{Decision, HOST, Verdict};
use crate::waiver::{self, Claim, Waivers};

/// A call that could be approved.
pub struct Plea {
    pub claim: Claim,
    pub is_preview: bool,
}

impl Plea {
    /// Lets the call through if the user has approved it, and otherwise notes what they would approve.
    pub fn enter(
        self,
        home: &Home,
        digest: &[u8],
        can_ask: bool,
        verdict: &mut Verdict,
        entry: &mut Entry,
    ) {
        let Some(digest) = waiver::keyed(home, digest) else { return };
        let waive = |rules: &std::collections::BTreeSet<String>| {
            verdict.waived(|id| rules.contains(id), can_ask)
        };
        match Waivers::redeem(home, &digest, self.claim, self.is_preview, waive) {
            Some((id, rest)) => {
                *verdict = rest;
                verdict.deeds.insert(format!("{HOST}/approved"));
                entry.detail = Some(format!("approved as {id}"));
            }
            None => entry.digest = verdict.waived(|_| true, can_ask).and(Some(digest)),
        }
    }
}

/// Adds the id of a refusal's line in the log, if it has one, and the commands that take it.
pub fn offer(verdict: &mut Verdict, caller: Caller, entry: &Entry, is_logged: bool) {
    let (id, decision) = (&entry.id, verdict.decision());
    if decision < Decision::Ask || !caller.can_refuse() {
        return;
    }
    let is_question = decision == Decision::Ask && caller.can_ask();
    verdict.recourse = match (is_logged, entry.digest.is_some() && !is_question) {
        (true, true) => Some(format!(
            "If the user wants this, they can run `hookcage approve {id}` in their own terminal. Then try the same again."
        )),
        (true, false) => Some(format!("`hookcage why {id}` tells the user more.")),
        (false, true) if decision == Decision::Ask => Some(
            "This agent cannot ask, and `hookcage approve` needs the audit log. The user can do it themselves.".into(),
        ),
        (false, _) => None,
    };
    if is_logged && !is_question {
        let approval = entry
            .digest
            .as_ref()
            .map(|_| format!(", and `hookcage approve {id}` lets it through once"));
        verdict.notices.push(format!(
            "`hookcage why {id}` explains this refusal{}.",
            approval.unwrap_or_default()
        ));
        verdict.id = Some(id.clone());
    }
}
