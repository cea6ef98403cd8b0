//! Restates the rows, and the fields that they read, in the few terms that stencils know.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::CHUNK_BITS;
use crate::compile::bits::Bits;
use crate::compile::tables::chart::Effect;
use crate::compile::tables::rows::{Rows, Test};
use crate::compile::{Layout, Storage};
use crate::search::Cost;

#[derive(Default)]
pub struct Row {
    /// The bits of the state that it tests, and the values that it needs of them.
    pub mask: u64,
    pub value: u64,
    /// The cells that it needs no piece to cover.
    pub vacant: u64,
    pub flips: u64,
    /// The changes that the same piece can make from the same place.
    pub peers: Range<usize>,
}

impl Row {
    /// `None` if it needs a cell to be covered, or a field to differ.
    fn of(tests: impl Iterator<Item = Test>) -> Option<Self> {
        let mut row = Self::default();
        for Test { mask, value, word, is_negated } in tests {
            match word {
                _ if is_negated => return None,
                0 if (row.value ^ value) & row.mask & mask == 0 => {
                    (row.mask, row.value) = (row.mask | mask, row.value | value)
                }
                1 if value == 0 => row.vacant |= mask,
                _ => return None,
            }
        }
        Some(row)
    }
}

/// The place of a piece, or else a single bit.
#[derive(Clone)]
pub struct Field {
    pub bits: Bits,
    /// For each value, the cells that it says are covered. Only a field's first bit has these.
    pub covers: SmallVec<[u64; 8]>,
}

#[derive(Default)]
pub struct Census {
    pub changes: Vec<Row>,
    /// One for each of those, or none if every move costs 1.
    pub costs: Vec<Cost>,
    pub wins: Vec<Row>,
    /// For each bit of the state, the one that it is in.
    pub fields: Vec<Field>,
    /// The cells of the pieces that have only one place.
    pub always_covered: u64,
}

impl Census {
    pub fn of(layout: &Layout, rows: &Rows) -> Option<Self> {
        let single = |bit| Field { bits: Bits::at(bit), covers: smallvec![0; 2] };
        let fields = (0..layout.bits).map(single).collect();
        let mut census =
            Self { fields, changes: Vec::with_capacity(rows.count), ..Self::default() };
        census.add_entry(rows, 0, Test::default())?;
        for (group, &first) in layout.groups.iter().zip(&rows.first_places) {
            if let Storage::Slots(_) = group.storage {
                census.add_field(group.lone()?.place)?;
            }
            for place in 0..group.places.len() {
                let (bits, value) = match &group.storage {
                    Storage::Occupancy(flags) => (flags.bit(place), 1),
                    Storage::Slots(slots) => (slots[0].place, place),
                };
                let entry = first + place as usize;
                census.add_entry(rows, entry, Test::of(bits, value))?;
                match rows.narrow_footprints.get(entry).copied().unwrap_or(0) {
                    0 => {}
                    cells if bits.mask == 0 => census.always_covered |= cells,
                    cells => census.fields[bits.offset()].covers[value as usize] = cells,
                }
            }
        }
        Some(census)
    }

    fn add_field(&mut self, bits: Bits) -> Option<()> {
        (bits.width() <= CHUNK_BITS).then_some(())?;
        for (index, field) in
            self.fields.iter_mut().skip(bits.offset()).take(bits.width()).enumerate()
        {
            let values = if index == 0 { 1 << bits.width() } else { 0 };
            *field = Field { bits, covers: smallvec![0; values] };
        }
        Some(())
    }

    /// Takes the test that its piece is there. Any full row but a win would stop too many sweeps.
    fn add_entry(&mut self, rows: &Rows, entry: usize, is_there: Test) -> Option<()> {
        let (entry, first) = (&rows.entries[entry], self.changes.len());
        for quick in 4 * entry.quick.start as usize..4 * entry.quick.end as usize {
            let (four, own) = (&rows.quick[quick / 4], quick % 4);
            if !four.tests.is_spare(own) {
                let further = rows.further.get(quick / 4).map_or(Test::default(), |it| it.get(own));
                let row = Row::of([is_there, four.tests.get(own), further].into_iter())?;
                self.changes.push(Row { flips: four.flips[0][own], ..row });
                self.costs.extend(rows.quick_costs.get(quick));
            }
        }
        let peers = first..self.changes.len();
        self.changes[first..].iter_mut().for_each(|row| row.peers = peers.clone());
        for full in entry.full.start as usize..entry.full.end as usize {
            (rows.full[full].effect == Effect::Wins).then_some(())?;
            let tests = rows.tests[rows.full[full].tests.clone()].iter().copied();
            self.wins.push(Row::of(tests.chain([is_there, rows.gates[full]]))?);
        }
        Some(())
    }
}
