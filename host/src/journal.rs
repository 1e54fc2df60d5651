//! Changes several files, all or none.
//!
//! The change is first written to a journal. If the process dies half-way, the next one that takes
//! the same lock finishes it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::files;

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct Journal {
    version: u32,
    changes: Vec<Change>,
}

#[derive(Deserialize, Serialize)]
struct Change {
    path: PathBuf,
    old: Option<String>,
    new: String,
}

pub fn commit(journal: &Path, texts: Vec<(PathBuf, String)>) -> Result<()> {
    let mut changes = Vec::new();
    for (path, new) in texts {
        let old = contents(&path)?;
        changes.extend((old.as_ref() != Some(&new)).then_some(Change { path, old, new }));
    }
    let planned = Journal { version: VERSION, changes };
    files::write(journal, &serde_json::to_vec(&planned)?)?;
    let made = planned.changes.iter().try_for_each(Change::make);
    if made.is_err() {
        // If this fails too, the journal stays, and the change is finished later.
        planned.changes.iter().try_for_each(Change::undo)?;
    }
    files::remove(journal).and(made)
}

/// Finishes a change that was cut short, unless one of its files has been edited since.
pub fn recover(journal: &Path) -> Result<()> {
    let Some(text) = files::read(journal, 64 << 20)? else { return Ok(()) };
    files::refuse_newer(journal, &text, VERSION)?;
    let is_untouched = |Change { path, old, new }: &Change| {
        contents(path).is_ok_and(|now| now == *old || now.as_ref() == Some(new))
    };
    if let Ok(Journal { version: VERSION, changes }) = serde_json::from_slice(&text)
        && changes.iter().all(is_untouched)
    {
        changes.iter().try_for_each(Change::make)?;
    }
    files::remove(journal)
}

fn contents(path: &Path) -> Result<Option<String>> {
    Ok(files::read(path, files::MAX_TEXT)?.map(|bytes| String::from_utf8_lossy(&bytes).into()))
}

impl Change {
    fn make(&self) -> Result<()> {
        files::write(&self.path, self.new.as_bytes())
    }

    fn undo(&self) -> Result<()> {
        match &self.old {
            Some(old) => files::write(&self.path, old.as_bytes()),
            None if self.path.exists() => files::remove(&self.path),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_change_that_fails_half_way_is_undone() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("a"), "old").unwrap();
        // `c/d` is missing at first, and cannot be made once `c` is a file.
        let texts = ["a", "c", "c/d"].map(|name| (path(name), "new".into()));
        assert!(commit(&path("journal"), texts.into()).is_err());
        assert_eq!(fs::read_to_string(path("a")).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_change_that_was_cut_short_is_finished_unless_a_file_was_edited() {
        for (found, expected) in [("old", "new"), ("edited", "edited")] {
            let folder = tempfile::tempdir().unwrap();
            let path = |name| folder.path().join(name);
            let change =
                |name| Change { path: path(name), old: Some("old".into()), new: "new".into() };
            let journal = Journal { version: VERSION, changes: vec![change("a"), change("b")] };
            fs::write(path("journal"), serde_json::to_vec(&journal).unwrap()).unwrap();
            fs::write(path("a"), "new").unwrap();
            fs::write(path("b"), found).unwrap();
            recover(&path("journal")).unwrap();
            assert_eq!(fs::read_to_string(path("b")).unwrap(), expected);
            assert!(!path("journal").exists());
        }
    }
}
