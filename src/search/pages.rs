//! A set of one-word states in which those that differ only in six neighbouring bits share an entry.
//!
//! Where most moves change just one small field, such as a porter's place among boxes, it is a
//! fraction of the size of an index of single states, and so stays in the cache. A wide field, such as
//! the place of a piece that slides, has its values numbered as they are first met, and those that are
//! met at about the same time then share an entry.

use prefetch_index::prefetch_index;

use super::store::{hash, home};

const NARROW: u64 = 63;
const WIDE: u64 = (1 << 16) - 1;
/// An index of fewer states is as fast as a wide window.
const FIRST_WIDE: usize = 1 << 20;

/// A state with the window's bits clear, and a bit for each value of those. No bits mean no page.
type Page = (u64, u64);

pub struct Pages {
    /// Where the window begins.
    shift: u32,
    /// Only for a wide window.
    codes: Option<Codes>,
    /// Open addressing.
    table: Vec<Page>,
    count: usize,
}

struct Codes {
    /// For each value of the window, or 0 if it has not been met.
    numbers: Box<[u32; WIDE as usize + 1]>,
    count: u32,
}

impl Pages {
    /// An empty set for so many states, if at least half of some moves change nothing outside a narrow
    /// window, or nearly all change something in a wide one. Each move is given as the bits that it changed.
    pub fn suited_to(changes: &[u64], states: usize) -> Option<Self> {
        let best = |window: u64, score: &dyn Fn(u64, u64) -> u32| {
            let total = |shift| changes.iter().map(|&it| score(it, window << shift)).sum::<u32>();
            (0..=window.leading_zeros()).map(|shift| (total(shift) as usize, shift)).max()
        };
        let (within, shift) = best(NARROW, &|change, window| (change & !window == 0).into())?;
        if 2 * within >= changes.len() {
            return Some(Self { shift, codes: None, table: Vec::new(), count: 0 });
        }
        (states >= FIRST_WIDE).then_some(())?;
        let (_, shift) = best(WIDE, &|change, window| (change & window).count_ones())?;
        let touching = changes.iter().filter(|&&change| change >> shift & WIDE != 0).count();
        (8 * touching >= 7 * changes.len()).then_some(())?;
        let codes = Codes { numbers: vec![0; WIDE as usize + 1].try_into().ok()?, count: 0 };
        Some(Self { shift, codes: Some(codes), table: Vec::new(), count: 0 })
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
        if let Some(Codes { numbers, count }) = &mut self.codes {
            let number = &mut numbers[(state >> self.shift & WIDE) as usize];
            if *number == 0 {
                *count += 1;
                *number = *count;
            }
        }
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
        size_of_val(&*self.table) + self.codes.as_ref().map_or(0, |it| size_of_val(&*it.numbers))
    }

    #[inline(always)]
    fn split(&self, state: u64) -> (u64, u64) {
        let Some(Codes { numbers, .. }) = &self.codes else {
            return (state & !(NARROW << self.shift), 1 << (state >> self.shift & NARROW));
        };
        let number = u64::from(numbers[(state >> self.shift & WIDE) as usize]);
        (state & !(WIDE << self.shift) | (number / 64) << self.shift, 1 << (number % 64))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_window_packs_the_few_values_that_a_field_takes() {
        for (shift, values) in [(0, 1000), (9, 1000), (48, 1 << 16)] {
            let mut random = fastrand::Rng::with_seed(shift);
            let mut places: Vec<_> = (0..=WIDE).map(|place| place << shift).collect();
            random.shuffle(&mut places);
            let mut pages = Pages::suited_to(&places[..256], FIRST_WIDE).unwrap();
            let mut known = foldhash::HashSet::default();
            for _ in 0..8 * values {
                let state = places[random.usize(..values)] | random.u64(..2) << 30;
                assert!(pages.reserve(1, usize::MAX));
                assert!(!pages.is_surely_marked(state) || known.contains(&state));
                assert_eq!(pages.mark(state), known.insert(state));
            }
            assert!(50 * pages.count < known.len(), "{} pages", pages.count);
        }
    }
}
