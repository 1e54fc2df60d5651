//! The real file system, as the action analysis sees it.

use std::fs;
use std::path::Path;

use hookcage_actions::{Entry, LastLink, Machine, resolve};
use hookcage_contract::{self as contract, FileKind};

pub struct Disk;

impl Machine for Disk {
    fn entry(&self, path: &str) -> Entry {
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

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }
}

/// An absolute path in both its forms.
pub fn locate(path: &str) -> contract::Path {
    resolve(&Disk, path, LastLink::Follow)
}

/// The repository around `start`, or else `start` itself. Home and the folders above it are never
/// a project, even if home is a repository of dotfiles.
pub fn project(start: &str, home: &contract::Path) -> Option<contract::Path> {
    let start = locate(start);
    let holds_home = |folder: &Path| {
        [&home.written, &home.resolved].iter().any(|home| Path::new(home).starts_with(folder))
    };
    if holds_home(Path::new(&start.resolved)) {
        return None;
    }
    let root = [&start.written, &start.resolved].into_iter().find_map(|form| {
        let mut folders = Path::new(form).ancestors().take_while(|folder| !holds_home(folder));
        folders.find(|folder| folder.join(".git").exists())?.to_str()
    });
    match root {
        Some(root) if root != start.written => Some(locate(root)),
        _ => Some(start),
    }
}
