//! How the user overrules their own guard for a while: a pause, and approvals that count once.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::audit::Entry;
use crate::files;
use crate::home::Home;

const VERSION: u32 = 1;

pub const LONGEST_PAUSE: Duration = Duration::from_hours(24);

/// How long an approval waits for its call.
pub const APPROVAL_TIME: Duration = Duration::from_mins(5);

/// How long it still counts after that, for the other entries that hear of the same call.
const ECHO_SECONDS: i64 = 10;

/// Times are in seconds since 1970. A file that cannot be read waives nothing.
#[derive(Default, Deserialize, Serialize)]
pub struct Waivers {
    version: u32,
    paused_until: Option<i64>,
    approvals: Vec<Approval>,
}

#[derive(Deserialize, Serialize)]
struct Approval {
    /// That of the refusal in the audit log.
    id: String,
    digest: String,
    server: Option<String>,
    /// Those that the user was shown. Any other still refuses.
    rules: BTreeSet<String>,
    until: i64,
    claims: Vec<Claim>,
}

/// One hook's try at an approval.
#[derive(Clone, Deserialize, Serialize)]
pub struct Claim {
    /// The agent and its session.
    pub caller: (String, Option<String>),
    /// The id of the hook's entry, and the event.
    pub entry: (Option<String>, String),
    pub call: Option<String>,
    /// An MCP call's. It is empty if the event does not say.
    pub server: Option<String>,
    /// The call that this one is a part of.
    pub parent: Option<String>,
}

impl Approval {
    fn admits(&self, digest: &str, claim: &Claim) -> bool {
        let servers = [&self.server, &claim.server].map(|name| name.as_deref().unwrap_or_default());
        let is_same = self.digest == digest && (servers[0] == servers[1] || servers.contains(&""));
        let Some(first) = self.claims.first() else { return is_same };
        let is_echo = is_same && self.claims.iter().all(|old| old.entry != claim.entry);
        first.caller == claim.caller
            && (is_echo || claim.parent.is_some() && claim.parent == first.call)
    }
}

fn path(home: &Home) -> PathBuf {
    home.data().join("waivers.json")
}

/// Empty if the file cannot be read.
fn stored(home: &Home) -> Vec<u8> {
    files::read(&path(home), files::MAX_TEXT).ok().flatten().unwrap_or_default()
}

fn after(time: Duration) -> i64 {
    Timestamp::now().as_second() + time.as_secs() as i64
}

impl Waivers {
    pub fn read(home: &Home) -> Self {
        Self::holding(&stored(home))
    }

    /// Those that still hold. A clock that is set back must not make one last.
    fn holding(json: &[u8]) -> Self {
        let Ok(mut found @ Self { version: VERSION, .. }) = serde_json::from_slice(json) else {
            return Self::default();
        };
        let holds = |until: i64, longest| after(Duration::ZERO) < until && until <= after(longest);
        found.paused_until.take_if(|until| !holds(*until, LONGEST_PAUSE));
        found.approvals.retain(|approval| holds(approval.until, APPROVAL_TIME));
        found
    }

    fn change<T>(home: &Home, edit: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let lock = path(home).with_extension("lock");
        let _turn =
            files::lock(&lock, 0o700).with_context(|| format!("cannot lock {}", lock.display()))?;
        let json = stored(home);
        files::refuse_newer(&path(home), &json, VERSION)?;
        let mut waivers = Self { version: VERSION, ..Self::holding(&json) };
        let result = edit(&mut waivers);
        files::write(&path(home), &serde_json::to_vec(&waivers)?).map(|()| result)
    }

    pub fn paused_until(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.paused_until?).ok()
    }

    /// A pause of no time ends one.
    pub fn pause(home: &Home, time: Duration) -> Result<Timestamp> {
        let until = after(time);
        Self::change(home, |waivers| waivers.paused_until = Some(until))?;
        Ok(Timestamp::from_second(until)?)
    }

    pub fn approve(
        home: &Home,
        Entry { id, server, rules, .. }: Entry,
        digest: String,
    ) -> Result<()> {
        Self::change(home, |Self { approvals, .. }| {
            approvals.retain(|old| old.digest != digest);
            approvals.push(Approval {
                id,
                digest,
                server,
                rules,
                until: after(APPROVAL_TIME),
                claims: Vec::new(),
            });
        })
    }

    /// Spends an approval whose rules `waive` makes something of, and gives its id too. One that
    /// cannot be marked as spent does not count. A preview of a call spends nothing.
    pub fn redeem<T>(
        home: &Home,
        digest: &str,
        claim: Claim,
        is_preview: bool,
        waive: impl Fn(&BTreeSet<String>) -> Option<T>,
    ) -> Option<(String, T)> {
        let spend = |waivers: &mut Self| {
            let mut open = waivers.approvals.iter_mut().filter(|one| one.admits(digest, &claim));
            let (result, approval) = open.find_map(|one| Some((waive(&one.rules)?, one)))?;
            approval.until = approval.until.min(after(Duration::ZERO) + ECHO_SECONDS);
            approval.claims.push(claim.clone());
            Some((approval.id.clone(), result))
        };
        let found = spend(&mut Self::read(home))?;
        if is_preview { Some(found) } else { Self::change(home, spend).ok()? }
    }
}

/// A call's digest for the log. It is keyed, since the call may hold a password that could be guessed.
pub fn keyed(home: &Home, digest: &[u8]) -> Option<String> {
    // A link is made whole or not at all, whoever else is making it.
    let place = home.data().join("digest-key");
    let key = fs::read_link(&place).ok().or_else(|| {
        let random = [getrandom::u64().ok()?, getrandom::u64().ok()?].map(u64::to_le_bytes);
        let _ = symlink(hex::encode(random.as_flattened()), &place);
        fs::read_link(&place).ok()
    })?;
    Some(hex::encode(&Sha256::digest([key.as_os_str().as_encoded_bytes(), digest].concat())[..16]))
}
