//! Moves as rows of masks that work on packed states.
//!
//! A row's tests are made on a *view*: the state's own words, followed by bitboards of where the
//! pieces are, for those questions that the state's bits do not answer directly.

use std::ops::Range;

use smallvec::SmallVec;

use super::cases::Cases;
use super::chart::Effect;
use super::locator::Locator;
use super::regroup::Spot;
use super::sections::Sections;
use crate::compile::Layout;
use crate::compile::bits::Bits;
use crate::search::{Cost, sift};

/// States of up to this many words get rows that are applied without a branch.
pub const QUICK_WORDS: usize = 2;

/// Fewer full rows than this are sooner all tried than looked up.
pub const MIN_SWITCHED_ROWS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Test {
    pub mask: u64,
    pub value: u64,
    pub word: u32,
    /// Whether it passes on every other value instead.
    pub is_negated: bool,
}

/// At most one for each word, besides those that are negated.
pub type Tests = SmallVec<[Test; 8]>;

impl Test {
    pub fn of(bits: Bits, value: u64) -> Self {
        let (mask, word) = (bits.mask, bits.word as u32);
        Self { mask, value: value << bits.shift, word, is_negated: false }
    }

    /// Adds a test that a field has a value, or that it has not. Gives `None` if that cannot be.
    pub fn add_either(tests: &mut Tests, (bits, value): (Bits, u64), has: bool) -> Option<()> {
        match bits.width() {
            _ if has => Self::add(tests, bits, value),
            0 => None,
            1 => Self::add(tests, bits, 1 - value),
            _ => {
                tests.push(Self { is_negated: true, ..Self::of(bits, value) });
                Some(())
            }
        }
    }

    /// Adds a test of a field. Gives `None` if the tests so far want other values of the same bits.
    #[inline]
    pub fn add(tests: &mut Tests, bits: Bits, value: u64) -> Option<()> {
        let new = Self::of(bits, value);
        match tests.iter_mut().find(|test| test.word == new.word && !test.is_negated) {
            Some(test) if (test.value ^ new.value) & test.mask & new.mask != 0 => return None,
            Some(test) => (test.mask, test.value) = (test.mask | new.mask, test.value | new.value),
            None => tests.push(new),
        }
        Some(())
    }

    #[inline(always)]
    pub fn passes(self, view: &[u64]) -> bool {
        (view[self.word as usize] & self.mask == self.value) != self.is_negated
    }
}

/// Four tests of one word of the view.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct QuickTests {
    pub word: u32,
    /// A bit for each that is negated.
    pub negated: u32,
    pub masks: [u64; 4],
    pub values: [u64; 4],
}

impl QuickTests {
    /// Whether a test can be one of them.
    pub fn has_room_for(&self, test: Test) -> bool {
        test.mask == 0 || self.word == test.word || self.masks == [0; 4]
    }

    /// A spare row wants a bit that its mask lacks.
    pub fn is_spare(&self, row: usize) -> bool {
        self.values[row] & !self.masks[row] != 0
    }

    pub fn get(&self, row: usize) -> Test {
        let is_negated = self.negated >> row & 1 == 1;
        Test { mask: self.masks[row], value: self.values[row], word: self.word, is_negated }
    }

    pub fn set(&mut self, row: usize, test: Test) {
        self.word = if test.mask == 0 { self.word } else { test.word };
        self.negated |= u32::from(test.is_negated) << row;
        (self.masks[row], self.values[row]) = (test.mask, test.value);
    }

    /// A bit for each that passes.
    #[inline(always)]
    pub fn passing(&self, view: &[u64]) -> u64 {
        let word = view[self.word as usize];
        sift(0..4, |row| word & self.masks[row] == self.values[row]) ^ u64::from(self.negated)
    }
}

/// Four moves that only invert bits. Spare ones never pass.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct QuickRows {
    pub tests: QuickTests,
    pub flips: [[u64; 4]; QUICK_WORDS],
}

impl QuickRows {
    pub const NONE: Self = Self {
        tests: QuickTests { word: 0, negated: 0, masks: [0; 4], values: [1; 4] },
        flips: [[0; 4]; QUICK_WORDS],
    };

    /// Each row's result on a state of one word, or the state itself where the row fails. No test
    /// may be negated.
    #[inline(always)]
    pub fn apply_to(&self, state: u64) -> [u64; 4] {
        let QuickTests { masks, values, .. } = &self.tests;
        std::array::from_fn(|row| {
            state ^ (self.flips[0][row] * u64::from(state & masks[row] == values[row]))
        })
    }
}

/// Any other move. Its likeliest test to fail is kept apart, in [`Rows::gates`].
pub struct FullRow {
    pub tests: Range<usize>,
    pub effect: Effect,
    pub flips: Range<usize>,
    /// The moves of pieces that are stored in order, and so must be sorted again.
    pub reorders: Range<usize>,
    pub cost: Cost,
}

