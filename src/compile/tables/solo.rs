//! A sweep for one moving piece and one word of state, where most rows pass.
//!
//! A row that fails gives the state itself, which the search knows already. That costs less than
//! finding out which rows passed.

use super::rows::{QuickRows, RowRanges, Rows};
use crate::compile::Layout;
use crate::compile::bits::Bits;
use crate::search::Successors;

/// Stands for rows that need more than a place and a case to tell which apply.
const TESTED: [u64; 4] = [u64::MAX; 4];

pub struct Solo<'a> {
    rows: &'a Rows,
    place: Bits,
    first_place: usize,
    /// For each entry, the bits that its moves invert. These are far smaller than rows.
    flips: Vec<[u64; 4]>,
}

impl<'a> Solo<'a> {
    pub fn new(layout: &Layout, rows: &'a Rows) -> Option<Self> {
        let (place, first_place) = rows.movers.lone()?;
        let fits = rows.view_words == 1
            && layout.mover_count() == 1
            && rows.quick_costs.is_empty()
            && rows.full.len() < rows.quick.len()
            && !rows.has_ownerless();
        let flips: Vec<_> =
            fits.then(|| rows.entries.iter().map(|it| flips(rows, it)).collect())?;
        let tested = flips.iter().filter(|&&flips| flips == TESTED).count();
        let pays = 2 * rows.quick.len() < 3 * rows.entries.len() || 4 * tested < flips.len();
        pays.then_some(Self { rows, place, first_place, flips })
    }

    /// As [`Space::sweep`](crate::search::Space::sweep). It stops at a state that has full rows.
    #[inline(never)]
    pub fn sweep(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        const ROOM: usize = 256;
        let (Bits { mask, shift, .. }, rows) = (self.place, self.rows);
        let all_flips = self.flips.as_slice();
        let ((results, sources), mut kept, mut swept) = (next.room(ROOM, 1), 0, 0);
        let (results, sources) = (results.as_chunks_mut::<4>().0, sources.as_chunks_mut::<4>().0);
        for &state in states {
            let number =
                rows.first_entry(state) + self.first_place + ((state & mask) >> shift) as usize;
            let flips = &all_flips[number];
            if flips[0] != TESTED[0] && kept < results.len() {
                (results[kept], sources[kept]) =
                    (flips.map(|bits| state ^ bits), [first + swept; 4]);
                kept += 1;
            } else {
                let entry = &rows.entries[number];
                if !entry.full.is_empty() || kept + entry.quick.len() > results.len() {
                    break;
                }
                for four in quick_rows(rows, entry) {
                    (results[kept], sources[kept]) = (four.apply_to(state), [first + swept; 4]);
                    kept += 1;
                }
            }
            swept += 1;
        }
        next.keep(4 * kept);
        swept as usize
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.flips)
    }
}

#[inline(always)]
fn quick_rows<'r>(rows: &'r Rows, entry: &RowRanges) -> &'r [QuickRows] {
    &rows.quick[entry.quick.start as usize..entry.quick.end as usize]
}

fn flips(rows: &Rows, entry: &RowRanges) -> [u64; 4] {
    let (mut all, mut count) = ([0; 4], 0);
    for QuickRows { tests, flips } in quick_rows(rows, entry) {
        for ((mask, value), bits) in tests.masks.into_iter().zip(tests.values).zip(flips[0]) {
            // A spare row wants a bit that its mask lacks.
            if value & !mask == 0 {
                if mask != 0 || count == 4 {
                    return TESTED;
                }
                (all[count], count) = (bits, count + 1);
            }
        }
    }
    if entry.full.is_empty() { all } else { TESTED }
}
