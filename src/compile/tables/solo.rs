//! A sweep for one moving piece and one word of state, where most rows pass.
//!
//! A row that fails gives the state itself, which the search knows already. That costs less than
//! finding out which rows passed.

use super::rows::{QuickRows, RowRanges, Rows};
use crate::compile::Layout;
use crate::compile::bits::Bits;
use crate::search::Successors;

/// A state's *case* is its lowest few bits: the meters, and any small variables that many rows test.
const MAX_CASE_BITS: u32 = 5;
/// Flips for more places and cases than this would not stay in any cache.
const MAX_FLIPS: usize = 1 << 17;

/// Stands for rows that need more than a place and a case to tell which apply.
const TESTED: [u64; 4] = [u64::MAX; 4];

pub struct Solo<'a> {
    rows: &'a Rows,
    place: Bits,
    phases: usize,
    cases: usize,
    /// The piece's entries.
    entries: &'a [RowRanges],
    /// For each place and case, the bits that its moves invert. These are far smaller than rows.
    flips: Vec<[u64; 4]>,
}

impl<'a> Solo<'a> {
    pub fn new(layout: &Layout, rows: &'a Rows) -> Option<Self> {
        let ((place, first_place), phases) = (rows.movers.lone()?, layout.phases() as usize);
        let fits = rows.view_words == 1
            && layout.mover_count() == 1
            && rows.quick_costs.is_empty()
            && rows.full.len() < rows.quick.len()
            && rows.entries[..phases]
                .iter()
                .all(|entry| entry.quick.is_empty() && entry.full.is_empty());
        let entries = fits.then(|| &rows.entries[first_place * phases..])?;
        let cases = Some(cases_worth_telling(rows).max(phases))
            .filter(|cases| entries.len() / phases * cases <= MAX_FLIPS)
            .unwrap_or(phases);
        let flips = entries.chunks(phases).flat_map(|own| {
            (0..cases).map(move |case| flips(rows, &own[case % phases], case, cases))
        });
        let flips: Vec<_> = flips.collect();
        let tested = flips.iter().filter(|&&flips| flips == TESTED).count();
        let pays = 2 * rows.quick.len() < 3 * rows.entries.len() || 4 * tested < flips.len();
        pays.then_some(Self { rows, place, phases, cases, entries, flips })
    }

    /// As [`Space::sweep`](crate::search::Space::sweep). It stops at a state that has full rows.
    #[inline(never)]
    pub fn sweep(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        const ROOM: usize = 256;
        let (Bits { mask, shift, .. }, phases, cases) = (self.place, self.phases, self.cases);
        let all_flips = self.flips.as_slice();
        let ((results, sources), mut kept, mut swept) = (next.room(ROOM, 1), 0, 0);
        let (results, sources) = (results.as_chunks_mut::<4>().0, sources.as_chunks_mut::<4>().0);
        for &state in states {
            let place = ((state & mask) >> shift) as usize;
            let flips = &all_flips[place * cases + (state as usize & (cases - 1))];
            if flips[0] != TESTED[0] && kept < results.len() {
                (results[kept], sources[kept]) =
                    (flips.map(|bits| state ^ bits), [first + swept; 4]);
                kept += 1;
            } else {
                let entry = &self.entries[place * phases + (state as usize & (phases - 1))];
                if !entry.full.is_empty() || kept + entry.quick.len() > results.len() {
                    break;
                }
                for four in quick_rows(self.rows, entry) {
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

/// The number of values of the lowest bits, up to the highest that a quarter of the rows test.
fn cases_worth_telling(rows: &Rows) -> usize {
    let masks = || rows.quick.iter().flat_map(|four| four.tests.masks);
    let is_common =
        |bit: &u32| 4 * masks().filter(|mask| mask >> bit & 1 == 1).count() > rows.count;
    (0..MAX_CASE_BITS).rfind(is_common).map_or(1, |bit| 2 << bit)
}

fn flips(rows: &Rows, entry: &RowRanges, case: usize, cases: usize) -> [u64; 4] {
    let (known, mut all, mut count) = (cases as u64 - 1, [0; 4], 0);
    for QuickRows { tests, flips } in quick_rows(rows, entry) {
        for ((mask, value), bits) in tests.masks.into_iter().zip(tests.values).zip(flips[0]) {
            // A spare row wants a bit that its mask lacks.
            if value & !mask == 0 && case as u64 & mask == value & known {
                if mask & !known != 0 || count == 4 {
                    return TESTED;
                }
                (all[count], count) = (bits, count + 1);
            }
        }
    }
    if entry.full.is_empty() { all } else { TESTED }
}
