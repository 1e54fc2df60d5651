//! Keeps credentials out of files, commands, commits and the model's sight.
//!
//! A reason names the kind of a credential and where it is, and never the credential.

mod input;
mod output;
mod search;
mod staging;

use hookcage_sdk::{Event, EventKind, File, Finding, Glob, policy};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    exempt: Vec<Glob>,
}

impl Settings {
    fn exempts(&self, file: &File) -> bool {
        self.exempt.iter().any(|glob| glob.surely_covers(file))
    }
}

#[policy(
    name = "secrets",
    on = ["pre-tool", "post-tool", "tool-failed"],
    capabilities = ["conversation", "facts", "read:**", "rewrite"],
    rule("content", "Writing a credential into a file that is not meant for secrets"),
    rule("argument", "A credential in a command, a URL or the arguments of an MCP call"),
    rule("upload", "Sending a secret file, or the whole environment, to the network"),
    rule("stage", "Staging a secret file in git, by name or with all that is not ignored"),
    rule("marker", "Writing the redaction marker over a real credential"),
    rule("redact", "A credential in a tool's output, which is replaced by a marker"),
    rule("exposed", "A credential in the output of a failed call, which not every agent lets a hook change"),
    setting("exempt", "Globs of files that may hold, show and stage credentials, such as test fixtures"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    match event.kind() {
        EventKind::PreTool => {
            [input::judge(event, settings), staging::judge(event, settings)].concat()
        }
        _ => output::judge(event, settings).into_iter().collect(),
    }
}
