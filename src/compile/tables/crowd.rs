//! The quick rows again, laid out for the commonest board of many pieces: one word of state, one
//! word of covered cells, and at most four rows for a piece at a place.
//!
//! All that a place needs is then one record, found with no lookup in between.

use super::locator::Locator;
use super::rows::{QuickRows, Rows};
use crate::compile::Layout;
use crate::search::{Successors, ones};

/// Four verdicts for each piece must fit in one word.
const MAX_PIECES: usize = 16;

pub struct Crowd {
    pieces: Locator,
    /// For each place, the cells covered and the rows.
    places: Vec<(u64, QuickRows)>,
}

impl Crowd {
    pub fn new(layout: &Layout, rows: &Rows) -> Option<Self> {
        let fits = (layout.words(), rows.view_words, layout.phases()) == (1, 2, 1)
            && (3..=MAX_PIECES).contains(&layout.template.pieces.len())
            && rows.full.is_empty()
            && rows.quick_costs.is_empty()
            && rows.entries[0].quick.is_empty()
            && rows.entries.iter().all(|entry| entry.quick.len() <= 1)
            && rows.quick.iter().all(|four| four.word == 1);
        let places = rows.narrow_footprints.iter().zip(&rows.entries).map(|(&cells, entry)| {
            (
                cells,
                entry
                    .quick
                    .clone()
                    .next()
                    .map_or(QuickRows::NONE, |four| rows.quick[four as usize]),
            )
        });
        fits.then(|| Self { pieces: rows.locator(layout, |_| true), places: places.collect() })
    }

    /// As [`Space::sweep`](crate::search::Space::sweep). It stops where two pieces overlap.
    #[inline(never)]
    pub fn sweep(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        let places = self.places.as_slice();
        let mut found = [&places[0].1; MAX_PIECES];
        for (swept, &state) in states.iter().enumerate() {
            let (mut count, mut covered, mut overlap) = (0, 0, 0);
            self.pieces.for_each::<1>(
                &[state],
                #[inline(always)]
                |place| {
                    let (cells, four) = &places[place];
                    (covered, overlap) = (covered | cells, overlap | covered & cells);
                    found[count % MAX_PIECES] = four;
                    count += 1;
                },
            );
            if overlap != 0 {
                return swept;
            }
            let passing = found[..count]
                .iter()
                .rev()
                .fold(0, |bits, four| bits << 4 | four.passing_on(covered));
            let ((results, sources), mut kept) = (next.room(64, 1), 0);
            for bit in ones(passing) {
                results[kept % 64] = state ^ found[bit / 4 % MAX_PIECES].flips[0][bit % 4];
                sources[kept % 64] = first + swept as u32;
                kept += 1;
            }
            next.keep(kept);
        }
        states.len()
    }
}
