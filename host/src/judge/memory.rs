//! What the host remembers of a session: what it has told the user, and how long it has held a stop.

use std::cell::OnceCell;

use sha2::{Digest, Sha256};

use crate::call::Call;
use crate::state::{Session, Store};
use crate::verdict::{HOST, Verdict};

/// How many times in a row policies can keep the agent working.
const MAX_HOLDS: u32 = 3;

/// Whether this is the first time in the session. If that cannot be remembered, it always is.
pub fn is_news(session: &Session, notice: &str) -> bool {
    let (mut store, key) =
        (Store::new(HOST.into(), true), hex::encode(&Sha256::digest(notice)[..8]));
    let is_news = store.get(session, &key).is_none();
    let _ = store.set(session, key, Some(String::new())).and_then(|()| store.commit());
    is_news
}

/// Whether policies may keep the agent working at one stop.
pub struct Holds {
    /// The type of subagent, if it is one.
    agent: Option<String>,
    was_held: bool,
    /// Decided when a policy first tries.
    is_allowed: OnceCell<bool>,
}

impl Holds {
    pub fn new(call: &Call) -> Self {
        Self { agent: call.subagent.clone(), was_held: call.was_held, is_allowed: OnceCell::new() }
    }

    /// Lets the agent stop once it has been held often enough.
    pub fn bound(&self, verdict: &mut Verdict, session: &Session) {
        if !verdict.holds.is_empty() && !self.is_allowed.get_or_init(|| self.count(session)) {
            let reasons = std::mem::take(&mut verdict.holds).join("\n");
            verdict
                .notices
                .push(format!("hookcage let the agent stop, though it was told again: {reasons}"));
        }
    }

    /// Counts this hold. Where that cannot be remembered, only the first is allowed.
    fn count(&self, session: &Session) -> bool {
        let (mut store, key) = (Store::new(HOST.into(), true), format!("holds {:?}", self.agent));
        let earlier = store.get(session, &key).filter(|_| self.was_held);
        let count = earlier.and_then(|count| count.parse().ok()).unwrap_or(0) + 1;
        let counted =
            store.set(session, key, Some(count.to_string())).and_then(|()| store.commit());
        count <= MAX_HOLDS && (counted.is_ok() || !self.was_held)
    }
}
