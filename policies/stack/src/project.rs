//! What the project has already, read with an eye on the sandbox's fuel.

use std::collections::BTreeSet;

use hookcage_sdk::{Event, listed};

use crate::dependency::{Dependency, Ecosystem, Role};
use crate::files::Kind;
use crate::imports::modules_of;
use crate::manifests::{Format, includes};
use crate::settings::Settings;

/// The part of a call's first 100 million fuel that may go to files on disk, which earn none.
const FUEL_FOR_FILES: usize = 70_000_000;
/// What it costs to ask for a file, to scan a byte of the densest code, to search or copy a byte,
/// and to judge an entry of a manifest.
const READ_FUEL: usize = 20_000;
const SCAN_FUEL: usize = 300;
pub const SEARCH_FUEL: usize = 15;
const ENTRY_FUEL: usize = 14_000;
/// The part of the sandbox's 1,000 fuel for a byte of the call that may go to files on disk.
const EARNED_FUEL: usize = 300;

/// The manifests to look for in a folder, by ecosystem.
const MANIFESTS: [&str; 4] = [
    "package.json deno.json",
    "pyproject.toml Pipfile requirements.txt requirements.in requirements-dev.txt \
    requirements_dev.txt dev-requirements.txt requirements-test.txt requirements_test.txt \
    test-requirements.txt requirements-docs.txt docs/requirements.txt requirements/base.txt \
    requirements/dev.txt requirements/local.txt requirements/test.txt requirements/prod.txt \
    requirements/production.txt",
    "Cargo.toml",
    "go.mod",
];

/// Where workspaces usually keep their members.
const MEMBER_FOLDERS: &str = ". packages apps crates libs services";

/// What a Python environment starts with.
const BOOTSTRAP: &str = "pip setuptools wheel";

pub struct Project<'a> {
    pub event: &'a Event,
    pub settings: &'a Settings,
    fuel: usize,
    /// The manifests that have been looked for, and what they declare.
    seen: Vec<(String, Vec<Dependency>)>,
}

impl<'a> Project<'a> {
    pub fn new(event: &'a Event, settings: &'a Settings) -> Self {
        Self { event, settings, fuel: FUEL_FOR_FILES, seen: Vec::new() }
    }

    /// Sets fuel aside for some bytes, if that much is left.
    pub fn afford(&mut self, bytes: usize, each: usize) -> bool {
        self.fuel.checked_sub(bytes.saturating_mul(each)).map(|left| self.fuel = left).is_some()
    }

    /// Sets fuel aside for parsing a file some times, if that much is left.
    pub fn afford_parse(&mut self, kind: Kind, bytes: &[u8], times: usize) -> bool {
        let (size, each) = (bytes.len(), times * SCAN_FUEL);
        match kind {
            Kind::Source(_) => self.afford(size, each),
            Kind::Manifest(format) => {
                let each = if format == Format::Requirements { each / 3 } else { each / 2 };
                if size.saturating_mul(each) > self.fuel {
                    return false;
                }
                // An indented line of a requirements file is a hash or a comment.
                let starts_entry = |pair: &&[u8]| {
                    pair[0] == b',' && pair[1] != b'\n'
                        || pair[0] == b'\n' && (format != Format::Requirements || pair[1] != b' ')
                };
                let entries = bytes.windows(2).filter(starts_entry).count();
                self.afford(size, 2 * SEARCH_FUEL)
                    && self.afford(
                        1,
                        (size * each).saturating_add(entries.saturating_mul(times * ENTRY_FUEL)),
                    )
            }
        }
    }

    /// Counts the fuel that the sandbox gives for text in the call itself.
    pub fn earn(&mut self, bytes: usize) {
        self.fuel = self.fuel.saturating_add(bytes.saturating_mul(EARNED_FUEL));
    }

