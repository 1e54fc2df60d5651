//! Searches of a repository's folders, with an eye on what git ignores.

use std::collections::VecDeque;
use std::fs;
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

impl Repository {
    /// `words` narrows it to the paths that hold one of them.
    pub fn untracked(&self, home: &Home, words: &[String]) -> Result<Vec<String>> {
        let words = Vec::from_iter(words.iter().map(|word| word.to_lowercase()));
        let is_wanted = |path: &str| {
            let path = path.to_lowercase();
            words.is_empty() || words.iter().any(|word| path.contains(word))
        };
        let (mut found, index) = (Vec::new(), std::cell::LazyCell::new(|| self.index()));
        let is_tracked = |path: &str| {
            index.as_ref().is_some_and(|index| index.entry_index_by_path(path.into()).is_ok())
        };
        let names = self.walk(home, |seen| {
            if !seen.is_folder && !is_wanted(seen.path) {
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
            ignored.patterns.truncate(shared);
            ignored.patterns.extend(inherited);
            let here = self.root.join(&folder);
            add_patterns(&mut ignored, &here.join(".gitignore"), Some(&self.root));
            let entries = fs::read_dir(&here).into_iter().flatten().flatten();
            for entry in entries.filter(|entry| entry.file_name() != ".git") {
                names += 1;
                let path = folder.join(entry.file_name());
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                let seen = Sighting { path: &path.to_string_lossy(), is_folder, ignored: &ignored };
                let Some(enters) = visit(&seen).filter(|_| names < MAX_NAMES) else { return names };
                if enters && is_folder && !entry.path().join(".git").exists() {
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
