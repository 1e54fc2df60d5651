//! The packages that a call's writes would add to a manifest or import into a source file.

mod scripts;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hookcage_sdk::{Action, Write, WriteMode, listed};

use crate::dependency::{Dependency, Role};
use crate::files::Kind;
use crate::imports::Language;
use crate::project::{Project, SEARCH_FUEL, decode, parent};
use crate::verdict::Addition;
use scripts::Hint;
pub use scripts::assigned;

/// How much is read of a file that is too large to scan. Imports are near the start.
const HEAD: usize = 16 * 1024;
/// The most bytes to each side of an edit that are read as its line.
const MARGIN: usize = 256;

/// The most matches of a replacement that are tried out.
const MOST_REPEATS: usize = 1000;

/// What a hint costs at least. Each is tried on every file that its program writes.
const HINT_FUEL: usize = 10_000;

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
    let (mut places, mut written) = (BTreeMap::new(), BTreeMap::new());
    let (mut runs, mut hints) = (Vec::new(), Rc::<[Hint]>::default());
    for action in project.event.actions() {
        match action {
            Action::Run(run) => runs.push(run),
            Action::Write(write) => {
                written.insert(write.resolved(), 0);
                let kind = write.forms().find_map(Kind::of).filter(|kind| match kind {
                    Kind::Manifest(_) => project.settings.minds(kind.ecosystem()),
                    Kind::Source(_) => project.settings.bans_in(kind.ecosystem()),
                });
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
                    write.source().is_some_and(|source| !written.contains_key(source.resolved()));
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
    pub fn additions(&self, project: &mut Project) -> Addition {
        let file = &self.first;
        let bytes =
            if file.exists() && !file.is_unseen() { project.read(file.written()) } else { None };
        let is_unread = file.exists() && bytes.is_none();
        let bytes = bytes.unwrap_or_default();
        let exact = if is_unread { None } else { self.exactly(project, &bytes) };
        let mut dependencies = exact.unwrap_or_else(|| self.roughly(project, &bytes));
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

    /// Compares the whole file before and after, if both are known and there is fuel for it.
    fn exactly(&self, project: &mut Project, bytes: &[u8]) -> Option<Vec<Dependency>> {
        let source = self.writes.last()?.0.source();
        let mut given = 0;
        for (write, _) in &self.writes {
            match (write.new_text(), write.source()) {
                (Some(text), _) => given += text.len(),
                (_, Some(source)) if !source.exists() => {}
                // To move or copy one of the project's own files adds nothing to the project.
                (_, Some(source))
                    if self.writes.len() == 1
                        && Kind::of(source.written()) == Some(self.kind)
                        && project.event.project().is_some_and(|root| source.is_within(&root)) =>
                {
                    return Some(Vec::new());
                }
                (_, Some(source)) => {
                    let copied = project.read(source.written())?;
                    project.afford_parse(self.kind, &copied, 1).then_some(())?;
                }
                _ if write.mode() == WriteMode::Truncate => {}
                _ => return None,
            }
        }
        project.earn(given);
        if !project.afford_parse(self.kind, bytes, 2)
            || !project.afford(bytes.len(), 2 * SEARCH_FUEL * self.writes.len())
        {
            return None;
        }
        let after = source.and_then(|source| source.text_after().filter(|text| !text.is_empty()));
        let after = self.suspects(project, self.read(&after.or_else(|| self.first.text_after())?));
        if after.is_empty() {
            return Some(after);
        }
        Some(added(after, &self.read(&self.first.text()?)))
    }

    /// Compares each piece that goes in with the piece that goes out.
    fn roughly(&self, project: &mut Project, bytes: &[u8]) -> Vec<Dependency> {
        let mut found = Vec::new();
        for (write, hints) in &self.writes {
            let Some(new) = write.new_text() else {
                for hint in hints.iter() {
                    if !project.afford(1, HINT_FUEL) {
                        break;
                    }
                    match (hint, self.kind) {
                        (Hint::Swap(old, new), _) => {
                            found.extend(self.swapped(project, bytes, old, new))
                        }
                        (Hint::Code(code), Kind::Manifest(_)) => {
                            found.extend(assigned(code, self.kind.ecosystem()));
                        }
                        (Hint::Hunk(path, old, new), _) if write.written().ends_with(path) => {
                            found.extend(self.swapped(project, bytes, old, new));
                        }
                        _ => {}
                    }
                }
                continue;
            };
            let [old, new] =
                [write.old_text().unwrap_or_default(), new].map(|text| decode(text.as_bytes()));
            found.extend(match write.mode() {
                WriteMode::Replace => self.read(&new),
                _ => self.swapped(project, bytes, &old, &new),
            });
        }
        let mut found = self.suspects(project, found);
        if found.is_empty() {
            return found;
        }
        if project.afford_parse(self.kind, bytes, 1) {
            return added(found, &self.read(&decode(bytes)));
        }

        found = found.into_iter().map(Dependency::merely_used).collect();
        let head = &bytes[..bytes.len().min(HEAD)];
        let head = if project.afford_parse(self.kind, head, 1) { head } else { &[] };
        added(found, &self.read(&decode(head)))
    }

    /// What one text adds in place of another, read in its surroundings if it can be found.
    fn swapped(
        &self,
        project: &mut Project,
        bytes: &[u8],
        old: &str,
        new: &str,
    ) -> Vec<Dependency> {
        let at = (!old.is_empty() && project.afford(bytes.len(), SEARCH_FUEL))
            .then(|| str::from_utf8(bytes).ok()?.find(old))
            .flatten();
        if at.is_some() && project.afford_parse(self.kind, bytes, 2) {
            let before = decode(bytes);
            let repeats = before.matches(old).count().saturating_sub(1);
            if project.afford_parse(self.kind, new.as_bytes(), repeats.min(MOST_REPEATS)) {
                let after = before.replacen(old, new, MOST_REPEATS);
                let found = added(self.read(&after), &self.read(&before));
                return found.into_iter().map(Dependency::merely_used).collect();
            }
        }
        let Some(at) = at else { return added(self.read_scrap(new), &self.read_scrap(old)) };
        let is_in_line = |byte: &&u8| **byte != b'\n';
        let rest = &bytes[at + old.len()..];
        let rest = decode(&rest[..rest.iter().take(MARGIN).take_while(is_in_line).count()]);
        let from_start = project.afford_parse(self.kind, &bytes[..at], 2);
        let line = at - bytes[..at].iter().rev().take(MARGIN).take_while(is_in_line).count();
        let lead = decode(&bytes[if from_start { 0 } else { line }..at]);
        let [before, after] = [old, new].map(|text| {
            let text = [&lead, text, &rest].concat();
            if from_start { self.read(&text) } else { self.read_scrap(&text) }
        });
        added(after, &before).into_iter().map(Dependency::merely_used).collect()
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
    let mut had = BTreeSet::new();
    for dependency in before.iter().filter(|dependency| dependency.role != Role::Local) {
        had.insert(dependency.key.clone());
    }
    after.retain(|dependency| !had.contains(&dependency.key));
    after
}
