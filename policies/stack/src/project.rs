//! What the project has already.

use std::collections::HashSet;

use hookcage_sdk::{Event, listed};

use crate::dependency::{Dependency, Ecosystem, Role};
use crate::files::Kind;
use crate::imports::modules_of;
use crate::manifests::{Format, includes};
use crate::settings::Settings;

/// The manifests to look for in a folder.
const MANIFESTS: &[(Format, &str)] = &[
    (Format::Package, "package.json"),
    (Format::Deno, "deno.json"),
    (Format::Pyproject, "pyproject.toml"),
    (Format::Pipfile, "Pipfile"),
    (Format::Requirements, REQUIREMENTS),
    (Format::Cargo, "Cargo.toml"),
    (Format::GoMod, "go.mod"),
];
const REQUIREMENTS: &str = "requirements.txt requirements.in requirements-dev.txt \
    requirements_dev.txt dev-requirements.txt requirements-test.txt requirements_test.txt \
    test-requirements.txt requirements-docs.txt docs/requirements.txt requirements/base.txt \
    requirements/dev.txt requirements/local.txt requirements/test.txt requirements/prod.txt \
    requirements/production.txt";

/// The most new packages of one action that are looked for among a workspace's members.
const MOST_MEMBERS: usize = 40;

/// Where workspaces usually keep their members.
const MEMBER_FOLDERS: &str = ". packages apps crates libs services";

/// What a Python environment starts with.
const BOOTSTRAP: &str = "pip setuptools wheel";

pub struct Project<'a> {
    pub event: &'a Event,
    pub settings: &'a Settings,
}

impl Project<'_> {
    /// Whether a file is one of the project's manifests, whose changes are judged as they are made.
    pub fn owns(&self, path: &str) -> bool {
        matches!(Kind::of(path), Some(Kind::Manifest(_))) && !self.event.is_scratch(path)
    }

    /// What a requirements file and those that it includes will list when the call reads them.
    pub fn requirements(&self, path: &str) -> Vec<Dependency> {
        let (mut paths, mut found) = (vec![path.to_owned()], Vec::new());
        let mut done = 0;
        while let Some(path) = paths.get(done).cloned() {
            done += 1;
            let written = self.event.writes().find(|write| write.written() == path);
            let text = written.and_then(|write| write.text_after());
            let text = text.or_else(|| self.event.read_text(&path).ok()).unwrap_or_default();
            found.extend(Format::Requirements.dependencies(&text));
            for included in includes(&text).map(|name| join(parent(&path), name)) {
                if paths.len() < 16 && !paths.contains(&included) {
                    paths.push(included);
                }
            }
        }
        found
    }

    /// Leaves only `banned` to apply to what the manifests of a folder, of the folders above it or
    /// of some members of its workspace have, and to the workspace's own packages.
    pub fn excuse_known(&self, found: &mut [Dependency], folder: &str, members: &[&str]) {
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
            folders.push(join(folder, member));
            folders.extend(homes(root, member));
        }
        let mut known = HashSet::new();
        for folder in &folders {
            for dependency in self.declared(ecosystem, folder) {
                known.insert(String::from(ecosystem.unversioned(&dependency.key)));
            }
        }
        let mut searches = 0..MOST_MEMBERS;
        for dependency in found.iter_mut().filter(|dependency| is_open(dependency)) {
            if dependency.keys().any(|key| known.contains(key))
                || ecosystem == Ecosystem::Python && listed(BOOTSTRAP, &dependency.key)
                || searches.next().is_some() && self.is_member(root, dependency)
            {
                dependency.role = Role::Used;
            }
        }
    }

    /// Whether Python would find a module of the project's own under this package's name.
    pub fn shadows(&self, folder: &str, package: &str) -> bool {
        let is_there =
            |module, end| self.event.read_file(&format!("{folder}/{module}{end}")).is_ok();
        modules_of(package)
            .any(|module| is_there(module, ".py") || is_there(module, "/__init__.py"))
    }

    /// npm and Cargo take a member of the workspace by its bare name.
    fn is_member(&self, root: &str, wanted: &Dependency) -> bool {
        let is_it = |own: &Dependency| own.role == Role::Local && own.key == wanted.key;
        matches!(wanted.ecosystem, Ecosystem::Npm | Ecosystem::Cargo)
            && homes(root, &wanted.name)
                .any(|home| self.declared(wanted.ecosystem, &home).iter().any(is_it))
    }

    fn declared(&self, ecosystem: Ecosystem, folder: &str) -> Vec<Dependency> {
        let mut found = Vec::new();
        for (format, names) in
            MANIFESTS.iter().filter(|(format, _)| format.ecosystem() == ecosystem)
        {
            let texts =
                names.split(' ').flat_map(|name| self.event.read_text(&format!("{folder}/{name}")));
            texts.for_each(|text| found.extend(format.dependencies(&text)));
        }
        found
    }
}

/// The folders that a member of this name may be in.
fn homes(root: &str, member: &str) -> impl Iterator<Item = String> {
    let name = member.trim_matches('.').rsplit('/').next().unwrap_or(member);
    MEMBER_FOLDERS.split(' ').map(move |folder| join(root, &format!("{folder}/{name}")))
}

pub fn join(folder: &str, path: &str) -> String {
    let start = if path.starts_with('/') { "" } else { folder };
    path_clean::clean(format!("{start}/{path}")).to_string_lossy().into()
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
