//! Which files the policy looks at.

use crate::dependency::Ecosystem;
use crate::imports::Language::{self, Component, Go, JavaScript, Python, Rust};
use crate::manifests::Format::{
    self, Cargo, Deno, GoMod, Package, Pipfile, Pyproject, Requirements,
};
use Kind::{Manifest, Source};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Manifest(Format),
    Source(Language),
}

/// The globs of all files whose writes are judged. A name has at most one `*`.
/// The `read:` capability in `lib.rs` must cover each.
pub const FILES: &[(&str, Kind)] = &[
    ("package.json", Manifest(Package)),
    ("deno.json", Manifest(Deno)),
    ("pyproject.toml", Manifest(Pyproject)),
    ("Pipfile", Manifest(Pipfile)),
    ("Cargo.toml", Manifest(Cargo)),
    ("go.mod", Manifest(GoMod)),
    ("requirements*.txt", Manifest(Requirements)),
    ("requirements*.in", Manifest(Requirements)),
    ("*requirements.txt", Manifest(Requirements)),
    ("*requirements.in", Manifest(Requirements)),
    ("**/requirements/*.txt", Manifest(Requirements)),
    ("**/requirements/*.in", Manifest(Requirements)),
    ("*.js", Source(JavaScript)),
    ("*.jsx", Source(JavaScript)),
    ("*.mjs", Source(JavaScript)),
    ("*.cjs", Source(JavaScript)),
    ("*.ts", Source(JavaScript)),
    ("*.tsx", Source(JavaScript)),
    ("*.mts", Source(JavaScript)),
    ("*.cts", Source(JavaScript)),
    ("*.vue", Source(Component)),
    ("*.svelte", Source(Component)),
    ("*.py", Source(Python)),
    ("*.pyi", Source(Python)),
    ("*.rs", Source(Rust)),
    ("*.go", Source(Go)),
];

impl Kind {
    pub fn of(path: &str) -> Option<Self> {
        let mut parts = path.rsplit('/');
        let (name, parent) = (parts.next()?, parts.next().unwrap_or_default());
        let fits = |glob: &str| match glob.strip_prefix("**/").and_then(|rest| rest.split_once('/'))
        {
            Some((folder, glob)) => folder == parent && matches(glob, name),
            None => matches(glob, name),
        };
        FILES.iter().find(|(glob, _)| fits(glob)).map(|(_, kind)| *kind)
    }

    pub fn ecosystem(self) -> Ecosystem {
        match self {
            Manifest(Package | Deno) | Source(JavaScript | Component) => Ecosystem::Npm,
            Manifest(Pyproject | Pipfile | Requirements) | Source(Python) => Ecosystem::Python,
            Manifest(Cargo) | Source(Rust) => Ecosystem::Cargo,
            Manifest(GoMod) | Source(Go) => Ecosystem::Go,
        }
    }
}

/// `File::matches` copies the path for each glob, which is too dear for a call that writes thousands.
fn matches(glob: &str, name: &str) -> bool {
    let (glob, name) = (glob.as_bytes(), name.as_bytes());
    let Some(star) = glob.iter().position(|byte| *byte == b'*') else {
        return glob.eq_ignore_ascii_case(name);
    };
    let (start, end) = (&glob[..star], &glob[star + 1..]);
    name.len() >= start.len() + end.len()
        && name[name.len() - end.len()..].eq_ignore_ascii_case(end)
        && name[..star].eq_ignore_ascii_case(start)
}
