//! Applies quick rows, sixty-four at a time.
//!
//! A branch on each row's test would be mispredicted half the time. So the verdicts are gathered as
//! the bits of one word, across states too, and only the set bits are then visited.

use super::rows::{QUICK_WORDS, Rows};
use crate::search::{Successors, ones};

/// The fours of rows tested so far, for states of `W` words.
pub struct Tested<const W: usize> {
    /// Each with the state that it was tested on, and that state's number.
    fours: [(u32, u32, [u64; W]); 16],
    count: usize,
    passing: u64,
}

impl<const W: usize> Tested<W> {
    #[inline(always)]
    pub fn new() -> Self {
        const { assert!(W <= QUICK_WORDS) };
        Self { fours: [(0, 0, [0; W]); 16], count: 0, passing: 0 }
    }

    #[inline(always)]
    pub fn test(
        &mut self,
        rows: &Rows,
        fours: &std::ops::Range<u32>,
        source: u32,
        view: &[u64],
        next: &mut Successors,
    ) {
        for four in fours.clone() {
            self.fours[self.count % 16] = (four, source, std::array::from_fn(|word| view[word]));
            let mut passing = rows.quick[four as usize].tests.passing(view);
            if let Some(further) = rows.further.get(four as usize) {
                passing &= further.passing(view);
            }
            self.passing |= passing << (4 * self.count);
            self.count += 1;
            if self.count == 16 {
                self.flush(rows, next);
            }
        }
    }

    /// Pushes the results of the rows that passed.
    #[inline(always)]
    pub fn flush(&mut self, rows: &Rows, next: &mut Successors) {
        push_results(&self.fours, self.passing, rows, next);
        (self.count, self.passing) = (0, 0);
    }
}

#[inline(never)]
fn push_results<const W: usize>(
    fours: &[(u32, u32, [u64; W]); 16],
    passing: u64,
    rows: &Rows,
    next: &mut Successors,
) {
    let ((results, sources), quick, mut kept) = (next.room(64, W.max(1)), rows.quick.as_slice(), 0);
    for bit in ones(passing) {
        let (four, source, state) = fours[bit / 4 % 16];
        let flips = &quick[four as usize].flips;
        (0..W).for_each(|word| results[kept % 64 * W + word] = state[word] ^ flips[word][bit % 4]);
        sources[kept % 64] = source;
        kept += 1;
    }
    next.keep(kept * W);
    if !rows.quick_costs.is_empty() {
        next.costs.extend(
            ones(passing).map(|bit| rows.quick_costs[4 * fours[bit / 4].0 as usize + bit % 4]),
        );
    }
}
