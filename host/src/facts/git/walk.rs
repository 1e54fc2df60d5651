//! Searches of a repository's folders, with an eye on what git ignores.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::rc::Rc;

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
    ignores: &'a Ignores,
}

/// The patterns of a folder, and the weaker ones from above it.
struct Ignores {
    own: Search,
    above: Option<Rc<Ignores>>,
}

impl Sighting<'_> {
    fn is_ignored(&self) -> bool {
        let (path, is_folder) = (self.path.into(), Some(self.is_folder));
        successors(Some(self.ignores), |ignores| ignores.above.as_deref())
            .find_map(|one| {
                one.own.pattern_matching_relative_path(path, is_folder, Case::Sensitive)
            })
            .is_some_and(|matched| !matched.pattern.is_negative())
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
            let starts = |word: &[u8]| word[0] == path[at] && path[at..].starts_with(word);
            self.starts[usize::from(path[at])] >> (second % 32) & 1 != 0
                && self.all.iter().map(String::as_bytes).any(starts)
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
        let wants_all = self.folded.contains_key(Path::new(""));
        let names = self.walk(home, |seen| {
            let path = Path::new(seen.path);
            if seen.is_folder {
                let is_wanted =
                    wants_all || self.answer(path).is_some() || self.leads_to_wanted(path);
                return Some(is_wanted && !seen.is_ignored());
            }
            if words.admit(seen.path) {
                let is_new = |_: &String| !seen.is_ignored() && !is_tracked(seen.path);
                found.extend(self.answer(path).filter(is_new));
            }
            Some(false)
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
        let excludes = Rc::new(Ignores { own: self.excludes(home), above: None });
        // Each folder, and how the paths in it start.
        let mut pending = VecDeque::from([(self.root.clone(), String::new(), excludes)]);
        let mut names = 0;
        while let Some((here, mut path, mut ignores)) = pending.pop_front() {
            let entries = fs::read_dir(&here).into_iter().flatten().flatten().take(MAX_NAMES + 1);
            let named = |entry: DirEntry| {
                (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()))
            };
            let entries = Vec::from_iter(entries.map(named));
            let has = |wanted| entries.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted));
            if !path.is_empty() && has(".git") && here.join(".git").exists() {
                continue;
            }
            if has(".gitignore") {
                let mut own = Search::default();
                add_patterns(&mut own, &here.join(".gitignore"), Some(&self.root));
                ignores = Rc::new(Ignores { own, above: Some(ignores) });
            }
            let start = path.len();
            for (name, is_folder) in entries.into_iter().filter(|(name, _)| name != ".git") {
                names += 1;
                path.truncate(start);
                path += &name.to_string_lossy();
                let seen = Sighting { path: &path, is_folder, ignores: &ignores };
                let Some(enters) = visit(&seen).filter(|_| names < MAX_NAMES) else { return names };
                if enters && is_folder {
                    pending.push_back((here.join(name), format!("{path}/"), ignores.clone()));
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
