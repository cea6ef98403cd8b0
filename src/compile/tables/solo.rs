//! A sweep for one moving piece and one word of state, where most rows pass.
//!
//! A row that fails gives the state itself, which the search knows already. That costs less than
//! finding out which rows passed.

use super::rows::{RowRanges, Rows};
use crate::compile::Layout;
use crate::compile::bits::Bits;
use crate::search::Successors;

pub struct Solo<'a> {
    rows: &'a Rows,
    place: Bits,
    phases: usize,
    /// The piece's entries.
    entries: &'a [RowRanges],
    /// For each of those, the bits that its rows invert, or [`TESTED`] unless that is all there is to
    /// them. These take a fifth of the room of the rows, and so stay in the cache.
    flips: Vec<[u64; 4]>,
}

const TESTED: [u64; 4] = [u64::MAX; 4];

fn untested_flips(rows: &Rows, entry: &RowRanges) -> [u64; 4] {
    match &rows.quick[entry.quick.start as usize..entry.quick.end as usize] {
        _ if !entry.full.is_empty() => TESTED,
        [] => [0; 4],
        [four] if four.tests.masks == [0; 4] => four.apply_to(0),
        _ => TESTED,
    }
}

impl<'a> Solo<'a> {
    pub fn new(layout: &Layout, rows: &'a Rows) -> Option<Self> {
        let ((place, first_place), phases) = (rows.movers.lone()?, layout.phases() as usize);
        let fits = rows.view_words == 1
            && layout.mover_count() == 1
            && rows.quick_costs.is_empty()
            && 2 * rows.quick.len() < 3 * rows.entries.len()
            && rows.full.len() < rows.quick.len()
            && rows.entries[..phases]
                .iter()
                .all(|entry| entry.quick.is_empty() && entry.full.is_empty());
        let entries = fits.then(|| &rows.entries[first_place * phases..])?;
        let flips = entries.iter().map(|entry| untested_flips(rows, entry)).collect();
        Some(Self { rows, place, phases, entries, flips })
    }

    /// As [`Space::sweep`](crate::search::Space::sweep). It stops at a state that has full rows.
    #[inline(never)]
    pub fn sweep(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        const ROOM: usize = 256;
        let Self { place, phases, entries, .. } = *self;
        let flips = self.flips.as_slice();
        let ((results, sources), mut kept, mut swept) = (next.room(ROOM, 1), 0, 0);
        let (results, sources) = (results.as_chunks_mut::<4>().0, sources.as_chunks_mut::<4>().0);
        for &state in states {
            let number = ((state & place.mask) >> place.shift) as usize * phases
                + (state as usize & (phases - 1));
            if flips[number][0] != TESTED[0] && kept < results.len() {
                (results[kept], sources[kept]) =
                    (flips[number].map(|bits| state ^ bits), [first + swept; 4]);
                kept += 1;
            } else {
                let RowRanges { quick, full } = &entries[number];
                if !full.is_empty() || kept + quick.len() > results.len() {
                    break;
                }
                for four in &self.rows.quick[quick.start as usize..quick.end as usize] {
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
