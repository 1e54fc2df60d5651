//! Credentials in what a tool is given.

use hookcage_credentials::{find, has_marker};
use hookcage_sdk::{Action, Event, Finding, Read, Secrecy, Severity, Write};

use crate::Settings;

pub fn judge(event: &Event, settings: &Settings) -> Vec<Finding> {
    let (mut findings, mut accounted) = (Vec::new(), Vec::new());
    // Quotes may split a credential in the text, and not in the words that a program gets.
    let command = event
        .command()
        .map(|text| event.runs().fold(text, |text, run| text + "\n" + &run.words().join(" ")));
    let in_command = command.as_deref().map(find).unwrap_or_default();
    let command_has_marker = command.as_deref().is_some_and(has_marker);
    for write in event.writes() {
        // All the text that a command writes is in the command.
        if command.is_some() && in_command.is_empty() && !command_has_marker {
            break;
        }
        let text = write.new_text();
        let text = text.as_deref();
        findings.extend(text.and_then(|text| content(&write, text, settings, &mut accounted)));
        if text.map_or(command_has_marker, has_marker) {
            findings.extend(marker(&write));
        }
    }

    let mut argument = |text: &str, found: Vec<hookcage_credentials::Secret>, place| {
        let mut loose = found
            .into_iter()
            .filter(|secret| !accounted.iter().any(|known| *known == text[secret.range.clone()]));
        findings.extend(loose.next().map(|secret| {
            let reason = format!(
                "{place} has a credential ({}) in it, which would end up in logs and history. Pass \
                 it through an environment variable that the user sets.",
                secret.kind
            );
            Finding::deny("argument", reason)
        }));
    };
    match (event.arguments(), &command) {
        (Some(json), _) => argument(&json, find(&json), "this call"),
        (None, Some(command)) => argument(command, in_command, "this command"),
        (None, None) => {
            for action in event.actions() {
                if let Action::Fetch(url) = action {
                    argument(url, find(url), "this address");
                }
            }
        }
    }
    findings.extend(event.reads().filter_map(|read| upload(&read, settings)));
    findings
}

/// Adds the credentials in `text` to `accounted`, whether they may be written there or not.
fn content(
    write: &Write,
    text: &str,
    settings: &Settings,
    accounted: &mut Vec<String>,
) -> Option<Finding> {
    let found = find(text);
    let old = if found.is_empty() { None } else { write.old_text() };
    accounted.extend(found.iter().map(|secret| text[secret.range.clone()].to_owned()));
    let secret = found
        .iter()
        .find(|secret| old.as_ref().is_none_or(|old| !old.contains(&text[secret.range.clone()])))?;
    if settings.exempts(write) || write.secrecy() == Some(Secrecy::Certain) {
        return None;
    }
    let line = text[..secret.range.start].matches('\n').count() + 1;
    let reason = format!(
        "line {line} of the text for {write} has a credential ({}). Read it from an environment \
         variable, or use a placeholder such as `your-api-key`.",
        secret.kind
    );
    Some(Finding::deny("content", reason).about(write))
}

/// A file that cannot be read is taken to hold what the marker stands for.
fn marker(write: &Write) -> Option<Finding> {
    let holds_a_key = |bytes: Vec<u8>| !find(&String::from_utf8_lossy(&bytes)).is_empty();
    (write.exists() && write.contents().map_or(true, holds_a_key)).then(|| {
        let reason = format!(
            "this would put hookcage's redaction marker into {write}, in place of the real \
             credential. Edit only the other lines."
        );
        Finding::deny("marker", reason).about(write)
    })
}

fn upload(read: &Read, settings: &Settings) -> Option<Finding> {
    if !read.is_sent() || settings.exempts(read) {
        return None;
    }
    let severity = if read.secrecy()? == Secrecy::Certain { Severity::Deny } else { Severity::Ask };
    let reason = format!(
        "this would send the secrets in {read} to the network. If they are needed there, \
         ask the user to send them."
    );
    Some(Finding::new(severity, "upload", reason).about(read))
}
