//! An estimate of the fuel that is left. A policy that runs out refuses the call, and a file on
//! disk earns no fuel, so without this a huge file could never be edited again.

use std::cell::Cell;

/// A little under the sandbox's 100 million, and its 1,000 for each byte of input.
const BASE: usize = 90_000_000;
const PER_BYTE: usize = 800;

pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(input_bytes: usize) -> Self {
        Self(Cell::new(input_bytes.saturating_mul(PER_BYTE).saturating_add(BASE)))
    }

    /// Whether there is fuel for some work. Once there is not, every result is incomplete.
    #[inline(always)]
    pub fn spend(&self, fuel: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(fuel));
        !self.is_spent()
    }

    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
