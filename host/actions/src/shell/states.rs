//! After a branch the shell may be in one of several states, and what follows is followed in each.

use super::scope::Scope;
use super::{Result, Shell, Stream};

/// The most states that are told apart. Past that, those of the earlier branches are kept.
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
            if kept.len() < MAX_STATES && !kept.iter().any(|other| other.is_like(&state)) {
                kept.push(state);
            }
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
