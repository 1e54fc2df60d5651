//! The calls of [`hook`] once the binary and the cache have come back from disk, as after a restart.

use std::fs::{self, File};

use anyhow::Result;
use rustix::fs::{Advice, FsWord, fadvise, statfs};

use crate::inputs::captured;
use crate::lab::Lab;
use crate::{hook, start};

pub fn report(binary: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    if statfs(folder.path())?.f_type == libc::TMPFS_MAGIC as FsWord {
        println!("\nSKIPPED: it needs TMPDIR to be on a disk.");
        return Ok(());
    }
    let copy = folder.path().join("hookcage");
    fs::copy(binary, &copy)?;
    let lab = Lab::new(&copy.to_string_lossy())?;
    for path in start::cached(&lab)?.into_iter().chain([copy]).filter(|path| !path.is_symlink()) {
        let file = File::open(path)?;
        file.sync_all()?;
        fadvise(file, 0, None, Advice::DontNeed)?;
    }
    lab.hook("claude", &captured("claude/SessionStart-startup", &[]))?.run()?;
    hook::measure(&lab)
}
