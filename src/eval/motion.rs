//! `step` and `slide`: where a piece goes, and what is in its way.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::laps::Laps;
use super::trigger::{MAX_TRIGGER_DEPTH, Subject};
use super::{Change, Extent, Fault, Halt, Happening, Machine, Observer, Owner, Refusal, Run};
use crate::diagnostic::Span;
use crate::rules::{
    Event, Expr, Frame, Id, KindId, KindSet, List, ListKind, Point, Tile, TileId, TileSet, Value,
};
use crate::world::{PieceId, Site};

/// A piece on its way. Triggers may change its heading.
pub(super) struct Mover {
    pub id: PieceId,
    pub heading: Point,
    /// The statement that moves it.
    pub span: Span,
}

/// How one step ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stride {
    Onward,
    Stopped,
    Blocked,
}

pub(super) enum Obstacle {
    Known(Subject, Point),
    /// A piece that the observer stands in for. It has no trigger for this mover.
    Hidden,
}

impl<'a, O: Observer> Machine<'a, O> {
    /// Steps or slides each of some pieces, the front one first.
    #[inline]
    pub(super) fn drive(
        &mut self,
        pieces: &'a List,
        direction: &'a Expr,
        span: Span,
        go: impl Fn(&mut Self, PieceId, Point, Span) -> Run<()>,
    ) -> Run<()> {
        let first = self.scratch.len();
        match pieces.kind {
            ListKind::Pieces(kinds) => self.gather_pieces(kinds, None, Extent::All, span)?,
            _ => self.gather(pieces)?,
        }
        let direction = Point(self.eval(direction)?);
        if self.scratch.len() > first + 1 {
            self.front_first(first, direction);
        }
        for index in first..self.scratch.len() {
            go(self, self.scratch[index] as PieceId, direction, span)?;
        }
        self.scratch.truncate(first);
        Ok(())
    }

    fn front_first(&mut self, first: usize, d: Point) {
        let (board, pieces) = (&self.board, &self.state.pieces);
        let lead = |cell| board.lead(cell, d);
        let key = |&id: &Value| (Reverse(pieces[id as PieceId].cells(board).map(lead).max()), id);
        let mut keyed: SmallVec<[_; 16]> = self.scratch[first..].iter().map(key).collect();
        keyed.sort_by_key(|&(lead, _)| lead);
        self.scratch[first..].iter_mut().zip(keyed).for_each(|(slot, (_, id))| *slot = id);
    }

    #[inline]
    pub(super) fn step(&mut self, id: PieceId, heading: Point, span: Span) -> Run<()> {
        match self.stride(&mut Mover { id, heading, span })? {
            Stride::Blocked => Err(Halt::Fail),
            Stride::Onward | Stride::Stopped => Ok(()),
        }
    }

    #[inline(never)]
    pub(super) fn slide(&mut self, id: PieceId, heading: Point, span: Span) -> Run<()> {
        let mut mover = Mover { id, heading, span };
        let (glides, mut laps) = (self.may_glide(&mover), None);
        loop {
            if glides {
                self.glide(&mover, self.rules.survey.inert | self.rules.survey.metered)?;
            }
            // A piece that has glided over where it was before has come to the same end as it did then.
            let now = (self.state.pieces[id].at, mover.heading);
            match &mut laps {
                None => laps = Some(Laps::new(self, now)),
                Some(laps) => {
                    if laps.repeats(self, now) {
                        return Err(Halt::Lose);
                    }
                }
            }
            if self.catching(|machine| machine.stride(&mut mover))? != Some(Stride::Onward) {
                return Ok(());
            }
        }
    }

    #[inline]
    pub(super) fn greeters_of(&self, mover: KindId) -> KindSet {
        let survey = &self.rules.survey;
        survey.listeners(Event::Enter, mover) | survey.listeners(Event::Leave, mover)
    }

    #[inline(always)]
    pub(super) fn is_among(&mut self, at: Point, tiles: TileSet) -> Run<bool> {
        Ok(self.tile_at(at)?.is_some_and(|tile| tiles.contains(tile)))
    }

    #[inline(never)]
    pub(super) fn blocked(&mut self, id: PieceId, heading: Point, span: Span) -> Run<bool> {
        let mover = Mover { id, heading, span };
        if self.at_rest(&mover) {
            return Ok(false);
        }
        if self.asking > 0 && self.running.len() + self.asking >= MAX_TRIGGER_DEPTH {
            return self.raise(span, Fault::BlockedTooDeep);
        }
        self.spend(1, span)?;
        self.asking += 1;
        let obstacle = self.obstacle(&mover, false);
        self.asking -= 1;
        Ok(obstacle?.is_some())
    }

