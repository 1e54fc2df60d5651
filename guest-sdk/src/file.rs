//! Paths, and the globs that match them.

use std::fmt;
use std::ops::Deref;

use serde::Deserialize;

use crate::__private::types::{FileKind, Path};
use crate::Event;

/// The temporary folders of Linux and macOS.
const SCRATCH: &str = "/{,private/}{tmp,var/tmp,var/folders}/**";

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

    /// Whether something is there before the call runs.
    pub fn exists(&self) -> bool {
        self.path.kind != FileKind::Missing
    }

    /// Whether a folder is there before the call runs.
    pub fn is_dir(&self) -> bool {
        self.path.kind == FileKind::Directory
    }

    /// Whether it is in a temporary folder. Home and the project are never scratch, wherever they are.
    pub fn is_scratch(&self) -> bool {
        let mut kept = self.event.project().into_iter().chain([self.event.home()]);
        self.surely_matches(SCRATCH) && !kept.any(|folder| self.is_within(&folder))
    }

    /// Whether either form is `folder` or lies below it.
    pub fn is_within(&self, folder: &File) -> bool {
        self.forms().any(|form| folder.rest_of(form).is_some())
    }

    /// The part of an absolute path that is below this folder. It is empty for the folder itself.
    pub fn rest_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.forms().find_map(|base| below(path, base))
    }

    /// Whether either form matches a glob. [`Glob`] gives the syntax.
    pub fn matches(&self, glob: &str) -> bool {
        self.forms().any(|form| self.form_matches(form, glob))
    }

    /// Whether both forms match a glob.
    pub fn surely_matches(&self, glob: &str) -> bool {
        self.forms().all(|form| self.form_matches(form, glob))
    }

    fn form_matches(&self, form: &str, glob: &str) -> bool {
        let (form, glob) = (form.to_ascii_lowercase(), glob.to_ascii_lowercase());
        let glob = if glob.ends_with('/') { glob + "**" } else { glob };
        let under = |folder: File, glob: &str| {
            folder.rest_of(&form).is_some_and(|rest| fast_glob::glob_match(glob, rest))
        };
        if let Some(glob) = glob.strip_prefix("~/") {
            under(self.event.home(), glob)
        } else if glob.starts_with('/') || glob.starts_with("**/") {
            fast_glob::glob_match(&glob, &form)
        } else if !glob.contains('/') {
            form.rsplit('/').next().is_some_and(|name| fast_glob::glob_match(&glob, name))
        } else {
            let glob = glob.trim_start_matches("./");
            match self.event.project() {
                Some(project) => under(project, glob),
                None => fast_glob::glob_match(format!("**/{glob}"), &form),
            }
        }
    }
}

/// The rest of `path` after the folder `base`, which is empty if they are the same.
fn below<'p>(path: &'p str, base: &str) -> Option<&'p str> {
    let base = base.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(base.len())?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
    start.eq_ignore_ascii_case(base).then_some(rest)
}

impl fmt::Display for File<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let inside = |folder: File| folder.rest_of(self.written()).filter(|s| !s.is_empty());
        match (self.event.project().and_then(inside), inside(self.event.home())) {
            (Some(rest), _) => f.write_str(rest),
            (None, Some(rest)) => write!(f, "~/{rest}"),
            (None, None) => f.write_str(self.written()),
        }
    }
}

impl fmt::Debug for File<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A glob in a policy's settings. A malformed one fails the settings check.
///
/// `*`, `?`, `[a-z]` and `{a,b}` match within one name, and `**` matches any number of folders.
///
/// | Glob | Matches |
/// |---|---|
/// | `*.pem` | with no slash, a file's name, anywhere |
/// | `db/*.sql` | from the project's root, or from any folder if there is no project |
/// | `docs/` | the same as `docs/**` |
/// | `**/fixtures/*` | from any folder |
/// | `~/notes/**` | from home |
/// | `/etc/**` | from `/` |
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Glob(String);

impl Glob {
    /// Whether it matches the file or, as in `.gitignore`, a folder that the file is in.
    pub fn covers(&self, file: &File) -> bool {
        let glob = self.trim_end_matches('/');
        let anywhere = if self.contains('/') { "" } else { "./**/" };
        file.matches(self) || file.matches(&format!("{anywhere}{glob}/**"))
    }

    /// Whether it names this folder on the way to its files, as `db/*/x.sql` names `db` and `db/a`.
    pub fn leads_through(&self, folder: &File) -> bool {
        let starts = self.match_indices('/').map(|(end, _)| &self[..end]);
        let mut named =
            starts.filter(|start| !start.ends_with("**") && !["", ".", "~"].contains(start));
        named.any(|start| {
            if start.contains('/') {
                folder.matches(start)
            } else {
                folder.matches(&format!("./{start}"))
            }
        })
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(glob: String) -> Result<Self, String> {
        match fast_glob::validate(&glob) {
            Ok(()) if glob.is_empty() => Err("an empty glob matches nothing".into()),
            Ok(()) if glob.starts_with('!') => Err(format!("`{glob}`: a glob cannot be negated")),
            Ok(()) => Ok(Self(glob)),
            Err(error) => Err(format!("`{glob}` is not a valid glob: {error}")),
        }
    }
}

impl Deref for Glob {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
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
