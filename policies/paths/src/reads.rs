//! Reads of secret files.

use hookcage_credentials::files::{is_env_file, name};
use hookcage_sdk::{Event, Finding, Read, Secrecy, Severity};

use crate::with_target;

pub fn judge(event: &Event, read: &Read) -> Option<Finding> {
    let plain_copy = read.copies().find(|copy| copy.secrecy().is_none());
    if !read.is_shown() && plain_copy.is_none() {
        return None;
    }
    // A folder named `.env` is a Python environment.
    let is_env = is_env_file(&name(read.resolved()).to_ascii_lowercase());
    let secrecy =
        read.secrecy().filter(|_| !(is_env && read.is_dir() || is_made_here(event, read)))?;
    let file = with_target(read);
    if let Some(copy) = plain_copy.filter(|_| !read.is_shown()) {
        let reason = format!(
            "this copies the secrets in {file} to {copy}, where nothing protects them. Copy only \
             the names, or ask the user to do it."
        );
        return Some(Finding::ask("secret-copy", reason));
    }
    let (severity, holds) = match secrecy {
        Secrecy::Certain => (Severity::Deny, "holds"),
        Secrecy::Likely => (Severity::Ask, "may hold"),
    };
    let instead = match is_env {
        true => {
            "Read .env.example, list the names with `cut -d= -f1`, or test for one with `grep -q`."
        }
        false => "Let the tool that needs it read it, or ask the user for what you need to know.",
    };
    Some(Finding::new(
        severity,
        "secret-read",
        format!("{file} {holds} secrets, which this would show you. {instead}"),
    ))
}

/// Whether the same call writes the file from text of its own, as a test does with its fixtures.
fn is_made_here(event: &Event, read: &Read) -> bool {
    read.is_scratch()
        && event
            .writes()
            .any(|write| write.written() == read.written() && write.new_text().is_some())
}
