//! The quick rows again, laid out for the commonest board of many pieces: one word of state, one
//! word of covered cells, and at most four rows for a piece at most places.
//!
//! All that such a place needs is then one record, found with no lookup in between.

use wide::i32x4;

use super::locator::Locator;
use super::quick::Tested;
use super::rows::{QuickRows, QuickTests, RowRanges, Rows};
use crate::compile::Layout;
use crate::search::{Cost, Successors, ones};

/// Four verdicts for each piece must fit in one word.
const MAX_PIECES: usize = 16;

pub struct Crowd<'a> {
    rows: &'a Rows,
    pieces: Locator,
    /// One for each entry.
    places: Vec<Place<'a>>,
    /// Whether no place has rows left over, and every move costs 1.
    is_plain: bool,
}

/// Its four tests look at a window of 32 cells, so that one vector instruction makes them all.
struct Place<'a> {
    covers: u64,
    window: u32,
    masks: i32x4,
    values: i32x4,
    flips: [u64; 4],
    costs: &'a [Cost],
    /// Its rows, if they do not fit here.
    left_over: Option<&'a RowRanges>,
}

impl<'a> Place<'a> {
    fn new(rows: &'a Rows, covers: u64, entry: &'a RowRanges) -> Self {
        let number = entry.quick.start as usize;
        let is_one_four = entry.quick.len() == 1
            && entry.full.is_empty()
            && rows.quick[number].tests.word == 1
            && rows.further.get(number).is_none_or(|further| further.masks == [0; 4]);
        let costs = rows.quick_costs.get(4 * number..).unwrap_or_default();
        match is_one_four.then(|| &rows.quick[number]).filter(|it| window(&it.tests).is_some()) {
            Some(four) => Self { costs, ..Self::of(covers, four) },
            None => Self {
                left_over: (!entry.is_empty()).then_some(entry),
                ..Self::of(covers, &QuickRows::NONE)
            },
        }
    }

    fn of(covers: u64, QuickRows { tests, flips }: &QuickRows) -> Self {
        let window = window(tests).unwrap_or(0);
        // A spare row must stay one.
        let values = std::array::from_fn(|row| {
            if tests.is_spare(row) { 1 } else { (tests.values[row] >> window) as i32 }
        });
        Self {
            covers,
            window,
            masks: i32x4::from_array(tests.masks.map(|mask| (mask >> window) as i32)),
            values: i32x4::from_array(values),
            flips: flips[0],
            costs: &[],
            left_over: None,
        }
    }

    #[inline(always)]
    fn passing(&self, covered: u64) -> u64 {
        (i32x4::splat((covered >> self.window) as i32) & self.masks)
            .simd_eq(self.values)
            .to_bitmask()
            .into()
    }
}

/// The lowest of 32 bits in a row that hold all that the tests look at.
fn window(tests: &QuickTests) -> Option<u32> {
    let tested = tests.masks.iter().fold(0, |all, mask| all | mask);
    let window = tested.trailing_zeros() % 64;
    (tested >> window >> 32 == 0).then_some(window)
}

impl<'a> Crowd<'a> {
    pub fn new(layout: &Layout, rows: &'a Rows) -> Option<Self> {
        let fits = (layout.words(), rows.view_words) == (1, 2)
            && (3..=MAX_PIECES).contains(&layout.template.pieces.len())
            && !rows.has_ownerless();
        let places = rows.narrow_footprints.iter().cycle().zip(&rows.entries);
        let places = places.map(|(&covers, entry)| Place::new(rows, covers, entry));
        let places: Vec<_> = fits.then(|| places.collect())?;
        let odd = places.iter().filter(|place| place.left_over.is_some()).count();
        let (pieces, is_plain) =
            (rows.locator(layout, |_| true), odd == 0 && rows.quick_costs.is_empty());
        (2 * odd < places.len()).then_some(Self { rows, pieces, places, is_plain })
    }

    /// As [`Space::sweep`](crate::search::Space::sweep). It stops where two pieces overlap, or one
    /// may need a full row.
    #[inline]
    pub fn sweep(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        match self.is_plain {
            true => self.sweep_places::<true>(states, first, next),
            false => self.sweep_places::<false>(states, first, next),
        }
    }

    #[inline(never)]
    fn sweep_places<const IS_PLAIN: bool>(
        &self,
        states: &[u64],
        first: u32,
        next: &mut Successors,
    ) -> usize {
        let (places, mut tested, mut swept) = (self.places.as_slice(), Tested::<1>::new(), 0);
        let mut found = [&places[0]; MAX_PIECES];
        for (source, &state) in (first..).zip(states) {
            let (mut count, mut covered, mut overlap, mut odd) = (0, 0, 0, 0);
            let places = &places[self.rows.first_entry(state)..];
            self.pieces.for_each::<1>(
                &[state],
                #[inline(always)]
                |place| {
                    let place = &places[place];
                    (covered, overlap) = (covered | place.covers, overlap | covered & place.covers);
                    odd |=
                        u64::from(!IS_PLAIN && place.left_over.is_some()) << (count % MAX_PIECES);
                    found[count % MAX_PIECES] = place;
                    count += 1;
                },
            );
            let left_over = || ones(odd).filter_map(|piece| found[piece % MAX_PIECES].left_over);
            let needs_full = |entry| self.rows.may_need_full(entry, &[state, covered]);
            if overlap != 0 || left_over().any(needs_full) {
                break;
            }
            let passing = found[..count]
                .iter()
                .rev()
                .fold(0, |bits, place| bits << 4 | place.passing(covered));
            let ((results, sources), mut kept) = (next.room(64, 1), 0);
            for bit in ones(passing) {
                results[kept % 64] = state ^ found[bit / 4 % MAX_PIECES].flips[bit % 4];
                sources[kept % 64] = source;
                kept += 1;
            }
            next.keep(kept);
            if !IS_PLAIN && !self.rows.quick_costs.is_empty() {
                next.costs.extend(ones(passing).map(|bit| found[bit / 4].costs[bit % 4]));
            }
            for entry in left_over() {
                tested.test(self.rows, &entry.quick, source, &[state, covered], next);
            }
            swept += 1;
        }
        if !IS_PLAIN {
            tested.flush(self.rows, next);
        }
        swept
    }
}
