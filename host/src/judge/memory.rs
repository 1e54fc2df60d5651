//! What the host remembers of a session: what it has told the user, and how long it has held a stop.

use sha2::{Digest, Sha256};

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

/// Lets the agent stop once it has been held often enough. `agent` is the type of subagent, if any.
pub fn bound_holds(verdict: &mut Verdict, session: &Session, agent: Option<&str>, was_held: bool) {
    if verdict.holds.is_empty() {
        return;
    }
    let (mut store, key) = (Store::new(HOST.into(), true), format!("holds {agent:?}"));
    let earlier =
        store.get(session, &key).filter(|_| was_held).and_then(|count| count.parse().ok());
    let count = earlier.unwrap_or(0) + 1;
    let is_counted =
        store.set(session, key, Some(count.to_string())).and_then(|()| store.commit()).is_ok();
    if count > MAX_HOLDS || was_held && !is_counted {
        let reasons = std::mem::take(&mut verdict.holds).join("\n");
        verdict
            .notices
            .push(format!("hookcage let the agent stop, though it was told again: {reasons}"));
    }
}
