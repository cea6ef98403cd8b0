//! Finds loops that only take a cell along a line, like `while c in floor { c += d }`.

use super::{BAIL, Bound, Const, Live, Lowering, Operand, Temp};
use crate::rules::{Binary, Expr, ExprKind, Id, List, Point, Stmt};
use crate::rules::{TileSet, Topology, Unary};

impl<'a> Lowering<'_, 'a> {
    /// Takes at once the first passes of such a loop, which mostly leaves just one.
    pub(super) fn skip_along(&mut self, condition: &'a Expr, body: &'a [Stmt]) -> Option<()> {
        let Topology { hex: false, wraps: false, .. } = self.board.topology else {
            return None;
        };
        let (cell, way) = Stmt::ray_in(body)?;
        let Bound::Assignable(register, scopes) = self.locals.bound[cell.index()] else {
            return None;
        };
        let is_next = |it: &Expr| it.way_from(cell).is_some_and(|own| own.is_plainly(way));
        let tiles =
            passed(condition, &|it| it.is_local(cell)).or_else(|| passed(condition, &is_next))?;
        let heading = self.value(way);
        let to = self.glide_from(Live(register), heading, tiles, Vec::new());
        self.reassign(register, scopes, to);
        Some(())
    }

    pub(super) fn end_of_ray(&mut self, from: &'a Expr, way: &'a Expr, over: &'a List) -> Operand {
        let (mut from, way) = (self.value(from), self.value(way));
        self.leave_if_equal(way, Const(Point::STILL.0), BAIL);
        if let Some(tiles) = over.tiles().filter(|_| !self.board.topology.hex) {
            from = self.glide_from(from, way, tiles, Vec::new());
        }
        let (at, end, top) = (self.copied(from), self.code.label(), self.code.here());
        self.unless(end, |this, yes, no| this.contains(over, Live(at), yes, no));
        self.binary_into(at, Binary::Shift, Live(at), way);
        self.code.jump(top);
        self.code.bind(end);
        Temp(at)
    }
}

/// The tiles on which a condition holds, if all that it asks is the tile of one cell of the board.
fn passed(condition: &Expr, is_cell: &dyn Fn(&Expr) -> bool) -> Option<TileSet> {
    match &condition.kind {
        ExprKind::Contains { list, member } if is_cell(member) => list.tiles(),
        ExprKind::Unary(Unary::Not, inner) => Some(TileSet::ALL.without(passed(inner, is_cell)?)),
        ExprKind::And(a, b) => Some(passed(a, is_cell)? & passed(b, is_cell)?),
        ExprKind::Or(a, b) => Some(passed(a, is_cell)? | passed(b, is_cell)?),
        _ => None,
    }
}
