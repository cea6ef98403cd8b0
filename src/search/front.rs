//! Remembers the best states lately met, so that a search can drop those that they outdo.
//!
//! A store compares states by one reserve, and only if they come in order of cost. This serves for
//! several, and for A*. Any number of states may each be best in some way, so it keeps only so many that
//! are alike. To forget one costs time, but never an answer.

use std::ops::Range;

use super::reserve::Reserves;
use super::store::home;
use super::{Store, hash};

/// The entries on a shelf. Shelves are made wider if states that are alike crowd each other out.
const FIRST_WIDTH: usize = 4;
const MAX_WIDTH: usize = 64;
/// Each time it has been shown so many more states, it rests for a while unless one in so many is outdone.
const TRIAL: usize = if cfg!(test) { 1 << 8 } else { 1 << 14 };
const SHOWN_PER_OUTDONE: usize = 128;
const FIRST_ENTRIES: usize = if cfg!(test) { 8 } else { 1 << 10 };

#[derive(Clone, Copy)]
struct Entry {
    first_word: u64,
    /// In the store, which has its other words.
    number: u32,
}

const VACANT: Entry = Entry { first_word: 0, number: u32::MAX };

pub struct Front {
    reserves: Reserves,
    /// In shelves of some width, each with its latest first and its vacant ones last.
    entries: Vec<Entry>,
    width: usize,
    /// How many states it has forgotten since it last grew, and how many of those for one alike.
    forgotten: usize,
    ousted: usize,
    /// How many it has been shown in all, and how many it has found outdone.
    shown: usize,
    outdone: usize,
    /// When it is next judged, by the states shown.
    trial_ends_at: usize,
    /// It does nothing until the store has so many.
    wakes_at: usize,
}

impl Front {
    pub fn new(reserves: Reserves) -> Self {
        let entries = vec![VACANT; FIRST_ENTRIES];
        Self {
            reserves,
            entries,
            width: FIRST_WIDTH,
            forgotten: 0,
            ousted: 0,
            shown: 0,
            outdone: 0,
            trial_ends_at: TRIAL,
            wakes_at: 0,
        }
    }

    /// With those that it will take next, if it is about to grow.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.entries) * if self.is_crowded() { 3 } else { 1 }
    }

    /// Whether another state is as good in every way. `is_no_dearer` is asked of its number.
    #[inline]
    pub fn outdoes<const W: usize>(
        &mut self,
        store: &Store<W>,
        state: &[u64],
        is_no_dearer: impl Fn(u32) -> bool,
    ) -> bool {
        if store.len() < self.wakes_at {
            return false;
        }
        let outdoes = |entry: &Entry| {
            entry.first_word != state[0]
                && self.reserves.is_no_worse(entry.first_word, state[0])
                && entry.shares_the_tail(store, state)
                && is_no_dearer(entry.number)
        };
        let is_outdone = self.entries[self.shelf_of(state[0], &state[1..])]
            .iter()
            .take_while(|it| !it.is_vacant())
            .any(outdoes);
        self.outdone += usize::from(is_outdone);
        is_outdone
    }

    /// The state must be stored, and be expanded in its turn unless one outdoes it. It takes the place of
    /// a worse one that `is_no_cheaper`.
    #[inline]
    pub fn remember<const W: usize>(
        &mut self,
        store: &Store<W>,
        number: u32,
        is_no_cheaper: impl Fn(u32) -> bool,
    ) {
        if store.len() < self.wakes_at {
            return;
        }
        let state = store.state(number);
        let shelf = self.shelf_of(state[0], &state[1..]);
        let entries = &mut self.entries[shelf];
        let is_spare = |entry: &Entry| {
            entry.is_vacant()
                || self.reserves.is_no_worse(state[0], entry.first_word)
                    && entry.shares_the_tail(store, state)
                    && is_no_cheaper(entry.number)
        };
        let spare = entries.iter().position(is_spare).unwrap_or_else(|| {
            let last = &entries[self.width - 1];
            let is_alike = self.reserves.rest(last.first_word ^ state[0]) == 0
                && last.shares_the_tail(store, state);
            self.forgotten += 1;
            self.ousted += usize::from(is_alike);
            self.width - 1
        });
        self.shown += 1;
        entries.copy_within(..spare, 1);
        entries[0] = Entry { first_word: state[0], number };
    }

    /// It grows as far as it has spared the search states. One that is too small spares none, so it may
    /// also take a few bytes for each that it has been shown.
    fn is_crowded(&self) -> bool {
        let count = self.entries.len();
        self.forgotten > count / 8 && self.outdone + self.shown / 32 > count / 4
    }

    /// Rests or takes more room, as it deserves. [`Front::bytes`] has counted that room.
    pub fn review<const W: usize>(&mut self, store: &Store<W>) {
        if self.shown >= self.trial_ends_at {
            self.trial_ends_at = self.shown + TRIAL;
            if SHOWN_PER_OUTDONE * self.outdone < self.shown {
                self.wakes_at = 4 * store.len();
            }
        }
        if self.is_crowded() {
            self.grow(store)
        }
    }

    fn grow<const W: usize>(&mut self, store: &Store<W>) {
        if 2 * self.ousted > self.forgotten {
            self.width = MAX_WIDTH.min(2 * self.width);
        }
        let larger = vec![VACANT; 2 * self.entries.len()];
        let old = std::mem::replace(&mut self.entries, larger);
        for entry in old.into_iter().rev().filter(|entry| !entry.is_vacant()) {
            let shelf = self.shelf_of(entry.first_word, entry.tail(store));
            let entries = &mut self.entries[shelf];
            entries.rotate_right(1);
            entries[0] = entry;
        }
        (self.forgotten, self.ousted) = (0, 0);
    }

    #[inline]
    fn shelf_of(&self, first_word: u64, tail: &[u64]) -> Range<usize> {
        let hash = hash([self.reserves.rest(first_word)].iter().chain(tail));
        let first = home(hash, self.entries.len()) & !(self.width - 1);
        first..first + self.width
    }
}

impl Entry {
    #[inline]
    fn is_vacant(&self) -> bool {
        self.number == VACANT.number
    }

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
