//! The packages that a call's writes would add to a manifest or import into a source file.

mod scripts;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use hookcage_sdk::{Action, Write, WriteMode, listed};

use crate::dependency::{Dependency, Role};
use crate::files::Kind;
use crate::imports::Language;
use crate::project::{Project, parent};
use crate::verdict::Addition;
use scripts::Hint;
pub use scripts::assigned;

/// Folders of other people's code.
const INSTALLED: &str = "node_modules site-packages";

/// A file, and each write to it with what its program's arguments say.
pub struct Change<'a> {
    pub first: Write<'a>,
    kind: Kind,
    writes: Vec<(Write<'a>, Rc<[Hint]>)>,
}

/// The files worth judging.
pub fn changes<'a>(project: &Project<'a>) -> Vec<Change<'a>> {
    let mut changes: Vec<Change> = Vec::new();
    let (mut places, mut written) = (HashMap::new(), HashSet::new());
    let (mut runs, mut hints) = (Vec::new(), Rc::<[Hint]>::default());
    for action in project.event.actions() {
        match action {
            Action::Run(run) => runs.push(run),
            Action::Write(write) => {
                written.insert(write.resolved());
                let kind = write
                    .forms()
                    .find_map(Kind::of)
                    .filter(|kind| project.settings.minds_writes_to(*kind));
                let is_installed =
                    || write.resolved().split('/').any(|part| listed(INSTALLED, part));
                let Some(kind) = kind.filter(|_| !write.is_scratch() && !is_installed()) else {
                    continue;
                };
                if let Some(latest) = runs.drain(..).rev().find_map(|run| scripts::hints(&run)) {
                    hints = latest.into();
                }
                let place = *places.entry(write.resolved()).or_insert(changes.len());
                if place == changes.len() {
                    changes.push(Change { first: write, kind, writes: Vec::new() });
                }
                let is_copy =
                    write.source().is_some_and(|source| !written.contains(source.resolved()));
                changes[place]
                    .writes
                    .push((write, if is_copy { Rc::default() } else { hints.clone() }));
            }
            _ => {}
        }
    }
    changes
}

impl Change<'_> {
    pub fn additions(&self, project: &Project) -> Addition {
        let (file, before) = (&self.first, self.first.text());
        let is_unread = before.is_none();
        let before = before.unwrap_or_default();
        let after = self.exactly(project).unwrap_or_else(|| self.roughly(&before));
        let mut dependencies = self.suspects(project, after);
        if !dependencies.is_empty() {
            dependencies = added(dependencies, &self.read(&before));
        }
        if is_unread {
            // Nothing can be called new where what the file had is not known.
            dependencies = dependencies.into_iter().map(Dependency::merely_used).collect();
        }
        let folder = parent(file.written());
        if self.kind == Kind::Source(Language::Python) {
            dependencies.retain(|dependency| !project.shadows(folder, &dependency.name));
        }
        project.excuse_known(&mut dependencies, folder, &[]);
        let place = Some(file.to_string());
        Addition { ecosystem: self.kind.ecosystem(), place, dependencies, standing: Vec::new() }
    }

    /// What the file will have, if its text is known.
    fn exactly(&self, project: &Project) -> Option<Vec<Dependency>> {
        let source = self.writes.last()?.0.source();
        // To move or copy one of the project's own files adds nothing to the project.
        if let (Some(source), Some(root), 1) = (source, project.event.project(), self.writes.len())
            && source.exists()
            && source.is_within(&root)
            && Kind::of(source.written()) == Some(self.kind)
        {
            return Some(Vec::new());
        }
        let after = source.and_then(|source| source.text_after().filter(|text| !text.is_empty()));
        Some(self.read(&after.or_else(|| self.first.text_after())?))
    }

    /// What the pieces that go in would bring, each read in its surroundings if they can be found.
    fn roughly(&self, before: &str) -> Vec<Dependency> {
        let (mut found, mut scraps, mut text) = (Vec::new(), Vec::new(), before.to_owned());
        let mut swap = |old: &str, new: &str| match !old.is_empty() && text.contains(old) {
            true => text = text.replace(old, new),
            false => scraps.extend(added(self.read_scrap(new), &self.read_scrap(old))),
        };
        for (write, hints) in &self.writes {
            match (write.new_text(), write.mode()) {
                (Some(new), WriteMode::Replace) => found.extend(self.read(&new)),
                (Some(new), _) => swap(&write.old_text().unwrap_or_default(), &new),
                (None, _) => hints.iter().for_each(|hint| match (hint, self.kind) {
                    (Hint::Swap(old, new), _) => swap(old, new),
                    (Hint::Hunk(path, old, new), _) if write.written().ends_with(path) => {
                        swap(old, new)
                    }
                    (Hint::Code(code), Kind::Manifest(_)) => {
                        found.extend(assigned(code, self.kind.ecosystem()))
                    }
                    _ => {}
                }),
            }
        }
        found.extend(scraps);
        found.extend(self.read(&text).into_iter().map(Dependency::merely_used));
        found
    }

    /// Those that some rule could object to.
    fn suspects(&self, project: &Project, mut found: Vec<Dependency>) -> Vec<Dependency> {
        let settings = project.settings;
        found.retain(|dependency| match dependency.role {
            Role::Local => false,
            Role::Required if settings.minds_new_in(dependency.ecosystem) => true,
            _ => settings.ban_on(dependency).is_some(),
        });
        found
    }

    fn read(&self, text: &str) -> Vec<Dependency> {
        match self.kind {
            Kind::Manifest(format) => format.dependencies(text),
            Kind::Source(language) => language.imports(text),
        }
    }

    fn read_scrap(&self, text: &str) -> Vec<Dependency> {
        match self.kind {
            Kind::Manifest(format) => format.dependencies_in_scrap(text),
            Kind::Source(language) => language.imports_in_scrap(text),
        }
    }
}

fn added(mut after: Vec<Dependency>, before: &[Dependency]) -> Vec<Dependency> {
    let had = before.iter().filter(|dependency| dependency.role != Role::Local);
    let had: HashSet<&str> = had.map(|dependency| &*dependency.key).collect();
    after.retain(|dependency| !had.contains(&*dependency.key));
    after
}
