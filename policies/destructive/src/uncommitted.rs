//! Deletes inside the project that take changes which git has no copy of.

use hookcage_sdk::{
    Action, Event, Extent, File, Finding, Subject, Unresolved, Write, WriteMode, file_name,
    is_rebuilt, wildcard,
};

use crate::zones::Zone;

/// A folder or file, the glob of the names that go from it, and the index of the action.
type Sweep<'a> = (File<'a>, &'a str, u32);

fn sweep<'a>(event: &Event, action: Action<'a>, has_pattern: bool) -> Option<Sweep<'a>> {
    match action {
        Action::Delete(delete) if delete.moved => {
            let is_lost = |write: Write| {
                write.source().is_some_and(|source| source.written() == delete.written())
                    && write.is_scratch()
            };
            (has_pattern && delete.is_dir() && event.writes().any(is_lost)).then_some((
                *delete,
                "*",
                delete.index(),
            ))
        }
        // One file that is named is meant to go.
        Action::Delete(delete) => {
            let is_many = if delete.is_dir() {
                delete.extent != Extent::Entry
            } else {
                has_pattern && delete.exists()
            };
            is_many.then_some((*delete, "*", delete.index()))
        }
        Action::Write(write) if write.mode() == WriteMode::Truncate && write.exists() => {
            Some((*write, "*", write.index()))
        }
        // This is how `find -name` comes out.
        Action::Unknown(unknown) if unknown.what == Unresolved::DeleteTarget => {
            let all_but_some = unknown.text.ends_with("!(…)").then_some("?*");
            let names = all_but_some.or_else(|| Some(unknown.text.rsplit_once("/…/")?.1))?;
            (!is_rebuilt(names)).then_some((unknown.within?, names, unknown.index()))
        }
        _ => None,
    }
}

pub fn judge(event: &Event) -> Vec<Finding> {
    let has_pattern = event.runs().any(|run| {
        ["rm", "mv"].contains(&run.program())
            && run.args().iter().any(|word| word.text.contains('*'))
    });
    let is_work = |(folder, names, _): &Sweep| match Zone::of(event, folder) {
        Zone::Project => *names != "*",
        zone => zone == Zone::InProject,
    };
    let sweeps = Vec::from_iter(
        event.actions().filter_map(|action| sweep(event, action, has_pattern)).filter(is_work),
    );
    if sweeps.is_empty() {
        return Vec::new();
    }
    let folders = Vec::from_iter(sweeps.iter().map(|(folder, ..)| folder.written().to_owned()));
    let modified = event.facts().git_modified(&folders);
    let judge = |(folder, names, index): &Sweep| {
        let is_taken = |path: &&String| {
            folder.rest_of(path).is_some_and(|rest| wildcard(names, file_name(rest)))
        };
        let file = event.shorten(modified.iter().find(is_taken)?);
        let reason = format!(
            "this would lose {file}, whose changes are not committed. Commit or stash them first."
        );
        Some(Finding::ask("uncommitted", reason).about(index))
    };
    sweeps.iter().filter_map(judge).collect()
}
