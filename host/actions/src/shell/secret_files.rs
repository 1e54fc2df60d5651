//! Finds the secret files in a folder that is deleted, packed or searched as a whole, so that each has
//! an action of its own.

use std::collections::BTreeSet;

use hookcage_contract::{Action, Delete, Extent, FileKind, Path, Run, Unresolved};
use hookcage_credentials::files::{is_env_file, is_source, name, secrecy};
use hookcage_matching::{below, check_choices, is_rebuilt, listed, wildcard};

use super::{Flow, Result, Shell, Word};
use crate::{LastLink, resolve};

/// Endings of files that are seldom secret, and are no source code.
const DATA: &str = "json yaml yml toml ini xml txt csv log sql lock";

/// What one match of a glob counts as, in bytes of expansion.
const MATCH_COST: usize = 64;

impl Shell<'_> {
    /// Records a delete. What is outside the project, or all of it, is lost whatever it holds.
    pub(super) fn take_away(&mut self, delete: Delete) -> Result<()> {
        let inside = self.around.project.and_then(|root| below(&delete.path.written, root));
        let may_hide_some = !delete.moved
            && delete.extent != Extent::Entry
            && inside.is_some_and(|rest| !rest.is_empty() && !rest.split('/').any(is_rebuilt));
        let folder = may_hide_some.then(|| delete.path.clone());
        self.actions.list.push(Action::Delete(delete));
        if let Some(folder) = folder {
            for file in self.secret_files_below(&folder)? {
                let path = resolve(self.around.machine, &file, LastLink::Keep);
                // What a link leads to stays.
                if path.kind == FileKind::File {
                    self.actions.list.push(Action::Delete(crate::whole(path, false)));
                }
            }
        }
        Ok(())
    }

    /// Records reads of the env files in a folder that is packed or uploaded whole.
    pub fn read_env_files(&mut self, folder: &Word) -> Result<Flow> {
        let mut flow = Flow::NONE;
        for folder in self.folders_here(folder)? {
            for file in self.secret_files_below(&folder)? {
                if is_env_file(&name(&file).to_ascii_lowercase()) {
                    flow.join(self.read_path(resolve(
                        self.around.machine,
                        &file,
                        LastLink::Follow,
                    )));
                }
            }
        }
        Ok(flow.obscured())
    }

    /// The secret files below these folders that a search's globs single out. A glob does that if it
    /// is for hidden files, or matches no other file.
    pub fn secret_files_picked(&mut self, folders: &[Word], globs: &str) -> Result<Vec<Word>> {
        let (mut aimed, mut spared) = (BTreeSet::new(), Vec::new());
        for glob in globs.to_ascii_lowercase().split_whitespace() {
            for several in self.expand_braces(glob)? {
                for one in several.split(',') {
                    match one.strip_prefix('!') {
                        Some(rest) => spared.push(rest.to_owned()),
                        None => aimed.extend(may_aim(one).then(|| anywhere(one))),
                    }
                }
            }
        }
        let mut files = Vec::new();
        for folder in folders.iter().filter(|_| !aimed.is_empty()) {
            for folder in self.folders_here(folder)? {
                files.extend(self.files_below(&folder)?);
            }
        }
        self.spare(&mut files, &spared)?;
        let mut picked = BTreeSet::new();
        for glob in aimed {
            self.charge(0, MATCH_COST * files.len())?;
            let matches = |file: &&Found| fast_glob::glob_match(&glob, &file.folded);
            let matched = Vec::from_iter(files.iter().filter(matches));
            // A test's fixture has such a name too.
            let is_alike = |file: &&Found| file.is_secret || secrecy(name(&file.folded)).is_some();
            if name(&glob).starts_with('.') || matched.iter().all(is_alike) {
                picked.extend(matched.iter().filter(|file| file.is_secret).map(|file| &file.path));
            }
        }
        Ok(picked.into_iter().map(|path| Word::literal(path)).collect())
    }

    /// The folders of this machine that a word names.
    fn folders_here(&mut self, word: &Word) -> Result<Vec<Path>> {
        let absolute = self.absolute(word);
        if !absolute.is_known() || absolute.has_extended_glob() {
            return Ok(Vec::new());
        }
        let mut paths = self.paths(word, LastLink::Follow, Unresolved::ReadTarget)?;
        paths.retain(|path| path.kind == FileKind::Directory);
        Ok(paths)
    }

    /// Those that the running programs are not told to leave out.
    fn secret_files_below(&mut self, top: &Path) -> Result<Vec<String>> {
        let mut files = self.files_below(top)?;
        files.retain(|file| file.is_secret);
        self.spare(&mut files, &[])?;
        self.charge(files.len(), 0)?;
        Ok(Vec::from_iter(BTreeSet::from_iter(files.into_iter().map(|file| file.path))))
    }

    /// What tools can make again is not entered. Outside the project only the top is looked at, since
    /// a folder there can be a whole disk.
    fn files_below(&mut self, top: &Path) -> Result<Vec<Found>> {
        let (mut found, mut pending) = (Vec::new(), vec![top.written.clone()]);
        while let Some(folder) = pending.pop().filter(|_| top.kind == FileKind::Directory) {
            let in_project = self.around.project.and_then(|root| below(&folder, root));
            let in_home = || below(&folder, self.around.home).map(|rest| format!("~/{rest}"));
            let start = in_project.map(Into::into).or_else(in_home).unwrap_or(folder.clone());
            for one in self.names_in(&folder)? {
                let inside = |folder: &str| match folder {
                    "" => one.name.clone(),
                    _ => format!("{}/{}", folder.trim_end_matches('/'), one.name),
                };
                if !one.is_folder {
                    let own = inside(&start).to_ascii_lowercase();
                    let (is_secret, folded) = (secrecy(&own).is_some(), format!("/{own}"));
                    found.push(Found { path: inside(&folder), folded, is_secret });
                } else if in_project.is_some() && one.name != ".git" && !is_rebuilt(&one.name) {
                    pending.push(inside(&folder));
                }
            }
        }
        Ok(found)
    }

    /// Drops the files that `globs` match, or that the running programs are told to leave out.
    fn spare(&mut self, files: &mut Vec<Found>, globs: &[String]) -> Result<()> {
        let running = self.running.iter().filter_map(|index| match &self.actions.list[*index] {
            Action::Run(run) => (!files.is_empty()).then_some(run),
            _ => None,
        });
        let words = running.clone().map(|run| run.args.len()).sum::<usize>();
        let excluded = Vec::from_iter(running.flat_map(exclusions).chain(globs.iter().cloned()));
        self.charge(0, MATCH_COST * (words + excluded.len() * files.len()))?;
        for glob in excluded.iter().filter(|glob| check_choices(glob).is_ok()) {
            let glob = anywhere(glob.trim_end_matches('/'));
            let globs = [format!("{glob}/*"), glob].map(|glob| glob.replacen("**", "*", 1));
            files.retain(|file| !globs.iter().any(|glob| wildcard(glob, &file.folded)));
        }
        Ok(())
    }
}

