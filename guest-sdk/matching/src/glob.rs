//! Globs over absolute paths. Every comparison ignores ASCII case, as macOS does.

use std::ops::Deref;
use std::str::Bytes;

use serde::{Deserialize, Serialize};

use crate::file_name;

/// The most patterns that the braces of one glob may stand for. A match tries each in turn.
const MAX_CHOICES: usize = 4096;

/// The folders that globs start from, each as written and with links resolved.
#[derive(Clone, Copy)]
pub struct Anchors<'a> {
    /// The user's home directory.
    pub home: [&'a str; 2],
    /// The project's root, if there is a project.
    pub project: Option<[&'a str; 2]>,
}

impl Anchors<'_> {
    /// Whether an absolute path matches a glob. [`Glob`] gives the syntax.
    pub fn matches(&self, glob: &str, path: &str) -> bool {
        let (path, glob) = (path.to_ascii_lowercase(), glob.to_ascii_lowercase());
        let glob = if glob.ends_with('/') { glob + "**" } else { glob };
        let under = |folder: [&str; 2], glob: &str| {
            let rest = folder.iter().find_map(|base| below(&path, base));
            rest.is_some_and(|rest| fast_glob::glob_match(glob, rest))
        };
        if let Some(glob) = glob.strip_prefix("~/") {
            under(self.home, glob)
        } else if glob.starts_with('/') || glob.starts_with("**/") {
            fast_glob::glob_match(&glob, &path)
        } else if !glob.contains('/') {
            fast_glob::glob_match(&glob, file_name(&path))
        } else {
            let glob = glob.trim_start_matches("./");
            match self.project {
                Some(project) => under(project, glob),
                None => fast_glob::glob_match(format!("**/{glob}"), &path),
            }
        }
    }
}

/// The rest of `path` after the folder `base`, which is empty if they are the same.
pub fn below<'p>(path: &'p str, base: &str) -> Option<&'p str> {
    let base = base.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(base.len())?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
    start.eq_ignore_ascii_case(base).then_some(rest)
}

/// A file that a [`Glob`] can be matched against.
pub trait Named {
    /// Its absolute path as written, and with links resolved.
    fn names(&self) -> [&str; 2];
    /// Where globs start from.
    fn anchors(&self) -> Anchors<'_>;
}

impl Named for ([&str; 2], Anchors<'_>) {
    fn names(&self) -> [&str; 2] {
        self.0
    }

    fn anchors(&self) -> Anchors<'_> {
        self.1
    }
}

/// A glob in the user's settings. A malformed one does not deserialise.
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
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(try_from = "String")]
pub struct Glob(String);

impl Glob {
    /// Whether it matches either name of the file or, as in `.gitignore`, a folder that the file is
    /// in. Use it for a protection, which a link then cannot dodge.
    pub fn covers(&self, file: &impl Named) -> bool {
        file.names().iter().any(|name| self.covers_name(name, file.anchors()))
    }

    /// Whether it covers both names. Use it for an exception, which a link then cannot borrow.
    pub fn surely_covers(&self, file: &impl Named) -> bool {
        file.names().iter().all(|name| self.covers_name(name, file.anchors()))
    }

    fn covers_name(&self, name: &str, anchors: Anchors) -> bool {
        let glob = self.trim_end_matches('/');
        let anywhere = if self.contains('/') { "" } else { "./**/" };
        let inside = format!("{anywhere}{glob}/**");
        // A folder is inside itself here, so that `docs/` covers `docs`.
        anchors.matches(self, name) || anchors.matches(&inside, &format!("{name}/."))
    }

    /// The folders below the project's root that it spells out before its first wildcard. It is
    /// empty for a glob that can match anywhere.
    pub fn stem(&self) -> Vec<&str> {
        let is_anchored = self.contains('/') && !self.starts_with(['/', '~']);
        let names = self.trim_start_matches("./").trim_end_matches('/').split('/');
        names.take_while(|name| is_anchored && !name.contains(['*', '?', '[', '{', '\\'])).collect()
    }

    /// Whether it names this folder on the way to its files, as `db/*/x.sql` names `db` and `db/a`.
    pub fn leads_through(&self, folder: &impl Named) -> bool {
        let starts = self.match_indices('/').map(|(end, _)| &self[..end]);
        let mut named =
            starts.filter(|start| !start.ends_with("**") && !["", ".", "~"].contains(start));
        named.any(|start| {
            let glob = if start.contains('/') { start.into() } else { format!("./{start}") };
            folder.names().iter().any(|name| folder.anchors().matches(&glob, name))
        })
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(glob: String) -> Result<Self, String> {
        match fast_glob::validate(&glob) {
            Ok(()) if glob.is_empty() => Err("an empty glob matches nothing".into()),
            Ok(()) if glob.starts_with('!') => Err(format!("`{glob}`: a glob cannot be negated")),
            Ok(()) => check_choices(&glob).map(|()| Self(glob)),
            Err(error) => Err(format!("`{glob}` is not a valid glob: {error}")),
        }
    }
}

/// Refuses a glob or a [`wildcard`](crate::wildcard) whose braces would take too long to match.
pub fn check_choices(pattern: &str) -> Result<(), String> {
    let (mut open, mut choices) = (Vec::new(), 1_usize);
    let mut bytes = pattern.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' => skip_class(&mut bytes),
            b'{' => open.push(1_usize),
            b',' => open.last_mut().into_iter().for_each(|count| *count += 1),
            b'}' => choices = choices.saturating_mul(open.pop().unwrap_or(1)),
            _ => {}
        }
    }
    if open.into_iter().fold(choices, usize::saturating_mul) > MAX_CHOICES {
        return Err(format!("`{pattern}`: its braces make more than {MAX_CHOICES} patterns"));
    }
    Ok(())
}

/// From after a `[`. A `]` that comes first is one of its characters.
fn skip_class(bytes: &mut Bytes) {
    let mut next = bytes.next();
    if matches!(next, Some(b'!' | b'^')) {
        next = bytes.next();
    }
    while let Some(byte) = next {
        if byte == b'\\' {
            bytes.next();
        }
        next = bytes.next().filter(|byte| *byte != b']');
    }
}

impl AsRef<str> for Glob {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Deref for Glob {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
