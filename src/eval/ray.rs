//! A quick way through a `while` that only takes a cell along a line, as in a look for a turret.

use super::query::plain_tiles;
use super::trail::WORK_PER_CHANGE;
use super::{Change, Fault, Machine, Observer, Run};
use crate::rules::{Binary, Expr, ExprKind, Id, List, LocalId, Point, Stmt};
use crate::rules::{TileSet, Value};

/// As much as a pass takes when it is made in the usual way.
const WORK_PER_PASS: usize = 3 + WORK_PER_CHANGE as usize;

impl<'a, O: Observer> Machine<'a, O> {
    /// The local of a body like `c += d`, and its direction, if the cell can never come round again.
    /// A machine that records makes every pass in the usual way, and so is what this is tested against.
    pub(super) fn as_ray(&mut self, body: &'a [Stmt]) -> Option<(LocalId, Value)> {
        let (cell, way) = Stmt::ray_in(body)?;
        let way = match way.kind {
            ExprKind::Local(way) => *self.local(way),
            _ => way.constant()?,
        };
        let goes_on = way != Point::STILL.0 && !self.board.topology.wraps;
        (goes_on && !O::RECORDS && !O::SETS_UP).then_some((cell, way))
    }

    #[inline(never)]
    pub(super) fn end_of_ray(
        &mut self,
        from: &'a Expr,
        way: &'a Expr,
        over: &'a List,
    ) -> Run<Value> {
        let (mut at, way) = (self.eval(from)?, self.eval(way)?);
        while self.contains(over, at)? {
            if way == Point::STILL.0 {
                return self.raise(over.span, Fault::TooMuchWork);
            }
            self.spend(WORK_PER_PASS, over.span)?;
            at = self.binary(Binary::Shift, at, way, over.span)?;
        }
        Ok(at)
    }

    pub(super) fn cast_ray(&mut self, condition: &'a Expr, cell: LocalId, way: Value) -> Run<()> {
        let (first, tiles) = (*self.local(cell), tiles_wanted(condition, cell));
        self.change(Change::Local(self.frame.start + cell.index(), first));
        loop {
            let at = *self.local(cell);
            let goes_on = match tiles {
                Some(tiles) => self.is_cell_among(Point(at), tiles)?,
                None => self.holds(condition)?,
            };
            if !goes_on {
                return Ok(());
            }
            self.spend(WORK_PER_PASS, condition.span)?;
            *self.local(cell) = self.binary(Binary::Shift, at, way, condition.span)?;
        }
    }
}

/// Those of a condition like `c in floor | goal`.
fn tiles_wanted(condition: &Expr, cell: LocalId) -> Option<TileSet> {
    let ExprKind::Contains { list, member } = &condition.kind else { return None };
    plain_tiles(list).filter(|_| member.is_local(cell))
}
