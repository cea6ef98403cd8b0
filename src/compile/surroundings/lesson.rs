//! Notes what one run looked at, as seen from the piece.

use std::ops::Range;

use foldhash::HashSet;

use super::{Body, Walker, Zoning};
use crate::compile::Layout;
use crate::compile::meters::{Guard, Guarded};
use crate::diagnostic::Span;
use crate::eval::{Extent, Observer, Part, Run};
use crate::rules::{
    Axis, Glyph, Id, KindSet, MeterId, MeterSet, Point, Scalar, Slope, Threshold, TileId, TileSet,
    Value, VarId,
};
use crate::world::{Look, PieceId, Site, State};

/// Surroundings larger than this seldom repeat.
const MAX_SIGHTS: usize = 48;

/// What a run saw at a cell or fence, or of the piece's own place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sight {
    Outside,
    Tile(TileId),
    Glyph(Glyph),
    /// The number of the zone that the piece is in.
    Zone(Zoning, u8),
}

/// What the latest run depended on.
pub struct Lesson<'a> {
    layout: &'a Layout<'a>,
    walker: Walker,
    guard: Guard<'a>,
    special_sites: HashSet<Site>,
    origin: Point,
    /// Each with its direction from the piece, for as long as the run was local.
    pub sights: Vec<(Point, Sight)>,
    /// Whether the sights are all that it depended on, besides the context, and none is special.
    pub is_local: bool,
    pub read_context: bool,
    /// Whether it met a test of a meter that was settled for good, as it may not be at a lesser cost.
    pub came_late: bool,
}

impl<'a> Lesson<'a> {
    pub fn new(layout: &'a Layout<'a>, walker: Walker, deadlines_free: bool) -> Self {
        Self {
            layout,
            walker,
            guard: Guard::new(&layout.precisions, deadlines_free),
            special_sites: super::special_sites(layout).collect(),
            origin: Point::STILL,
            sights: Vec::new(),
            is_local: true,
            read_context: false,
            came_late: false,
        }
    }

    /// Gives the piece's cell.
    pub fn begin(&mut self, state: &State) -> Point {
        self.sights.clear();
        self.came_late = false;
        (self.origin, self.is_local, self.read_context) = (self.walker.cell(state), true, false);
        self.origin
    }

    /// Unlike a piece, a variable is given a cell without a look at whether the board has one there.
    #[inline]
    pub fn see_end(&mut self, state: &State) {
        if let Body::Variable(_) = self.walker.body {
            self.see_tile(self.walker.cell(state));
        }
    }

    #[inline]
    fn see_tile(&mut self, at: Point) {
        self.see(at, self.layout.level.board().site(at), |look| Sight::Tile(look.tile));
    }

    /// A sight is of the site as the turn began, though the run may have changed it for a while.
    #[inline]
    fn see(&mut self, at: Point, site: Option<Site>, sight: impl FnOnce(Look) -> Sight) {
        let is_special = site.is_some_and(|site| self.special_sites.contains(&site));
        self.read_context |= is_special;
        if self.is_local {
            let direction = self.layout.level.board().between(self.origin, at);
            let look = site.map(|site| self.layout.template.terrain.look(site));
            self.note((direction, look.map_or(Sight::Outside, sight)));
            self.is_local &= !is_special;
        }
    }

    fn note_zone(&mut self, zoning: Zoning) {
        self.note((Point::STILL, Sight::Zone(zoning, zoning.zone_of(self.origin))));
    }

    #[inline]
    fn note(&mut self, seen: (Point, Sight)) {
        if !self.sights.contains(&seen) {
            self.sights.push(seen);
        }
        self.is_local &= self.sights.len() <= MAX_SIGHTS;
    }
}

impl Observer for Lesson<'_> {
    #[inline]
    fn tile(&mut self, at: Point, site: Option<Site>) -> Run<()> {
        self.see(at, site, |look| Sight::Tile(look.tile));
        Ok(())
    }

    fn glyph(&mut self, at: Point, site: Option<Site>) -> Run<()> {
        self.see(at, site, |look| Sight::Glyph(look.glyph));
        Ok(())
    }

    #[inline]
    fn census(&mut self, site: Site, _tiles: TileSet) -> Run<()> {
        self.read_context |= self.layout.site_number(site).is_some();
        Ok(())
    }

    #[inline]
    fn variable(&mut self, variable: VarId, _part: Part, _state: &State) -> Run<()> {
        if self.walker.body != Body::Variable(variable) {
            self.is_local &= self.layout.level.rules[variable].element != Scalar::Cell;
            self.read_context |= self.layout.variables[variable.index()].is_some();
        }
        Ok(())
    }

    fn field(&mut self, _piece: PieceId, _field: usize, _state: &State) -> Run<()> {
        self.read_context = true;
        Ok(())
    }

    #[inline]
    fn pieces(&mut self, kinds: KindSet, extent: Extent, state: &State) -> Run<()> {
        self.is_local &= (kinds & self.layout.level.rules.survey.fixtures).is_empty();
        self.headcount(kinds, extent, state)
    }

    #[inline]
    fn headcount(&mut self, kinds: KindSet, _extent: Extent, _state: &State) -> Run<()> {
        let survey = &self.layout.level.rules.survey;
        self.read_context |= !(kinds & survey.fixtures & survey.removed).is_empty();
        Ok(())
    }

    /// A step has always looked at a cell's tile before it looks for a piece in its way there.
    #[inline]
    fn pieces_on(&mut self, cell: Point, kinds: KindSet) -> Run<()> {
        if !(kinds & self.layout.level.rules.survey.fixtures).is_empty() {
            self.see_tile(cell);
        }
        Ok(())
    }

    #[inline]
    fn absolute(&mut self) {
        self.is_local = false;
    }

    fn leeway(&mut self, axis: Axis, distances: Range<Value>) {
        let size = self.layout.level.board().size(axis) as Value;
        for distance in [distances.start, distances.end] {
            let number = self.origin.along(axis) + distance;
            if self.is_local && (1..size).contains(&number) {
                self.note_zone(Zoning::Halves { axis, line: number as u32 });
            }
        }
    }

    fn stripe(&mut self, weights: Slope, period: Value) {
        match Zoning::stripes(weights, period) {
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
        self.came_late |= ahead == 0;
        self.guard.threshold(test, ahead, state)
    }
}

impl<'a> Guarded<'a> for Lesson<'a> {
    fn guard(&mut self) -> &mut Guard<'a> {
        &mut self.guard
    }
}
