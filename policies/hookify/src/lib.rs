//! Runs hookify rule files.

mod parse;
mod rule;
mod subject;

use hookcage_conditions::{Fields, rule_id};
use hookcage_sdk::{Event, EventKind, Finding, Severity, policy};
use rule::Fault;
use subject::Texts;

#[policy(
    name = "hookify",
    on = ["pre-tool", "prompt", "stop"],
    capabilities = ["rule-files:.claude/hookify.*.local.md", "conversation", "steer"],
)]
fn check(event: &Event) -> Vec<Finding> {
    let (texts, mut findings) = (Texts::of(Fields::of(event)), Vec::new());
    for (path, text) in event.rule_files() {
        let rule = match &text {
            Ok(text) => parse::rule(text),
            Err(cause) => {
                let reason = format!("{} cannot be read: {cause}.", event.shorten(&path));
                findings.push(Finding::new(when_broken(event, true), "unreadable", reason));
                continue;
            }
        };
        match rule.hits(&texts) {
            Ok(hits) if hits.is_empty() => {}
            Ok(_) if rule.blocks && event.kind() == EventKind::Stop => {
                event.keep_working(&rule_id(rule.name), rule.message());
            }
            Ok(hits) => {
                let severity = if rule.blocks { Severity::Deny } else { Severity::Warn };
                let finding = Finding::new(severity, &rule_id(rule.name), rule.message());
                findings
                    .extend(hits.into_iter().map(|action| Finding { action, ..finding.clone() }));
            }
            Err(Fault { line, cause }) => {
                let severity = when_broken(event, rule.blocks);
                let reason = format!(
                    "{} line {line}: {cause}. Its rule cannot be checked.",
                    event.shorten(&path)
                );
                findings.push(Finding::new(severity, &rule_id(rule.name), reason));
            }
        }
    }
    findings
}

/// At a prompt an ask would refuse, and so lock the user out.
fn when_broken(event: &Event, may_block: bool) -> Severity {
    if may_block && event.kind() == EventKind::PreTool { Severity::Ask } else { Severity::Warn }
}
