//! A private folder for files that hookcage makes, and trusts only while they are as it left them.
//!
//! Compiled code is native code, and hashing it on every call would cost more than all the rest.
//! So each file has a *seal*: a symbolic link beside it whose target spells the file's [`Stamp`].
//! Any change to the file moves its change time, which cannot be set back, and breaks the seal.

use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;
use crate::home::Home;

const SEAL: &str = "seal";

/// What identifies one state of a file.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Stamp {
    owner: u32,
    mode: u32,
    size: u64,
    inode: u64,
    changed: (i64, i64),
}

impl Stamp {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|found| Self {
            owner: found.uid(),
            mode: found.mode(),
            size: found.size(),
            inode: found.ino(),
            changed: (found.ctime(), found.ctime_nsec()),
        })
    }

    /// Short enough for file systems to keep in the link's inode.
    fn spelt(self) -> PathBuf {
        let Self { owner, mode, size, inode, changed: (seconds, nanoseconds) } = self;
        format!("{owner:x}-{mode:x}-{size:x}-{inode:x}-{seconds:x}-{nanoseconds:x}").into()
    }
}

/// A file in the cache that is as hookcage wrote it.
pub struct Sealed(PathBuf);

impl Sealed {
    pub fn path(&self) -> &Path {
        &self.0
    }
}

/// The cache folder, known to be the user's own and closed to everyone else. Names have no dot.
pub struct Cache(PathBuf);

impl Cache {
    pub fn open(home: &Home) -> Option<Self> {
        let folder = home.cache();
        let is_private = |found: Metadata| {
            found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o077 == 0
        };
        fs::metadata(&folder).is_ok_and(is_private).then_some(Self(folder))
    }

    /// Opens the folder, making it first if need be. One that others could enter is emptied.
    /// Call it under [`Home::exclusive`], as every method that writes.
    pub fn create(home: &Home) -> Option<Self> {
        Self::open(home).or_else(|| {
            DirBuilder::new().recursive(true).mode(0o700).create(home.cache()).ok()?;
            fs::set_permissions(home.cache(), Permissions::from_mode(0o700)).ok()?;
            Self::open(home).inspect(|cache| cache.remove_where(|_| true))
        })
    }

    pub fn get(&self, name: &str) -> Option<Sealed> {
        let path = self.0.join(name);
        let seal = fs::read_link(path.with_added_extension(SEAL)).ok()?;
        (Stamp::of(&path)?.spelt() == seal).then_some(Sealed(path))
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.get(name)?.path()).ok()
    }

    /// A reader finds either a whole file or a broken seal.
    pub fn put(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let path = self.0.join(name);
        files::draft(&self.0, 0o600, contents)?.persist(&path)?;
        self.forget(name);
        symlink(
            Stamp::of(&path).ok_or(io::ErrorKind::NotFound)?.spelt(),
            path.with_added_extension(SEAL),
        )
    }

    /// Breaks a file's seal.
    pub fn forget(&self, name: &str) {
        let _ = fs::remove_file(self.0.join(name).with_added_extension(SEAL));
    }

    /// Removes what it can of the files with these names.
    pub fn remove_where(&self, is_unwanted: impl Fn(&str) -> bool) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let path = entry.path();
            if is_unwanted(&path.file_stem().unwrap_or_default().to_string_lossy()) {
                let _ = fs::remove_file(path);
            }
        }
    }
}
