//! Every state reached, in order of arrival, each with the state that it came from.
//!
//! States of one word cost 12 bytes each, and the index that finds them at most 8 more once it is
//! large. The index is freed before a larger one is built, so the two never add up.

mod reserves;
#[cfg(test)]
mod tests;

use super::pages::Pages;
use super::recent::{keep, ones, sift};
use super::reserve::Bests;
use super::spares::{Spares, emptied};
use super::{Limit, Reserve, Watch, words_for};

/// `W` is the number of words in a state, or 0 if that is known only at run time.
pub struct Store<const W: usize> {
    width: usize,
    bits: usize,
    states: Vec<u64>,
    parents: Vec<u32>,
    /// Open addressing. An entry is 0, or a state's number plus 1 under some bits of its hash.
    slots: Vec<u32>,
    number_mask: u32,
    /// One bit for each possible state. When it is in use, `slots` is empty.
    seen: Vec<u64>,
    /// The same holds of these.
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
    New(Vacancy),
}

/// Where a new state goes. It is good until the store next changes.
pub struct Vacancy {
    slot: usize,
    tag: u32,
}

const NO_PARENT: u32 = u32::MAX;
/// With fewer states than this, any index fits in the cache.
const FIRST_PAGED: usize = 1 << 14;
const FIRST_SLOTS: usize = 1 << 12;
/// Below this many slots the index is kept sparse, which is faster and costs little.
const SMALL: usize = 1 << 18;
/// From this many on, the stored states are mostly out of the cache too.
const LARGE: usize = 1 << 20;

impl<const W: usize> Store<W> {
    /// A store that tells the number of any state in it.
    pub fn numbered(bits: usize) -> Self {
        let Spares { states, parents, slots } = Spares::take();
        Self {
            width: words_for(bits),
            bits,
            states,
            parents,
            slots,
            number_mask: 0,
            seen: Vec::new(),
            pages: None,
            bests: None,
            may_forget_numbers: false,
            reserve: Reserve::NONE,
            room: 0,
        }
    }

