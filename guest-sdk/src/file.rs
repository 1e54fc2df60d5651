//! Paths.

use std::fmt;

use hookcage_matching::{Anchors, Named, below};

use crate::__private::types::{FileKind, Path};
use crate::{Event, Secrecy};

/// An absolute path, in the form that the agent wrote and the form with symbolic links resolved.
///
/// Test for a protection with [`matches`](Self::matches), which either form satisfies, and for an
/// exception with [`surely_matches`](Self::surely_matches), which needs both. Then a link can
/// neither dodge the one nor borrow the other. Every comparison ignores ASCII case, as macOS does.
///
/// It displays relative to the project or to home, where it can.
#[derive(Clone, Copy)]
pub struct File<'a> {
    path: &'a Path,
    pub(crate) event: &'a Event,
}

impl<'a> File<'a> {
    pub(crate) fn new(path: &'a Path, event: &'a Event) -> Self {
        Self { path, event }
    }

    /// The path as the agent named it.
    pub fn written(&self) -> &'a str {
        &self.path.written
    }

    /// The path with symbolic links resolved.
    pub fn resolved(&self) -> &'a str {
        &self.path.resolved
    }

    /// The written form, then the resolved form if that differs.
    pub fn forms(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let resolved = (self.resolved() != self.written()).then_some(self.resolved());
        std::iter::once(self.written()).chain(resolved)
    }

    /// Each form as [`Event::fold`] gives it: in lower case, and from the project or from `~/`.
    pub fn folded_forms(&self) -> impl Iterator<Item = String> + use<'a> {
        let event = self.event;
        self.forms().map(move |form| event.fold(form))
    }

    /// Whether it is on another machine, in a container, or in a folder that is not known.
    pub fn is_unseen(&self) -> bool {
        self.path.kind == FileKind::Unseen
    }

    /// Whether something is there before the call runs. An unseen file is taken to be.
    pub fn exists(&self) -> bool {
        self.path.kind != FileKind::Missing
    }

    /// Whether a folder is there before the call runs.
    pub fn is_dir(&self) -> bool {
        self.path.kind == FileKind::Directory
    }

    /// Whether a symbolic link is there, and the call does not follow it.
    pub fn is_link(&self) -> bool {
        self.path.kind == FileKind::Link
    }

    /// Whether it is in a temporary folder. Home and the project are never scratch, wherever they are.
    pub fn is_scratch(&self) -> bool {
        self.forms().all(|form| self.event.is_scratch(form))
    }

    /// Whether it is in the project once links are resolved.
    pub fn is_in_project(&self) -> bool {
        self.event.in_project(self.resolved()).is_some()
    }

    /// Whether either form is `folder` or lies below it.
    pub fn is_within(&self, folder: &File) -> bool {
        self.forms().any(|form| folder.rest_of(form).is_some())
    }

    /// The part of an absolute path that is below this folder. It is empty for the folder itself.
    pub fn rest_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.forms().find_map(|base| below(path, base))
    }

    /// Whether either form matches a glob. [`Glob`](crate::Glob) gives the syntax.
    pub fn matches(&self, glob: &str) -> bool {
        self.forms().any(|form| self.anchors().matches(glob, form))
    }

    /// Whether both forms match a glob.
    pub fn surely_matches(&self, glob: &str) -> bool {
        self.forms().all(|form| self.anchors().matches(glob, form))
    }

    /// Whether the name of either form says that the file holds credentials.
    pub fn secrecy(&self) -> Option<Secrecy> {
        self.forms().filter_map(|form| self.event.secrecy(form)).max()
    }

    /// The file's bytes, or why they cannot be had. It needs a `read:GLOB` capability that matches.
    pub fn contents(&self) -> Result<Vec<u8>, String> {
        self.event.read_file(self.written())
    }
}

fn both(path: &Path) -> [&str; 2] {
    [&path.written, &path.resolved]
}

impl Named for File<'_> {
    fn names(&self) -> [&str; 2] {
        both(self.path)
    }

    fn anchors(&self) -> Anchors<'_> {
        let view = &self.event.view;
        Anchors { home: both(&view.home), project: view.project.as_ref().map(both) }
    }
}

impl fmt::Display for File<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.event.shorten(self.written()))
    }
}

impl fmt::Debug for File<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use crate::testing;

    #[test]
    fn globs_are_anchored_by_their_shape() {
        for (glob, path, expected) in [
            ("*.pem", "certs/a.PEM", true),
            ("*.pem", "a.pem/readme", false),
            ("db/*.sql", "db/a.sql", true),
            ("./db/*.sql", "db/a.sql", true),
            ("db/*.sql", "old/db/a.sql", false),
            ("db/*.sql", "/home/dev/app2/db/a.sql", false),
            ("docs/", "docs/a/b.md", true),
            ("**/fixtures/*", "/srv/fixtures/a", true),
            ("~/notes/**", "/home/dev/notes/a", true),
            ("~/notes/**", "notes/a", false),
            ("/etc/**", "/etc/hosts", true),
            ("/etc/**", "etc/hosts", false),
        ] {
            let event = testing::pre_tool().read(path).build();
            assert_eq!(event.reads().next().unwrap().matches(glob), expected, "{glob} on {path}");
        }
    }

    #[test]
    fn a_link_matches_by_either_form_but_surely_only_by_both() {
        let event = testing::pre_tool().link("notes.txt", ".env").read("notes.txt").build();
        let file = event.reads().next().unwrap();
        assert!(file.matches(".env") && file.matches("*.txt"));
        assert!(!file.surely_matches("*.txt"));
    }

    #[test]
    fn a_path_displays_in_its_shortest_familiar_form() {
        let event = testing::pre_tool().read("a/b").read("/home/dev/c").read("/home/dev").build();
        let shown: Vec<_> = event.reads().map(|file| file.to_string()).collect();
        assert_eq!(shown, ["a/b", "~/c", "/home/dev"]);
    }
}