    pub fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        let bytes = self.afford(1, READ_FUEL).then(|| self.event.read_file(path).ok())??;
        self.fuel = self.fuel.saturating_sub(bytes.len());
        Some(bytes)
    }

    pub fn join(&self, folder: &str, path: &str) -> String {
        let start = if path.starts_with('/') { "" } else { folder };
        let mut joined = String::new();
        for part in start.split('/').chain(path.split('/')) {
            match part {
                "" | "." => {}
                ".." => joined.truncate(parent(&joined).len()),
                _ => joined.extend(["/", part]),
            }
        }
        joined
    }

    /// Whether a file is one of the project's manifests, whose changes are judged as they are made.
    pub fn owns(&self, path: &str) -> bool {
        matches!(Kind::of(path), Some(Kind::Manifest(_))) && !self.event.is_scratch(path)
    }

    /// What a requirements file and those that it includes will list when the call reads them.
    pub fn requirements(&mut self, path: &str) -> Vec<Dependency> {
        let (mut paths, mut found) = (vec![path.to_owned()], Vec::new());
        let mut done = 0;
        while let Some(path) = paths.get(done).cloned() {
            done += 1;
            let written = self.event.writes().find(|write| write.written() == path);
            let text = written
                .and_then(|write| write.text_after())
                .or_else(|| self.text(&path, Format::Requirements));
            let text = text.unwrap_or_default();
            found.extend(Format::Requirements.dependencies(&text));
            for included in includes(&text).take(16).map(|name| self.join(parent(&path), name)) {
                if paths.len() < 16 && !paths.contains(&included) {
                    paths.push(included);
                }
            }
        }
        found
    }

    /// Leaves only `banned` to apply to what the manifests of a folder, of the folders above it or
    /// of some members of its workspace have, and to the workspace's own packages.
    pub fn excuse_known(&mut self, found: &mut [Dependency], folder: &str, members: &[&str]) {
        let is_open = |dependency: &Dependency| dependency.role == Role::Required;
        let first = found.iter().find(|dependency| is_open(dependency));
        let Some(ecosystem) = first.map(|dependency| dependency.ecosystem) else { return };
        if !self.settings.minds_new_in(ecosystem) {
            return;
        }
        let root = self.event.project().filter(|root| root.rest_of(folder).is_some());
        let root = root.map_or(folder, |root| root.written());
        let above = std::iter::successors(Some(folder), |path| {
            (path.len() > root.len()).then(|| parent(path))
        });
        let mut folders = Vec::from_iter(above.map(String::from));
        for member in members {
            folders.push(self.join(folder, member));
            folders.extend(self.homes(root, member));
        }
        let mut known = BTreeSet::new();
        for folder in &folders {
            for dependency in self.declared(ecosystem, folder) {
                known.insert(String::from(ecosystem.unversioned(&dependency.key)));
            }
        }
        for dependency in found.iter_mut().filter(|dependency| is_open(dependency)) {
            if dependency.keys().any(|key| known.contains(key))
                || ecosystem == Ecosystem::Python && listed(BOOTSTRAP, &dependency.key)
                || self.is_member(root, dependency)
            {
                dependency.role = Role::Used;
            }
        }
    }

    /// Whether Python would find a module of the project's own under this package's name.
    pub fn shadows(&mut self, folder: &str, package: &str) -> bool {
        modules_of(package).any(|module| {
            [".py", "/__init__.py"]
                .iter()
                .any(|end| self.read(&format!("{folder}/{module}{end}")).is_some())
        })
    }

    /// The folders that a member of this name may be in.
    fn homes(&self, root: &str, member: &str) -> Vec<String> {
        let name = member.trim_matches('.').rsplit('/').next().unwrap_or(member);
        MEMBER_FOLDERS
            .split(' ')
            .map(|folder| self.join(root, &format!("{folder}/{name}")))
            .collect()
    }

    /// npm and Cargo take a member of the workspace by its bare name.
    fn is_member(&mut self, root: &str, wanted: &Dependency) -> bool {
        let is_it = |own: &Dependency| own.role == Role::Local && own.key == wanted.key;
        matches!(wanted.ecosystem, Ecosystem::Npm | Ecosystem::Cargo)
            && self.seen.len() < 500
            && self
                .homes(root, &wanted.name)
                .iter()
                .any(|home| self.declared(wanted.ecosystem, home).iter().any(is_it))
    }

    fn declared(&mut self, ecosystem: Ecosystem, folder: &str) -> Vec<Dependency> {
        let mut found = Vec::new();
        for name in MANIFESTS[ecosystem as usize].split(' ') {
            let path = format!("{folder}/{name}");
            if let Some((_, dependencies)) = self.seen.iter().find(|(seen, _)| *seen == path) {
                // A call with many commands looks at the same manifest many times.
                if let Some(left) = self.fuel.checked_sub(dependencies.len() * ENTRY_FUEL / 2) {
                    self.fuel = left;
                    found.extend_from_slice(dependencies);
                }
            } else if let Some(Kind::Manifest(format)) = Kind::of(&path) {
                let text = self.text(&path, format);
                let dependencies = text.map(|text| format.dependencies(&text)).unwrap_or_default();
                found.extend_from_slice(&dependencies);
                self.seen.push((path, dependencies));
            }
        }
        found
    }

    fn text(&mut self, path: &str, format: Format) -> Option<String> {
        let bytes = self.read(path)?;
        self.afford_parse(Kind::Manifest(format), &bytes, 1).then(|| decode(&bytes))
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Bytes as the SDK's `text` gives them.
pub fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
