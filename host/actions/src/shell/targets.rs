//! Turns the words that name files into read, write and delete actions.

use hookcage_contract::{
    Action, Delete, Extent, FileKind, Input, Path, Permissions, Read, Unknown, Unresolved, Write,
    WriteMode,
};
use hookcage_matching::below;

use super::{Flow, Kind, Result, Shell, Stream, Word};
use crate::machine::clean;
use crate::{LastLink, Text, glob, resolve};

/// Names for a process's own streams, which are not files to anyone.
const STREAMS: [&str; 5] = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"];

/// Starts the name that stands for a folder from `mktemp -d`.
pub const FRESH_FOLDER: &str = "/tmp/tmp.dir";

/// How a file is written.
pub struct Change<'a> {
    pub mode: WriteMode,
    pub content: Option<&'a Stream>,
    /// The text that an edit takes out.
    pub old: Option<String>,
    pub source: Option<Path>,
    /// Whether a file that exists is left alone, as with `cp -n`.
    pub only_if_new: bool,
}

impl<'a> Change<'a> {
    pub fn new(mode: WriteMode) -> Self {
        Self { mode, content: None, old: None, source: None, only_if_new: false }
    }

    pub fn of(mode: WriteMode, content: &'a Stream) -> Self {
        Self { content: Some(content), ..Self::new(mode) }
    }
}

/// How many times a byte counts that a command reads back from a file of its own. It is copied at
/// each step on its way, and `cat a >> a` doubles it.
const RECALL_COST: usize = 16;

