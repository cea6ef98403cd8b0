//! The states that have been reached at no more than the cost of the one being expanded.
//!
//! A move whose length the player chooses need not go on past such a state, since the same move from
//! there gets further at no greater cost. So a long line is not gone along again from each of its cells.

use std::collections::VecDeque;

use crate::rules::Value;
use crate::search::{Cost, Stack};

/// There is a bit for every possible state.
pub const MAX_BITS: usize = 26;

#[derive(Default)]
pub struct Settled {
    /// Those that have been reached, but perhaps at a greater cost.
    pending: VecDeque<(u64, u32)>,
}

impl Settled {
    pub fn reach(&mut self, state: u64, cost: Cost) {
        self.pending.extend(u64::try_from(cost).ok().map(|cost| (cost, state as u32)));
    }

    /// No state that is expanded after this may cost less.
    pub fn advance(&mut self, cost: Cost, marks: &mut Stack<Value>) {
        while let Some((_, state)) = self.pending.pop_front_if(|it| Cost::from(it.0) <= cost) {
            marks[state as usize / 64] |= 1 << (state % 64);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<(u64, u32)>() * self.pending.capacity()
    }
}

pub fn is_marked(marks: &[Value], state: u64) -> bool {
    marks.get(state as usize / 64).is_some_and(|word| word >> (state % 64) & 1 == 1)
}
