//! Every state reached, in order of arrival, each with the state that it came from.
//!
//! States of one word cost 12 bytes each, and the index that finds them at most 8 more once it is
//! large. The index is freed before a larger one is built, so the two never add up.

mod bitset;
mod index;
mod reserves;
mod roll;
#[cfg(test)]
mod tests;

use prefetch_index::prefetch_index;

use super::pages::Pages;
use super::recent::{keep, sift};
use super::reserve::Bests;
use super::spares::{Spares, emptied};
use super::{CACHED_BYTES, Limit, Reserve, Watch, words_for};
use bitset::Bitset;
pub use index::Bin;
use index::{Index, Slot};
use roll::Roll;

/// `W` is the number of words in a state, or 0 if that is known only at run time.
pub struct Store<const W: usize> {
    width: usize,
    bits: usize,
    states: Vec<u64>,
    parents: Vec<u32>,
    index: Index,
    /// When one of these is in use, the index is empty.
    seen: Option<Bitset>,
    roll: Option<Roll>,
    pages: Option<Pages>,
    bests: Option<Bests>,
    may_forget_numbers: bool,
    reserve: Reserve,
    /// How many states fit before something must grow.
    room: usize,
}

pub enum Lookup {
    /// With its number.
    Known(u32),
    /// With where it goes, which is good until the store next changes.
    New(Slot),
}

const NO_PARENT: u32 = u32::MAX;
/// With fewer states than this, any index fits in the cache.
const FIRST_PAGED: usize = 1 << 14;
const FIRST_SLOTS: usize = 1 << 12;
/// Below this many slots the index is kept sparse, which is faster and costs little.
const SMALL: usize = 1 << 18;
/// From this many on, it grows by less at a time.
const LARGE: usize = 1 << 20;

impl<const W: usize> Store<W> {
    /// A store that tells the number of any state in it.
    pub fn numbered(bits: usize) -> Self {
        let Spares { states, parents, bins } = Spares::take();
        Self {
            width: words_for(bits),
            bits,
            states,
            parents,
            index: Index::reusing(bins),
            seen: None,
            roll: None,
            pages: None,
            bests: None,
            may_forget_numbers: false,
            reserve: Reserve::NONE,
            room: 0,
        }
    }

    /// A store that only tells whether a state is in it, and so can use a bitset, a roll or pages. Given
    /// a `reserve`, it is used only as `reserves` says.
    pub fn unnumbered(bits: usize, reserve: Reserve) -> Self {
        let mut store = Self::numbered(bits);
        (store.may_forget_numbers, store.reserve) = (true, reserve);
        store
    }

    #[inline]
    pub fn width(&self) -> usize {
        if W == 0 { self.width } else { W }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    #[inline]
    pub fn state(&self, number: u32) -> &[u64] {
        &self.states[number as usize * self.width()..][..self.width()]
    }

    /// Begins to fetch a state into the cache.
    #[inline(always)]
    pub fn prefetch_state(&self, number: u32) {
        prefetch_index(&self.states, number as usize * self.width());
    }

    /// Several states in a row.
    #[inline]
    pub fn states(&self, numbers: std::ops::Range<u32>) -> &[u64] {
        &self.states[numbers.start as usize * self.width()..numbers.end as usize * self.width()]
    }

    pub fn parent(&self, number: u32) -> Option<u32> {
        Some(self.parents[number as usize]).filter(|&parent| parent != NO_PARENT)
    }

    #[inline]
    pub fn set_parent(&mut self, number: u32, parent: Option<u32>) {
        self.parents[number as usize] = parent.unwrap_or(NO_PARENT);
    }

    /// The states from a start to this one.
    pub fn path_to(&self, last: Option<u32>) -> Vec<u64> {
        let numbers: Vec<_> = std::iter::successors(last, |&number| self.parent(number)).collect();
        numbers.into_iter().rev().flat_map(|number| self.state(number)).copied().collect()
    }

    /// Whether [`Store::reserve`] has anything to do for one more state, where states are not marked.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.len() + 1 >= self.room
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        // Pages are held twice while they grow.
        let pages = self.pages.as_ref().map_or(0, |pages| 2 * pages.bytes());
        let marks = self.seen.as_ref().map_or(0, Bitset::bytes)
            + self.roll.as_ref().map_or(0, Roll::bytes)
            + pages
            + self.bests.as_ref().map_or(0, Bests::bytes);
        self.room * (8 * self.width() + 4) + 4 * self.index.slots() + marks
    }