    #[inline]
    pub(super) fn at_rest(&self, mover: &Mover) -> bool {
        mover.heading == Point::STILL || !self.state.pieces[mover.id].in_play()
    }

    /// One step.
    fn stride(&mut self, mover: &mut Mover) -> Run<Stride> {
        if self.rules.survey.turns && !self.at_rest(mover) {
            self.turn(mover)?;
        }
        let kind = self.state.pieces[mover.id].kind;
        let meets_pieces = !(self.rules[kind].passable && self.greeters_of(kind).is_empty());
        let mut bumped = Vec::new();
        loop {
            match meets_pieces {
                true => self.spend_on_pieces(KindSet::ALL, true, mover.span)?,
                false => self.spend(1, mover.span)?,
            }
            if self.at_rest(mover) {
                return Ok(Stride::Stopped);
            }
            let (subject, at) = match self.obstacle(mover, self.catchers == 0)? {
                None => return self.cross(mover),
                Some(Obstacle::Hidden) => return Ok(Stride::Blocked),
                Some(Obstacle::Known(subject, at)) => (subject, at),
            };
            self.touch_tile(subject);
            if bumped.contains(&subject) || !self.answers(subject.owner, Event::Bump, mover) {
                self.refusal = Refusal::Blocked { span: mover.span, by: subject.owner, at };
                return Ok(Stride::Blocked);
            }
            if self.fire(subject, Event::Bump, mover)? {
                return Ok(Stride::Stopped);
            }
            bumped.push(subject);
        }
    }

    /// Applies the `turns` of the first tile under the piece that has one.
    #[inline]
    fn turn(&mut self, mover: &mut Mover) -> Run<()> {
        for index in 0..self.size_of(mover) {
            let cell = self.cell_of(mover, self.state.pieces[mover.id].at, index);
            let ground = self.ground(cell)?;
            if let Some(turns) = &self.tile_of(ground.owner).turns {
                mover.heading = Point(self.consult(turns, cell, mover)?);
                break;
            }
        }
        Ok(())
    }

