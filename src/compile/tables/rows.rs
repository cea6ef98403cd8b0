//! Turns the chart's leaves into rows of masks that work on packed states.
//!
//! A row's tests are made on a *view*: the state's own words, followed by bitboards of where the
//! pieces are, for those questions that the state's bits do not answer directly.

use std::ops::Range;

use smallvec::SmallVec;

use super::super::bits::Bits;
use super::super::{Group, Layout, Storage};
use super::chart::{Chart, Effect, Leaf};
use super::probe::{ClassId, Fact};
use super::regroup::{Regrouped, Spot};
use crate::rules::Point;
use crate::search::Cost;

/// States of up to this many words get rows that are applied without a branch.
pub const QUICK_WORDS: usize = 2;

#[derive(Clone, Copy, Default)]
pub struct Test {
    pub mask: u64,
    pub value: u64,
    pub word: u32,
}

impl Test {
    #[inline(always)]
    pub fn passes(self, view: &[u64]) -> bool {
        view[self.word as usize] & self.mask == self.value
    }
}

/// A move that needs one test and only inverts bits.
#[derive(Clone, Copy)]
pub struct QuickRow {
    pub test: Test,
    pub flips: [u64; QUICK_WORDS],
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

/// The rows of a piece at a place, or of no piece, in one phase.
#[derive(Clone, Default)]
pub struct RowRanges {
    pub quick: Range<u32>,
    pub full: Range<u32>,
}

#[derive(Default)]
pub struct Rows {
    /// By place and then phase: the entry of no piece, then each group's from its `first_places`.
    pub entries: Vec<RowRanges>,
    pub first_places: Vec<usize>,
    /// The groups that have rows.
    pub movers: Vec<usize>,
    pub quick: Vec<QuickRow>,
    pub quick_costs: Vec<Cost>,
    pub gates: Vec<Test>,
    pub full: Vec<FullRow>,
    pub tests: Vec<Test>,
    pub flips: Vec<(usize, u64)>,
    /// A piece's spot, and the place that it goes to.
    pub reorders: Vec<(Spot, u64)>,
    /// The groups that show in the view, and for each place, what a piece there sets in it.
    pub shown: Vec<usize>,
    pub footprints: Vec<Range<u32>>,
    pub marks: Vec<(usize, u64)>,
    pub view_words: usize,
}

impl Rows {
    pub fn build(whole: &Layout, chart: &Chart, regrouped: &Regrouped, stacking: bool) -> Self {
        let layout = &regrouped.layout;
        let mut rows = Self { view_words: layout.words(), ..Self::default() };
        let mut places = 1;
        for group in &layout.groups {
            rows.first_places.push(places);
            places += group.places.len() as usize;
        }
        rows.entries = vec![RowRanges::default(); places * layout.phases() as usize];
        let boards = vec![None; layout.groups.len()];
        let mut builder = Builder { rows, whole, chart, regrouped, solid_board: None, boards };
        if stacking {
            builder.solid_bit(Point::STILL);
        }
        builder.add_entries();
        builder.add_footprints();
        builder.rows
    }

    pub fn bytes(&self) -> usize {
        let quick = size_of_val(&*self.quick) + size_of_val(&*self.quick_costs);
        let full = size_of_val(&*self.gates) + size_of_val(&*self.full) + size_of_val(&*self.tests);
        size_of_val(&*self.entries) + quick + full + size_of_val(&*self.marks)
    }
}

struct Builder<'b> {
    rows: Rows,
    /// The layout that the chart was drawn on.
    whole: &'b Layout<'b>,
    chart: &'b Chart,
    regrouped: &'b Regrouped<'b>,
    /// Where in the view, in bits, the board of covered cells begins, and each group's board.
    solid_board: Option<usize>,
    boards: Vec<Option<usize>>,
}

type Tests = SmallVec<[Test; 8]>;

