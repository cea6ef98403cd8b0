//! A sweep for one moving piece and one word of state, where most rows pass.
//!
//! A row that fails gives the state itself, which the search knows already. That costs less than
//! finding out which rows passed.

use super::rows::Rows;
use crate::compile::Layout;
use crate::compile::bits::Bits;
use crate::search::Successors;

pub struct Solo<'a> {
    rows: &'a Rows,
    place: Bits,
    first_place: usize,
    phases: usize,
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
        fits.then_some(Self { rows, place, first_place, phases })
    }

    /// As [`Space::sweep`](crate::search::Space::sweep). It stops at a state that has full rows.
    #[inline(never)]
    pub fn sweep(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        const ROOM: usize = 256;
        let Self { rows, place, first_place, phases } = *self;
        let (entries, quick) = (&rows.entries[first_place * phases..], rows.quick.as_slice());
        let ((results, sources), mut kept, mut swept) = (next.room(ROOM, 1), 0, 0);
        let (results, sources) = (results.as_chunks_mut::<4>().0, sources.as_chunks_mut::<4>().0);
        for &state in states {
            let entry = &entries[((state & place.mask) >> place.shift) as usize * phases
                + (state as usize & (phases - 1))];
            if entry.full.start != entry.full.end || kept + entry.quick.len() > results.len() {
                break;
            }
            for four in &quick[entry.quick.start as usize..entry.quick.end as usize] {
                (results[kept], sources[kept]) = (four.apply_to(state), [first + swept; 4]);
                kept += 1;
            }
            swept += 1;
        }
        next.keep(4 * kept);
        swept as usize
    }
}
