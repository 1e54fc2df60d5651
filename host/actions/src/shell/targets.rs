//! Turns the words that name files into read, write and delete actions.

use hookcage_contract::{
    Action, Delete, Extent, FileKind, Path, Unknown, Unresolved, Write, WriteMode,
};

use super::word::Kind;
use super::{Result, Shell, Word};
use crate::{LastLink, Text, glob, resolve};

/// Names for a process's own streams, which are not files to anyone.
const STREAMS: [&str; 5] = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"];

/// How a file is written.
pub struct Change {
    pub mode: WriteMode,
    pub text: Option<String>,
    pub source: Option<Path>,
    /// Whether a file that exists is left alone, as with `cp -n`.
    pub only_if_new: bool,
}

impl Change {
    pub fn new(mode: WriteMode) -> Self {
        Self { mode, text: None, source: None, only_if_new: false }
    }
}

impl Shell<'_> {
    /// Records a read, and returns the file if the word names just one.
    pub fn read(&mut self, word: &Word) -> Result<Option<Path>> {
        let paths = self.paths(word, LastLink::Follow, Unresolved::ReadTarget)?;
        let only = (paths.len() == 1).then(|| paths[0].clone());
        self.actions.list.extend(paths.into_iter().map(Action::Read));
        Ok(only)
    }

    pub fn write(&mut self, word: &Word, change: Change) -> Result<()> {
        let Change { mode, text, source, only_if_new } = change;
        let mut paths = self.paths(word, LastLink::Follow, Unresolved::WriteTarget)?;
        paths.retain(|path| !only_if_new || path.kind == FileKind::Missing);
        let new_text = text.map(|text| self.actions.keep(Text::Plain(text)));
        for mut path in paths {
            if self.absent.contains(&path.written) {
                path.kind = FileKind::Missing;
            }
            let write = Write { path, mode, new_text, old_text: None, source: source.clone() };
            self.actions.list.push(Action::Write(write));
        }
        Ok(())
    }

    pub fn delete(&mut self, word: &Word, recursive: bool) -> Result<()> {
        let emptied = if recursive { emptied_folder(word) } else { None };
        let (extent, last_link) = match emptied {
            Some(_) => (Extent::Contents, LastLink::Follow),
            None if recursive => (Extent::Tree, LastLink::Keep),
            None => (Extent::Entry, LastLink::Keep),
        };
        let target = emptied.as_ref().unwrap_or(word);
        if recursive && !self.absolute(target).is_known() {
            // `rm -r "$UNSET"` is given an empty name, and deletes nothing.
            let is_named = word.if_unset().is_some_and(|word| !word.is_empty());
            let guess = self.absolute_if_unset(target).filter(|_| is_named);
            let if_unset =
                guess.map(|guess| resolve(self.around.machine, &guess.text(), last_link));
            let text = if word.is_known() { self.absolute(word).text() } else { word.text() };
            self.actions.list.push(Action::Unknown(Unknown {
                what: Unresolved::DeleteTarget,
                text,
                if_unset,
            }));
            return Ok(());
        }
        for path in self.paths(target, last_link, Unresolved::DeleteTarget)? {
            let is_leaf = matches!(path.kind, FileKind::File | FileKind::Link);
            let extent = if is_leaf { Extent::Entry } else { extent };
            self.actions.list.push(Action::Delete(Delete { path, extent, moved: false }));
        }
        Ok(())
    }

    pub fn move_away(&mut self, path: Path) {
        let extent = if path.kind == FileKind::Directory { Extent::Tree } else { Extent::Entry };
        self.actions.list.push(Action::Delete(Delete { path, extent, moved: true }));
    }

    /// The files that a word names. If that cannot be told, it records an unknown of kind `what`.
    pub fn paths(
        &mut self,
        word: &Word,
        last_link: LastLink,
        what: Unresolved,
    ) -> Result<Vec<Path>> {
        let (machine, absolute) = (self.around.machine, self.absolute(word));
        let names = match (absolute.known(), absolute.glob()) {
            _ if word.is_empty() => Some(Vec::new()),
            (None, _) => None,
            _ if absolute.has_extended_glob() => None,
            (Some(name), None) => Some(vec![name]),
            // A pattern that matches nothing stands for itself.
            (Some(name), Some(pattern)) => glob::expand(machine, &pattern)
                .map(|matches| if matches.is_empty() { vec![name] } else { matches }),
        };
        let Some(mut names) = names else {
            self.actions.unknown(what, absolute.text());
            return Ok(Vec::new());
        };
        self.charge(names.len(), names.iter().map(String::len).sum())?;
        let is_stream = |name: &str| {
            STREAMS.contains(&name) || name.starts_with("/dev/fd/") && !name.contains("..")
        };
        names.retain(|name| !is_stream(name));
        Ok(names.iter().map(|name| resolve(machine, name, last_link)).collect())
    }

    pub fn is_folder(&self, path: &str) -> bool {
        resolve(self.around.machine, path, LastLink::Follow).kind == FileKind::Directory
    }

    /// The word as a path from the root, if its start is known.
    pub fn absolute(&self, word: &Word) -> Word {
        from(&self.scope.directory.path, word)
    }

    /// The same, were the variables that the command never set empty.
    pub(super) fn absolute_if_unset(&self, word: &Word) -> Option<Word> {
        let word = word.if_unset()?;
        if word.is_rooted() {
            Some(word)
        } else {
            Some(from(self.scope.directory.if_unset.as_ref()?, &word))
        }
    }
}

fn from(directory: &Word, word: &Word) -> Word {
    if word.is_rooted() { word.clone() } else { Word::join([directory, word], "/") }
}

/// The folder in `FOLDER/*`, or in a pattern that spares as little, such as `!(keep)`.
fn emptied_folder(word: &Word) -> Option<Word> {
    let (folder, name) = word.folder_and_name();
    let [(Kind::Pattern, name)] = name.pieces().collect::<Vec<_>>()[..] else {
        return None;
    };
    let takes_all =
        name.contains('*') && name.trim_matches('*').len() <= usize::from(name.contains('?'));
    (takes_all || name.starts_with("!("))
        .then(|| if folder.is_empty() { Word::literal(".") } else { folder })
}