    /// A store that only tells whether a state is in it, and so can use a bitset or pages. Given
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
        let marks = 8 * self.seen.len() + pages + self.bests.as_ref().map_or(0, Bests::bytes);
        self.room * (8 * self.width() + 4) + 4 * self.slots.len() + marks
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
        if self.outgrows_pages(more) || needed >= self.room {
            // Where each state takes much besides, less is left for the index.
            let growth = if self.slots.len() < LARGE { 1 } else { 2 + extra.min(6) };
            self.grow(needed, other + needed * per_state, growth, watch)?;
        }
        watch.hold(other + self.room * extra + self.bytes())
    }

    /// Makes room in the pages, or drops them if they would be too large or a bitset no larger.
    #[inline]
    fn outgrows_pages(&mut self, more: usize) -> bool {
        let is_outgrown = |pages: &mut Pages| {
            let states = self.parents.len();
            self.bits <= (32 * states).ilog2() as usize || !pages.reserve(more, page_budget(states))
        };
        self.pages.take_if(is_outgrown).is_some()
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
        if self.needs_index() && needed >= capacity(self.slots.len()) {
            let mut slots = self.slots.len().max(FIRST_SLOTS);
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
            if self.needs_index() { wanted.min(capacity(self.slots.len())) } else { wanted };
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
        self.slots = emptied(&mut self.slots);
        if W == 1 && self.may_forget_numbers {
            self.take_to_marking(slots, more)?;
        }
        if !self.needs_index() {
            return Ok(());
        }
        let mut table = zeroed(std::mem::take(&mut self.slots), slots)?;
        self.number_mask = u32::try_from(slots.next_power_of_two() - 1).unwrap_or(u32::MAX);
        if self.reserve.exists() {
            self.slots = table;
            self.index_the_best();
            return Ok(());
        }
        let mut number = 0;
        for batch in self.states.chunks(super::BATCH * self.width()) {
            warm(batch.chunks_exact(self.width()).map(|state| table[home(hash(state), slots)]));
            for state in batch.chunks_exact(self.width()) {
                let hash = hash(state);
                let mut slot = home(hash, slots);
                while table[slot] != 0 {
                    slot = if slot + 1 == slots { 0 } else { slot + 1 };
                }
                number += 1;
                table[slot] = hash as u32 & !self.number_mask | number;
            }
        }
        self.slots = table;
        Ok(())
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
            self.seen = zeroed(Vec::new(), (1_usize << self.bits).div_ceil(64))?;
            self.states.iter().for_each(|&it| self.seen[it as usize / 64] |= 1 << (it % 64));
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
        let mut pages = Pages::suited_to(&latest.filter_map(change).collect::<Vec<_>>())?;
        for batch in self.states.chunks(SAMPLE) {
            pages.reserve(batch.len(), page_budget(self.len())).then_some(())?;
            batch.iter().for_each(|&state| _ = pages.mark(state));
        }
        pages.reserve(more, page_budget(self.len())).then_some(pages)
    }

    /// Fetches into the cache what looking up these states will need.
    #[inline]
    pub fn prefetch<'s>(&self, states: impl Iterator<Item = &'s [u64]>) {
        if self.slots.len() >= SMALL {
            warm(states.map(|state| self.slots[home(hash(state), self.slots.len())]));
        }
    }

    /// Goes on from [`Store::prefetch`] to the stored states that the lookups will compare, and to
    /// whatever else is kept by their numbers, which `load` reads.
    #[inline]
    pub fn prefetch_known<'s>(
        &self,
        states: impl Iterator<Item = &'s [u64]>,
        load: impl Fn(u32) -> u32,
    ) {
        if self.slots.len() < LARGE {
            return;
        }
        let (mut numbers, mut count) = ([0; 64], 0);
        for state in states {
            if let (_, Some(number)) = self.probe(hash(state), |_| true) {
                (numbers[count % 64], count) = (number, count + 1);
            }
        }
        warm(numbers.iter().take(count).map(|&number| self.state(number)[0] as u32 | load(number)));
    }

    /// If so, states are looked up by `mark` and added by `push`, not by `find` and `insert`.
    #[inline]
    pub fn is_marking(&self) -> bool {
        W == 1 && (!self.seen.is_empty() || self.pages.is_some())
    }

    fn needs_index(&self) -> bool {
        !self.is_marking() && self.bests.is_none()
    }

    /// A bit for each of up to 64 states that is among the `candidates`, and may not be stored yet.
    #[inline(always)]
    pub fn unknown(&self, states: &[u64], candidates: u64) -> u64 {
        if let Some(pages) = &self.pages {
            return keep(candidates, |index| !pages.is_surely_marked(states[index]));
        }
        if self.reserve.exists() {
            return self.unbeaten(states, candidates);
        }
        if self.is_marking() {
            let is_unmarked = |state: u64| self.seen[state as usize / 64] >> (state % 64) & 1 == 0;
            return keep(candidates, |index| is_unmarked(states[index]));
        }
        let state = |index| &states[index * self.width()..][..self.width()];
        self.prefetch(ones(candidates).map(state));
        keep(candidates, |index| matches!(self.find(state(index)), Lookup::New(_)))
    }

    /// Marks up to 64 states, and gives a bit for each that was unmarked.
    #[inline(always)]
    pub fn mark(&mut self, states: &[u64]) -> u64 {
        if let Some(pages) = &mut self.pages {
            let candidates = sift(states.iter(), |&state| !pages.is_surely_marked(state));
            return keep(candidates, |index| pages.mark(states[index]));
        }
        let seen = self.seen.as_mut_slice();
        let backwards = states.iter().fold(0_u64, |bits, &state| {
            let (word, bit) = (&mut seen[state as usize / 64], 1 << (state % 64));
            bits << 1 | u64::from(std::mem::replace(word, *word | bit) & bit == 0)
        });
        backwards.reverse_bits().unbounded_shr(64 - states.len() as u32)
    }

    #[inline(always)]
    pub fn find(&self, state: &[u64]) -> Lookup {
        let state = &state[..self.width()];
        let is_it = |number| self.state(number).iter().zip(state).all(|(a, b)| a == b);
        let (vacancy, known) = self.probe(hash(state), is_it);
        known.map_or(Lookup::New(vacancy), Lookup::Known)
    }

    /// Finds the slot of the first state that may have this hash and passes a test, or else an empty one.
    #[inline(always)]
    fn probe(&self, hash: u64, is_it: impl Fn(u32) -> bool) -> (Vacancy, Option<u32>) {
        let (mut slot, tag) = (home(hash, self.slots.len()), hash as u32 & !self.number_mask);
        loop {
            let entry = self.slots[slot];
            if entry == 0 {
                return (Vacancy { slot, tag }, None);
            }
            let number = (entry ^ tag).wrapping_sub(1);
            if number < self.number_mask && is_it(number) {
                return (Vacancy { slot, tag }, Some(number));
            }
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, vacancy: Vacancy, state: &[u64], parent: Option<u32>) -> u32 {
        self.push(state, parent);
        self.slots[vacancy.slot] = vacancy.tag | self.len() as u32;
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
        let Self { states, parents, slots, .. } = self;
        Spares { states: emptied(states), parents: emptied(parents), slots: emptied(slots) }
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

/// Loads that depend on nothing run side by side, which does the work of a prefetch in safe code.
#[inline(always)]
fn warm(loads: impl Iterator<Item = u32>) {
    std::hint::black_box(loads.fold(0, |all, entry| all | entry));
}

/// Uses the memory of an empty vector, if that is enough.
fn zeroed<T: Clone + Default>(spare: Vec<T>, length: usize) -> Result<Vec<T>, Limit> {
    let mut zeros = Some(spare).filter(|spare| spare.capacity() >= length).unwrap_or_default();
    zeros.try_reserve_exact(length).map_err(|_| Limit::Memory)?;
    zeros.resize(length, T::default());
    Ok(zeros)
}
