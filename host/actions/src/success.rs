//! Which programs are known to have succeeded, and by when.

use std::ops::Range;

/// What exit statuses prove in one call. Programs are the indices of their `run` actions.
#[derive(Debug, Default)]
pub struct Successes {
    /// A program, and actions that happen only if it has succeeded.
    pub(crate) guards: Vec<(u32, Range<usize>)>,
    /// The programs that have succeeded if the latest command has. In the end that is the whole call.
    pub latest: Vec<u32>,
}

/// Programs, each with the first action that it guards.
pub(crate) type Open = Vec<(u32, usize)>;

impl Successes {
    /// How much there is to search.
    pub fn count(&self) -> usize {
        self.guards.len() + self.latest.len()
    }

    /// The programs that have succeeded if an action happens or, with none, if the call has.
    pub fn before(&self, action: Option<u32>) -> Vec<u32> {
        let Some(action) = action else { return self.latest.clone() };
        let guarding = self.guards.iter().filter(|(_, range)| range.contains(&(action as usize)));
        guarding.map(|(run, _)| *run).collect()
    }
}

impl crate::Actions {
    /// What follows from here on happens only if the latest command has succeeded.
    pub(crate) fn open_guard(&self) -> Open {
        self.successes.latest.iter().map(|run| (*run, self.list.len())).collect()
    }

    /// Ends that, and gives the programs.
    pub(crate) fn close_guard(&mut self, open: Open) -> Vec<u32> {
        let ranges = open.iter().map(|(run, start)| (*run, *start..self.list.len()));
        self.successes.guards.extend(ranges.filter(|(_, range)| !range.is_empty()));
        open.into_iter().map(|(run, _)| run).collect()
    }
}
