//! Reading and writing whole files, with errors that name them.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::machine;

/// The largest config, lock, key, signature or agent settings file.
pub const MAX_TEXT: usize = 4 << 20;

/// How long the state of a session and the code of a project are kept.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// What some editors put at the start of a text file.
pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// The error for an input that is refused for its size alone.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PastLimit(pub String);

/// Opens a regular file. `None` if it is missing.
pub fn open(path: &Path) -> Result<Option<File>> {
    // Opening a FIFO would otherwise wait for a writer.
    let file = match File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    ensure!(file.metadata()?.is_file(), "it is not a regular file");
    Ok(Some(file))
}

/// Reads a regular file of at most `limit` bytes, a whole number of MiB. `None` if it is missing.
pub fn read(path: &Path, limit: usize) -> Result<Option<Vec<u8>>> {
    let read = || open(path)?.map(|file| read_at_most(file, limit)).transpose();
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a stream to its end, unless it is longer than `limit` bytes, a whole number of MiB.
pub fn read_at_most(stream: impl Read, limit: usize) -> Result<Vec<u8>> {
    // Most fit in that, and would otherwise take several reads.
    let mut bytes = Vec::with_capacity(4096);
    stream.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= limit,
        PastLimit(format!("it is larger than the limit of {} MiB", limit >> 20))
    );
    Ok(bytes)
}

/// Reads a file as [`text`]. `None` if it is missing.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = read(path, MAX_TEXT)? else {
        return Ok(None);
    };
    text(bytes).with_context(|| format!("{} is not UTF-8 text", path.display())).map(Some)
}

/// The git folder of a worktree or a submodule, whose `.git` is a file that names it.
pub fn linked_git_folder(root: &Path) -> Option<PathBuf> {
    let link = Some(root.join(".git")).filter(|link| link.is_file())?;
    Some(root.join(read_text(&link).ok()??.strip_prefix("gitdir:")?.trim()))
}

/// A text file's bytes as [`plain`] text.
pub fn text(bytes: Vec<u8>) -> Result<String> {
    Ok(plain(&String::from_utf8(bytes)?))
}

/// A file's text with no byte-order mark, and with LF for each lone CR. CRLF stays, for edits to keep.
pub fn plain(text: &str) -> String {
    let parts = text.trim_start_matches(BYTE_ORDER_MARK).split("\r\n");
    Vec::from_iter(parts.map(|part| part.replace('\r', "\n"))).join("\r\n")
}

/// Fails if a later hookcage wrote this JSON file, which must then be neither dropped nor replaced.
pub fn refuse_newer(path: &Path, json: &[u8], supported: u32) -> Result<()> {
    match version_of(json) {
        Some(version) if version > supported => bail!(
            "{} has format version {version}, and this hookcage reads {supported}; upgrade hookcage, or delete that file",
            path.display()
        ),
        _ => Ok(()),
    }
}

/// The `version` of a JSON object, whatever else is in it.
pub fn version_of(json: &[u8]) -> Option<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    serde_json::from_slice(json).ok().map(|Versioned { version }| version)
}

/// Reads a text file that must exist.
pub fn require_text(path: &Path) -> Result<String> {
    read_text(path)?.with_context(|| format!("{} does not exist", path.display()))
}

/// Drops the white space around the lines of a key or a signature, which copying tends to add.
pub fn tidy_armour(text: &str) -> String {
    Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty())).join("\n")
}

/// Replaces a file in one step, or leaves it as it was. It writes through a symbolic link, keeps
/// the file's owner and mode, and does not touch a file that already has these contents.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let absolute = std::path::absolute(path)?;
        let absolute = absolute.to_str().context("its path is not UTF-8")?;
        let target = machine::Disk::default().locate(absolute).resolved;
        let target = Path::new(&target);
        if fs::read(target).is_ok_and(|existing| existing == contents) {
            return Ok(());
        }
        let folder = target.parent().context("it is the root folder")?;
        fs::create_dir_all(folder)?;
        let old = fs::metadata(target).ok();
        let draft = draft(folder, if old.is_some() { 0o600 } else { 0o666 }, contents)?;
        if let Some(old) = old {
            // Only root can give a file away, and only root needs to.
            let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A temporary file in `folder`, with `contents` safely on disk. The umask applies to `mode`.
pub fn draft(folder: &Path, mode: u32, contents: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot remove {}", path.display()))
        }
        _ => Ok(()),
    }
}

/// Waits for the lock on a file, which is made if need be, and holds it until it is dropped.
/// A folder that is made for it gets `folder_mode`.
pub fn lock(path: &Path, folder_mode: u32) -> io::Result<File> {
    DirBuilder::new().recursive(true).mode(folder_mode).create(path.parent().unwrap_or(path))?;
    // Whoever can open it can hold it.
    let file = File::options().create(true).append(true).mode(0o600).open(path)?;
    file.lock().map(|()| file)
}

/// Whether a file that hookcage can do without was written long enough ago to be removed.
pub fn is_old(path: &Path) -> bool {
    let written = fs::symlink_metadata(path).and_then(|found| found.modified());
    written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
}