    /// Must come before any lookup. The caller holds `other` bytes besides, and `extra` per state.
    #[inline]
    pub fn reserve(
        &mut self,
        more: usize,
        other: usize,
        extra: usize,
        watch: &mut Watch,
    ) -> Result<(), Limit> {
        let needed = self.len() + more;
        let per_state = 8 * self.width() + 4 + extra;
        if self.outgrows_marks(more) || needed >= self.room {
            // Where each state takes much besides, less is left for the index.
            let growth = if self.index.slots() < LARGE { 1 } else { 2 + extra.min(6) };
            self.grow(needed, other + needed * per_state, growth, watch)?;
        }
        let held = watch.hold(other + self.room * extra + self.bytes());
        // An index needs less.
        if held.is_err() && self.roll.take().is_some() {
            self.grow(needed, other + needed * per_state, 1, watch)?;
            return watch.hold(other + self.room * extra + self.bytes());
        }
        held
    }

    /// Makes room in the roll or the pages, or drops them if they would be too large or a bitset no larger.
    #[inline]
    fn outgrows_marks(&mut self, more: usize) -> bool {
        let states = self.parents.len();
        let suits_bitset =
            |bits_each: usize| self.bits <= (bits_each * states.max(1)).ilog2() as usize;
        let is_too_full = |pages: &mut Pages| !pages.reserve(more, page_budget(states));
        self.roll.take_if(|roll| suits_bitset(64) || !roll.reserve(more)).is_some()
            || self.pages.take_if(|pages| suits_bitset(32) || is_too_full(pages)).is_some()
    }

    /// A large index grows by one part in `growth`.
    #[cold]
    fn grow(
        &mut self,
        needed: usize,
        other: usize,
        growth: usize,
        watch: &mut Watch,
    ) -> Result<(), Limit> {
        let capacity = |slots: usize| if slots < SMALL { slots / 2 } else { slots / 4 * 3 };
        if self.needs_index() && needed >= capacity(self.index.slots()) {
            let mut slots = self.index.slots().max(FIRST_SLOTS);
            while needed >= capacity(slots) {
                slots = if slots < SMALL { slots * 4 } else { slots + slots / growth };
            }
            watch.hold(other + 4 * slots)?;
            self.reindex(slots, needed - self.len())?;
        }
        let wanted = needed
            + 1
            + (needed / if needed * self.width() < SMALL { 1 } else { 16 })
                .max((1 << 12) / self.width());
        self.room =
            if self.needs_index() { wanted.min(capacity(self.index.slots())) } else { wanted };
        // A vector that moves is copied until it is large, so one that has grown at all takes plenty
        // of address space at once. Only what is filled costs memory.
        let plenty = if needed > FIRST_SLOTS { 4 * SMALL / self.width() } else { 0 };
        let more = self.room.max(plenty) - self.len();
        let reserved = self
            .states
            .try_reserve_exact(more * self.width())
            .and(self.parents.try_reserve_exact(more));
        reserved.ok().filter(|()| self.room < NO_PARENT as usize).ok_or(Limit::Memory)
    }

    fn reindex(&mut self, slots: usize, more: usize) -> Result<(), Limit> {
        self.index = Index::reusing(self.index.release());
        if W == 1 && self.may_forget_numbers {
            self.take_to_marking(slots, more)?;
        }
        if !self.needs_index() {
            return Ok(());
        }
        self.index.open(slots)?;
        if self.reserve.exists() {
            self.index_the_best();
        } else {
            self.index_all();
        }
        Ok(())
    }

