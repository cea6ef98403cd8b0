//! Remembers the best states lately met, so that a search can drop those that they outdo.
//!
//! A store compares states by one [`Reserve`], and only if they come in order of cost. This serves for
//! several, and for A*. Any number of states may each be best in some way, so it keeps only a few that
//! are alike. To forget one costs time, but never an answer.

use super::reserve::Reserves;
use super::store::home;
use super::{Cost, Store, hash};

/// So many entries fill a cache line.
const SHELF: usize = 4;
const FIRST_SHELVES: usize = if cfg!(test) { 2 } else { 1 << 8 };

#[derive(Clone, Copy)]
struct Entry {
    first_word: u64,
    /// In the store, which has its other words.
    number: u32,
    cost: u32,
}

/// No state costs this much and is remembered.
const VACANT: Entry = Entry { first_word: 0, number: 0, cost: u32::MAX };

/// The latest comes first.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Shelf([Entry; SHELF]);

pub struct Front {
    reserves: Reserves,
    shelves: Vec<Shelf>,
    /// How many states it has forgotten since it last grew.
    forgotten: usize,
    /// How many it has been shown in all, and how many it has found outdone.
    shown: usize,
    outdone: usize,
}

impl Front {
    pub fn new(reserves: Reserves) -> Self {
        Self {
            reserves,
            shelves: vec![Shelf([VACANT; SHELF]); FIRST_SHELVES],
            forgotten: 0,
            shown: 0,
            outdone: 0,
        }
    }

    /// With those that it will take next, if it is about to grow.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.shelves) * if self.is_crowded() { 3 } else { 1 }
    }

    /// Whether another state that costs no more is as good in every way.
    #[inline]
    pub fn outdoes<const W: usize>(&mut self, store: &Store<W>, state: &[u64], cost: Cost) -> bool {
        let cost = cost.min((VACANT.cost - 1).into()) as u32;
        let outdoes = |entry: &Entry| {
            entry.cost <= cost
                && entry.first_word != state[0]
                && self.reserves.is_no_worse(entry.first_word, state[0])
                && entry.shares_the_tail(store, state)
        };
        let is_outdone = self.shelves[self.shelf_of(state[0], &state[1..])].0.iter().any(outdoes);
        self.outdone += usize::from(is_outdone);
        is_outdone
    }

    /// The state must be stored, and be expanded in its turn unless one outdoes it.
    #[inline]
    pub fn remember<const W: usize>(&mut self, store: &Store<W>, number: u32, cost: Cost) {
        let Ok(cost) = cost.try_into() else { return };
        let state = store.state(number);
        let shelf = self.shelf_of(state[0], &state[1..]);
        let entries = &mut self.shelves[shelf].0;
        let is_spare = |entry: &Entry| {
            entry.cost == VACANT.cost
                || cost <= entry.cost
                    && self.reserves.is_no_worse(state[0], entry.first_word)
                    && entry.shares_the_tail(store, state)
        };
        let spare = entries.iter().position(is_spare);
        self.shown += 1;
        self.forgotten += usize::from(spare.is_none());
        entries.copy_within(..spare.unwrap_or(SHELF - 1), 1);
        entries[0] = Entry { first_word: state[0], number, cost };
    }

    /// It grows as far as it has spared the search states. One that is too small spares none, so it may
    /// also take a few bytes for each that it has been shown.
    fn is_crowded(&self) -> bool {
        self.forgotten > self.shelves.len() / 2
            && self.outdone + self.shown / 32 > self.shelves.len()
    }

    /// Takes more room if it needs and deserves that. [`Front::bytes`] has counted it.
    pub fn make_room<const W: usize>(&mut self, store: &Store<W>) {
        if !self.is_crowded() {
            return;
        }
        let larger = vec![Shelf([VACANT; SHELF]); 2 * self.shelves.len()];
        let old = std::mem::replace(&mut self.shelves, larger);
        let entries = old.iter().flat_map(|shelf| shelf.0.iter().rev());
        for entry in entries.filter(|entry| entry.cost != VACANT.cost) {
            let shelf = self.shelf_of(entry.first_word, entry.tail(store));
            let entries = &mut self.shelves[shelf].0;
            entries.rotate_right(1);
            entries[0] = *entry;
        }
        self.forgotten = 0;
    }

    #[inline]
    fn shelf_of(&self, first_word: u64, tail: &[u64]) -> usize {
        home(hash([self.reserves.rest(first_word)].iter().chain(tail)), self.shelves.len())
    }
}

impl Entry {
    /// Its words after the first. A store renumbers only states of one word.
    #[inline]
    fn tail<'s, const W: usize>(&self, store: &'s Store<W>) -> &'s [u64] {
        if W == 1 { &[] } else { &store.state(self.number)[1..] }
    }

    #[inline]
    fn shares_the_tail<const W: usize>(&self, store: &Store<W>, state: &[u64]) -> bool {
        self.tail(store).iter().eq(&state[1..])
    }
}
