//! hookcage's entries in Codex's settings, and the user's approval of each.

use anyhow::{Result, ensure};
use hookcage_contract::EventKind;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::agent::entry::{Entry, Handler, Launch, REFUSAL, TIMEOUT, handlers};
use crate::agent::{Moment, Registration, Review, Switch, stored};

pub const REGISTRATION: Registration = Registration {
    programs: &["codex"],
    folder: ".codex",
    variable: Some(["CODEX_HOME", ""]),
    file: "hooks.json",
    managed: ["/etc/codex/hooks.json"; 2],
    has_groups: true,
    allows_comments: false,
    entry,
    validate,
    switches: &[
        Switch { key: "features.hooks", is_off: |value| *value != true },
        Switch { key: "features.codex_hooks", is_off: |value| *value != true },
    ],
    user_settings: &["config.toml"],
    project_settings: &[".codex/config.toml"],
    managed_withstands: false,
    project_files: &[".codex/hooks.json", ".codex/agents", ".codex/rules"],
    review,
};

/// The most seconds that Codex gives a hook at the end of a session.
const LAST_TIMEOUT: u64 = 3;

/// Codex runs a tool when its hook fails in any way but exit code 2.
fn entry(moment: Moment, launch: &Launch) -> Entry {
    let timeout = if moment.kind == EventKind::SessionEnd { LAST_TIMEOUT } else { TIMEOUT };
    let line = launch.line((moment.kind == EventKind::PreTool).then_some(REFUSAL));
    vec![("type", "command".into()), ("command", line), ("timeout", timeout.into())]
}

fn validate(settings: &Value) -> Result<()> {
    for key in settings.as_object().into_iter().flat_map(|all| all.keys()) {
        ensure!(["hooks", "description"].contains(&&**key), "it does not know the key `{key}`");
    }
    let is_known = |one: &Handler| {
        super::ADAPTER.events.registered.iter().any(|moment| moment.name == one.event)
    };
    for Handler { event, fields, .. } in handlers(settings).filter(is_known) {
        let timeout = &fields["timeout"];
        ensure!(
            timeout.is_null() || timeout.is_u64(),
            "a `timeout` under {event} is not a whole number"
        );
        ensure!(
            fields["type"].is_string() || fields["command"].is_null(),
            "a handler under {event} has no `type`"
        );
    }
    Ok(())
}

fn review(review: &mut Review) {
    let Some(settings) = review.user.as_ref().filter(|_| !review.is_managed()) else { return };
    let config = stored::value(&settings.path.with_file_name("config.toml"));
    let files = [Some(settings.path.clone()), settings.path.canonicalize().ok()];
    let is_approved = |handler: &Handler| {
        let (event, [group, index]) = (snake_case(handler.event), handler.place);
        files.iter().flatten().any(|file| {
            let state =
                &config["hooks"]["state"][format!("{}:{event}:{group}:{index}", file.display())];
            state["enabled"] != false && state["trusted_hash"] == hash(&event, handler)
        })
    };
    let waiting =
        Vec::from_iter(settings.own().filter(|one| !is_approved(one)).map(|one| one.event));
    if !waiting.is_empty() {
        let which = match waiting.len() == settings.own().count() {
            true => "hookcage's hooks".into(),
            false => format!("hookcage's hooks for {}", waiting.join(", ")),
        };
        let what = format!("Codex skips {which} until you approve them");
        review.wait_for(what, "Start `codex`, and trust them when it asks. Or type /hooks there, and trust and enable each.");
    }
}

/// What Codex keeps of an entry that the user has approved.
fn hash(event: &str, Handler { fields, .. }: &Handler) -> String {
    let handler = json!({"async": false, "command": fields["command"], "timeout": fields["timeout"], "type": "command"});
    let identity = json!({"event_name": event, "hooks": [handler]});
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}

fn snake_case(name: &str) -> String {
    let parts = name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
    String::from_iter(parts.skip(1)).to_lowercase()
}
