//! Notes what one run looked at, as seen from the piece.

use std::ops::Range;
use std::rc::Rc;

use super::anchors::{Anchor, Anchors};
use super::families::{Families, FamilyId, Standing};
use super::{Body, Walker, Words, Zoning};
use crate::compile::Layout;
use crate::compile::meters::{Guard, Guarded};
use crate::diagnostic::Span;
use crate::eval::{Extent, FixedSet, Observer, Part, Run, Tag};
use crate::rules::{
    Axis, Glyph, Id, KindSet, MeterId, MeterSet, Point, Scalar, Slope, Threshold, TileId, TileSet,
    Value, VarId,
};
use crate::world::{Look, PieceId, Site, State};

/// Surroundings larger than this seldom repeat.
const MAX_SIGHTS: usize = 48;
/// Nor does a lesson save much with more exceptions than this, and than the board has cells.
const MAX_EXCEPTIONS: usize = 1 << 10;

/// What a run saw at a cell, or of the piece's own place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sighting {
    Outside,
    Tile(TileId),
    /// It is off the board, or has one of these tiles, which never change.
    Either(TileSet),
    Glyph(Glyph),
    Family(FamilyId),
    /// Whether it is in one of [`Lesson::sets`].
    Member(usize, bool),
    /// The number of the zone that the piece is in.
    Zone(Zoning, u8),
}

impl Sighting {
    #[inline]
    fn of_tile(look: Option<Look>) -> Self {
        look.map_or(Self::Outside, |look| Self::Tile(look.tile))
    }
}

/// What the latest run depended on.
pub struct Lesson<'a> {
    layout: &'a Layout<'a>,
    walker: Walker,
    guard: Guard<'a>,
    pub families: Rc<Families>,
    /// The fixed sets of cells that any run so far has asked about, with the members of those that
    /// are all on the board.
    pub sets: Vec<(FixedSet, Option<Vec<Value>>)>,
    solids: KindSet,
    /// The packed state in which the run began, and the piece's cell there.
    words: Words,
    origin: Point,
    anchors: Anchors,
    /// How the lesson stood as each memo that is being worked out was begun.
    before_memos: Vec<(usize, Anchors, bool)>,
    /// Each with its offset from the piece, for as long as the run was local.
    pub sights: Vec<(Point, Sighting)>,
    /// The cells from which, in this context, the piece meets something that an aside follows.
    pub exceptions: Vec<Point>,
    /// Whether the sights are all that it depended on, besides the context and the exceptions.
    pub is_local: bool,
    /// Whether that was still so as `after move` began.
    pub was_move_local: bool,
    /// Whether the piece's own cell is among the exceptions.
    pub met: bool,
    pub read_context: bool,
    /// Whether the run has come to `after move`, which the learner runs itself.
    pub is_reply_due: bool,
    /// Whether sights are of the tiles as the context has them, and not as the level began.
    pub is_redrawn: bool,
}

impl<'a> Lesson<'a> {
    pub fn new(
        layout: &'a Layout<'a>,
        walker: Walker,
        deadlines_free: bool,
        is_redrawn: bool,
    ) -> Self {
        Self {
            layout,
            walker,
            guard: Guard::new(&layout.precisions, deadlines_free),
            families: Families::of(layout, is_redrawn).into(),
            sets: Vec::new(),
            solids: layout.level.rules.kinds_where(|kind| !kind.passable),
            words: Words::new(),
            origin: Point::STILL,
            anchors: Anchors::default(),
            before_memos: Vec::new(),
            sights: Vec::new(),
            exceptions: Vec::new(),
            is_local: true,
            was_move_local: false,
            met: false,
            read_context: false,
            is_reply_due: false,
            is_redrawn,
        }
    }

    /// Gives the piece's cell.
    pub fn begin(&mut self, words: &[u64], state: &State) -> Point {
        self.words = Words::from_slice(words);
        self.sights.clear();
        self.exceptions.clear();
        (self.anchors, self.met, self.was_move_local) = (Anchors::default(), false, false);
        (self.origin, self.is_local, self.read_context) = (self.walker.cell(state), true, false);
        if self.layout.level.board().topology.hex {
            self.note_zone(Zoning::ALTERNATE_ROWS);
        }
        self.origin
    }

    /// The cells among a gambit's choices are counted from the piece.
    pub fn begin_move(&mut self) {
        (self.anchors.current, self.is_reply_due) = (Anchor::Walker, false);
    }

