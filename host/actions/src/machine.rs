//! The file system as data, and paths resolved against it.

use hookcage_contract::{FileKind, Path};
use hookcage_matching::file_name;

/// How many links one path may pass through. Linux stops at the same number.
const MAX_LINKS: usize = 40;

/// What is at a path, without following its last link.
#[derive(Clone, Debug)]
pub enum Entry {
    /// A symbolic link with this target.
    Link(String),
    /// Anything else, or nothing.
    Plain(FileKind),
}

/// One of the things in a folder.
#[derive(Clone, Debug)]
pub struct Name {
    /// Without the folder.
    pub name: String,
    /// A link to a folder is not one.
    pub is_folder: bool,
}

/// Read-only access to the file system. Every path is absolute.
pub trait Machine {
    /// What is at `path`.
    fn entry(&self, path: &str) -> Entry;
    /// The names in a folder, in any order. Empty if it cannot be listed.
    fn list(&self, folder: &str) -> Vec<Name>;
}

/// Where a call is made.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// The file system.
    pub machine: &'a dyn Machine,
    /// The user's home directory.
    pub home: &'a str,
    /// The project's root, if there is a project.
    pub project: Option<&'a str>,
    /// The working directory.
    pub cwd: &'a str,
}

/// Whether a link at the end of a path stands for its target or for itself.
#[derive(Clone, Copy, PartialEq)]
pub enum LastLink {
    /// As when a file is opened.
    Follow,
    /// As when it is deleted or renamed. A trailing slash still follows the link.
    Keep,
}

impl Surroundings<'_> {
    /// The user's name, which is taken to be that of their home directory.
    pub(crate) fn user(&self) -> &str {
        file_name(self.home.trim_end_matches('/'))
    }

    /// A path as a file tool takes it: literal, apart from a leading `~`.
    pub(crate) fn tool_path(&self, path: &str, last_link: LastLink) -> Path {
        let absolute = match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                format!("{}{rest}", self.home)
            }
            _ if path.starts_with('/') => path.into(),
            _ => format!("{}/{path}", self.cwd),
        };
        resolve(self.machine, &absolute, last_link)
    }
}

/// Removes `.`, `..` and repeated slashes from an absolute path, by its text alone.
pub(crate) fn clean(path: &str) -> String {
    path_clean::clean(path).to_string_lossy().into_owned()
}

/// Resolves an absolute path as the kernel would, and carries on past the parts that do not exist.
pub fn resolve(machine: &dyn Machine, path: &str, last_link: LastLink) -> Path {
    let mut pending: Vec<String> = path.rsplit('/').map(Into::into).collect();
    let (mut resolved, mut kind, mut links) = (String::new(), FileKind::Directory, 0);
    while let Some(name) = pending.pop() {
        let parent = resolved.len();
        match name.as_str() {
            "" | "." => continue,
            ".." => {
                resolved.truncate(resolved.rfind('/').unwrap_or(0));
                kind = FileKind::Directory;
                continue;
            }
            _ => resolved.extend(["/", &name]),
        }
        if kind == FileKind::Missing {
            continue;
        }
        let follow = links < MAX_LINKS && (last_link == LastLink::Follow || !pending.is_empty());
        kind = match machine.entry(&resolved) {
            Entry::Plain(kind) => kind,
            Entry::Link(_) if !follow => FileKind::Link,
            Entry::Link(target) => {
                links += 1;
                resolved.truncate(if target.starts_with('/') { 0 } else { parent });
                pending.extend(target.rsplit('/').map(Into::into));
                FileKind::Directory
            }
        };
    }
    if resolved.is_empty() {
        resolved.push('/');
    }
    Path { written: clean(path), resolved, kind }
}