impl<'b> Builder<'b> {
    fn groups(&self) -> &'b [Group] {
        &self.regrouped.layout.groups
    }

    fn spot(&self, class: ClassId, at: Point) -> Option<Spot> {
        self.regrouped.spots[class][self.chart.number(self.whole, class, at)?]
    }

    fn add_entries(&mut self) {
        let phases = self.whole.phases() as usize;
        for entry in self.chart.entries.iter().filter(|entry| !entry.leaves.is_empty()) {
            let focus = match entry.focus.map(|(class, at)| self.spot(class, at)) {
                Some(None) => continue,
                focus => focus.flatten(),
            };
            let (quick, full) = (self.rows.quick.len() as u32, self.rows.full.len() as u32);
            for leaf in &self.chart.leaves[entry.leaves.clone()] {
                self.add_row(leaf, focus);
            }
            let place =
                focus.map_or(0, |spot| self.rows.first_places[spot.group] + spot.place as usize);
            self.rows.entries[place * phases + entry.phase as usize] = RowRanges {
                quick: quick..self.rows.quick.len() as u32,
                full: full..self.rows.full.len() as u32,
            };
            if let Some(Spot { group, .. }) =
                focus.filter(|spot| !self.rows.movers.contains(&spot.group))
            {
                self.rows.movers.push(group);
            }
        }
        self.rows.movers.sort_unstable();
    }

    /// Gives `None` for a leaf that cannot happen, or that leads only to a hopeless place.
    fn add_row(&mut self, leaf: &Leaf, focus: Option<Spot>) -> Option<()> {
        let mut flips: SmallVec<[(usize, u64); 8]> = self.chart.flips[leaf.flips.clone()].into();
        let mut reorders: SmallVec<[(Spot, u64); 2]> = SmallVec::new();
        for shift in &self.chart.shifts[leaf.shifts.clone()] {
            let (from, to) =
                (self.spot(shift.class, shift.from)?, self.spot(shift.class, shift.to)?);
            match &self.groups()[from.group].storage {
                Storage::Slots(slots) if slots.len() > 1 => reorders.push((from, to.place)),
                Storage::Slots(slots) => flips
                    .push((slots[0].place.word, (from.place ^ to.place) << slots[0].place.shift)),
                Storage::Occupancy(flags) => {
                    let in_play = [(from, shift.from), (to, shift.to)]
                        .into_iter()
                        .filter(|(_, at)| *at != Point::GONE);
                    flips.extend(
                        in_play
                            .map(|(spot, _)| flags.bit(spot.place))
                            .map(|bit| (bit.word, bit.mask)),
                    );
                }
            }
        }
        let mut tests = Tests::new();
        for fact in &self.chart.facts[leaf.facts.clone()] {
            self.require(*fact, focus, &mut tests)?;
        }
        // A test that wants some bit set is the likeliest to fail.
        let gate = tests.iter().position(|test| test.value != 0).unwrap_or(0);
        let gate = if tests.is_empty() { Test::default() } else { tests.swap_remove(gate) };

        let rows = &mut self.rows;
        if leaf.effect == Effect::Changes
            && tests.is_empty()
            && reorders.is_empty()
            && self.regrouped.layout.words() <= QUICK_WORDS
        {
            let mut row = QuickRow { test: gate, flips: [0; QUICK_WORDS] };
            flips.into_iter().for_each(|(word, bits)| row.flips[word] ^= bits);
            rows.quick.push(row);
            rows.quick_costs.push(leaf.cost);
        } else {
            let (tests, flips) =
                (appended(&mut rows.tests, &tests), appended(&mut rows.flips, &flips));
            let reorders = appended(&mut rows.reorders, &reorders);
            rows.gates.push(gate);
            rows.full.push(FullRow {
                tests,
                effect: leaf.effect,
                flips,
                reorders,
                cost: leaf.cost,
            });
        }
        Some(())
    }

    /// Adds what tests a fact needs, or gives `None` if it cannot hold along with the others.
    fn require(&mut self, fact: Fact, focus: Option<Spot>, tests: &mut Tests) -> Option<()> {
        let (bits, value) = match fact {
            Fact::Field { bits, value } => (bits, value),
            Fact::Solid { cell, covered } => match self.sole_coverer(cell, focus) {
                Some(None) => return (!covered).then_some(()),
                Some(Some(bit)) => (bit, covered.into()),
                None => (self.solid_bit(cell), covered.into()),
            },
            Fact::Piece { class, at, present } => {
                let Some(spot) = self.spot(class, at) else { return (!present).then_some(()) };
                match &self.groups()[spot.group].storage {
                    Storage::Occupancy(flags) => (flags.bit(spot.place), present.into()),
                    Storage::Slots(slots) if slots.len() == 1 && present => {
                        // The focus is this group's one piece, and another cannot be present.
                        focus
                            .is_none_or(|focus| focus.group != spot.group)
                            .then_some((slots[0].place, spot.place))?
                    }
                    Storage::Slots(_) => (self.piece_bit(spot), present.into()),
                }
            }
        };
        let new = Test { mask: bits.mask, value: value << bits.shift, word: bits.word as u32 };
        match tests.iter_mut().find(|test| test.word == new.word) {
            Some(test) if (test.value ^ new.value) & test.mask & new.mask != 0 => return None,
            Some(test) => (test.mask, test.value) = (test.mask | new.mask, test.value | new.value),
            None => tests.push(new),
        }
        Some(())
    }

    /// Where one bit of the state, or none, stands for all that could cover a cell besides the focus.
    fn sole_coverer(&self, cell: Point, focus: Option<Spot>) -> Option<Option<Bits>> {
        if self.solid_board.is_some() {
            return None;
        }
        let mut coverer = None;
        for (number, group) in self.groups().iter().enumerate() {
            let is_focus =
                group.lone().is_some() && focus.is_some_and(|focus| focus.group == number);
            if is_focus || self.whole.level.rules[group.class.kind].passable {
                continue;
            }
            match (
                group.class.shape.is_single().then(|| group.places.index_of(cell))?,
                &group.storage,
            ) {
                (None, _) => {}
                (Some(place), Storage::Occupancy(flags)) if coverer.is_none() => {
                    coverer = Some(flags.bit(place))
                }
                _ => return None,
            }
        }
        Some(coverer)
    }

    fn solid_bit(&mut self, cell: Point) -> Bits {
        let board = self.whole.level.board();
        let first = *self
            .solid_board
            .get_or_insert_with(|| extend_view(&mut self.rows, board.cell_count()));
        Bits::at(first + board.cell_site(cell).unwrap_or(0))
    }

    fn piece_bit(&mut self, spot: Spot) -> Bits {
        let places = self.groups()[spot.group].places.len() as usize;
        let first =
            *self.boards[spot.group].get_or_insert_with(|| extend_view(&mut self.rows, places));
        Bits::at(first + spot.place as usize)
    }

    fn add_footprints(&mut self) {
        let (level, groups, rows) = (self.whole.level, self.groups(), &mut self.rows);
        rows.footprints.push(0..0);
        for (number, group) in groups.iter().enumerate() {
            let solid_board = self.solid_board.filter(|_| !level.rules[group.class.kind].passable);
            rows.shown.extend(solid_board.or(self.boards[number]).map(|_| number));
            for place in 0..group.places.len() {
                let (first, at) = (rows.marks.len(), group.places.point(place));
                let sites = group
                    .class
                    .shape
                    .cells(level.board(), at)
                    .filter_map(|cell| level.board().cell_site(cell));
                let covered = sites.filter_map(|site| Some(solid_board? + site));
                let own =
                    self.boards[number].filter(|_| at != Point::GONE || group.lone().is_some());
                for bit in covered.chain(own.map(|board| board + place as usize)).map(Bits::at) {
                    match rows.marks[first..].last_mut() {
                        Some((word, mask)) if *word == bit.word => *mask |= bit.mask,
                        _ => rows.marks.push((bit.word, bit.mask)),
                    }
                }
                rows.footprints.push(first as u32..rows.marks.len() as u32);
            }
        }
    }
}

/// Makes room in the view for a board, and gives its first bit.
fn extend_view(rows: &mut Rows, bits: usize) -> usize {
    let first = 64 * rows.view_words;
    rows.view_words += bits.div_ceil(64);
    first
}

fn appended<T: Copy>(all: &mut Vec<T>, new: &[T]) -> Range<usize> {
    all.extend_from_slice(new);
    all.len() - new.len()..all.len()
}
