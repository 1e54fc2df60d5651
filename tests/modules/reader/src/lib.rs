//! A test policy that reports the files which it can read, and replaces a range of any output.

use hookcage_sdk::{Event, Finding, policy};

#[policy(
    name = "reader",
    on = ["pre-tool", "post-tool"],
    capabilities = ["conversation", "read:docs/**", "read:~/notes/*.md", "read:~/.editorconfig", "rewrite"],
)]
fn check(event: &Event) -> Vec<Finding> {
    if event.output().is_some() {
        event.replace_output("cut", 1..3, "-");
        return Vec::new();
    }
    let report = |bytes: Vec<u8>| format!("read {}", String::from_utf8_lossy(&bytes));
    let reasons = event.reads().map(|file| file.contents().map_or_else(|cause| cause, report));
    reasons.map(|reason| Finding::deny("seen", reason)).collect()
}
