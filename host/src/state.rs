//! Small stores that last for one session of the agent: the policies' `state`, and the host's own.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::files;
use crate::home::Home;

const VERSION: u32 = 1;

/// The most bytes of keys and values in one store.
const MAX_STORE: usize = 256 << 10;

/// One session of the agent, in one project.
#[derive(Clone)]
pub struct Session {
    pub home: Home,
    pub project: Option<String>,
    pub id: Option<String>,
}

/// It is read when it is first used, and written by [`commit`](Self::commit).
#[derive(Default)]
pub struct Store {
    owner: String,
    /// Otherwise changes are seen by this process alone.
    is_kept: bool,
    opened: Option<Opened>,
}

struct Opened {
    path: PathBuf,
    /// Calls that overlap take turns, so that none loses another's change.
    turn: Option<Result<File>>,
    /// An error if a later hookcage wrote the file, which is then left as it is.
    newer: Result<()>,
    values: BTreeMap<String, String>,
    /// The values as they were read.
    found: BTreeMap<String, String>,
}

#[derive(Deserialize, Serialize)]
struct Contents {
    version: u32,
    values: BTreeMap<String, String>,
}

impl Store {
    pub fn new(owner: String, is_kept: bool) -> Self {
        Self { owner, is_kept, opened: None }
    }

    pub fn get(&mut self, session: &Session, key: &str) -> Option<String> {
        self.open(session).values.get(key).cloned()
    }

    pub fn set(&mut self, session: &Session, key: String, value: Option<String>) -> Result<()> {
        let Opened { turn, values, .. } = self.open(session);
        if let Some(Err(cause)) = turn {
            anyhow::bail!("{cause:#}");
        }
        if let Some(value) = &value {
            let others = values.iter().filter(|(other, _)| **other != key);
            let size: usize = others.chain([(&key, value)]).map(|(k, v)| k.len() + v.len()).sum();
            ensure!(size <= MAX_STORE, "the store would be larger than {} KiB", MAX_STORE >> 10);
        }
        match value {
            Some(value) => values.insert(key, value),
            None => values.remove(&key),
        };
        Ok(())
    }

    /// Lets other calls have their turn during a long wait, unless it has changes.
    pub fn stand_aside(&mut self) {
        self.opened.take_if(|opened| opened.turn.is_some() && opened.values == opened.found);
    }

    /// How many keys it has, if it has been used.
    pub fn count(&self) -> usize {
        self.opened.as_ref().map_or(0, |opened| opened.values.len())
    }

    /// A copy with none of this process's changes, and which keeps none.
    pub fn as_found(&self) -> Self {
        let opened = self.opened.as_ref().map(|Opened { path, found, .. }| Opened {
            path: path.clone(),
            turn: None,
            newer: Ok(()),
            values: found.clone(),
            found: found.clone(),
        });
        Self { owner: self.owner.clone(), is_kept: false, opened }
    }

    pub fn commit(self) -> Result<()> {
        let Some(Opened { path, turn: Some(Ok(_turn)), newer, values, found }) = self.opened else {
            return Ok(());
        };
        if newer.is_err() || values == found {
            return newer;
        }
        // It does not wait for the disk, since a session does not outlive the machine.
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
            draft.write_all(&serde_json::to_vec(&Contents { version: VERSION, values })?)?;
            anyhow::Ok(draft.persist(&path)?)
        };
        write().map(drop).with_context(|| format!("cannot write {}", path.display()))
    }

    fn open(&mut self, Session { home, project, id }: &Session) -> &mut Opened {
        self.opened.get_or_insert_with(|| {
            let identity = serde_json::json!([self.owner, project, id]).to_string();
            let folder = home.data().join("state");
            let path =
                folder.join(hex::encode(&Sha256::digest(identity)[..16])).with_extension("json");
            let take_turn = || {
                let lock = path.with_extension("lock");
                if !lock.exists() {
                    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
                    (entries.map(|entry| entry.path()))
                        .filter(|old| files::is_old(old))
                        .for_each(|old| drop(fs::remove_file(old)));
                }
                files::lock(&lock, 0o700)
            };
            let turn = self.is_kept.then(|| {
                take_turn().with_context(|| format!("cannot write in {}", folder.display()))
            });
            let (json, mut newer) = (fs::read(&path).unwrap_or_default(), Ok(()));
            let values = match serde_json::from_slice(&json) {
                Ok(Contents { version: VERSION, values }) => values,
                _ => {
                    newer = files::refuse_newer(&path, &json, VERSION);
                    BTreeMap::new()
                }
            };
            Opened { path, turn, newer, found: values.clone(), values }
        })
    }
}
