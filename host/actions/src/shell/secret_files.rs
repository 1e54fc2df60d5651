//! Finds the secret files in a folder that is deleted, packed or searched as a whole, so that each has
//! an action of its own.

use hookcage_contract::{Action, Delete, Extent, FileKind, Path, Unresolved};
use hookcage_credentials::files::{is_env_file, is_source, name, secrecy};
use hookcage_matching::{below, is_rebuilt, listed};

use super::{Flow, Result, Shell, Word};
use crate::{LastLink, resolve};

/// Endings of files that are seldom secret, and are no source code.
const DATA: &str = "json yaml yml toml ini xml txt csv log sql lock";

impl Shell<'_> {
    /// Records a delete. What is outside the project, or all of it, is lost whatever it holds.
    pub(super) fn take_away(&mut self, delete: Delete) -> Result<()> {
        let (folder, is_whole) = (delete.path.clone(), delete.extent != Extent::Entry);
        self.actions.list.push(Action::Delete(delete));
        let inside = self.around.project.and_then(|root| below(&folder.written, root));
        if is_whole
            && inside.is_some_and(|rest| !rest.is_empty() && !rest.split('/').any(is_rebuilt))
        {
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

    /// The secret files below a folder that a search's globs single out.
    pub fn secret_files_picked(&mut self, folder: &Word, globs: &str) -> Result<Vec<Word>> {
        let mut aimed = Vec::new();
        for glob in globs.to_ascii_lowercase().split_whitespace() {
            for several in self.expand_braces(glob)? {
                aimed.extend(several.split(',').filter(|one| may_aim(one)).map(String::from));
            }
        }
        let mut picked = Vec::new();
        if aimed.is_empty() {
            return Ok(picked);
        }
        for folder in self.folders_here(folder)? {
            for file in self.secret_files_below(&folder)? {
                self.charge(0, aimed.len() * file.len())?;
                let path = file.to_ascii_lowercase();
                let matches = |glob: &String| {
                    let glob =
                        format!("**/{}", glob.trim_start_matches('/').trim_start_matches("./"));
                    fast_glob::glob_match(glob, &path)
                };
                picked.extend(aimed.iter().any(matches).then(|| Word::literal(&file)));
            }
        }
        Ok(picked)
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

    /// What tools can make again is not entered. Outside the project only the top is looked at, since
    /// a folder there can be a whole disk.
    fn secret_files_below(&mut self, top: &Path) -> Result<Vec<String>> {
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
                    let is_secret = secrecy(&inside(&start).to_ascii_lowercase()).is_some();
                    found.extend(is_secret.then(|| inside(&folder)));
                } else if in_project.is_some() && one.name != ".git" && !is_rebuilt(&one.name) {
                    pending.push(inside(&folder));
                }
            }
        }
        self.charge(found.len(), 0)?;
        found.sort();
        Ok(found)
    }
}

/// Whether a glob may be after secret files. One that takes every file is not, and nor is one for a
/// kind of ordinary file, such as `*.json`.
fn may_aim(glob: &str) -> bool {
    let name = name(glob);
    let is_data = name.rsplit_once('.').is_some_and(|(_, ending)| listed(DATA, ending));
    let is_ordinary = name.starts_with('*') && (is_data || is_source(name));
    !(glob.starts_with('!') || ["", "*", "**", "*.*"].contains(&name) || is_ordinary)
}