    /// Fills an empty index. The bin of each state is fetched some states before it is needed.
    fn index_all(&mut self) {
        const AHEAD: usize = 32;
        let mut hashes = [0; AHEAD];
        for number in 0..self.len() + AHEAD {
            let waiting = &mut hashes[number % AHEAD];
            if let Some(earlier) = number.checked_sub(AHEAD) {
                self.index.put(self.index.probe(*waiting, |_| false).0, earlier as u32);
            }
            if number < self.len() {
                *waiting = hash(self.state(number as u32));
                self.index.prefetch(*waiting);
            }
        }
    }

    /// Marks the states so far in some way, if that takes no more room than so many slots.
    fn take_to_marking(&mut self, slots: usize, more: usize) -> Result<(), Limit> {
        // A small bitset beats even a smaller table.
        let affordable_bits = (32 * slots).max(1 << 18);
        if self.reserve.exists() {
            if let Some(count) = Bests::count(self.reserve, self.bits, affordable_bits / 8) {
                let bests = self.bests.insert(Bests::new(self.reserve, zeroed(Vec::new(), count)?));
                self.states.iter().for_each(|&state| _ = bests.mark(state));
            }
        } else if self.bits <= affordable_bits.ilog2() as usize {
            let seen = self.seen.insert(Bitset::new(self.bits)?);
            self.states.chunks(64).for_each(|states| _ = seen.mark(states));
        } else if self.room == 0 {
            self.roll = Roll::new(self.bits, more);
        } else {
            self.pages = self.paginate(more);
        }
        Ok(())
    }

    /// Pages of the states so far with room for more, if those would pay.
    fn paginate(&self, more: usize) -> Option<Pages> {
        const SAMPLE: usize = 256;
        if self.len() < FIRST_PAGED {
            return None;
        }
        let latest = (self.len() - SAMPLE..self.len()).map(|number| number as u32);
        let change = |number| Some(self.state(number)[0] ^ self.state(self.parent(number)?)[0]);
        let mut pages =
            Pages::suited_to(&latest.filter_map(change).collect::<Vec<_>>(), self.len())?;
        for batch in self.states.chunks(SAMPLE) {
            pages.reserve(batch.len(), page_budget(self.len())).then_some(())?;
            batch.iter().for_each(|&state| _ = pages.mark(state));
        }
        pages.reserve(more, page_budget(self.len())).then_some(pages)
    }

    /// Of up to 64 states, drops most of the `candidates` that are indexed and pass a test, which is
    /// given a state's place among them and its number. `prepare` is given each number some time before.
    /// Looking up the rest is then quick.
    #[inline(always)]
    pub fn unsettled(
        &self,
        states: &[u64],
        candidates: u64,
        prepare: impl Fn(u32),
        is_settled: impl Fn(usize, u32) -> bool,
    ) -> u64 {
        let state = |index| &states[index * self.width()..][..self.width()];
        let is_it = |index, number| {
            let words = self.state(number).iter().zip(state(index));
            (words.fold(0, |differ, (a, b)| differ | a ^ b) == 0) & is_settled(index, number)
        };
        candidates
            & !self.index.recognise(
                candidates,
                |index| hash(state(index)),
                |number| {
                    self.prefetch_state(number);
                    prepare(number)
                },
                is_it,
            )
    }

    /// If so, states are looked up by `mark` and added by `push`, not by `find` and `insert`.
    #[inline]
    pub fn is_marking(&self) -> bool {
        W == 1 && (self.seen.is_some() || self.roll.is_some() || self.pages.is_some())
    }

    fn needs_index(&self) -> bool {
        !self.is_marking() && self.bests.is_none()
    }

    /// A bit for each of up to 64 states that is among the `candidates`, and may not be stored yet.
    #[inline(always)]
    pub fn unknown(&self, states: &[u64], candidates: u64) -> u64 {
        if let Some(roll) = &self.roll {
            return roll.unmarked(states, candidates);
        }
        if let Some(pages) = &self.pages {
            return keep(candidates, |index| !pages.is_surely_marked(states[index]));
        }
        if self.reserve.exists() {
            return self.unbeaten(states, candidates);
        }
        if let Some(seen) = &self.seen {
            return seen.unmarked(states, candidates);
        }
        let state = |index| &states[index * self.width()..][..self.width()];
        let candidates = self.unsettled(states, candidates, |_| {}, |_, _| true);
        keep(candidates, |index| matches!(self.find(state(index)), Lookup::New(_)))
    }