    /// The first thing in the piece's way. If `fatal`, being blocked for good ends the move.
    #[inline]
    fn obstacle(&mut self, mover: &Mover, fatal: bool) -> Run<Option<Obstacle>> {
        let Self { state, rules, .. } = &*self;
        let (at, kind) = (state.pieces[mover.id].at, state.pieces[mover.id].kind);
        let (size, solid) = (self.size_of(mover), !rules[kind].passable);
        for index in 0..size {
            let cell = self.cell_of(mover, at, index);
            if let Some(fence) = self.board.fence(cell, mover.heading)
                && let Some(obstacle) = self.tile_in_the_way(fence, mover)?
            {
                return Ok(Some(obstacle));
            }
            let target = self.board.shift(cell, mover.heading);
            if size > 1 && self.state.pieces[mover.id].covers(&self.board, target) {
                continue;
            }
            if let Some(obstacle) = self.tile_in_the_way(target, mover)? {
                return Ok(Some(obstacle));
            }
            if solid && let Some(obstacle) = self.piece_in_the_way(target, mover, fatal)? {
                return Ok(Some(obstacle));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn tile_in_the_way(&mut self, at: Point, mover: &Mover) -> Run<Option<Obstacle>> {
        let ground = self.ground(at)?;
        Ok(match &self.tile_of(ground.owner).blocks {
            Some(blocks) if self.consult(blocks, at, mover)? != 0 => {
                Some(Obstacle::Known(ground, at))
            }
            _ => None,
        })
    }

    #[inline(always)]
    pub(super) fn piece_in_the_way(
        &mut self,
        cell: Point,
        mover: &Mover,
        fatal: bool,
    ) -> Run<Option<Obstacle>> {
        let (rules, pieces) = (self.rules, &self.state.pieces);
        let bumpable = rules.survey.listeners(Event::Bump, pieces[mover.id].kind);
        if !bumpable.is_empty() {
            self.observer.bumpable_on(cell, bumpable, &self.state)?;
        }
        self.observer.solid_on(cell, &self.state);
        let first = self.scratch.len();
        self.roster.each_likely(pieces, (KindSet::ALL, Some(cell)), |id, piece| {
            if piece.covers(&self.board, cell) && id != mover.id && !rules[piece.kind].passable {
                self.scratch.push(id as Value);
            }
        });
        if self.scratch.len() > first + 1 {
            self.order_pieces(first)?;
        }
        let blocker = self.scratch.get(first).map(|&id| id as PieceId);
        self.scratch.truncate(first);
        if blocker.is_some() && rules.survey.may_stack() {
            // It may have been put on top of another, which would then be the one in the way.
            self.observer.pieces_on(cell, rules.kinds_where(|kind| !kind.passable), &self.state)?;
        }
        Ok(match blocker {
            Some(id) => Some(Obstacle::Known(self.piece_subject(id), cell)),
            None => self.observer.hidden_piece_on(cell, fatal)?.then_some(Obstacle::Hidden),
        })
    }

    /// Leaves, moves and enters, now that the way is clear.
    #[inline]
    fn cross(&mut self, mover: &mut Mover) -> Run<Stride> {
        let (from, heading) = (self.state.pieces[mover.id].at, mover.heading);
        let to = self.board.shift(from, heading);
        if self.rules.survey.leaves
            && (self.greet(Event::Leave, mover, from, to)?
                || self.state.pieces[mover.id].at != from)
        {
            return Ok(Stride::Stopped);
        }
        self.change(Change::Position(mover.id, to));
        self.record(Happening::Stepped { piece: mover.id as u32, from, to });
        if !(self.rules.survey.enters || self.rules.survey.open_edge || O::RECORDS) {
            return Ok(Stride::Onward);
        }
        let mut stopped = false;
        if self.board.topology.fenced {
            for index in 0..self.size_of(mover) {
                if let Some(fence) = self.board.fence(self.cell_of(mover, from, index), heading) {
                    let ground = self.ground(fence)?;
                    self.touch_tile(ground);
                    stopped |= self.fire(ground, Event::Enter, mover)?;
                }
            }
        }
        stopped |= self.greet(Event::Enter, mover, to, from)?;
        if self.rules.survey.open_edge
            && self.state.pieces[mover.id].at == to
            && self.overhangs(mover)?
        {
            self.remove(mover.id)?;
        }
        Ok(if stopped { Stride::Stopped } else { Stride::Onward })
    }

    fn overhangs(&mut self, mover: &Mover) -> Run<bool> {
        for index in 0..self.size_of(mover) {
            if self.tile_at(self.cell_of(mover, self.state.pieces[mover.id].at, index))?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Evaluates a tile's `blocks` or `turns`.
    #[inline]
    fn consult(&mut self, expr: &'a Frame<Expr>, this: Point, mover: &Mover) -> Run<Value> {
        match expr.code.constant() {
            Some(value) => Ok(value),
            None => self.evaluate(expr, &[this.0, mover.id as Value, mover.heading.0]),
        }
    }

    /// The tile at a cell or fence; `None` off the board.
    #[inline(always)]
    pub(super) fn tile_at(&mut self, at: Point) -> Run<Option<TileId>> {
        let site = self.board.site(at);
        self.observer.tile(at, site)?;
        Ok(site.map(|site| self.tile_on(site)))
    }

    /// The observer must have heard of the site, unless its tile is permanent.
    #[inline(always)]
    pub(super) fn tile_on(&self, site: Site) -> TileId {
        self.state.terrain.tiles()[self.gangs.leader(site)]
    }

    #[inline(always)]
    pub(super) fn ground(&mut self, at: Point) -> Run<Subject> {
        Ok(Subject { owner: self.tile_at(at)?.map_or(Owner::Outside, Owner::Tile), this: at.0 })
    }

    #[inline]
    pub(super) fn tile_of(&self, owner: Owner) -> &'a Tile {
        match owner {
            Owner::Tile(tile) => &self.rules.tiles[tile.index()],
            _ => &self.rules.outside,
        }
    }

    #[inline]
    pub(super) fn piece_subject(&self, id: PieceId) -> Subject {
        Subject { owner: Owner::Piece(self.state.pieces[id].kind), this: id as Value }
    }

    #[inline]
    pub(super) fn touch_tile(&mut self, subject: Subject) {
        if let Owner::Tile(tile) = subject.owner {
            self.record(Happening::Touched { tile, at: Point(subject.this) });
        }
    }

    #[inline]
    pub(super) fn size_of(&self, mover: &Mover) -> usize {
        self.state.pieces[mover.id].shape.offsets().len()
    }

    /// One of the mover's cells, were its first at `at`.
    #[inline]
    pub(super) fn cell_of(&self, mover: &Mover, at: Point, index: usize) -> Point {
        if index == 0 {
            at
        } else {
            self.board.shift(at, self.state.pieces[mover.id].shape.offsets()[index])
        }
    }
}
