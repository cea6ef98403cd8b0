//! Takes at once the steps of a slide in which nothing can happen, or only a meter can grow.

use super::motion::Mover;
use super::{Change, Machine, Observer, Owner, Run};
use crate::diagnostic::Span;
use crate::rules::{Event, Expr, List, Point, StmtKind, TileSet, Value};
use crate::world::PieceId;

impl<'a, O: Observer> Machine<'a, O> {
    #[inline(never)]
    pub(super) fn skip_passes(
        &mut self,
        pieces: &'a List,
        direction: &'a Expr,
        over: TileSet,
        span: Span,
    ) -> Run<()> {
        let first = self.scratch.len();
        self.gather(pieces)?;
        let only = if let [id] = self.scratch[first..] { Some(id as PieceId) } else { None };
        self.scratch.truncate(first);
        let Some(id) = only else { return Ok(()) };
        let Some(heading) = self.ahead(|machine| machine.eval(direction))? else { return Ok(()) };
        let mover = Mover { id, heading: Point(heading), span };
        if self.may_glide(&mover) { self.glide(&mover, over) } else { Ok(()) }
    }

    /// A machine that records takes every step, and so is what gliding is tested against.
    pub(super) fn may_glide(&self, mover: &Mover) -> bool {
        let greeters = self.greeters_of(self.state.pieces[mover.id].kind);
        !O::RECORDS
            && self.size_of(mover) == 1
            && !self.board.topology.wraps
            && greeters.without(self.rules.survey.fixtures).is_empty()
    }

    /// Goes as far as it can over some tiles that are inert or metered.
    #[inline]
    pub(super) fn glide(&mut self, mover: &Mover, over: TileSet) -> Run<()> {
        let (piece, survey) = (&self.state.pieces[mover.id], &self.rules.survey);
        let (from, is_solid) = (piece.at, !self.rules[piece.kind].passable);
        if self.at_rest(mover) || !self.is_quiet(from, over)? {
            return Ok(());
        }
        let (mut at, mut steps, meets_pieces) = (from, 0, is_solid && !self.roster.has_one_solid);
        let may_coast =
            !(meets_pieces || self.board.topology.fenced || self.observer.minds_permanent_tiles());
        loop {
            if may_coast {
                let coasted = self.coast(at, mover.heading, over & survey.permanent);
                (at, steps) = (Point(at.0 + coasted as Value * mover.heading.0), steps + coasted);
            }
            let next = self.board.shift(at, mover.heading);
            let fence = self.board.fence(at, mover.heading);
            if !fence.map_or(Ok(true), |fence| self.is_among(fence, survey.inert))?
                || !self.is_quiet(next, over)?
                || meets_pieces && self.piece_in_the_way(next, mover, false)?.is_some()
            {
                break;
            }
            (at, steps) = (next, steps + 1);
        }
        self.change(Change::Position(mover.id, at));
        if !(over & survey.metered).is_empty() {
            self.pay_for_steps(mover, from, steps)?;
        }
        self.spend(steps, mover.span)
    }

    /// Some steps that can be taken over tiles which never change, with no word to the observer.
    #[inline(always)]
    fn coast(&self, from: Point, heading: Point, over: TileSet) -> usize {
        let line = self.board.cell_site(from).zip(self.board.line(from, heading));
        let Some((first, (most, stride))) = line else { return 0 };
        let (tiles, mut site) = (self.fixed.tiles(), first);
        let is_in_the_way = |_: &usize| {
            site = site.wrapping_add_signed(stride);
            !over.contains(tiles[site]) || self.roster.is_posted(site)
        };
        (0..most).find(is_in_the_way).unwrap_or(most)
    }

    #[inline(always)]
    fn is_quiet(&mut self, cell: Point, over: TileSet) -> Run<bool> {
        let is_posted =
            |this: &Self| this.board.cell_site(cell).is_some_and(|it| this.roster.is_posted(it));
        Ok(self.is_among(cell, over)? && !is_posted(self))
    }

    /// Adds to the meters what the triggers of the cells on the way would have.
    #[inline(never)]
    fn pay_for_steps(&mut self, mover: &Mover, from: Point, steps: usize) -> Run<()> {
        let board = self.board;
        for tile in self.rules.survey.metered.iter() {
            let way = std::iter::successors(Some(from), |&at| Some(board.shift(at, mover.heading)));
            let sites = way.skip(1).take(steps).filter_map(|cell| board.cell_site(cell));
            let count = sites.filter(|&site| self.tile_on(site) == tile).count() as Value;
            let triggers =
                self.triggers(Owner::Tile(tile), Event::Enter, mover).filter(|_| count > 0);
            for statement in triggers.flat_map(|trigger| &trigger.body.code) {
                if let StmtKind::Advance { meter, by } = &statement.kind {
                    let amount = self.eval(by)?.saturating_mul(count);
                    self.advance(*meter, amount, by.span)?;
                }
            }
        }
        Ok(())
    }
}
