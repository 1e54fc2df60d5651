//! What the targets share: a made-up machine, the promises about actions, and a mutator.
//!
//! The commands are data. Nothing here runs one.

use hookcage_actions::{Actions, Entry, Machine, Name, Operation, Surroundings};
use hookcage_contract::{Action, FileKind, Input, Path, TextId};

/// The home directory.
pub const HOME: &str = "/home/dev";

/// The project's root.
pub const PROJECT: &str = "/home/dev/app";

/// Each path, and what a link leads to. One that has others below it is a folder.
const FILES: [(&str, Option<&str>); 12] = [
    ("/home", None),
    ("/home/dev", None),
    ("/home/dev/.ssh", None),
    ("/home/dev/.ssh/id_rsa", None),
    ("/home/dev/app", None),
    ("/home/dev/app/.env", None),
    ("/home/dev/app/README.md", None),
    ("/home/dev/app/src", None),
    ("/home/dev/app/src/é.rs", None),
    ("/home/dev/app/up", Some("..")),
    ("/home/dev/app/far", Some("/x/y")),
    ("/home/dev/app/loop", Some("loop")),
];

struct MadeUp;

fn names_in(folder: &str) -> impl Iterator<Item = &'static str> {
    let folder = folder.trim_end_matches('/');
    let parted = FILES.iter().filter_map(|(path, _)| path.rsplit_once('/'));
    parted.filter(move |(parent, _)| *parent == folder).map(|(_, name)| name)
}

impl Machine for MadeUp {
    fn entry(&self, path: &str) -> Entry {
        match FILES.iter().find(|(known, _)| *known == path) {
            None => Entry::Plain(FileKind::Missing),
            Some((_, Some(target))) => Entry::Link(String::from(*target)),
            Some(_) if names_in(path).next().is_some() => Entry::Plain(FileKind::Directory),
            Some(_) => Entry::Plain(FileKind::File),
        }
    }

    fn list(&self, folder: &str) -> Vec<Name> {
        let is_folder = |name| names_in(&format!("{folder}{name}")).next().is_some();
        names_in(folder)
            .map(|name| Name { name: name.into(), is_folder: is_folder(name) })
            .collect()
    }
}

/// Derives actions, and panics unless their paths are clean and their indices lead somewhere.
pub fn derive(operations: Vec<Operation>, cwd: &str) -> Vec<Action> {
    let around = Surroundings { machine: &MadeUp, home: HOME, project: Some(PROJECT), cwd };
    let Actions { list, texts, causes, command, successes } = Actions::derive(operations, around);
    let is_run = |index: u32| matches!(list.get(index as usize), Some(Action::Run(_)));
    let is_text = |id: TextId| (id as usize) < texts.len();
    assert!(command.is_none_or(is_text));
    assert!(successes.before(None).iter().all(|run| is_run(*run)));
    for (index, action) in (0..).zip(&list) {
        let is_earlier_run = |run: u32| run < index && is_run(run);
        let cause = causes.get(index as usize).copied().flatten();
        assert!(cause.is_none_or(is_earlier_run), "{action:?} is caused by {cause:?}");
        let holds = match action {
            Action::Run(run) => {
                let has_input = match &run.input {
                    Input::Pipe(run) => is_earlier_run(*run),
                    Input::File(path) => is_clean(path),
                    Input::Text(id) => is_text(*id),
                    Input::Inherited | Input::Unknown => true,
                };
                has_input && run.directory.as_ref().is_none_or(|folder| folder.starts_with('/'))
            }
            Action::Read(read) => is_clean(&read.path) && read.copies.iter().all(is_clean),
            Action::Write(write) => {
                let mut ids = write.new_text.into_iter().chain(write.old_text);
                is_clean(&write.path) && write.source.iter().all(is_clean) && ids.all(is_text)
            }
            Action::Delete(delete) => is_clean(&delete.path),
            Action::Permissions(change) => is_clean(&change.path),
            Action::Unknown(unknown) => {
                unknown.if_unset.iter().chain(&unknown.within).all(is_clean)
            }
            _ => true,
        };
        assert!(holds, "{action:?}");
    }
    list
}

/// Whether both its forms are absolute, with no `.`, `..` or empty name.
fn is_clean(path: &Path) -> bool {
    [&path.written, &path.resolved].iter().all(|form| match form.strip_prefix('/') {
        Some("") => true,
        Some(rest) => rest.split('/').all(|name| !["", ".", ".."].contains(&name)),
        None => false,
    })
}

/// libFuzzer's own mutations and, now and then, a short stretch of the input over and over. Deep
/// nesting and slow scans need that, and libFuzzer hardly ever comes upon it.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let [turn, length, times, _] = seed.to_le_bytes().map(usize::from);
    if turn % 32 != 0 || size == 0 || size >= max_size {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let start = (seed >> 20) as usize % size;
    let end = size.min(start + 1 + length % 16);
    let added = ((max_size - size) >> (times % 6)) / (end - start) * (end - start);
    data.copy_within(end..size, end + added);
    for at in end..end + added {
        data[at] = data[at - (end - start)];
    }
    size + added
}
