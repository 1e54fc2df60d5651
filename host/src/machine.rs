//! The real file system, as the action analysis sees it.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use hookcage_actions::{Entry, LastLink, Machine, Name, resolve};
use hookcage_contract::{self as contract, FileKind};
use hookcage_matching::{Anchors, below};

/// It remembers what it has seen, since most paths share their start.
#[derive(Default)]
pub struct Disk(RefCell<BTreeMap<String, Entry>>);

/// What a thread has seen, once it has been told that the disk stands still.
#[derive(Default)]
struct Still {
    entries: HashMap<String, Entry>,
    paths: HashMap<String, contract::Path>,
}

thread_local! {
    static STILL: RefCell<Option<Still>> = const { RefCell::new(None) };
}

/// From here on, this thread looks at each path only once.
pub fn take_as_still() {
    STILL.set(Some(Still::default()));
}

fn remembered<T: Clone>(
    memory: fn(&mut Still) -> &mut HashMap<String, T>,
    path: &str,
    look: impl FnOnce() -> T,
) -> T {
    STILL.with_borrow_mut(|still| memory(still.as_mut()?).get(path).cloned()).unwrap_or_else(|| {
        let found = look();
        STILL.with_borrow_mut(|still| {
            still.as_mut().map(|still| memory(still).insert(path.into(), found.clone()))
        });
        found
    })
}

/// Whether there is anything at a path, if only a link that leads nowhere.
pub fn is_there(path: &Path) -> bool {
    let path = path.to_string_lossy();
    !matches!(
        remembered(|still| &mut still.entries, &path, || look_at(&path)),
        Entry::Plain(FileKind::Missing)
    )
}

fn look_at(path: &str) -> Entry {
    Entry::Plain(match fs::symlink_metadata(path) {
        Ok(found)
            if found.is_symlink()
                && let Ok(target) = fs::read_link(path) =>
        {
            return Entry::Link(target.to_string_lossy().into_owned());
        }
        Ok(found) if found.is_dir() => FileKind::Directory,
        Ok(found) if found.is_file() => FileKind::File,
        Ok(_) => FileKind::Other,
        Err(_) => FileKind::Missing,
    })
}

impl Machine for Disk {
    fn entry(&self, path: &str) -> Entry {
        let look =
            || self.0.borrow_mut().entry(path.into()).or_insert_with(|| look_at(path)).clone();
        remembered(|still| &mut still.entries, path, look)
    }

    fn list(&self, folder: &str) -> Vec<Name> {
        let named = |entry: fs::DirEntry| Name {
            name: entry.file_name().to_string_lossy().into_owned(),
            is_folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
        };
        fs::read_dir(folder).into_iter().flatten().flatten().map(named).collect()
    }
}

pub fn names(path: &contract::Path) -> [&str; 2] {
    [&path.written, &path.resolved]
}

pub fn anchors<'a>(home: &'a contract::Path, project: Option<&'a contract::Path>) -> Anchors<'a> {
    Anchors { home: names(home), project: project.map(names) }
}

impl Disk {
    /// An absolute path in both its forms.
    pub fn locate(&self, path: &str) -> contract::Path {
        remembered(|still| &mut still.paths, path, || resolve(self, path, LastLink::Follow))
    }

    /// The repository around `start`, or else `start` itself. Home and the folders above it are never
    /// a project, even if home is a repository of dotfiles.
    pub fn project(&self, start: &str, home: &contract::Path) -> Option<contract::Path> {
        let start = self.locate(start);
        let holds_home = |folder: &Path| {
            names(home).iter().any(|home| below(home, &folder.to_string_lossy()).is_some())
        };
        if holds_home(Path::new(&start.resolved)) {
            return None;
        }
        let root = [&start.written, &start.resolved].into_iter().find_map(|form| {
            let mut folders = Path::new(form).ancestors().take_while(|folder| !holds_home(folder));
            folders.find(|folder| is_there(&folder.join(".git")))?.to_str()
        });
        match root {
            Some(root) if root != start.written => Some(self.locate(root)),
            _ => Some(start),
        }
    }
}
