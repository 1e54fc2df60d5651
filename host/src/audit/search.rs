//! Finds one line of the audit log, from its end.

use anyhow::{Context, Result, ensure};
use memchr::{memchr, memmem, memrchr};

use super::{Entry, blocks, current, files};
use crate::home::Home;

/// The fewest characters of an id that stand for it.
const MIN_ID: usize = 4;

/// The entries that have `needle` and that `is_wanted` takes, newest first, up to `most`.
fn latest(
    home: &Home,
    needle: &str,
    most: usize,
    is_wanted: impl Fn(&Entry) -> bool,
) -> Result<Vec<Entry>> {
    let mut found = Vec::new();
    for block in blocks(files(home)).rev() {
        let block = block?;
        let entries = memmem::rfind_iter(&block, needle).filter_map(|at| {
            let end = memchr(b'\n', &block[at..]).map_or(block.len(), |length| at + length);
            let start = memrchr(b'\n', &block[..at]).map_or(0, |before| before + 1);
            let entry = Entry::of_line(&String::from_utf8_lossy(&block[start..end]));
            entry.map(|entry| entry.filter(&is_wanted)).transpose()
        });
        for entry in entries.take(most - found.len()) {
            found.push(entry.context("cannot read that event")?);
        }
        if found.len() == most {
            break;
        }
    }
    Ok(found)
}

/// The entry with this id, or with the only one that starts so.
pub fn find(home: &Home, id: &str) -> Result<Entry> {
    let id = id.trim().to_ascii_lowercase();
    ensure!(
        id.len() >= MIN_ID && id.chars().all(|c| c.is_ascii_hexdigit()),
        "`{id}` is not an id. A refusal shows its own, as does `hookcage log`"
    );
    let most = if id.len() < Entry::new(None, "").id.len() { 2 } else { 1 };
    let mut found =
        latest(home, &format!("\"id\":\"{id}"), most, |entry| entry.id.starts_with(&id))?;
    ensure!(found.len() < 2, "several ids start with {id}; give more of it");
    found.pop().with_context(|| {
        format!("no event in {} has the id {id}; see `hookcage log`", current(home).display())
    })
}

pub fn last_refusal(home: &Home) -> Result<Entry> {
    let found = latest(home, "\"reasons\":", 1, |entry| entry.was_stopped());
    found?.pop().with_context(|| format!("{} has no refusal", current(home).display()))
}