impl Shell<'_> {
    /// Records a read, and returns the content.
    pub fn read(&mut self, word: &Word) -> Result<Stream> {
        let mut paths = self.paths(word, LastLink::Follow, Unresolved::ReadTarget)?;
        // A file's name can tell enough, wherever it is.
        let absolute = self.absolute(word);
        if !absolute.is_known() && absolute.folder_and_name().1.is_known() {
            paths.push(unseen(&format!("/{}", absolute.text())));
        }
        let mut content = self.recall(word).cloned().unwrap_or(Stream::UNKNOWN);
        self.charge(0, RECALL_COST * content.text.as_ref().map_or(0, Word::len))?;
        if let [path] = &paths[..] {
            content.source = Input::File(path.clone());
        }
        paths.into_iter().for_each(|path| content.flow.join(self.read_path(path)));
        Ok(content)
    }

    pub fn read_path(&mut self, path: Path) -> Flow {
        let read = Read { path, shown: false, sent: false, copies: Vec::new() };
        self.actions.list.push(Action::Read(read));
        Flow::of_read(self.actions.list.len() - 1)
    }

    /// What the command itself has put into a file.
    pub fn recall(&self, word: &Word) -> Option<&Stream> {
        (!self.written.is_empty()).then(|| self.written.get(&self.key(word)))?
    }

    fn key(&self, word: &Word) -> String {
        clean(&self.absolute(word).text())
    }

    pub fn write(&mut self, word: &Word, change: Change) -> Result<()> {
        let Change { mode, content, old, source, only_if_new } = change;
        let content = content.cloned().unwrap_or(Stream::UNKNOWN);
        let mut paths = self.paths(word, LastLink::Follow, Unresolved::WriteTarget)?;
        paths.retain(|path| !only_if_new || path.kind == FileKind::Missing);
        let text = content.text.as_ref().filter(|text| !paths.is_empty() && text.glob().is_none());
        self.charge(0, text.map_or(0, Word::len))?;
        let new_text = text.map(|text| self.actions.keep(Text::Plain(text.text())));
        let old_text = old.map(|text| self.actions.keep(Text::Plain(text)));
        for mut path in paths {
            if self.absent.contains(&path.written) {
                path.kind = FileKind::Missing;
            }
            self.store(&content.flow, &path);
            let write = Write { path, mode, new_text, old_text, source: source.clone() };
            self.actions.list.push(Action::Write(write));
        }

        let (key, content) =
            (self.key(word), Stream::new(Input::Unknown, content.text, content.flow.stored()));
        match self.written.get_mut(&key) {
            _ if STREAMS.contains(&&*key) => {}
            Some(earlier) if matches!(mode, WriteMode::Append | WriteMode::Edit) => {
                earlier.extend(content)
            }
            _ => drop(self.written.insert(key, content)),
        }
        Ok(())
    }

    /// Records that files are changed in place, in a way that is not known.
    pub fn edit<'w>(&mut self, files: impl IntoIterator<Item = &'w Word>) -> Result<()> {
        files.into_iter().try_for_each(|file| self.write(file, Change::new(WriteMode::Edit)))
    }

    pub fn delete(&mut self, word: &Word, recursive: bool) -> Result<()> {
        let emptied = if recursive { emptied_folder(word) } else { None };
        let (extent, last_link) = match emptied {
            Some(_) => (Extent::Contents, LastLink::Follow),
            None if recursive => (Extent::Tree, LastLink::Keep),
            None => (Extent::Entry, LastLink::Keep),
        };
        let target = emptied.as_ref().unwrap_or(word);
        for path in self.targets(word, target, recursive, last_link, Unresolved::DeleteTarget)? {
            let is_leaf = matches!(path.kind, FileKind::File | FileKind::Link);
            let extent = if is_leaf { Extent::Entry } else { extent };
            self.take_away(Delete { path, extent, moved: false })?;
        }
        Ok(())
    }

    pub fn move_away(&mut self, path: Path) {
        self.actions.list.push(Action::Delete(crate::whole(path, true)));
    }

    /// Records a change of mode or, with no `mode`, of owner.
    pub fn permit(&mut self, word: &Word, recursive: bool, mode: Option<String>) -> Result<()> {
        let emptied = if recursive { emptied_folder(word) } else { None };
        let target = emptied.as_ref().unwrap_or(word);
        for path in
            self.targets(word, target, recursive, LastLink::Follow, Unresolved::PermissionsTarget)?
        {
            self.actions.list.push(Action::Permissions(Permissions {
                path,
                recursive,
                mode: mode.clone(),
            }));
        }
        Ok(())
    }

    /// The [`paths`](Self::paths) of `target`, which is `word` or its folder. An unknown one is
    /// recorded with all that can be told of it.
    fn targets(
        &mut self,
        word: &Word,
        target: &Word,
        recursive: bool,
        last_link: LastLink,
        what: Unresolved,
    ) -> Result<Vec<Path>> {
        let absolute = self.absolute(target);
        self.require(&absolute);
        if absolute.is_known() && !absolute.has_extended_glob() {
            return self.paths(target, last_link, what);
        }
        // `rm -r "$UNSET"` is given an empty name, and deletes nothing.
        let is_named = recursive
            && !absolute.is_known()
            && word.if_unset().is_some_and(|word| !word.is_empty());
        let guess = self.absolute_if_unset(target).filter(|_| is_named);
        let if_unset = guess.and_then(|guess| self.locate(&guess.text(), last_link));
        let folder = absolute.known_folder().exact().filter(|folder| !folder.is_empty());
        let within = folder.and_then(|folder| self.locate(&folder, LastLink::Follow));
        let text = if word.is_known() { self.absolute(word).text() } else { word.text() };
        self.actions.list.push(Action::Unknown(Unknown {
            if_unset,
            within,
            ..crate::unknown(what, text)
        }));
        Ok(Vec::new())
    }

    /// The files that a word names. If that cannot be told, it records an unknown of kind `what`.
    pub fn paths(
        &mut self,
        word: &Word,
        last_link: LastLink,
        what: Unresolved,
    ) -> Result<Vec<Path>> {
        let absolute = self.absolute(word);
        self.require(&absolute);
        let names = match (absolute.known(), absolute.glob()) {
            _ if word.is_empty() => Some(Vec::new()),
            (None, _) => None,
            _ if absolute.has_extended_glob() => None,
            (Some(name), None) => Some(vec![name]),
            (Some(name), _) if self.scope.place.is_some() => Some(vec![name]),
            // A pattern that matches nothing stands for itself.
            (Some(name), Some(pattern)) => {
                let matches = glob::expand(self, &pattern)?;
                Some(if matches.is_empty() { vec![name] } else { matches })
            }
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
        Ok(names.iter().filter_map(|name| self.locate(name, last_link)).collect())
    }

    /// An absolute path, where commands now run. `None` for a file of a throwaway container.
    fn locate(&self, name: &str, last_link: LastLink) -> Option<Path> {
        let Some(place) = &self.scope.place else {
            return Some(resolve(self.around.machine, name, last_link));
        };
        let name = clean(name);
        let here =
            |(inner, outer): &(String, String)| Some(format!("{outer}/{}", below(&name, inner)?));
        match place.mounts.iter().rev().find_map(here) {
            Some(name) => Some(resolve(self.around.machine, &name, last_link)),
            None => (!place.is_disposable).then(|| unseen(&name)),
        }
    }

    /// Whether a folder is there, or may be where the host cannot look.
    pub fn is_folder(&self, path: &str) -> bool {
        let kind = self.locate(path, LastLink::Follow).map(|path| path.kind);
        let is_fresh = path.strip_prefix(FRESH_FOLDER).is_some_and(|rest| !rest.contains('/'));
        is_fresh || kind.is_none_or(|kind| matches!(kind, FileKind::Directory | FileKind::Unseen))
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

fn unseen(name: &str) -> Path {
    Path { written: clean(name), resolved: clean(name), kind: FileKind::Unseen }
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
