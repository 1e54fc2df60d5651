//! Checks documents as they will be after a write.

mod budget;
mod bytes;
mod document;
mod faults;
mod front_matter;
mod markdown;
mod markup;
mod phrases;
mod settings;
#[cfg(test)]
mod tests;
mod texts;

use std::collections::BTreeMap;

use hookcage_sdk::{Event, EventKind, File, Finding, Severity, Write, policy};

use budget::Budget;
use document::{Document, Kind};
use faults::{Change, Fault};
use settings::{Check, Settings};
use texts::{Texts, Writes, is_blank, replaces};

/// The fuel that it takes to match a glob, and to set a file's checks up.
const GLOB_FUEL: usize = 15_000;
const FILE_FUEL: usize = 100_000;

/// More might not fit in the 1 MiB that a policy may return.
const MAX_FINDINGS: usize = 500;

#[policy(
    name = "content",
    on = ["pre-tool", "post-tool"],
    actions = "write",
    capabilities = ["conversation", "read:**"],
    rule("front-matter", "A required key of the front matter is missing or empty"),
    rule("title", "The title is too short or too long"),
    rule("description", "The description is too short or too long"),
    rule("one-heading", "More than one top heading, or none"),
    rule("alt-text", "An image with no alt text"),
    rule("banned", "A banned phrase"),
    rule("max-tokens", "A file over its token budget"),
    rule("unchecked", "A file that is too large to check, or cannot be read"),
    setting(
        "check",
        "Tables, each with `files` and any of `front-matter`, `title`, `description`, `one-heading`, `alt-text`, `banned` and `max-tokens` (UTF-8 bytes / 4, rounded up). They replace the default warnings"
    )
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let paths: usize =
        event.writes().map(|file| file.written().len() + file.resolved().len()).sum();
    let (globs, budget) = (settings.files(), Budget::new(event.json().len() + paths));
    let severity = if settings.is_default() { Severity::Warn } else { Severity::Deny };
    let mut files = BTreeMap::<&str, Vec<Write>>::new();
    let mut unchecked = None;
    for write in event.writes().filter(|write| !write.is_unseen() && !write.is_dir()) {
        if !budget.spend(GLOB_FUEL * (globs.len() + 1)) {
            unchecked = Some(write);
            break;
        }
        match files.get_mut(write.resolved()) {
            Some(list) if replaces(&write) => *list = vec![write],
            Some(list) => list.push(write),
            None if globs.iter().any(|glob| glob.covers(&*write)) => {
                _ = files.insert(write.resolved(), vec![write])
            }
            None => {}
        }
    }

    let mut findings = Vec::new();
    let tense = if event.kind() == EventKind::PreTool { "" } else { ", as it is now on disk," };
    let skipped = |write: &Write, cause: &str| {
        let reason = format!("{write} was not checked: {cause}. Check it yourself.");
        (!settings.is_default()).then(|| Finding::warn("unchecked", reason).about(write))
    };
    for list in files.values() {
        let write = list[list.len() - 1];
        match judge(&Writes { event, list, budget: &budget }, settings) {
            _ if budget.is_spent() || findings.len() >= MAX_FINDINGS => {
                unchecked = Some(write);
                break;
            }
            Ok(faults) => findings.extend(faults.into_iter().map(|(rule, reason)| {
                Finding::new(severity, rule, format!("{write}{tense} {reason}")).about(&write)
            })),
            Err(cause) => findings.extend(skipped(&write, &cause)),
        }
    }
    let cause = "there is too much text, here or in the call's other files";
    findings.extend(unchecked.and_then(|write| skipped(&write, cause)));
    findings
}

/// The error says why a file cannot be read.
fn judge(writes: &Writes, settings: &Settings) -> Result<Vec<Fault>, String> {
    let (file, budget) = (&writes.list[0], writes.budget);
    let default = settings.is_default().then(|| Check::default_for(file)).flatten();
    let checks = Vec::from_iter(settings.checks(file).into_iter().chain(&default));
    if checks.is_empty() || !budget.spend(FILE_FUEL) {
        return Ok(Vec::new());
    }
    let Some(Texts { start, end }) = writes.texts()? else { return Ok(Vec::new()) };

    let kind = Kind::of(file);
    let now = Document::new(&end, kind, budget, None);
    let before = Document::new(&start, kind, budget, Some(&now));
    let mut faults = Vec::new();
    for check in checks {
        // A file that is only renamed keeps its old faults.
        let was_checked = |source: File| default.is_some() || check.covers(&source);
        let inherits = !replaces(file) || writes.moved_from().is_some_and(was_checked);
        let before = (inherits && !is_blank(&start)).then_some(&before);
        for fault in (Change { now: &now, before }).faults(check, file, default.is_none()) {
            if !faults.contains(&fault) {
                faults.push(fault);
            }
        }
    }
    Ok(faults)
}
