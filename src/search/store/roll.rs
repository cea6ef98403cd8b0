//! A small set of one-word states, in a sparse table of the states themselves.
//!
//! Most successors repeat a state, and one load finds that. It takes several times the room of an
//! index, and so serves only while it fits in the cache.

use crate::search::recent::{keep, ones, sift};

const FIRST_SLOTS: usize = 1 << 11;
const MAX_SLOTS: usize = 1 << 17;
/// There are at least so many slots for each state.
const SPARSENESS: usize = 3;

const VACANT: u64 = u64::MAX;

pub struct Roll {
    /// Open addressing, with a power of two of slots.
    table: Vec<u64>,
    count: usize,
}

impl Roll {
    /// An empty one with room for so many states of so many bits, if it can hold those.
    pub fn new(bits: usize, states: usize) -> Option<Self> {
        let mut roll = Self { table: Vec::new(), count: 0 };
        (bits < 64 && roll.reserve(states)).then_some(roll)
    }

    /// Must come before so many states are marked. Fails if they would be too many.
    #[inline]
    pub fn reserve(&mut self, more: usize) -> bool {
        let slots = SPARSENESS * (self.count + more + 1);
        slots <= self.table.len() || slots <= MAX_SLOTS && self.grow(slots)
    }

    #[cold]
    fn grow(&mut self, least: usize) -> bool {
        let slots =
            (4 * self.table.len()).max(least.next_power_of_two()).clamp(FIRST_SLOTS, MAX_SLOTS);
        let old = std::mem::replace(&mut self.table, vec![VACANT; slots]);
        for chunk in old.chunks(64) {
            for index in ones(sift(chunk.iter(), |&it| it != VACANT)) {
                let slot = self.slot(chunk[index]);
                self.table[slot] = chunk[index];
            }
        }
        true
    }

    /// Marks up to 64 states, and gives a bit for each that was unmarked.
    #[inline(always)]
    pub fn mark(&mut self, states: &[u64]) -> u64 {
        let fresh = keep(self.away_from_home(states), |index| {
            let (state, home) = (states[index], self.home(states[index]));
            let slot = self.slot(state);
            // The latest is the likeliest to come again. The other stays in the same run of full slots.
            let other = self.table[home];
            let found = std::mem::replace(&mut self.table[slot], other);
            self.table[home] = state;
            found != state
        });
        self.count += fresh.count_ones() as usize;
        fresh
    }

    /// A bit for each of up to 64 states that is among the `candidates`, and is not marked.
    #[inline(always)]
    pub fn unmarked(&self, states: &[u64], candidates: u64) -> u64 {
        let lacks = |state| self.table[self.slot(state)] != state;
        keep(candidates & self.away_from_home(states), |index| lacks(states[index]))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.table)
    }

    #[inline(always)]
    fn away_from_home(&self, states: &[u64]) -> u64 {
        sift(states.iter(), |&state| self.table[self.home(state)] != state)
    }

    #[inline(always)]
    fn home(&self, state: u64) -> usize {
        let mixed = state.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - MAX_SLOTS.ilog2());
        mixed as usize & (self.table.len() - 1)
    }

    /// The slot of a state, or the vacancy for it.
    #[inline(always)]
    fn slot(&self, state: u64) -> usize {
        let mut slot = self.home(state);
        while (self.table[slot] != state) & (self.table[slot] != VACANT) {
            slot = (slot + 1) & (self.table.len() - 1);
        }
        slot
    }
}
