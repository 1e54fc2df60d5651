//! Searches of a repository's folders, with an eye on what git ignores.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;
use hookcage_matching::{Anchors, Glob};

use super::{MAX_FILE, Repository};
use crate::facts::text_of;
use crate::files;
use crate::home::Home;

/// The most names that one search looks at.
const MAX_NAMES: usize = 2_000_000;

/// The most files that a search by globs gives.
const MAX_COVERED: usize = 10_000;

/// A name that a search has come to.
struct Sighting<'a> {
    /// From the root.
    path: &'a str,
    is_folder: bool,
    ignored: &'a Search,
}

impl Sighting<'_> {
    fn is_ignored(&self) -> bool {
        let (path, is_folder) = (self.path.into(), Some(self.is_folder));
        let matched = self.ignored.pattern_matching_relative_path(path, is_folder, Case::Sensitive);
        matched.is_some_and(|matched| !matched.pattern.is_negative())
    }
}

/// Words in lower case, of which a path must hold one if there are any.
struct Words {
    all: Vec<String>,
    /// For each first byte of a word, a bit for each second byte, which rules most places out.
    starts: [u32; 256],
}

impl Words {
    fn new(words: &[String]) -> Self {
        let all = Vec::from_iter(words.iter().map(|word| word.to_lowercase()));
        let mut starts = [0; 256];
        for word in &all {
            match *word.as_bytes() {
                [] => return Self::new(&[]),
                [only] => starts[usize::from(only)] = u32::MAX,
                [first, second, ..] => starts[usize::from(first)] |= 1 << (second % 32),
            }
        }
        Self { all, starts }
    }

    fn admit(&self, path: &str) -> bool {
        let path = path.to_lowercase().into_bytes();
        let is_at = |at: usize| {
            let second = path.get(at + 1).unwrap_or(&0);
            self.starts[usize::from(path[at])] >> (second % 32) & 1 != 0
                && self.all.iter().any(|word| path[at..].starts_with(word.as_bytes()))
        };
        self.all.is_empty() || (0..path.len()).any(is_at)
    }
}

impl Repository {
    /// `words` narrows it to the paths that hold one of them.
    pub fn untracked(&self, home: &Home, words: &[String]) -> Result<Vec<String>> {
        let words = Words::new(words);
        let (mut found, index) = (Vec::new(), std::cell::LazyCell::new(|| self.index()));
        let is_tracked = |path: &str| {
            index.as_ref().is_some_and(|index| index.entry_index_by_path(path.into()).is_ok())
        };
        let names = self.walk(home, |seen| {
            if !seen.is_folder && !words.admit(seen.path) {
                return Some(false);
            }
            let answer = self.answer(seen.path.as_ref());
            let counts = (answer.is_some() || self.leads_to_wanted(seen.path.as_ref()))
                && !seen.is_ignored();
            if counts && !seen.is_folder && !is_tracked(seen.path) {
                found.extend(answer);
            }
            Some(counts)
        });
        check_count(names).map(|()| found)
    }

    /// The absolute paths that the globs cover, and how many names it took to find them. A folder
    /// that git ignores is entered only if a glob spells it out.
    pub fn covered(
        &self,
        home: &Home,
        globs: &[Glob],
        anchors: Anchors,
    ) -> (Result<Vec<String>>, usize) {
        let stems = Vec::from_iter(globs.iter().map(Glob::stem));
        let (mut found, mut whole) = (Vec::new(), std::collections::BTreeSet::new());
        let names = self.walk(home, |seen| {
            let path = format!("{}/{}", self.root.display(), seen.path);
            let is_covered =
                path.rsplit_once('/').is_some_and(|(folder, _)| whole.contains(folder))
                    || globs.iter().any(|glob| anchors.matches(glob, &path));
            if !seen.is_folder {
                found.extend(is_covered.then_some(path));
                return (found.len() <= MAX_COVERED).then_some(false);
            }
            whole.extend(is_covered.then_some(path));
            let names = || seen.path.split('/');
            Some(stems.iter().any(|stem| {
                stem.iter().zip(names()).all(|(a, b)| a.eq_ignore_ascii_case(b))
                    && (names().count() <= stem.len() || !seen.is_ignored())
            }))
        });
        let check = || {
            check_count(names)?;
            ensure!(found.len() <= MAX_COVERED, "more than {MAX_COVERED} files match");
            Ok(found)
        };
        (check(), names)
    }

    /// Shows each name to `visit`, from the top down, and counts them. It answers whether to enter
    /// a folder, or `None` to stop. No link and no other repository is entered.
    fn walk(&self, home: &Home, mut visit: impl FnMut(&Sighting) -> Option<bool>) -> usize {
        let (mut ignored, mut names) = (self.excludes(home), 0);
        // Each folder has its own `.gitignore` and those above it.
        let mut pending = VecDeque::from([(PathBuf::new(), Vec::new())]);
        let shared = ignored.patterns.len();
        while let Some((folder, inherited)) = pending.pop_front() {
            let here = self.root.join(&folder);
            let entries = fs::read_dir(&here).into_iter().flatten().flatten().take(MAX_NAMES + 1);
            let named = |entry: DirEntry| {
                (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()))
            };
            let entries = Vec::from_iter(entries.map(named));
            let has = |wanted| entries.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted));
            if folder != Path::new("") && has(".git") && here.join(".git").exists() {
                continue;
            }
            ignored.patterns.truncate(shared);
            ignored.patterns.extend(inherited);
            if has(".gitignore") {
                add_patterns(&mut ignored, &here.join(".gitignore"), Some(&self.root));
            }
            for (name, is_folder) in entries.into_iter().filter(|(name, _)| name != ".git") {
                names += 1;
                let path = folder.join(name);
                let seen = Sighting { path: &path.to_string_lossy(), is_folder, ignored: &ignored };
                let Some(enters) = visit(&seen).filter(|_| names < MAX_NAMES) else { return names };
                if enters && is_folder {
                    pending.push_back((path, ignored.patterns[shared..].to_vec()));
                }
            }
        }
        names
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
}

fn check_count(names: usize) -> Result<()> {
    ensure!(names < MAX_NAMES, "the project has more than {MAX_NAMES} names to search");
    Ok(())
}

/// A file that cannot be read ignores nothing, as in git.
fn add_patterns(search: &mut Search, file: &Path, root: Option<&Path>) {
    if let Ok(Some(bytes)) = files::read(file, MAX_FILE) {
        let _ = search.add_patterns_buffer(&bytes, file, root, Ignore::default());
    }
}

#[test]
fn words_admit_the_paths_that_hold_one() {
    let admits = |words: &[&str], path| {
        Words::new(&Vec::from_iter(words.iter().map(|word| word.to_string()))).admit(path)
    };
    assert!(admits(&["Key", "env"], "a/tls.KEY") && admits(&["c"], "a.c") && admits(&["é"], "É"));
    assert!(admits(&[], "a") && admits(&["b", ""], "a"));
    assert!(!admits(&["key", "env"], "keg/en") && !admits(&["b"], "a"));
}
