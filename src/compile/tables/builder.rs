//! Turns the chart's leaves into rows.

use std::ops::Range;

use smallvec::SmallVec;

use super::cases::Sorter;
use super::chart::{Chart, Effect, Leaf};
use super::cursor::Cursor;
use super::fact::{ClassId, Fact};
use super::needs::Needs;
use super::regroup::{Regrouped, Spot};
use super::rows::{
    FullRow, MIN_SWITCHED_ROWS, QUICK_WORDS, QuickRows, QuickTests, RowRanges, Rows, Test, Tests,
};
use super::sections::Sections;
use crate::compile::bits::Bits;
use crate::compile::{Group, Layout, Objective, Pose, Storage};
use crate::rules::Point;
use crate::search::Cost;
use crate::world::Site;

/// In an entry with more rows than this, looking one up is faster than testing them all.
const MAX_QUICK_ROWS: usize = 64;
/// A board of more cells takes more than a word. The tests' levels are small.
const MAX_NARROW_CELLS: usize = if cfg!(test) { 9 } else { 64 };

pub fn rows(
    whole: &Layout,
    chart: &Chart,
    regrouped: &Regrouped,
    needs: &Needs,
    cursor: Option<Cursor>,
    stacking: bool,
) -> Rows {
    let layout = &regrouped.layout;
    let mut rows =
        Rows { view_words: layout.words(), switch: cursor.map(|it| it.0), ..Rows::default() };
    let mut places = 1;
    for group in &layout.groups {
        rows.first_places.push(places);
        places += group.places.len() as usize;
    }
    let sorter = Sorter::new(whole, chart, regrouped, places);
    (rows.places, rows.cases) = (places, sorter.cases);
    rows.entries = vec![RowRanges::default(); places * rows.cases.count()];
    let boards = vec![None; layout.groups.len()];
    let mut builder = Builder {
        rows,
        whole,
        chart,
        regrouped,
        view_bits: 64 * layout.words(),
        solid_board: None,
        negates: needs_no_board(layout, chart),
        coverable: coverable_cells(layout),
        anchor_boards: boards.clone(),
        boards,
        quick_count: 0,
    };
    if stacking {
        builder.watch_for_stacks();
    }
    builder.add_entries(needs, &sorter);
    builder.add_footprints();
    builder.rows
}

type Leaves<'c> = SmallVec<[&'c Leaf; 16]>;

struct Builder<'b> {
    rows: Rows,
    /// The layout that the chart was drawn on.
    whole: &'b Layout<'b>,
    chart: &'b Chart,
    regrouped: &'b Regrouped<'b>,
    /// How much of the view is taken.
    view_bits: usize,
    /// Where in the view, in bits, the board of covered cells begins, and each group's board.
    solid_board: Option<usize>,
    boards: Vec<Option<usize>>,
    /// Whether a piece's absence is told from its own field, and not from a board.
    negates: bool,
    /// The sites of the cells on the board of covered cells, in order, unless it has them all.
    coverable: Option<Vec<Site>>,
    /// For a passable group that must not stack unnoticed, the board of its pieces' first cells.
    anchor_boards: Vec<Option<usize>>,
    /// The quick rows so far, spare ones included.
    quick_count: usize,
}