    /// Begins to fetch the marks of some states into the cache, if they may be out of it.
    #[inline(always)]
    pub fn prefetch_marks(&self, states: &[u64]) {
        if let Some(seen) = &self.seen {
            seen.prefetch(states);
        } else if let Some(pages) = self.pages.as_ref().filter(|it| it.bytes() > CACHED_BYTES) {
            states.iter().for_each(|&state| pages.prefetch(state));
        }
    }

    /// Marks up to 64 states, and gives a bit for each that was unmarked.
    #[inline(always)]
    pub fn mark(&mut self, states: &[u64]) -> u64 {
        if let Some(roll) = &mut self.roll {
            return roll.mark(states);
        }
        if let Some(pages) = &mut self.pages {
            let candidates = sift(states.iter(), |&state| !pages.is_surely_marked(state));
            return keep(candidates, |index| pages.mark(states[index]));
        }
        let Some(seen) = &mut self.seen else { return 0 };
        seen.mark(states)
    }

    #[inline(always)]
    pub fn find(&self, state: &[u64]) -> Lookup {
        let state = &state[..self.width()];
        let is_it = |number| self.state(number).iter().zip(state).all(|(a, b)| a == b);
        let (vacancy, known) = self.index.probe(hash(state), is_it);
        known.map_or(Lookup::New(vacancy), Lookup::Known)
    }

    #[inline(always)]
    pub fn insert(&mut self, vacancy: Slot, state: &[u64], parent: Option<u32>) -> u32 {
        self.push(state, parent);
        self.index.put(vacancy, self.len() as u32 - 1);
        self.len() as u32 - 1
    }

    #[inline(always)]
    pub fn push(&mut self, state: &[u64], parent: Option<u32>) {
        match W {
            1 => self.states.push(state[0]),
            _ => self.states.extend_from_slice(&state[..self.width()]),
        }
        self.parents.push(parent.unwrap_or(NO_PARENT));
    }

    /// Pushes those of up to 64 states of one word whose bits are `chosen`.
    #[inline(always)]
    pub fn push_some(
        &mut self,
        states: &[u64],
        chosen: u64,
        parent_of: impl Fn(usize) -> Option<u32>,
    ) {
        // Given a range, a vector makes room once and not for each item.
        let indexes = || {
            let mut left = chosen;
            (0..chosen.count_ones()).map(move |_| {
                let index = left.trailing_zeros() as usize;
                left &= left - 1;
                index
            })
        };
        self.states.extend(indexes().map(|index| states[index]));
        self.parents.extend(indexes().map(|index| parent_of(index).unwrap_or(NO_PARENT)));
    }
}

impl<const W: usize> Drop for Store<W> {
    fn drop(&mut self) {
        let Self { states, parents, index, .. } = self;
        Spares { states: emptied(states), parents: emptied(parents), bins: index.release() }
            .put_back();
    }
}

/// Old and new pages together then take less than 8 bytes for each state of a large search.
#[inline]
fn page_budget(states: usize) -> usize {
    (4 * states).max((16 * states).min(1 << 20))
}

#[inline(always)]
pub fn hash<'s>(state: impl IntoIterator<Item = &'s u64>) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let folded = state.into_iter().fold(ODD, |hash, &word| {
        let product = u128::from(hash ^ word) * 0xD6E8_FEB8_6659_FD93;
        (product >> 64) as u64 ^ product as u64
    });
    folded.wrapping_mul(ODD)
}

#[inline(always)]
pub(super) fn home(hash: u64, slots: usize) -> usize {
    ((u128::from(hash) * slots as u128) >> 64) as usize
}

/// Uses the memory of an empty vector, if that is enough.
fn zeroed<T: Clone + Default>(spare: Vec<T>, length: usize) -> Result<Vec<T>, Limit> {
    let mut zeros = Some(spare).filter(|spare| spare.capacity() >= length).unwrap_or_default();
    zeros.try_reserve_exact(length).map_err(|_| Limit::Memory)?;
    zeros.resize(length, T::default());
    Ok(zeros)
}
