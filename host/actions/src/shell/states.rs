//! After a branch the shell may be in one of several states, and what follows is followed in each.
//!
//! Their number doubles with each branch. So where there are many, those that differ only in their
//! variables are merged, and a command is followed once more for each value of those that it uses.

use hookcage_contract::Unresolved;

use super::scope::{MAX_CHOICES, Scope};
use super::{Result, Shell, Stream, Word};

/// Past this many, states are merged.
const FEW_STATES: usize = 16;

/// The most states that cannot be.
const MAX_STATES: usize = 64;

/// Of how many variables a command is tried with every combination. Others vary one at a time.
const COMBINED: usize = 3;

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
        let (mut kept, mut merges) = (Vec::<Scope>::new(), states.iter().any(Scope::is_merged));
        let mut pending = Vec::from_iter(states.into_iter().rev());
        while let Some(state) = pending.pop().filter(|_| self.bytes_left > 0) {
            self.spend(0, kept.len() * state.weight() / 4);
            if state.has_left && !all_left || kept.iter().any(|other| other.is_like(&state)) {
                continue;
            }
            if let Some(other) = kept.iter_mut().find(|other| merges && other.can_merge(&state)) {
                self.spend(0, 4 * state.weight());
                other.merge(&state);
            } else if !merges && kept.len() == FEW_STATES {
                pending.extend([state].into_iter().chain(kept.drain(..).rev()));
                merges = true;
            } else if kept.len() < MAX_STATES {
                kept.push(state);
            } else {
                let limit = format!("its branches end in more than {MAX_STATES} different states");
                self.actions.unknown(Unresolved::Syntax, limit);
                break;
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

    /// Follows `body` from the current state, and again for each value of the undecided variables
    /// that it uses. It is for a shell that is in one state.
    pub(super) fn with_each_value(
        &mut self,
        one_at_a_time: bool,
        body: &mut dyn FnMut(&mut Self) -> Result<Stream>,
    ) -> Result<Stream> {
        if !self.scope.is_merged() {
            return body(self);
        }
        let (mut outer, mut ends) = (self.scope.take_used(), Vec::new());
        let combined = if one_at_a_time { 0 } else { COMBINED };
        let (output, used) = self.vary(self.scope.clone(), combined, body, &mut ends)?;
        self.resume(ends);
        // The command around a substitution depends on what that prints.
        outer.extend(used.into_iter().filter(|_| self.substitutions > 0));
        self.scope.set_used(outer);
        Ok(output)
    }

    fn vary(
        &mut self,
        start: Scope,
        combined: usize,
        body: &mut dyn FnMut(&mut Self) -> Result<Stream>,
        ends: &mut Vec<Scope>,
    ) -> Result<(Stream, Vec<String>)> {
        let mut attempt = |shell: &mut Self, state: Scope, ends: &mut Vec<Scope>| {
            (shell.scope, shell.others) = (state, Vec::new());
            let output = body(shell)?;
            ends.extend(shell.states());
            Ok((output, shell.scope.take_used()))
        };
        let decided = |name: &str, choice| {
            let mut state = start.clone();
            state.decide(name, choice);
            state
        };
        let (mut output, mut used) = attempt(self, start.clone(), ends)?;
        used.retain(|name| start.choices(name).len() > 1);
        if let Some(name) = used.first().filter(|_| combined > 0) {
            for choice in start.choices(name) {
                output.or(self.vary(decided(name, choice), combined - 1, body, ends)?.0);
            }
        } else {
            for name in &used {
                for choice in start.choices(name).into_iter().skip(1) {
                    output.or(attempt(self, decided(name, choice), ends)?.0);
                }
            }
        }
        Ok((output, used))
    }

    /// Asks about a word that matters, if a limit has hidden a part of it.
    pub(super) fn require(&mut self, word: &Word) {
        if word.is_lost() {
            let limit = format!(
                "it uses a variable with more than {MAX_CHOICES} possible values, or one of over \
                 16 KiB in inline code"
            );
            self.actions.unknown(Unresolved::Syntax, limit);
        }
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
