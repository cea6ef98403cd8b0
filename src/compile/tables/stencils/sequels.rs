//! Finds the rows that a breadth-first search need not try after each row.
//!
//! Two moves that do not touch each other give one state in either order, so only the order of their
//! numbers is tried. Of the moves that could end a shortest way to a state, that with the highest number
//! is then never left out: it would have changed places with a higher one. Nor is a move tried that
//! leads back, or to where one move could have gone, since that state is nearer.
//!
//! That holds only if the state between the two moves is searched, whichever comes first. So no row may
//! lead to a loss, and no state be dropped for a better one.

use super::census::{Census, Row};
use super::stencil::{Concordance, MAX_ROWS, Stencil};
use crate::search::ones;

const SLOTS: usize = 1 << 12;
const NO_ROW: u16 = MAX_ROWS as u16;

pub struct Sequels {
    /// For the place of each bit, the whole of its field; and then for no bit, none.
    fields: [u64; 65],
    /// By the hash of a change, a row that stands for all those with that hash.
    slots: Box<[u16; SLOTS]>,
    /// For each such row, those to try after it.
    worth_trying: Box<[Stencil; MAX_ROWS + 1]>,
}

/// The cells that a row covers or uncovers. `None` unless its tests tell what each field that it changes
/// has held, which is then as its `value` says.
fn changed_cells(row: &Row, census: &Census) -> Option<u64> {
    let (mut cells, mut left) = (0, row.flips);
    while let Some(bit) = ones(left).next() {
        let bits = census.fields[bit].bits;
        let covers = &census.fields[bits.offset()].covers;
        let is_absent = bits.width() == 1 && covers[1] & row.vacant != 0;
        (bits.mask & !row.mask == 0 || is_absent).then_some(())?;
        let covered = |state| covers[bits.get(&[state]) as usize];
        cells ^= covered(row.value) ^ covered(row.value ^ row.flips);
        left &= !bits.mask;
    }
    Some(cells)
}

impl Sequels {
    pub fn new(census: &Census) -> Option<Self> {
        let rows = &census.changes;
        let cells: Vec<_> =
            rows.iter().map(|it| changed_cells(it, census)).collect::<Option<_>>()?;
        let mut sequels = Self {
            fields: std::array::from_fn(|bit| census.fields.get(bit).map_or(0, |it| it.bits.mask)),
            slots: Box::new([NO_ROW; SLOTS]),
            worth_trying: Box::new([Stencil::NONE; MAX_ROWS + 1]),
        };
        for (number, row) in (0..).zip(rows) {
            sequels.slots[sequels.slot(row.value, row.flips)] = number;
        }
        // That is how a start looks.
        sequels.slots[sequels.slot(0, 0)] = NO_ROW;
        sequels.worth_trying[MAX_ROWS] = Stencil::ALL;

        let by = |word: fn(&Row) -> u64| Concordance::of(rows.iter().map(word));
        let (testing, needing, flipping) =
            (by(|it| it.mask), by(|it| it.vacant), by(|it| it.flips));
        let covering = Concordance::of(cells.iter().copied());
        for (number, (row, &cells)) in rows.iter().zip(&cells).enumerate() {
            let touched = testing.meeting(row.flips)
                | flipping.meeting(row.mask)
                | needing.meeting(cells)
                | covering.meeting(row.vacant);
            let needless = Stencil::below(number) & !touched | sequels.detours(rows, row, cells);
            let own = &mut sequels.worth_trying[sequels.row_of(row.value, row.flips)];
            *own = *own | !needless;
        }
        Some(sequels)
    }

    /// Most of the rows that, after a first that changes some cells, only undo it or come to what one of its peers does.
    fn detours(&self, rows: &[Row], first: &Row, cells: u64) -> Stencil {
        let (mut detours, stay) = (Stencil::NONE, Row::default());
        for direct in rows[first.peers.clone()].iter().chain([&stay]) {
            let flips = first.flips ^ direct.flips;
            let number = self.row_of(first.value ^ first.flips, flips);
            let Some(second) = rows.get(number).filter(|it| it.flips == flips) else { continue };
            let were_vacant = first.vacant | second.vacant & !cells;
            let would_pass = direct.mask & !first.mask == 0
                && first.value & direct.mask == direct.value
                && direct.vacant & !were_vacant == 0;
            if would_pass {
                detours.insert(number);
            }
        }
        detours
    }

    /// The rows to try on a state that one row made of its parent, or that is its own parent.
    #[inline(always)]
    pub fn after(&self, parent: u64, state: u64) -> Stencil {
        self.worth_trying[self.row_of(parent, parent ^ state).min(MAX_ROWS)]
    }

    #[inline(always)]
    fn row_of(&self, before: u64, flips: u64) -> usize {
        self.slots[self.slot(before, flips)].into()
    }

    #[inline(always)]
    fn slot(&self, before: u64, flips: u64) -> usize {
        let changed = before & (flips | self.fields[flips.trailing_zeros() as usize]);
        let mixed =
            changed.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ flips.wrapping_mul(0xD6E8_FEB8_6659_FD93);
        (mixed >> (64 - SLOTS.ilog2())) as usize
    }
}
