//! The bounds on a project's policies. What they say is a stranger's text, so it is marked as that.

use std::cmp::Reverse;

use hookcage_contract::{EventKind, Finding, Severity};

use super::Description;
use crate::sandbox;
use crate::terminal::shortened;
use crate::verdict::{HOST, Verdict};

/// All of a project's policies share the fuel of this many runs.
const FUEL_IN_RUNS: u64 = 4;

/// The most findings of a policy that is caged, and the most characters in each reason.
pub const MAX_FINDINGS: usize = 5;
const MAX_REASON: usize = 300;

/// The most characters in the cause of a failure, which may quote the project's files.
const MAX_CAUSE: usize = 500;

pub fn fuel(call: &Description) -> u64 {
    FUEL_IN_RUNS * sandbox::fuel_for(sandbox::input_size(&call.event, &call.payload))
}

pub fn labelled(text: &str, is_caged: bool) -> String {
    format!("From this project: {}", if is_caged { tamed(text, MAX_REASON) } else { text.into() })
}

/// A policy that the user has granted capabilities is only labelled.
pub fn findings(mut findings: Vec<Finding>, is_caged: bool) -> Vec<Finding> {
    if is_caged {
        findings.sort_by_key(|finding| Reverse(finding.severity as u8));
        findings.truncate(MAX_FINDINGS);
    }
    for Finding { reason, .. } in &mut findings {
        *reason = labelled(reason, is_caged);
    }
    findings
}

/// A fault in the project's scope asks, so that its fix can be let through.
pub fn failure(kind: EventKind, cause: &str) -> Verdict {
    let newer = match cause.contains("unknown ") || cause.contains("does not provide") {
        true => {
            concat!(" It may need a newer hookcage than this one, ", env!("CARGO_PKG_VERSION"), ".")
        }
        false => "",
    };
    let reason = format!(
        "this project's policies are not working: {}.{newer} The user can see more with `hookcage verify`, \
         restore its modules with `hookcage sync`, or leave it out with `hookcage untrust --ignore`.",
        tamed(cause.trim_end_matches('.'), MAX_CAUSE)
    );
    let mut verdict = Verdict::default();
    if kind == EventKind::PreTool {
        verdict.add(
            HOST,
            vec![Finding { rule: "project".into(), severity: Severity::Ask, reason, action: None }],
        );
    } else {
        verdict.notices.push(format!("hookcage: {reason}"));
    }
    verdict
}

/// One short line with no control characters. Credentials go first, so that none is cut in two.
fn tamed(text: &str, most: usize) -> String {
    let text = hookcage_credentials::redacted(text);
    let words = text.split(|c: char| c.is_whitespace() || crate::terminal::steers(c));
    shortened(&Vec::from_iter(words.filter(|word| !word.is_empty())).join(" "), most)
}