    /// For a run that is known not to have looked at the piece.
    pub fn hold_everywhere(&mut self) {
        self.sights.clear();
        self.exceptions.clear();
        (self.is_local, self.met) = (true, false);
    }

    /// Unlike a piece, a variable is given a cell without a look at whether the board has one there.
    #[inline]
    pub fn see_end(&mut self, state: &State) {
        if !matches!(self.walker.body, Body::Piece(..)) {
            self.anchors.current = Anchor::Walker;
            self.see_tile(self.walker.cell(state));
        }
    }

    #[inline]
    fn count_from(&mut self, anchor: Anchor) {
        self.is_local &= self.anchors.count_from(anchor);
    }

    /// The run has asked whether a cell that goes along with the piece is one that does not.
    fn compare(&mut self, moving: Point, fixed: Point) {
        if self.is_local {
            self.met = moving == fixed;
            let board = self.layout.level.board();
            self.is_local =
                !self.met && self.exceptions.len() < MAX_EXCEPTIONS.max(board.cell_count());
            self.exceptions.push(board.shift(fixed, board.between(moving, self.origin)));
        }
    }

    /// The run has asked which of the moving pieces of some kinds are on a cell.
    #[inline]
    fn look_for_movers(&mut self, cell: Point, kinds: KindSet, state: &State) {
        let company = kinds & self.walker.company;
        self.read_context |= !company.is_empty();
        if self.anchors.is_aside() {
            if self.walker.is_among(kinds) && self.walker.cell(state) != Point::GONE {
                self.compare(self.walker.cell(state), cell);
            }
        } else if !company.is_empty() {
            let (board, added) = (self.layout.level.board(), self.layout.template.pieces.len()..);
            let movers =
                self.layout.fixtures_and_movers().1.iter().flat_map(|it| &it.class.members);
            let pieces = movers.map(|&id| &state.pieces[id]).chain(&state.pieces[added]);
            let pieces = pieces.filter(|piece| company.contains(piece.kind) && piece.in_play());
            pieces.flat_map(|piece| piece.cells(board)).for_each(|own| self.compare(cell, own));
        }
    }

    #[inline]
    fn see_tile(&mut self, at: Point) {
        self.see(at, self.layout.level.board().site(at), Sighting::of_tile);
    }

    /// A sight is of the site as the turn began, though the run may have changed it for a while.
    #[inline]
    fn see(&mut self, at: Point, site: Option<Site>, sight: impl FnOnce(Option<Look>) -> Sighting) {
        let standing = site.map_or(Standing::Plain, |site| self.families.standing(site));
        self.read_context |= standing != Standing::Plain || self.is_redrawn;
        if self.is_local && !self.anchors.is_aside() {
            let usual = sight(site.map(|site| self.first_look(site)));
            let (sight, is_usual) = match standing {
                Standing::In(it) => {
                    (Sighting::Family(it), self.families.is_uniform(it, &self.words))
                }
                _ => (usual, standing == Standing::Plain),
            };
            self.note((self.offset_of(at), sight));
            self.is_local &= is_usual;
        }
    }

    #[inline]
    fn first_look(&self, site: Site) -> Look {
        match self.layout.site_number(site).filter(|_| self.is_redrawn) {
            Some(number) => self.layout.terrain[number].look_in(&self.words),
            None => self.layout.template.terrain.look(site),
        }
    }

    /// In rows and columns, and never across an edge that is joined. So no lesson is carried over such
    /// an edge, where pieces would come in another order.
    #[inline]
    fn offset_of(&self, at: Point) -> Point {
        Point(at.0.wrapping_sub(self.origin.0))
    }

    fn note_zone(&mut self, zoning: Zoning) {
        self.note((Point::STILL, Sighting::Zone(zoning, zoning.zone_of(self.origin))));
    }

    #[inline]
    fn note(&mut self, seen: (Point, Sighting)) {
        if !self.sights.contains(&seen) {
            self.sights.push(seen);
        }
        self.is_local &= self.sights.len() <= MAX_SIGHTS;
    }
}

