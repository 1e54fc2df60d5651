//! Stops downloaded or decoded text from being run.

use hookcage_sdk::{Event, Finding, Origin, Run, Unknown, listed, policy};

#[policy(
    name = "remote-code",
    on = "pre-tool",
    actions = "unknown",
    rule("download", "Giving a download straight to a shell or an interpreter"),
    rule(
        "downloaded-file",
        "Downloading a script and running it in one call, with no check of its digest or signature"
    ),
    rule("decoded", "Running the output of `base64 -d` or the like")
)]
fn check(event: &Event) -> Vec<Finding> {
    event.unknowns().filter_map(|unknown| Some(judge(event, &unknown)?.about(&unknown))).collect()
}

fn judge(event: &Event, code: &Unknown) -> Option<Finding> {
    Some(match code.origin? {
        Origin::Download => Finding::deny(
            "download",
            "this runs whatever a server sends, unseen. Save it to a file, read it, and then run \
             it in another call, or use a package manager.",
        ),
        Origin::DownloadedFile if event.runs().any(|run| verifies(&run)) => return None,
        Origin::DownloadedFile => Finding::ask(
            "downloaded-file",
            "this runs a script that it has only just downloaded. Read it first, or check \
             its digest.",
        ),
        Origin::Decoding => Finding::deny(
            "decoded",
            "this runs encoded text, which nobody can check. Write the command out in plain text.",
        ),
    })
}

fn verifies(run: &Run) -> bool {
    let checks = match run.program() {
        "sha256sum" | "sha512sum" | "shasum" => "-c --check",
        "gpg" | "cosign" | "minisign" => "--verify verify-blob -V -Vm",
        _ => "",
    };
    run.args().iter().any(|word| listed(checks, &word.text))
}