/// The rows of a piece at a place, or of no piece, in one case.
#[derive(Clone, Default)]
pub struct RowRanges {
    pub quick: Range<u32>,
    pub full: Range<u32>,
}

impl RowRanges {
    pub fn is_empty(&self) -> bool {
        self.quick.is_empty() && self.full.is_empty()
    }
}

#[derive(Default)]
pub struct Rows {
    /// By case and then place: the entry of no piece, then each group's from its `first_places`.
    pub entries: Vec<RowRanges>,
    /// No row needs to test what a state's case settles.
    pub cases: Cases,
    pub places: usize,
    pub first_places: Vec<usize>,
    /// Finds the pieces that have rows.
    pub movers: Locator,
    pub quick: Vec<QuickRows>,
    /// What each of those asks of a second word, or nothing if none does.
    pub further: Vec<QuickTests>,
    /// Four for each of `quick`, or none if every move costs 1.
    pub quick_costs: Vec<Cost>,
    pub gates: Vec<Test>,
    pub full: Vec<FullRow>,
    /// A field of many values that most rows test, if there is one. An entry's rows that ignore it
    /// then come first, and the others in the order of the value that they want.
    pub switch: Option<Bits>,
    /// For each entry with many full rows, the first of those for each value, and then their end.
    pub branches: Vec<u32>,
    /// Where among those an entry's begin, by the number of its first full row.
    pub first_branches: Vec<u32>,
    /// Where there is no such field.
    pub sections: Sections,
    pub tests: Vec<Test>,
    pub flips: Vec<(usize, u64)>,
    /// A piece's spot, and the place that it goes to.
    pub reorders: Vec<(Spot, u64)>,
    /// Finds the pieces that show in the view. For each place, what a piece there sets in it.
    pub shown: Locator,
    pub footprints: Vec<Range<u32>>,
    pub marks: Vec<(usize, u64)>,
    pub view_words: usize,
    /// The footprints again, if the view has just one word beyond the state.
    pub narrow_footprints: Vec<u64>,
    pub count: usize,
    /// How many more there would be, but that they leave a field with a ruinous value.
    pub ruinous: usize,
}

impl Rows {
    /// What a piece at a place shows in the view.
    #[inline(always)]
    pub fn marks_of(&self, place: usize) -> &[(usize, u64)] {
        let marks = &self.footprints[place];
        &self.marks[marks.start as usize..marks.end as usize]
    }

    pub fn locator(&self, layout: &Layout, wanted: impl Fn(usize) -> bool) -> Locator {
        let groups = layout.groups.iter().zip(self.first_places.iter().copied()).enumerate();
        Locator::new(groups.filter(|(number, _)| wanted(*number)).map(|(_, group)| group))
    }

    /// Where the entries of a state's case begin.
    #[inline(always)]
    pub fn first_entry(&self, first_word: u64) -> usize {
        self.cases.of(first_word) * self.places
    }

    /// Whether some rows belong to no piece.
    pub fn has_ownerless(&self) -> bool {
        self.entries.iter().step_by(self.places).any(|entry| !entry.is_empty())
    }

    /// Those of an entry's full rows that may apply to a state.
    #[inline(always)]
    pub fn worth_trying(&self, rows: &Range<u32>, state: &[u64]) -> [Range<usize>; 2] {
        let rows = rows.start as usize..rows.end as usize;
        let Some(switch) = self.switch.filter(|_| rows.len() >= MIN_SWITCHED_ROWS) else {
            return [rows, 0..0];
        };
        let (branches, value) = (
            &self.branches[self.first_branches[rows.start] as usize..],
            switch.get(state) as usize,
        );
        [rows.start..branches[0] as usize, branches[value] as usize..branches[value + 1] as usize]
    }

    /// Whether one of an entry's full rows may apply. Only a few are worth looking into.
    #[inline(always)]
    pub fn may_need_full(&self, RowRanges { full, .. }: &RowRanges, view: &[u64]) -> bool {
        const FEW: usize = 4;
        let gates = || self.gates[full.start as usize..full.end as usize].iter();
        !full.is_empty() && (full.len() > FEW || gates().any(|gate| gate.passes(view)))
    }

    pub fn bytes(&self) -> usize {
        let quick = size_of_val(&*self.quick)
            + size_of_val(&*self.further)
            + size_of_val(&*self.quick_costs);
        let full = size_of_val(&*self.gates) + size_of_val(&*self.full) + size_of_val(&*self.tests);
        let branches = size_of_val(&*self.branches) + size_of_val(&*self.first_branches);
        size_of_val(&*self.entries) + quick + full + branches + size_of_val(&*self.marks)
    }
}
