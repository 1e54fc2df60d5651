//! Which files the policy looks at.

use hookcage_matching::Anchors;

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

/// The files whose writes are judged. The `read:` capability in `lib.rs` must cover each.
pub const FILES: &[(&str, Kind)] = &[
    ("package.json", Manifest(Package)),
    ("deno.json", Manifest(Deno)),
    ("pyproject.toml", Manifest(Pyproject)),
    ("Pipfile", Manifest(Pipfile)),
    ("Cargo.toml", Manifest(Cargo)),
    ("go.mod", Manifest(GoMod)),
    ("{requirements*,*requirements}.{txt,in}", Manifest(Requirements)),
    ("**/requirements/*.{txt,in}", Manifest(Requirements)),
    ("*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", Source(JavaScript)),
    ("*.{vue,svelte}", Source(Component)),
    ("*.{py,pyi}", Source(Python)),
    ("*.rs", Source(Rust)),
    ("*.go", Source(Go)),
];

impl Kind {
    pub fn of(path: &str) -> Option<Self> {
        let anywhere = Anchors { home: [""; 2], project: None };
        FILES.iter().find(|(glob, _)| anywhere.matches(glob, path)).map(|(_, kind)| *kind)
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
