//! Actions in words, for `check` and the audit log.

use hookcage_contract::{self as contract, Action, Extent, Unresolved};

/// An action's kind and its target, in words.
pub fn describe(action: &Action) -> [String; 2] {
    let place = |contract::Path { written, resolved, .. }: &contract::Path| {
        if written == resolved { written.clone() } else { format!("{written} -> {resolved}") }
    };
    let (kind, target) = match action {
        Action::Run(run) => (
            "run",
            run.to_string()
                + &run.host.as_ref().map(|host| format!(" (on {host})")).unwrap_or_default(),
        ),
        Action::Read(read) => {
            let fate = if read.sent {
                " (sent to the network)"
            } else if read.shown {
                " (shown)"
            } else {
                ""
            };
            ("read", place(&read.path) + fate)
        }
        Action::Permissions(change) => (
            "permissions",
            place(&change.path) + if change.recursive { " (and all below it)" } else { "" },
        ),
        Action::Query(text) => ("query", text.clone()),
        Action::Write(write) => ("write", place(&write.path)),
        Action::Delete(delete) => {
            let extent = match delete.extent {
                _ if delete.moved => " (moved away)",
                Extent::Entry => "",
                Extent::Tree => " (and all below it)",
                Extent::Contents => " (all below it)",
            };
            ("delete", place(&delete.path) + extent)
        }
        Action::Fetch(url) => ("fetch", url.clone()),
        Action::Mcp(call) => ("mcp", format!("{} {}", call.server, call.tool)),
        Action::Unknown(unknown) => {
            let what = match unknown.what {
                Unresolved::Syntax => "syntax",
                Unresolved::Program => "code",
                Unresolved::ForkLoop => "fork loop",
                Unresolved::PermissionsTarget => "file to change the permissions of",
                Unresolved::Tool => "tool",
                Unresolved::ReadTarget => "file to read",
                Unresolved::WriteTarget => "file to write",
                Unresolved::DeleteTarget => "file to delete",
            };
            ("unknown", format!("{what}: {}", unknown.text))
        }
    };
    [kind.into(), target]
}
