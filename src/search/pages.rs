//! A set of one-word states in which those that differ only in six neighbouring bits share an entry.
//!
//! Where most moves change just one small field, such as a porter's place among boxes, it is a
//! fraction of the size of an index of single states, and so stays in the cache.

use prefetch_index::prefetch_index;

use super::store::{hash, home};

const WINDOW: u64 = 63;

/// A state with the window's bits clear, and a bit for each value of those. No bits mean no page.
type Page = (u64, u64);

pub struct Pages {
    /// Where the window begins.
    shift: u32,
    /// Open addressing.
    table: Vec<Page>,
    count: usize,
}

impl Pages {
    /// An empty set, if at least half of some moves change nothing outside one window. Each move is
    /// given as the bits that it changed.
    pub fn suited_to(changes: &[u64]) -> Option<Self> {
        let within =
            |shift: u32| changes.iter().filter(|&&it| it & !(WINDOW << shift) == 0).count();
        let (most, shift) =
            (0..=WINDOW.leading_zeros()).map(|shift| (within(shift), shift)).max()?;
        (2 * most >= changes.len()).then_some(Self { shift, table: Vec::new(), count: 0 })
    }

    /// Must come before so many states are marked. Fails if the table would outgrow `max_bytes`.
    #[inline]
    pub fn reserve(&mut self, more: usize, max_bytes: usize) -> bool {
        4 * (self.count + more) < 3 * self.table.len() || self.grow(more, max_bytes)
    }

    #[cold]
    fn grow(&mut self, more: usize, max_bytes: usize) -> bool {
        let (length, mut table) = (2 * (self.count + more) + 1, Vec::new());
        if length * size_of::<Page>() > max_bytes || table.try_reserve_exact(length).is_err() {
            return false;
        }
        table.resize(length, (0, 0));
        for page in std::mem::replace(&mut self.table, table).into_iter().filter(|it| it.1 != 0) {
            *self.page(page.0) = page;
        }
        true
    }

    /// Says whether it was unmarked.
    #[inline(always)]
    pub fn mark(&mut self, state: u64) -> bool {
        let (key, bit) = self.split(state);
        let page = self.page(key);
        let before = page.1;
        *page = (key, before | bit);
        self.count += usize::from(before == 0);
        before & bit == 0
    }

    /// True only of a marked state, and of most of those. It takes no branch.
    #[inline(always)]
    pub fn is_surely_marked(&self, state: u64) -> bool {
        let (key, bit) = self.split(state);
        let slot = home(hash(&[key]), self.table.len());
        let holds = |(own, bits): Page| (own == key) & (bits & bit != 0);
        holds(self.table[slot]) | holds(self.table[(slot + 1).min(self.table.len() - 1)])
    }

    #[inline(always)]
    pub fn prefetch(&self, state: u64) {
        prefetch_index(&self.table, home(hash(&[self.split(state).0]), self.table.len()));
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.table)
    }

    #[inline(always)]
    fn split(&self, state: u64) -> (u64, u64) {
        (state & !(WINDOW << self.shift), 1 << (state >> self.shift & WINDOW))
    }

    /// The page with this key, or the vacancy for it.
    #[inline(always)]
    fn page(&mut self, key: u64) -> &mut Page {
        let mut slot = home(hash(&[key]), self.table.len());
        while self.table[slot].0 != key && self.table[slot].1 != 0 {
            slot = if slot + 1 == self.table.len() { 0 } else { slot + 1 };
        }
        &mut self.table[slot]
    }
}
