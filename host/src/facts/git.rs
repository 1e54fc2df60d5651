//! The state of a git repository, from its files.

mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use gix_index::State;
use gix_index::entry::Flags;
use gix_object::FindExt;
use hookcage_contract::FileKind;

use super::text_of;
use crate::files;
use crate::machine::Disk;

/// The largest `.gitignore` that is read, and the largest file that is compared with the index.
const MAX_FILE: usize = 16 << 20;

/// A repository, and the paths in it that are asked about.
pub struct Repository {
    root: PathBuf,
    /// This worktree's own git folder.
    git: PathBuf,
    /// Each path from the root, and as it was given.
    wanted: BTreeMap<PathBuf, String>,
    /// The same by the path in lower case, since macOS takes `SRC` for `src`.
    folded: BTreeMap<PathBuf, String>,
}

fn folded(path: &Path) -> PathBuf {
    path.as_os_str().to_ascii_lowercase().into()
}

impl Repository {
    /// The repositories that these paths are in.
    pub fn around(paths: Vec<String>) -> Vec<Self> {
        let (disk, mut found) = (Disk::default(), Vec::<Self>::new());
        let has_git = |folder: &&Path| {
            disk.locate(&folder.join(".git").to_string_lossy()).kind != FileKind::Missing
        };
        for given in paths {
            let path = PathBuf::from(disk.locate(&given).resolved);
            let Some(root) = path.ancestors().find(has_git) else { continue };
            let repository = match found.iter().position(|repository| repository.root == root) {
                Some(index) => &mut found[index],
                None => found.push_mut(Self::at(root)),
            };
            let relative = path.strip_prefix(root).unwrap_or(&path);
            repository.folded.insert(folded(relative), given.clone());
            repository.wanted.insert(relative.into(), given);
        }
        found
    }

    pub fn at(root: &Path) -> Self {
        let git = files::linked_git_folder(root).unwrap_or_else(|| root.join(".git"));
        let (wanted, folded) = Default::default();
        Self { root: root.into(), git, wanted, folded }
    }

    /// A file's path as the asker would write it, if it is at or below one that is asked about.
    fn answer(&self, file: &Path) -> Option<String> {
        let lower = folded(file);
        file.ancestors().zip(lower.ancestors()).find_map(|(folder, lower)| {
            let given = self.folded.get(lower).map(|any| self.wanted.get(folder).unwrap_or(any))?;
            let rest = file.strip_prefix(folder).ok()?.to_str()?;
            Some(if rest.is_empty() {
                given.clone()
            } else {
                format!("{}/{rest}", given.trim_end_matches('/'))
            })
        })
    }

    fn leads_to_wanted(&self, folder: &Path) -> bool {
        let folder = folded(folder);
        let next = self.folded.range(folder.clone()..).next();
        next.is_some_and(|(path, _)| path.starts_with(folder))
    }

    pub fn branch(&self) -> Option<String> {
        Some(text_of(&self.git.join("HEAD"))?.trim().strip_prefix("ref: refs/heads/")?.into())
    }

    pub fn modified(&self) -> Vec<String> {
        let Some(index) = self.index() else {
            return Vec::new();
        };
        let changed = |entry: &gix_index::Entry| {
            let relative = Path::new(str::from_utf8(entry.path(&index)).ok()?);
            let (answer, path) = (self.answer(relative)?, self.root.join(relative));
            let found = gix_index::fs::Metadata::from_path_no_follow(&path)
                .ok()
                .filter(|found| !found.is_dir())?;
            let now = gix_index::entry::Stat::from_fs(&found).ok()?;
            let is_same = now.size == entry.stat.size
                && (now.mtime == entry.stat.mtime
                    || blob_id(&path, index.object_hash()) == Some(entry.id));
            (!is_same).then_some(answer)
        };
        index.entries().iter().filter_map(changed).collect()
    }

    /// Those of the paths that are files in the index.
    pub fn tracked(&self) -> Vec<String> {
        let Some(index) = self.index() else { return Vec::new() };
        let has = |path: &str| index.entry_index_by_path(path.into()).is_ok();
        let found = self.wanted.iter().filter(|(path, _)| path.to_str().is_some_and(has));
        found.map(|(_, given)| given.clone()).collect()
    }

    pub fn deleted(&self) -> Vec<String> {
        let Some(index) = self.index() else { return Vec::new() };
        let gone = |entry: &gix_index::Entry| {
            let relative = Path::new(str::from_utf8(entry.path(&index)).ok()?);
            let is_expected = !entry.flags.contains(Flags::SKIP_WORKTREE);
            (self.answer(relative))
                .filter(|_| is_expected && fs::symlink_metadata(self.root.join(relative)).is_err())
        };
        index.entries().iter().filter_map(gone).collect()
    }

    /// `None` if the last commit cannot be read.
    pub fn staged(&self) -> Option<Vec<String>> {
        fn listed(index: &State) -> BTreeSet<(&[u8], gix_hash::ObjectId, u32)> {
            let entries = index.entries().iter();
            let added = entries.filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD));
            added.map(|entry| (&**entry.path(index), entry.id, entry.mode.bits())).collect()
        }
        let index = self.index().filter(|index| !index.is_sparse())?;
        let committed = self.committed(index.object_hash())?;
        let (now, before) = (listed(&index), listed(&committed));
        let paths = BTreeSet::from_iter(now.symmetric_difference(&before).map(|(path, ..)| *path));
        let answer = |path: &[u8]| self.answer(str::from_utf8(path).ok()?.as_ref());
        Some(paths.into_iter().filter_map(answer).collect())
    }

    /// The files of the last commit, which are none on a branch that has none yet.
    fn committed(&self, hash: gix_hash::Kind) -> Option<State> {
        let refs = gix_ref::file::Store::for_linked_worktree(self.git.clone(), self.common(), hash);
        let mut head = refs.find("HEAD").ok()?;
        if let Some(branch) = head.target.try_name() {
            let Some(found) = refs.try_find(branch).ok()? else { return Some(State::new(hash)) };
            head = found;
        }
        let objects = gix_odb::at(self.common().join("objects"), hash).ok()?;
        let tree = objects.find_commit(head.target.try_id()?, &mut Vec::new()).ok()?.tree();
        State::from_tree(&tree, &objects, Default::default()).ok()
    }

    /// The git folder that all worktrees share.
    fn common(&self) -> PathBuf {
        self.git.join(text_of(&self.git.join("commondir")).unwrap_or_default().trim())
    }

    fn index(&self) -> Option<gix_index::File> {
        let path = Some(self.git.join("index")).filter(|path| path.is_file())?;
        let is_sha256 = text_of(&self.common().join("config"))
            .is_some_and(|text| text.contains("objectformat = sha256"));
        let hash = if is_sha256 { gix_hash::Kind::Sha256 } else { gix_hash::Kind::Sha1 };
        let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
        gix_index::File::at(path, hash, true, options).ok()
    }
}

/// What git would call a file's content, if no filter changes it.
fn blob_id(path: &Path, kind: gix_hash::Kind) -> Option<gix_hash::ObjectId> {
    let bytes = files::read(path, MAX_FILE).ok()??;
    let mut hasher = gix_hash::hasher(kind);
    hasher.update(format!("blob {}\0", bytes.len()).as_bytes());
    hasher.update(&bytes);
    hasher.try_finalize().ok()
}
