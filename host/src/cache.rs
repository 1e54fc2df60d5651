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
use crate::site::{Site, Tier};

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

/// The cache folder, known to be the user's own and closed to everyone else. The system scope's is
/// root's, and others can only read it. Names have no dot.
pub struct Cache {
    folder: PathBuf,
    /// The permissions that the folder may have.
    mode: u32,
}

impl Cache {
    fn at(site: &Site) -> Self {
        let mode = if site.tier == Tier::System { 0o755 } else { 0o700 };
        Self { folder: site.data().join("cache"), mode }
    }

    pub fn open(site: &Site) -> Option<Self> {
        let cache = Self::at(site);
        let owner = if site.tier == Tier::System { 0 } else { rustix::process::geteuid().as_raw() };
        let is_safe =
            |found: Metadata| found.uid() == owner && found.mode() & 0o777 & !cache.mode == 0;
        fs::metadata(&cache.folder).is_ok_and(is_safe).then_some(cache)
    }

    /// Opens the folder, making it first if need be. One that others could enter is emptied.
    /// Call it under [`Site::exclusive`], as every method that writes.
    pub fn create(site: &Site) -> Option<Self> {
        Self::open(site).or_else(|| {
            let Self { folder, mode } = Self::at(site);
            DirBuilder::new().recursive(true).mode(mode).create(&folder).ok()?;
            fs::set_permissions(&folder, Permissions::from_mode(mode)).ok()?;
            Self::open(site).inspect(|cache| cache.remove_where(|_, _| true))
        })
    }

    /// Fails unless files can be kept in it.
    pub fn check(site: &Site) -> anyhow::Result<()> {
        let Self { folder, .. } = Self::at(site);
        anyhow::ensure!(Self::open(site).is_some(), "{} is not a private folder", folder.display());
        let draft = files::draft(&folder, 0o600, b"\n");
        draft
            .map(drop)
            .map_err(|error| anyhow::anyhow!("cannot write in {}: {error}", folder.display()))
    }

    pub fn get(&self, name: &str) -> Option<Sealed> {
        let path = self.folder.join(name);
        let seal = fs::read_link(path.with_added_extension(SEAL)).ok()?;
        (Stamp::of(&path)?.spelt() == seal).then_some(Sealed(path))
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.get(name)?.path()).ok()
    }

    /// A reader finds either a whole file or a broken seal.
    pub fn put(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let path = self.folder.join(name);
        let draft = files::draft(&self.folder, 0o600, contents)?;
        draft.as_file().set_permissions(Permissions::from_mode(self.mode & 0o666))?;
        draft.persist(&path)?;
        self.forget(name);
        symlink(
            Stamp::of(&path).ok_or(io::ErrorKind::NotFound)?.spelt(),
            path.with_added_extension(SEAL),
        )
    }

    /// Breaks a file's seal.
    pub fn forget(&self, name: &str) {
        let _ = fs::remove_file(self.folder.join(name).with_added_extension(SEAL));
    }

    /// Removes what it can of the files that are picked by their name and path.
    pub fn remove_where(&self, is_unwanted: impl Fn(&str, &Path) -> bool) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if is_unwanted(&path.file_stem().unwrap_or_default().to_string_lossy(), &path) {
                let _ = fs::remove_file(path);
            }
        }
    }
}
