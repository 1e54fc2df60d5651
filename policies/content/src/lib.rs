//! Checks documents as they will be after a write.

mod document;
mod faults;
mod front_matter;
mod html;
mod markdown;
mod phrases;
mod settings;
#[cfg(test)]
mod tests;
mod texts;

use std::collections::BTreeMap;

use hookcage_sdk::{
    ActionKind, Concern, Event, EventKind, File, Finding, Needs, Severity, Write, policy,
};

use document::{Document, KINDS};
use faults::{Change, Fault};
use settings::{Check, MARKDOWN, Settings};
use texts::{Writes, is_blank, replaces};

/// More might not fit in the 1 MiB that a policy may return.
const MAX_FINDINGS: usize = 500;

#[policy(
    name = "content",
    on = ["pre-tool", "post-tool"],
    actions = "write",
    capabilities = ["conversation", "read:**"],
    setup = setup,
    rule("front-matter", "A required key of the front matter is missing or empty"),
    rule("title", "The title is too short or too long"),
    rule("description", "The description is too short or too long"),
    rule("one-heading", "More than one top heading, or none"),
    rule("alt-text", "An image with no alt text"),
    rule("banned", "A banned phrase"),
    rule("max-tokens", "A file over its token budget"),
    rule("unchecked", "A file that cannot be read"),
    setting(
        "check",
        "Tables, each with `files` and any of `front-matter`, `title`, `description`, `one-heading`, `alt-text`, `banned` and `max-tokens` (UTF-8 bytes / 4, rounded up). They replace the default warnings"
    )
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let (mut files, mut places) = (Vec::<Vec<Write>>::new(), BTreeMap::new());
    for write in event.writes().filter(|write| !write.is_unseen() && !write.is_dir()) {
        let place = *places.entry(write.resolved()).or_insert(files.len());
        files.resize_with(places.len(), Vec::new);
        let list = &mut files[place];
        if replaces(&write) {
            list.clear();
        }
        list.push(write);
    }
    let severity = if settings.check.is_none() { Severity::Warn } else { Severity::Deny };
    let tense = if event.kind() == EventKind::PreTool { "" } else { ", as it is now on disk," };
    let (mut findings, mut unread) = (Vec::new(), Vec::new());
    for list in &files {
        let write = &list[list.len() - 1];
        match judge(&Writes { event, list }, settings) {
            Ok(faults) => findings.extend(faults.into_iter().map(|(rule, reason)| {
                Finding::new(severity, rule, format!("{write}{tense} {reason}")).about(write)
            })),
            Err(cause) if settings.check.is_some() => {
                let reason = format!("{write} cannot be read ({cause}). Check it yourself.");
                unread.push(Finding::warn("unchecked", reason).about(write));
            }
            Err(_) => {}
        }
    }
    findings.into_iter().chain(unread).take(MAX_FINDINGS).collect()
}

fn setup(settings: &Settings) -> Result<Needs, String> {
    let mut files = Vec::from_iter(settings.check.is_none().then_some(MARKDOWN));
    for (number, check) in (1..).zip(settings.check.iter().flatten()) {
        check.validate().map_err(|error| format!("check {number}: {error}"))?;
        files.extend(check.files.iter().map(|glob| &**glob));
    }
    if files.is_empty() {
        return Err("`check` is empty; add a table to it, or remove it for the defaults".into());
    }
    let writes =
        Concern::on(&[EventKind::PreTool, EventKind::PostTool]).actions(&[ActionKind::Write]);
    Ok(Needs { concerns: vec![writes.files(files)], reliances: Vec::new() })
}

/// The error says why a file cannot be read.
fn judge(writes: &Writes, settings: &Settings) -> Result<Vec<Fault>, String> {
    let (file, mut faults) = (&writes.list[0], Vec::new());
    let default = settings.check.is_none().then(|| Check::default_for(file)).flatten();
    let own = settings.check.iter().flatten().filter(|check| check.covers(file));
    let checks = Vec::from_iter(own.chain(&default));
    let texts = if checks.is_empty() { None } else { writes.texts()? };
    let Some((start, end)) = texts else { return Ok(faults) };
    let kind = KINDS.iter().find(|(glob, _)| file.matches(glob)).map(|(_, kind)| *kind);
    let (before, now) = (Document::new(&start, kind), Document::new(&end, kind));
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