impl Observer for Lesson<'_> {
    #[inline]
    fn tile(&mut self, at: Point, site: Option<Site>) -> Run<()> {
        self.see(at, site, Sighting::of_tile);
        Ok(())
    }

    /// Most cells are not what a rule looks for, and it then does not matter what else they are.
    #[inline]
    fn tile_among(&mut self, at: Point, site: Option<Site>, tiles: TileSet) -> Run<()> {
        let level = self.layout.level;
        let others = level.rules.survey.permanent.without(tiles);
        let is_other = |site| others.contains(self.first_look(site).tile);
        if level.board().is_fence(at) || !site.is_none_or(is_other) {
            return self.tile(at, site);
        }
        self.see(at, site, |_| Sighting::Either(others));
        Ok(())
    }

    #[inline]
    fn minds_permanent_tiles(&self) -> bool {
        true
    }

    fn glyph(&mut self, at: Point, site: Option<Site>) -> Run<()> {
        self.see(at, site, |look| look.map_or(Sighting::Outside, |it| Sighting::Glyph(it.glyph)));
        Ok(())
    }

    #[inline]
    fn census(&mut self, site: Site, _tiles: TileSet) -> Run<()> {
        self.read_context |= self.layout.site_number(site).is_some();
        Ok(())
    }

    /// All the sites of a family change alike, wherever the piece is.
    fn gang(&mut self, _leader: Site) -> Run<()> {
        self.read_context = true;
        Ok(())
    }

    #[inline]
    fn variable(&mut self, variable: VarId, _part: Part, _state: &State) -> Run<()> {
        if self.walker.is_in(variable) {
            self.count_from(Anchor::Walker);
        } else {
            // One that holds a piece needs no anchor: if a rule could ask where that is, there are no layers.
            if self.layout.level.rules[variable].element == Scalar::Cell {
                self.count_from(Anchor::Board);
            }
            self.read_context |= self.layout.variables[variable.index()].is_some();
        }
        Ok(())
    }

    /// One with members off the board could tell apart what is seen there.
    fn fixed_set(&mut self, set: FixedSet, members: &[Value], cell: Point) -> bool {
        let board = self.layout.level.board();
        let number = self.sets.iter().position(|known| known.0 == set).unwrap_or_else(|| {
            let is_on_board = members.iter().all(|&it| board.site(Point(it)).is_some());
            self.sets.push((set, is_on_board.then(|| members.to_vec())));
            self.sets.len() - 1
        });
        if self.sets[number].1.is_none() {
            return false;
        }
        if self.is_local && !self.anchors.is_aside() {
            let is_member = members.binary_search(&cell.0).is_ok();
            let sight =
                board.site(cell).map_or(Sighting::Outside, |_| Sighting::Member(number, is_member));
            self.note((self.offset_of(cell), sight));
        }
        true
    }

    fn field(&mut self, _piece: PieceId, _field: usize, _state: &State) -> Run<()> {
        self.read_context = true;
        Ok(())
    }

    #[inline]
    fn pieces(
        &mut self,
        kinds: KindSet,
        _tag: Option<Tag>,
        extent: Extent,
        state: &State,
    ) -> Run<()> {
        if self.walker.is_among(kinds) {
            self.count_from(Anchor::Walker);
        }
        if !(kinds & self.walker.others).is_empty() {
            self.count_from(Anchor::Board);
        }
        self.headcount(kinds, extent, state)
    }

    /// The cells that follow are counted from them.
    fn moved_pieces(&mut self, kinds: KindSet, state: &State) -> Run<()> {
        self.pieces(kinds, None, Extent::All, state)
    }

    #[inline]
    fn headcount(&mut self, kinds: KindSet, _extent: Extent, _state: &State) -> Run<()> {
        let removed = self.walker.others & self.layout.level.rules.survey.removed;
        self.read_context |= !(kinds & (removed | self.walker.company)).is_empty();
        Ok(())
    }

    #[inline]
    fn pieces_on(&mut self, cell: Point, kinds: KindSet, state: &State) -> Run<()> {
        if !(kinds & self.walker.others.without(self.walker.company)).is_empty() {
            self.see_tile(cell);
        }
        self.look_for_movers(cell, kinds, state);
        Ok(())
    }

    /// A step has looked at the cell's tile by now, and so has seen any fixture there.
    #[inline]
    fn solid_on(&mut self, cell: Point, state: &State) {
        self.look_for_movers(cell, self.solids, state);
    }

    #[inline]
    fn replying(&mut self) -> bool {
        (self.was_move_local, self.is_reply_due) = (self.is_local, true);
        false
    }

    #[inline]
    fn absolute(&mut self) {
        self.count_from(Anchor::Board);
    }

    /// A variable that holds the piece gives it without a look for it.
    #[inline]
    fn afresh(&mut self) {
        if self.layout.level.rules.survey.held.is_empty() {
            self.anchors.current = Anchor::Loose;
        }
    }

    #[inline]
    fn aside(&mut self, begins: bool) {
        if begins { self.anchors.begin_operand() } else { self.anchors.end_operand() }
    }

    fn proximity(&mut self, cell: Point, aside: Point, reach: Value) {
        let (moving, fixed) = match (self.anchors.current, self.anchors.inner) {
            (Anchor::Walker, Anchor::Board) => (cell, aside),
            (Anchor::Board, Anchor::Walker) => (aside, cell),
            _ => return,
        };
        let board = self.layout.level.board();
        let height = if board.topology.floors { reach } else { 0 };
        for (floor, row) in
            (-height..=height).flat_map(|it| (-reach..=reach).map(move |row| (it, row)))
        {
            // To take in some cells too many does no harm.
            let across = reach - floor.abs() - if board.topology.hex { 0 } else { row.abs() };
            for col in -across..=across {
                self.compare(moving, board.shift(fixed, Point::new(floor, row, col)));
            }
        }
    }

    fn memoizing(&mut self, begins: bool) {
        if begins {
            self.before_memos.push((self.sights.len(), self.anchors.clone(), self.is_local));
        } else if let Some((sights, anchors, is_local)) = self.before_memos.pop() {
            self.sights.truncate(sights);
            (self.anchors, self.is_local) = (anchors, is_local);
        }
    }

    fn repainting(&mut self, site: Site) {
        let standing = self.families.standing(site);
        self.is_local &= !self.is_redrawn;
        self.is_local &= standing == Standing::Plain || self.anchors.is_aside();
        self.is_local &= standing == Standing::Apart || self.anchors.retouch();
    }

    /// Neither the walker nor its company is followed to a new piece.
    fn added(&mut self, _piece: PieceId, _span: Span) {
        self.is_local = false;
    }

    /// A fixture is part of its site.
    #[inline]
    fn altering(&mut self, piece: PieceId) {
        let (level, board) = (self.layout.level, self.layout.level.board());
        let piece = level.initial.pieces.get(piece);
        let fixture = piece.filter(|piece| level.rules.survey.fixtures.contains(piece.kind));
        if let Some(site) = fixture.and_then(|piece| board.cell_site(piece.at)) {
            self.repainting(site);
        }
    }

    #[inline]
    fn fitting(&mut self, variable: VarId, value: Value) {
        if let Body::Numbers(coordinates) = self.walker.body
            && let Some(own) = coordinates.into_iter().find(|own| own.variable == variable)
            && (own.range.0..=own.range.1).contains(&value)
        {
            self.leeway(own.axis, own.range.0 - value..own.range.1 + 1 - value);
        }
    }

    fn leeway(&mut self, axis: Axis, distances: Range<Value>) {
        let size = self.layout.level.board().size(axis) as Value;
        for distance in [distances.start, distances.end] {
            let number = self.origin.along(axis) + distance;
            if self.is_local && !self.anchors.is_aside() && (1..size).contains(&number) {
                self.note_zone(Zoning::Halves { axis, line: number as u32 });
            }
        }
    }

    fn stripe(&mut self, weights: Slope, period: Value) {
        match Zoning::stripes(weights, period) {
            _ if self.anchors.is_aside() => {}
            Some(zoning) if self.is_local => self.note_zone(zoning),
            _ => self.is_local = false,
        }
    }

    #[inline]
    fn meter(&mut self, _meter: MeterId) {
        self.read_context = true;
    }

    #[inline]
    fn period(&mut self, meters: MeterSet, period: u64, span: Span) -> Run<()> {
        self.guard.period(meters, period, span)
    }

    /// A deadline that has not passed yet may have by the next layer.
    fn threshold(&mut self, test: &Threshold, ahead: u64, state: &State) -> Run<()> {
        self.is_local &= !test.deadline || ahead == 0;
        self.guard.threshold(test, ahead, state)
    }
}

impl<'a> Guarded<'a> for Lesson<'a> {
    fn guard(&mut self) -> &mut Guard<'a> {
        &mut self.guard
    }
}
