//! The quick rows again, laid out for the commonest board of many pieces: one word of state, one
//! word of covered cells, and at most four rows for a piece at a place.
//!
//! All that a place needs is then one record, found with no lookup in between.

use wide::i32x4;

use super::locator::Locator;
use super::rows::{QuickRows, Rows};
use crate::compile::Layout;
use crate::search::{Successors, ones};

/// Four verdicts for each piece must fit in one word.
const MAX_PIECES: usize = 16;

pub struct Crowd {
    pieces: Locator,
    places: Vec<Place>,
}

/// Its four tests look at a window of 32 cells, so that one vector instruction makes them all.
struct Place {
    covers: u64,
    window: u32,
    masks: i32x4,
    values: i32x4,
    flips: [u64; 4],
}

impl Place {
    fn new(covers: u64, four: &QuickRows) -> Option<Self> {
        let tested = four.masks.iter().fold(0, |all, mask| all | mask);
        let window = tested.trailing_zeros() % 64;
        // A spare row wants a bit that its mask lacks, and must go on wanting one.
        let values = std::array::from_fn(|row| {
            if four.values[row] & !four.masks[row] != 0 {
                1
            } else {
                (four.values[row] >> window) as i32
            }
        });
        let masks = i32x4::from_array(four.masks.map(|mask| (mask >> window) as i32));
        (tested >> window >> 32 == 0).then(|| Self {
            covers,
            window,
            masks,
            values: i32x4::from_array(values),
            flips: four.flips[0],
        })
    }

    #[inline(always)]
    fn passing(&self, covered: u64) -> u64 {
        (i32x4::splat((covered >> self.window) as i32) & self.masks)
            .simd_eq(self.values)
            .to_bitmask()
            .into()
    }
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
        let places = rows.narrow_footprints.iter().zip(&rows.entries).map(|(&covers, entry)| {
            Place::new(
                covers,
                entry
                    .quick
                    .clone()
                    .next()
                    .map_or(&QuickRows::NONE, |four| &rows.quick[four as usize]),
            )
        });
        let places = fits.then(|| places.collect::<Option<_>>())??;
        Some(Self { pieces: rows.locator(layout, |_| true), places })
    }

    /// As [`Space::sweep`](crate::search::Space::sweep). It stops where two pieces overlap.
    #[inline(never)]
    pub fn sweep(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        let places = self.places.as_slice();
        let mut found = [&places[0]; MAX_PIECES];
        for (swept, &state) in states.iter().enumerate() {
            let (mut count, mut covered, mut overlap) = (0, 0, 0);
            self.pieces.for_each::<1>(
                &[state],
                #[inline(always)]
                |place| {
                    let place = &places[place];
                    (covered, overlap) = (covered | place.covers, overlap | covered & place.covers);
                    found[count % MAX_PIECES] = place;
                    count += 1;
                },
            );
            if overlap != 0 {
                return swept;
            }
            let passing = found[..count]
                .iter()
                .rev()
                .fold(0, |bits, place| bits << 4 | place.passing(covered));
            let ((results, sources), mut kept) = (next.room(64, 1), 0);
            for bit in ones(passing) {
                results[kept % 64] = state ^ found[bit / 4 % MAX_PIECES].flips[bit % 4];
                sources[kept % 64] = first + swept as u32;
                kept += 1;
            }
            next.keep(kept);
        }
        states.len()
    }
}
