//! A test policy that misbehaves, or reports what it sees, as its settings say.

use std::hint::black_box;

use hookcage_sdk::{Event, Finding, policy};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Act {
    #[default]
    Deny,
    Ask,
    Warn,
    Pass,
    Loop,
    LoopOnHost,
    Grow,
    Recurse,
    Trap,
    HugeResult,
    BadRule,
    Escapes,
    Json,
    Texts,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    act: Act,
}

#[policy(
    name = "probe",
    on = ["pre-tool", "post-tool", "prompt", "stop"],
    capabilities = "conversation",
    rule("seen", "Reports what the probe saw"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let deny = |reason: String| vec![Finding::deny("seen", reason)];
    match settings.act {
        Act::Deny => deny("the probe objects".into()),
        Act::Ask => vec![Finding::ask("seen", "the probe wonders")],
        Act::Warn => vec![Finding::warn("seen", "the probe frowns")],
        Act::Pass => Vec::new(),
        Act::Loop => loop {
            black_box(());
        },
        Act::LoopOnHost => loop {
            black_box(event.json());
        },
        Act::Grow => loop {
            black_box(Vec::<u8>::with_capacity(1 << 20)).leak();
        },
        Act::Recurse => deny(recurse(0).to_string()),
        Act::Trap => panic!("the probe gives up"),
        Act::HugeResult => deny("x".repeat(8 << 20)),
        Act::BadRule => vec![Finding::warn("../Other Policy", "the probe poses")],
        Act::Escapes => deny("a\u{1b}[2Jb\nBlocked: c\u{202e}d".into()),
        Act::Json => deny(event.json()),
        Act::Texts => {
            let written = event.writes().flat_map(|write| [write.old_text(), write.new_text()]);
            deny(written.chain([event.prompt()]).flatten().collect::<Vec<_>>().join("|"))
        }
    }
}

/// Keeps nothing in linear memory, so that it is the native stack that runs out.
#[inline(never)]
fn recurse(depth: u64) -> u64 {
    if depth == u64::MAX { 0 } else { recurse(depth + 1).rotate_left(7) ^ recurse(depth + 2) }
}
