//! A store that takes a state to be in it if one is that differs only by a greater [`Reserve`].
//!
//! Its index goes by the rest of a state, and finds only the best of those that share one.
//!
//! [`Reserve`]: crate::search::Reserve

use super::{Slot, Store, hash, keep};
use crate::search::{BATCH, ones, sift};

/// Where a state goes that no stored one matches. It is good until the store next changes.
pub struct Berth(Option<Slot>);

impl<const W: usize> Store<W> {
    #[inline(always)]
    pub fn has_reserve(&self) -> bool {
        self.reserve.exists()
    }

    /// A bit for each of up to 64 states that is among the `candidates`, and beats those stored.
    #[inline(never)]
    pub fn unbeaten(&self, states: &[u64], candidates: u64) -> u64 {
        if let Some(bests) = &self.bests {
            return sift(states.iter(), |&state| bests.is_beaten_by(state)) & candidates;
        }
        let state = |index| &states[index * self.width()..][..self.width()];
        self.warm_slots(ones(candidates).map(state));
        keep(candidates, |index| self.slot_won_by(state(index)).is_some())
    }

    /// A bit for each of up to 64 states that [`Store::challenge`] need be asked about.
    #[inline(always)]
    pub fn contenders(&mut self, states: &[u64]) -> u64 {
        let Some(bests) = &mut self.bests else {
            self.warm_slots(states.chunks_exact(self.width()));
            return u64::MAX >> (64 - states.len() / self.width());
        };
        (0..).zip(states).fold(0, |all, (bit, &state)| all | u64::from(bests.mark(state)) << bit)
    }

    /// Says whether one of the contenders beats the stored states.
    #[inline(always)]
    pub fn challenge(&self, state: &[u64]) -> Option<Berth> {
        if self.bests.is_some() {
            Some(Berth(None))
        } else {
            Some(Berth(Some(self.slot_won_by(state)?)))
        }
    }

    /// Stores a state, and gives its number. One that it beats gives up its place, if its number is `first_peer` or more.
    /// Those must cost as much, and be no parents.
    #[inline(always)]
    pub fn supplant(
        &mut self,
        berth: Berth,
        state: &[u64],
        parent: Option<u32>,
        first_peer: u32,
    ) -> u32 {
        let Berth(Some(vacancy)) = berth else {
            self.push(state, parent);
            return self.len() as u32 - 1;
        };
        if let Some(beaten) = self.index.get(&vacancy).filter(|&beaten| beaten >= first_peer) {
            let width = self.width();
            self.states[beaten as usize * width] = state[0];
            self.set_parent(beaten, parent);
            beaten
        } else {
            self.insert(vacancy, state, parent)
        }
    }

    /// Of the states from one on, which must cost the same and be no parents, may drop those that
    /// others beat.
    pub fn drop_beaten(&mut self, first: u32) {
        let Some(bests) = &self.bests else { return };
        let mut kept = first as usize;
        for number in first as usize..self.len() {
            (self.states[kept], self.parents[kept]) = (self.states[number], self.parents[number]);
            kept += usize::from(bests.is_matched_by(self.states[number]));
        }
        self.states.truncate(kept);
        self.parents.truncate(kept);
    }

    /// Fills an empty index. Of states that differ only in the reserve, the latest is the best.
    pub(super) fn index_the_best(&mut self) {
        let end = self.len() as u32;
        for first in (0..end).step_by(BATCH).rev() {
            let batch = first..end.min(first + BATCH as u32);
            self.warm_slots(batch.clone().map(|number| self.state(number)));
            for number in batch.rev() {
                if let (slot, None) = self.rival_of(self.state(number)) {
                    self.index.put(slot, number);
                }
            }
        }
    }

    #[inline(always)]
    fn slot_won_by(&self, state: &[u64]) -> Option<Slot> {
        let ((vacancy, rival), amount) =
            (self.rival_of(state), |it: &[u64]| self.reserve.amount(it[0]));
        rival.is_none_or(|rival| amount(state) > amount(self.state(rival))).then_some(vacancy)
    }

    /// The indexed state that differs from one in the reserve at most, and its slot.
    #[inline(always)]
    fn rival_of(&self, state: &[u64]) -> (Slot, Option<u32>) {
        let state = &state[..self.width()];
        self.index.probe(self.hash_of_rest(state), |number| {
            let stored = self.state(number);
            self.reserve.rest(stored[0] ^ state[0]) == 0 && stored[1..].iter().eq(&state[1..])
        })
    }

    #[inline(always)]
    fn hash_of_rest(&self, state: &[u64]) -> u64 {
        hash([self.reserve.rest(state[0])].iter().chain(&state[1..]))
    }

    #[inline(always)]
    fn warm_slots<'s>(&self, states: impl Iterator<Item = &'s [u64]>) {
        if self.index.slots() >= super::SMALL {
            states.for_each(|state| self.index.prefetch(self.hash_of_rest(state)));
        }
    }
}
