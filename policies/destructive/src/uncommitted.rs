//! Deletes inside the project that take changes which git has no copy of.

use hookcage_sdk::{Action, Event, Extent, File, Finding, Subject, Unresolved, wildcard};

use crate::zones::{Zone, is_disposable_name};

/// A folder, the glob of the names that go from it, and the index of the action.
type Sweep<'a> = (File<'a>, &'a str, u32);

fn sweep(action: Action<'_>) -> Option<Sweep<'_>> {
    match action {
        Action::Delete(delete)
            if delete.is_dir() && delete.extent != Extent::Entry && !delete.moved =>
        {
            Some((*delete, "*", delete.index()))
        }
        // This is how `find -name` comes out.
        Action::Unknown(unknown) if unknown.what == Unresolved::DeleteTarget => {
            let (_, names) = unknown.text.rsplit_once("/…/")?;
            (!is_disposable_name(names)).then_some((unknown.within?, names, unknown.index()))
        }
        _ => None,
    }
}

pub fn judge(event: &Event) -> Vec<Finding> {
    let is_work = |(folder, names, _): &Sweep| match Zone::of(event, folder) {
        Zone::Project => *names != "*",
        zone => zone == Zone::InProject,
    };
    let sweeps = Vec::from_iter(event.actions().filter_map(sweep).filter(is_work));
    if sweeps.is_empty() {
        return Vec::new();
    }
    let folders = Vec::from_iter(sweeps.iter().map(|(folder, ..)| folder.written().to_owned()));
    let modified = event.facts().git_modified(&folders);
    let judge = |(folder, names, index): &Sweep| {
        let is_taken = |path: &&String| {
            folder
                .rest_of(path)
                .is_some_and(|rest| wildcard(names, rest.rsplit('/').next().unwrap_or(rest)))
        };
        let file = event.shorten(modified.iter().find(is_taken)?);
        let reason = format!(
            "this would delete {file}, whose changes are not committed. Commit or stash them first."
        );
        Some(Finding { action: Some(*index), ..Finding::ask("uncommitted", reason) })
    };
    sweeps.iter().filter_map(judge).collect()
}
