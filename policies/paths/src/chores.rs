//! Writes to protected files that are part of everyday work.

use hookcage_credentials::files::{is_env_file, is_env_template, name};
use hookcage_sdk::{Event, Input, Run, Write, WriteMode};

use crate::protected;

/// Whether a write is part of everyday work, although `rule` protects its file.
pub fn is_chore(event: &Event, write: &Write, rule: &str) -> bool {
    let is_made_from = |is_fit: &dyn Fn(&str) -> bool| {
        let copied = event
            .reads()
            .filter(|read| read.copies().any(|copy| copy.written() == write.written()));
        let mut sources = copied.map(|read| *read).chain(write.source());
        sources.any(|source| source.forms().all(|form| is_fit(&name(form).to_ascii_lowercase())))
    };
    let appends = write.mode() == WriteMode::Append;
    let only_touches = || appends && write.new_text().is_some_and(|text| text.is_empty());
    match rule {
        protected::ENV_FILE => {
            !write.exists() && is_made_from(&|name| is_env_template(name) || is_env_file(name))
                || only_touches()
        }
        protected::LOCK_FILE => is_restored(event, write) || only_touches(),
        protected::SSH => {
            appends && write.surely_matches("known_hosts")
                || !write.exists()
                    && event
                        .runs()
                        .any(|run| run.program() == "ssh-keygen" && run.has_arg(write.written()))
        }
        _ => false,
    }
}

/// Whether a file is put back unchanged, from git or from a copy of the same name.
fn is_restored(event: &Event, write: &Write) -> bool {
    let own = name(write.written());
    match write.source() {
        Some(source) => {
            let is_changed =
                |other: Write| other.written() == source.written() && other.source().is_none();
            (name(source.written()).starts_with(own) || source.matches("*.{bak,orig}"))
                && !event.writes().any(is_changed)
        }
        None => {
            let from_git = |run: Run| {
                run.program() == "git"
                    && run.words().iter().any(|word| word.contains(':') && word.ends_with(own))
            };
            event.runs().any(from_git)
                && event.runs().all(|run| !matches!(run.input(), Input::Pipe(_)))
        }
    }
}
