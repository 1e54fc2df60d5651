//! The audit log: one line of JSON for each event, in files that only the user can read.
//!
//! A line is one write to a file that is open for appending, so hooks that overlap never mix theirs.
//! No hook waits for another.

mod blocks;
mod entry;
mod mask;
mod search;

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{ErrorKind, Seek, Write};
use std::num::NonZeroU32;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
pub use blocks::blocks;
pub use entry::{About, Entry, without_stump};
pub use mask::Mask;
use rustix::fs::{Mode, OFlags};
pub use search::{find, last_refusal};
use serde::{Deserialize, Serialize};

use crate::home::Home;

/// A link or a FIFO in the log's place must not divert or hold up the hook.
pub const APPEND: OFlags = OFlags::WRONLY
    .union(OFlags::APPEND)
    .union(OFlags::NOFOLLOW)
    .union(OFlags::NONBLOCK)
    .union(OFlags::CLOEXEC);

const PRIVATE: u32 = 0o600;

const CURRENT: &str = "audit.jsonl";

/// A config's `[log]`.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    enabled: bool,
    /// The size at which a file is set aside.
    rotate_at_kb: NonZeroU32,
    /// How many of those are kept.
    keep: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: true, rotate_at_kb: const { NonZeroU32::new(20_000).unwrap() }, keep: 9 }
    }
}

impl Settings {
    pub fn is_enabled(self) -> bool {
        self.enabled
    }

    pub fn keeping_all(self) -> Self {
        Self { keep: u16::MAX, ..self }
    }
}

fn folder(home: &Home) -> PathBuf {
    home.data().join("log")
}

/// The file that lines are added to.
pub fn current(home: &Home) -> PathBuf {
    folder(home).join(CURRENT)
}

/// The files that have been set aside, oldest first, each with its number.
fn rotated(home: &Home) -> Vec<(u64, PathBuf)> {
    let numbered = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        Some((name.strip_prefix("audit-")?.strip_suffix(".jsonl")?.parse().ok()?, entry.path()))
    };
    let entries = fs::read_dir(folder(home)).into_iter().flatten().flatten();
    let mut found = Vec::from_iter(entries.filter_map(numbered));
    found.sort();
    found
}

/// All the log's files, oldest first.
pub fn files(home: &Home) -> Vec<PathBuf> {
    rotated(home).into_iter().map(|(_, path)| path).chain([current(home)]).collect()
}

/// In bytes.
pub fn size(home: &Home) -> u64 {
    files(home).iter().filter_map(|path| fs::metadata(path).ok()).map(|found| found.len()).sum()
}

pub fn append(home: &Home, settings: &Settings, entry: &Entry) -> Result<()> {
    let write = || {
        let (mut file, line) = (open(home)?, entry.line());
        let found = file.metadata()?;
        ensure!(found.is_file(), "it is not a regular file");
        if found.mode() & 0o777 != PRIVATE {
            file.set_permissions(Permissions::from_mode(PRIVATE))?;
        }
        let written = file.write(line.as_bytes())?;
        if written < line.len() {
            let end = file.stream_position()?;
            if file.metadata()?.len() == end {
                file.set_len(end - written as u64)?;
            }
            bail!("there is no room for a whole line");
        }
        if found.len() + written as u64 >= 1000 * u64::from(settings.rotate_at_kb.get()) {
            rotate(home, &file, settings.keep)?;
        }
        Ok(())
    };
    let failed = || format!("cannot write the audit log, {}", current(home).display());
    if settings.enabled { write().with_context(failed) } else { Ok(()) }
}

/// Fails if a line could not be added.
pub fn check(home: &Home) -> Result<()> {
    open(home)
        .map(drop)
        .with_context(|| format!("cannot write the audit log, {}", current(home).display()))
}

fn open(home: &Home) -> std::io::Result<File> {
    let open = || {
        let mode = Mode::RUSR | Mode::WUSR;
        std::io::Result::Ok(rustix::fs::open(current(home), APPEND | OFlags::CREATE, mode)?.into())
    };
    match open() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            DirBuilder::new().recursive(true).mode(0o700).create(folder(home))?;
            open()
        }
        other => other,
    }
}

/// A hook that still has the full file open adds its line there, so none is lost.
fn rotate(home: &Home, full: &File, keep: u16) -> Result<()> {
    let own = full.metadata()?.ino();
    let is_current = || fs::metadata(current(home)).is_ok_and(|found| found.ino() == own);
    if full.try_lock().is_err() || !is_current() {
        return Ok(());
    }
    let mut old = rotated(home);
    let number = old.last().map_or(1, |(number, _)| number.saturating_add(1));
    let aside = folder(home).join(format!("audit-{number:06}.jsonl"));
    fs::rename(current(home), &old.push_mut((number, aside)).1)?;
    old.iter().rev().skip(keep.into()).try_for_each(|(_, path)| crate::files::remove(path))
}
