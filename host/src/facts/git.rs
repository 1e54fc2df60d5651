//! The state of a git repository, from its files.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;

use hookcage_contract::FileKind;

use super::text_of;
use crate::files;
use crate::home::Home;
use crate::machine::Disk;

/// The most files that one answer lists. Those nearest the top come first.
const MAX_FILES: usize = 1000;

/// The most names that one search for untracked files looks at.
const MAX_NAMES: usize = 500_000;

/// The largest `.gitignore` that is read, and the largest file that is compared with the index.
const MAX_FILE: usize = 16 << 20;

/// A repository, and the paths in it that are asked about.
pub struct Repository {
    root: PathBuf,
    /// This worktree's own git folder.
    git: PathBuf,
    /// Each path from the root, and as it was given.
    wanted: BTreeMap<PathBuf, String>,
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
            repository.wanted.insert(path.strip_prefix(root).unwrap_or(&path).into(), given);
        }
        found
    }

    fn at(root: &Path) -> Self {
        let link = text_of(&root.join(".git"));
        let git =
            link.as_ref().and_then(|link| link.strip_prefix("gitdir:")).map_or(".git", str::trim);
        Self { root: root.into(), git: root.join(git), wanted: BTreeMap::new() }
    }

    /// A file's path as the asker would write it, if it is at or below one that is asked about.
    fn answer(&self, file: &Path) -> Option<String> {
        file.ancestors().find_map(|folder| {
            let (given, rest) =
                (self.wanted.get(folder)?, file.strip_prefix(folder).ok()?.to_str()?);
            Some(if rest.is_empty() {
                given.clone()
            } else {
                format!("{}/{rest}", given.trim_end_matches('/'))
            })
        })
    }

    fn leads_to_wanted(&self, folder: &Path) -> bool {
        let next = self.wanted.range(folder.to_owned()..).next();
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
        index.entries().iter().filter_map(changed).take(MAX_FILES).collect()
    }

    /// `words` narrows it to the paths that hold one of them.
    pub fn untracked(&self, home: &Home, words: &[String]) -> Vec<String> {
        let words = Vec::from_iter(words.iter().map(|word| word.to_lowercase()));
        let is_wanted = |path: &str| {
            let path = path.to_lowercase();
            words.is_empty() || words.iter().any(|word| path.contains(word))
        };
        let (mut ignored, index) = (self.excludes(home), std::cell::LazyCell::new(|| self.index()));
        let is_tracked = |path: &str| {
            index.as_ref().is_some_and(|index| index.entry_index_by_path(path.into()).is_ok())
        };
        let (mut found, mut budget) = (Vec::new(), MAX_NAMES);
        // Each folder has its own `.gitignore` and those above it.
        let mut pending = VecDeque::from([(PathBuf::new(), Vec::new())]);
        let shared = ignored.patterns.len();
        while let Some((folder, inherited)) =
            pending.pop_front().filter(|_| found.len() < MAX_FILES)
        {
            ignored.patterns.truncate(shared);
            ignored.patterns.extend(inherited);
            let here = self.root.join(&folder);
            add_patterns(&mut ignored, &here.join(".gitignore"), Some(&self.root));
            for entry in fs::read_dir(&here).into_iter().flatten().flatten().take(budget) {
                budget -= 1;
                let path = folder.join(entry.file_name());

                let (text, is_folder) =
                    (path.to_string_lossy(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
                let is_ignored = || {
                    let matched = ignored.pattern_matching_relative_path(
                        (*text).into(),
                        Some(is_folder),
                        Case::Sensitive,
                    );
                    matched.is_some_and(|matched| !matched.pattern.is_negative())
                };
                if entry.file_name() == ".git" || !is_folder && !is_wanted(&text) {
                    continue;
                }
                let answer = self.answer(&path);
                if answer.is_none() && !self.leads_to_wanted(&path) || is_ignored() {
                    continue;
                }
                if !is_folder && !is_tracked(&text) {
                    found.extend(answer);
                } else if is_folder && !entry.path().join(".git").exists() {
                    pending.push_back((path, ignored.patterns[shared..].to_vec()));
                }
            }
        }
        found.truncate(MAX_FILES);
        found
    }

    /// The patterns that apply to the whole repository, weakest first.
    fn excludes(&self, home: &Home) -> Search {
        let common = self.common();
        let configs =
            [common.join("config"), home.join(".gitconfig"), home.join(".config/git/config")];
        let named = |config: &PathBuf| {
            let text =
                text_of(config).filter(|text| text.to_lowercase().contains("excludesfile"))?;
            let path =
                text.parse::<gix_config::File>().ok()?.string("core.excludesFile")?.to_string();
            Some(
                path.strip_prefix("~/")
                    .map_or_else(|| self.root.join(&path), |rest| home.join(rest)),
            )
        };
        let global =
            configs.iter().find_map(named).unwrap_or_else(|| home.join(".config/git/ignore"));
        let mut search = Search::default();
        for file in [global, common.join("info/exclude")] {
            add_patterns(&mut search, &file, None);
        }
        search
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

/// A file that cannot be read ignores nothing, as in git.
fn add_patterns(search: &mut Search, file: &Path, root: Option<&Path>) {
    if let Ok(Some(bytes)) = files::read(file, MAX_FILE) {
        let _ = search.add_patterns_buffer(&bytes, file, root, Ignore::default());
    }
}
