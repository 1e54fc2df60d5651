//! Finds the protected files that have changed in a turn by a route that no hook saw.

use std::collections::BTreeMap;

use hookcage_sdk::{Action, Event, File, Finding, Glob};

const RULE: &str = "unseen-change";

/// The keys of the state: the files as they were last seen, and that a failure has been reported.
const SEEN: &str = "protected";
const TOLD: &str = "told";

/// The most files that are named.
const MAX_NAMES: usize = 20;

/// Each file's digest, by its path from the project's root.
type Digests = BTreeMap<String, String>;

pub fn start_turn(event: &Event, protect: &[Glob]) -> Option<Finding> {
    let _ = event.set_state(SEEN, None);
    let cause = look(event, protect).and_then(|digests| keep(event, &digests)).err()?;
    let is_news = event.state(TOLD).is_none();
    let _ = event.set_state(TOLD, Some(""));
    is_news.then(|| {
        Finding::warn(RULE, format!("protected files are not watched: {cause}. Narrow `protect`."))
    })
}

/// After a tool, takes in what it was seen to do to them.
pub fn note_seen(event: &Event, protect: &[Glob]) -> Option<()> {
    let changed = Vec::from_iter(event.actions().filter_map(|action| {
        match action {
            Action::Write(write) => Some(*write)
                .filter(|file| file.is_dir() || protect.iter().any(|glob| glob.covers(file))),
            Action::Delete(delete) => Some(*delete),
            _ => None,
        }
    }));
    let root = event.project().filter(|_| !changed.is_empty())?.written();
    let is_seen = |path: &String| {
        changed.iter().any(|file: &File| file.rest_of(&format!("{root}/{path}")).is_some())
    };
    let mut digests = kept(event)?;
    let before = digests.len();
    digests.retain(|path, _| !is_seen(path));
    if digests.len() < before || event.writes().next().is_some() {
        digests.extend(look(event, protect).ok()?.into_iter().filter(|(path, _)| is_seen(path)));
    }
    keep(event, &digests).ok()
}

/// At a stop. Each change is reported once, since the agent may be unable to undo it.
pub fn compare(event: &Event, protect: &[Glob]) -> Option<Finding> {
    let (before, now) = (kept(event)?, look(event, protect).ok()?);
    let gone = before.keys().filter(|path| !now.contains_key(*path)).map(|path| (path, "deleted"));
    let other = now.iter().filter(|(path, digest)| before.get(*path) != Some(digest));
    let other =
        other.map(|(path, _)| (path, if before.contains_key(path) { "changed" } else { "new" }));
    let names = Vec::from_iter(
        other.chain(gone).take(MAX_NAMES).map(|(path, how)| format!("{path} ({how})")),
    );
    let _ = keep(event, &now);
    (!names.is_empty()).then(|| {
        let news = format!(
            "Protected files have changed in this turn, by a route that no hook saw: {}.",
            names.join(", ")
        );
        event.keep_working(
            RULE,
            &format!("{news} Tell the user which of your commands did that, if any did."),
        );
        Finding::warn(RULE, news)
    })
}

fn look(event: &Event, protect: &[Glob]) -> Result<Digests, String> {
    let found = if protect.is_empty() { Vec::new() } else { event.find_files(protect)? };
    Ok(found.into_iter().map(|(path, digest)| (event.shorten(&path), digest)).collect())
}

/// No path has a NUL in it.
fn keep(event: &Event, digests: &Digests) -> Result<(), String> {
    let text =
        String::from_iter(digests.iter().flat_map(|(path, digest)| [digest, " ", path, "\0"]));
    event.set_state(SEEN, Some(&text))
}

fn kept(event: &Event) -> Option<Digests> {
    let pair = |item: &str| item.split_once(' ').map(|(digest, path)| (path.into(), digest.into()));
    Some(event.state(SEEN)?.split('\0').filter_map(pair).collect())
}
