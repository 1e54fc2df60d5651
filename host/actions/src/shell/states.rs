//! After a branch the shell may be in one of several states, and what follows is followed in each.

use std::collections::BTreeSet;

use super::scope::{Aspect, Scope};
use super::{Result, Shell, Stream};

/// The most states that are told apart.
const MAX_STATES: usize = 16;

impl Shell<'_> {
    pub(super) fn states(&self) -> Vec<Scope> {
        [&self.scope].into_iter().chain(&self.others).cloned().collect()
    }

    pub(super) fn states_mut(&mut self) -> impl Iterator<Item = &mut Scope> {
        [&mut self.scope].into_iter().chain(&mut self.others)
    }

    /// Carries on from these states. Those that have left count only if all have.
    pub(super) fn resume(&mut self, states: Vec<Scope>) {
        let all_left = states.iter().all(|state| state.has_left);
        let mut kept: Vec<Scope> = Vec::new();
        for state in states.into_iter().filter(|state| all_left || !state.has_left) {
            self.spend(0, kept.len() * state.weight() / 4);
            if self.bytes_left > 0 && !kept.iter().any(|other| other.is_like(&state)) {
                kept.push(state);
            }
        }
        if kept.len() > MAX_STATES {
            kept = thinned(&kept);
        }
        if !kept.is_empty() {
            self.scope = kept.remove(0);
        }
        self.others = kept;
    }

    /// Follows `body` once from each state.
    pub(super) fn in_each_state(
        &mut self,
        mut body: impl FnMut(&mut Self) -> Result<Stream>,
    ) -> Result<Stream> {
        if self.others.is_empty() {
            return body(self);
        }
        let others = std::mem::take(&mut self.others);
        let mut output = body(self)?;
        let mut ends = self.states();
        for state in others {
            self.resume(vec![state]);
            output.or(body(self)?);
            ends.extend(self.states());
        }
        self.resume(ends);
        Ok(output)
    }

    /// Follows `arm`, adds the states that it ends in to `ends`, and goes back to those before it.
    pub(super) fn branch(
        &mut self,
        ends: &mut Vec<Scope>,
        arm: impl FnOnce(&mut Self) -> Result<Stream>,
    ) -> Result<Stream> {
        let before = self.states();
        let output = arm(self);
        ends.extend(self.states());
        self.resume(before);
        output
    }

    /// Ends a turn of a loop or a call of a function, which is as far as `continue` or `return` goes.
    pub(super) fn come_back(&mut self) {
        self.states_mut().for_each(|state| state.has_left = false);
    }
}

/// Few enough states, which among them still have each directory and each value of each variable.
/// So branches that follow cannot crowd out what an earlier one has set. What has too many values
/// for that is unknown in one last state.
fn thinned(states: &[Scope]) -> Vec<Scope> {
    let names = BTreeSet::from_iter(states.iter().flat_map(Scope::variable_names));
    let aspects = [Aspect::Directory, Aspect::Arguments, Aspect::Functions].into_iter();
    let mut spreads = Vec::from_iter(
        aspects.chain(names.into_iter().map(Aspect::Variable)).map(|one| Spread::of(one, states)),
    );
    let (mut rest, mut kept) = (Vec::from_iter(0..states.len()), BTreeSet::new());
    while kept.len() < MAX_STATES - 1 {
        let worth = |state| spreads.iter().map(|spread| spread.worth(state)).sum::<usize>();
        // The first state stays the first, and wins a tie.
        let best = (0..rest.len()).rev().max_by_key(|at| (rest[*at] == 0, worth(rest[*at])));
        let state = rest.remove(best.unwrap_or_default());
        spreads.retain_mut(|spread| spread.cover(state));
        kept.insert(state);
    }
    let mut last = states[rest[0]].clone();
    spreads.iter().for_each(|spread| last.forget(spread.aspect));
    kept.into_iter().map(|state| states[state].clone()).chain([last]).collect()
}

/// The values that one aspect has. Each is known by the first state that has it.
struct Spread<'a> {
    aspect: Aspect<'a>,
    /// By state.
    values: Vec<usize>,
    uncovered: BTreeSet<usize>,
}

impl<'a> Spread<'a> {
    fn of(aspect: Aspect<'a>, states: &[Scope]) -> Self {
        let first = |state: &Scope| states.iter().position(|other| other.agrees(state, aspect));
        let values = Vec::from_iter(states.iter().filter_map(first));
        Self { aspect, uncovered: values.iter().copied().collect(), values }
    }

    /// An aspect with few values left counts for more, so that one with many cannot crowd it out.
    fn worth(&self, state: usize) -> usize {
        usize::from(self.uncovered.contains(&self.values[state])) * 1024 / self.uncovered.len()
    }

    /// Whether any value is still missing once `state` is kept.
    fn cover(&mut self, state: usize) -> bool {
        self.uncovered.remove(&self.values[state]);
        !self.uncovered.is_empty()
    }
}