impl<'b> Builder<'b> {
    fn groups(&self) -> &'b [Group] {
        &self.regrouped.layout.groups
    }

    fn spot(&self, class: ClassId, pose: Pose) -> Option<Spot> {
        self.regrouped.spot((self.whole, self.chart), class, pose)
    }

    /// Two pieces that claim one bit of the view send a state to the evaluator. So every piece that
    /// the chart takes to be alone where it is must show there.
    fn watch_for_stacks(&mut self) {
        self.solid_board();
        for (number, group) in self.groups().iter().enumerate() {
            if self.chart.assumes_apart[self.regrouped.classes[number]]
                && self.whole.level.rules[group.class.kind].passable
                && group.lone().is_none()
            {
                let cells = self.whole.level.board().cell_count();
                self.anchor_boards[number] = Some(self.extend_view(cells));
            }
        }
    }

    fn add_entries(&mut self, needs: &Needs, sorter: &Sorter) {
        let (chart, mut has_rows) = (self.chart, vec![false; self.groups().len()]);
        let (phases, cases) = (self.whole.phases() as usize, self.rows.cases.count());
        for entry in chart.entries.iter().filter(|entry| !entry.leaves.is_empty()) {
            let focus = match entry.focus.map(|(class, pose)| self.spot(class, pose)) {
                Some(None) => continue,
                focus => focus.flatten(),
            };
            let is_sound =
                |leaf: &&Leaf| leaf.flips.is_empty() || needs.ruin_after(chart, leaf).is_none();
            let mut leaves: Leaves =
                chart.leaves[entry.leaves.clone()].iter().filter(is_sound).collect();
            self.rows.ruinous += entry.leaves.len() - leaves.len();
            if self.rows.switch.is_some() {
                leaves.sort_by_cached_key(|leaf| self.branch(leaf));
            }
            let place =
                focus.map_or(0, |spot| self.rows.first_places[spot.group] + spot.place as usize);
            let first = entry.phase as usize * self.rows.places + place;
            if cases == phases {
                self.rows.entries[first] = self.add_rows(&leaves, focus);
            } else {
                for (case, own) in sorter.sort(entry, &leaves) {
                    self.rows.entries[first + case * self.rows.places] = self.add_rows(&own, focus);
                }
            }
            focus.into_iter().for_each(|spot| has_rows[spot.group] = true);
        }
        self.rows.movers = self.rows.locator(&self.regrouped.layout, |group| has_rows[group]);
    }

    /// Makes the rows of one entry.
    #[inline]
    fn add_rows(&mut self, leaves: &[&Leaf], focus: Option<Spot>) -> RowRanges {
        let (quick, full) = (self.rows.quick.len() as u32, self.rows.full.len() as u32);
        let is_parted = self.rows.switch.is_none() && Sections::would_pay(self.chart, leaves);
        let mut branches = SmallVec::<[_; 16]>::new();
        for leaf in leaves {
            let (branch, first) = (self.branch(leaf), self.rows.full.len());
            self.add_row(
                leaf,
                focus,
                is_parted || leaves.len() > MAX_QUICK_ROWS && branch.is_some(),
            );
            branches.resize(self.rows.full.len() - full as usize, branch);
            if is_parted && first < self.rows.full.len() {
                self.rows.sections.add(full, first, self.chart, leaf);
            }
        }
        self.add_branches(full, &branches);
        self.quick_count = 4 * self.rows.quick.len();
        RowRanges {
            quick: quick..self.rows.quick.len() as u32,
            full: full..self.rows.full.len() as u32,
        }
    }

    /// The value that a leaf wants of the rows' switch.
    fn branch(&self, leaf: &Leaf) -> Option<u64> {
        Cursor(self.rows.switch?).values(self.chart, leaf).map(|(value, _)| value)
    }

    /// Takes an entry's first full row, and the branch of each.
    fn add_branches(&mut self, first: u32, branches: &[Option<u64>]) {
        let rows = &mut self.rows;
        if let Some(switch) = rows.switch.filter(|_| branches.len() >= MIN_SWITCHED_ROWS) {
            rows.first_branches.resize(first as usize + 1, rows.branches.len() as u32);
            let start = |value| first + branches.partition_point(|&it| it < Some(value)) as u32;
            rows.branches.extend((0..=1 << switch.width()).map(start));
        }
    }

    /// Gives `None` for a leaf that cannot happen, or that leads only to a hopeless place.
    fn add_row(&mut self, leaf: &Leaf, focus: Option<Spot>, is_looked_up: bool) -> Option<()> {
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
                        .filter(|(_, pose)| *pose != Pose::GONE);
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
        self.rows.count += 1;
        let is_simple = leaf.effect == Effect::Changes && tests.len() <= 2 && reorders.is_empty();
        if is_simple && !is_looked_up && self.regrouped.layout.words() <= QUICK_WORDS {
            self.add_quick_row(tests, &flips, leaf.cost);
        } else {
            // A test that wants some bit set is the likeliest to fail.
            let gate = tests.iter().position(|it| it.value != 0 && !it.is_negated).unwrap_or(0);
            let gate = if tests.is_empty() { Test::default() } else { tests.swap_remove(gate) };
            let rows = &mut self.rows;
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

    /// It has at most two tests.
    fn add_quick_row(&mut self, mut tests: Tests, flips: &[(usize, u64)], cost: Cost) {
        let rows = &mut self.rows;
        tests.sort_unstable_by_key(|test| test.word);
        let [first, further] = [tests.pop(), tests.pop()].map(Option::unwrap_or_default);
        let four = self.quick_count / 4;
        if rows.quick.get(four).is_some_and(|it| !it.tests.has_room_for(first))
            || rows.further.get(four).is_some_and(|it| !it.has_room_for(further))
        {
            self.quick_count = 4 * (four + 1);
        }
        let (four, row) = (self.quick_count / 4, self.quick_count % 4);
        rows.quick.resize(four + 1, QuickRows::NONE);
        rows.quick[four].tests.set(row, first);
        flips.iter().for_each(|&(word, bits)| rows.quick[four].flips[word][row] ^= bits);
        if further.mask != 0 || !rows.further.is_empty() {
            rows.further.resize(four + 1, QuickTests::default());
            rows.further[four].set(row, further);
        }
        if !Objective::new(&self.whole.level.rules).is_unit() {
            rows.quick_costs.resize(4 * (four + 1), 0);
            rows.quick_costs[self.quick_count] = cost;
        }
        self.quick_count += 1;
    }

    /// Adds what tests a fact needs, or gives `None` if it cannot hold along with the others.
    fn require(&mut self, fact: Fact, focus: Option<Spot>, tests: &mut Tests) -> Option<()> {
        match fact {
            Fact::Field { bits, .. } if self.rows.cases.settles(bits) => Some(()),
            Fact::Field { bits, value } => Test::add(tests, bits, value),
            Fact::Solid { cell, covered } => match self.sole_coverer(cell, focus) {
                Some(None) => (!covered).then_some(()),
                Some(Some(field)) => Test::add_either(tests, field, covered),
                None => match self.solid_offset(cell) {
                    Some(offset) => {
                        Test::add(tests, Bits::at(self.solid_board() + offset), covered.into())
                    }
                    None => (!covered).then_some(()),
                },
            },
            Fact::Piece { class, pose, present: true } => {
                self.require_present(self.spot(class, pose)?, focus, tests)
            }
            Fact::Piece { class, pose, present: false } => {
                (0..self.whole.groups[class].class.variants()).try_for_each(|variant| {
                    let spot = self.spot(class, Pose { variant, ..pose });
                    spot.map_or(Some(()), |spot| self.require_absent(spot, tests))
                })
            }
        }
    }

    fn require_present(
        &mut self,
        spot: Spot,
        focus: Option<Spot>,
        tests: &mut Tests,
    ) -> Option<()> {
        match self.groups()[spot.group].lone() {
            // The focus is this group's one piece, and another cannot be present.
            Some(_) if focus.is_some_and(|focus| focus.group == spot.group) => None,
            Some(slot) if self.rows.cases.settles(slot.place) => Some(()),
            Some(slot) => Test::add(tests, slot.place, spot.place),
            None => Test::add(tests, self.piece_bit(spot), 1),
        }
    }

    fn require_absent(&mut self, spot: Spot, tests: &mut Tests) -> Option<()> {
        let group = &self.groups()[spot.group];
        match group.lone().filter(|_| self.negates || group.places.len() <= 2) {
            Some(slot) => Test::add_either(tests, (slot.place, spot.place), false),
            None => Test::add(tests, self.piece_bit(spot), 0),
        }
    }

    /// Where one value of one field, or none, stands for all that could cover a cell besides the focus.
    fn sole_coverer(&self, cell: Point, focus: Option<Spot>) -> Option<Option<(Bits, u64)>> {
        if self.solid_board.is_some() {
            return None;
        }
        let mut coverer = None;
        for (number, group) in self.groups().iter().enumerate() {
            let is_focus =
                group.lone().is_some() && focus.is_some_and(|focus| focus.group == number);
            let rules = &self.whole.level.rules;
            if is_focus || rules[group.class.kind].passable || group.class.is_fixture(rules) {
                continue;
            }
            for place in group.class.shape.is_single().then(|| group.places_at(cell))? {
                let field = match &group.storage {
                    Storage::Occupancy(flags) => (flags.bit(place), 1),
                    _ => (group.lone().filter(|_| self.negates)?.place, place),
                };
                coverer.replace(field).is_none().then_some(())?;
            }
        }
        Some(coverer)
    }

    /// Makes room in the view for a board, and gives its first bit. Small boards share a word.
    fn extend_view(&mut self, bits: usize) -> usize {
        let fits = self.view_bits + bits <= 64 * self.rows.view_words;
        let first = if fits { self.view_bits } else { 64 * self.rows.view_words };
        (self.view_bits, self.rows.view_words) = (first + bits, (first + bits).div_ceil(64));
        first
    }

    fn solid_board(&mut self) -> usize {
        let cells = self.coverable.as_ref().map_or(self.whole.level.board().cell_count(), Vec::len);
        let first = self.solid_board.unwrap_or_else(|| self.extend_view(cells));
        *self.solid_board.insert(first)
    }

    /// Where a cell is on that board; `None` if no solid piece can cover it.
    fn solid_offset(&self, cell: Point) -> Option<usize> {
        let site = self.whole.level.board().cell_site(cell)?;
        self.coverable.as_ref().map_or(Some(site), |sites| sites.binary_search(&site).ok())
    }

    fn piece_bit(&mut self, spot: Spot) -> Bits {
        let group = &self.groups()[spot.group];
        if let Storage::Occupancy(flags) = &group.storage {
            return flags.bit(spot.place);
        }
        let places = group.places.len() as usize;
        let first = self.boards[spot.group].unwrap_or_else(|| self.extend_view(places));
        self.boards[spot.group] = Some(first);
        Bits::at(first + spot.place as usize)
    }

    fn add_footprints(&mut self) {
        if self.rows.view_words == self.regrouped.layout.words() {
            return;
        }
        let (level, groups) = (self.whole.level, self.groups());
        let mut rows = std::mem::take(&mut self.rows);
        let mut is_shown = Vec::new();
        rows.footprints.push(0..0);
        for (number, group) in groups.iter().enumerate() {
            let solid_board = self.solid_board.filter(|_| !level.rules[group.class.kind].passable);
            let anchor_board = self.anchor_boards[number];
            is_shown.push(solid_board.or(anchor_board).or(self.boards[number]).is_some());
            for (place, pose) in group.places.poses().enumerate() {
                let first = rows.marks.len();
                let cells = group.class.shape.cells(level.board(), pose.at);
                let covered =
                    cells.filter_map(|cell| Some(solid_board? + self.solid_offset(cell)?));
                let own =
                    self.boards[number].filter(|_| pose != Pose::GONE || group.lone().is_some());
                let anchor =
                    anchor_board.and_then(|board| Some(board + level.board().cell_site(pose.at)?));
                for bit in covered.chain(anchor).chain(own.map(|board| board + place)).map(Bits::at)
                {
                    match rows.marks[first..].last_mut() {
                        Some((word, mask)) if *word == bit.word => *mask |= bit.mask,
                        _ => rows.marks.push((bit.word, bit.mask)),
                    }
                }
                rows.footprints.push(first as u32..rows.marks.len() as u32);
            }
        }
        rows.shown = rows.locator(&self.regrouped.layout, |group| is_shown[group]);
        if rows.view_words == self.regrouped.layout.words() + 1 {
            let only_mark = |marks: &Range<u32>| {
                if marks.is_empty() { 0 } else { rows.marks[marks.start as usize].1 }
            };
            rows.narrow_footprints = rows.footprints.iter().map(only_mark).collect();
        }
        self.rows = rows;
    }
}

/// Whether there are two pieces on a board of several words, and no leaf asks about more than one cell.
fn needs_no_board(layout: &Layout, chart: &Chart) -> bool {
    let is_question =
        |fact: &&Fact| matches!(fact, Fact::Solid { .. } | Fact::Piece { present: false, .. });
    let asks_once =
        |leaf: &Leaf| chart.facts[leaf.facts.clone()].iter().filter(is_question).count() <= 1;
    layout.mover_count() == 2
        && layout.level.board().cell_count() > MAX_NARROW_CELLS
        && chart.leaves.iter().all(asks_once)
}

/// The cells that a solid piece can cover, if they fit in one word and the whole board does not.
fn coverable_cells(layout: &Layout) -> Option<Vec<Site>> {
    let (board, mut sites) = (layout.level.board(), Vec::new());
    (board.cell_count() > 64).then_some(())?;
    for group in layout.groups.iter().filter(|it| !layout.level.rules[it.class.kind].passable) {
        let cells = group.places.poses().flat_map(|pose| group.class.shape.cells(board, pose.at));
        for site in cells.filter_map(|cell| board.cell_site(cell)) {
            if let Err(index) = sites.binary_search(&site) {
                (sites.len() < 64).then(|| sites.insert(index, site))?;
            }
        }
    }
    Some(sites)
}

fn appended<T: Copy>(all: &mut Vec<T>, new: &[T]) -> Range<usize> {
    all.extend_from_slice(new);
    all.len() - new.len()..all.len()
}
