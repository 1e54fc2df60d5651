//! Credentials in what a tool returns.

use hookcage_credentials::{find, marker};
use hookcage_sdk::{Event, EventKind, Finding};

use crate::Settings;

pub fn judge(event: &Event, settings: &Settings) -> Option<Finding> {
    let output = event.output()?;
    let mut found = crate::search::finds(event, &output, settings);
    let whole_lines = found.len();
    for secret in find(&output) {
        let next = found[..whole_lines].partition_point(|line| line.range.end < secret.range.end);
        if next == whole_lines || secret.range.start < found[next].range.start {
            found.push(secret);
        }
    }
    let kind = found.first()?.kind;
    // A command can print more than the files that it is known to read.
    let only_reads =
        event.runs().all(|run| hookcage_sdk::listed("cd cat head tail grep rg sed", run.program()));
    if only_reads
        && event.reads().next().is_some()
        && event.reads().all(|read| settings.exempts(&read))
    {
        return None;
    }
    found.iter().for_each(|secret| {
        event.replace_output("redact", secret.range.clone(), &marker(secret.kind))
    });
    // Not every agent lets that take effect.
    if event.kind() == EventKind::ToolFailed {
        let reason = format!(
            "the output of this failed call has a credential ({kind}). If you can see it, do not \
             repeat it, and tell the user to replace it."
        );
        return Some(Finding::warn("exposed", reason));
    }
    let reason = format!(
        "a credential ({kind}) in this output is shown as a marker. The real one is \
         unchanged: do not write the marker back."
    );
    Some(Finding::warn("redact", reason))
}