struct Found {
    path: String,
    /// In lower case, from the project's root or from home, with a slash before it.
    folded: String,
    is_secret: bool,
}

fn anywhere(glob: &str) -> String {
    format!(
        "**/{}",
        glob.trim_start_matches("./").trim_start_matches("**/").trim_start_matches('/')
    )
}

/// The globs of the files that a program is told to leave out, in lower case. A list that is kept
/// elsewhere, such as `.gitignore`, is taken to have all secret files.
fn exclusions(run: &Run) -> Vec<String> {
    let (mut globs, mut before) = (Vec::new(), ["", ""]);
    let mut is_in_list = false;
    for word in run.args.iter().map(|word| word.text.as_str()) {
        let (option, attached) = word.split_once(['=', '!']).unwrap_or((word, ""));
        let is_elsewhere = option.starts_with("--")
            && (option.ends_with("-from") || option.contains("ignore") || option == "--filter");
        let follows = listed("--exclude --exclude-dir", before[0])
            || listed("-name -iname -path", before[0]) && listed("! -not", before[1]);
        is_in_list = word == "-x" || is_in_list && !word.starts_with('-');
        globs.extend(match () {
            _ if is_elsewhere && !run.program.ends_with("grep") && run.program != "rg" => Some("*"),
            _ if listed("--exclude --exclude-dir -x -xr", option) => Some(attached),
            _ => (follows || is_in_list && listed("zip gsutil", &run.program)).then_some(word),
        });
        before = [word, before[0]];
    }
    globs.into_iter().filter(|glob| !glob.is_empty()).map(str::to_ascii_lowercase).collect()
}

/// Whether a glob may be after secret files. One that takes every file is not, and nor is one for a
/// kind of ordinary file, such as `*.json`.
fn may_aim(glob: &str) -> bool {
    let name = name(glob);
    let is_data = name.rsplit_once('.').is_some_and(|(_, ending)| listed(DATA, ending));
    let is_ordinary = name.starts_with('*') && (is_data || is_source(name));
    !(["", "*", "**", "*.*"].contains(&name) || is_ordinary)
}
