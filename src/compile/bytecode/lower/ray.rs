//! Finds loops that only take a cell along a line, like `while c in floor { c += d }`.

use super::{Bound, Live, Lowering};
use crate::rules::{Binary, Expr, ExprKind, Id, LocalId, Stmt, StmtKind, Target};
use crate::rules::{TileSet, Topology, Unary};

impl<'a> Lowering<'_, 'a> {
    /// Takes at once the first passes of such a loop, which mostly leaves just one.
    pub(super) fn skip_along(&mut self, condition: &'a Expr, body: &'a [Stmt]) -> Option<()> {
        let Topology { hex: false, wraps: false, .. } = self.board.topology else {
            return None;
        };
        let [Stmt { kind: StmtKind::Assign { target: Target::Local(cell), value }, .. }] = body
        else {
            return None;
        };
        let (way, Bound::Assignable(register, scopes)) =
            (way_from(*cell, value)?, &self.locals.bound[cell.index()])
        else {
            return None;
        };
        let (register, scopes) = (*register, *scopes);
        let is_next = |it: &Expr| way_from(*cell, it).is_some_and(|own| is_same(own, way));
        let tiles =
            passed(condition, &|it| it.is_local(*cell)).or_else(|| passed(condition, &is_next))?;
        let heading = self.value(way);
        let to = self.glide_from(Live(register), heading, tiles, Vec::new());
        self.reassign(register, scopes, to);
        Some(())
    }
}

/// The `d` of `cell + d`, if it is a constant or another local.
fn way_from(cell: LocalId, value: &Expr) -> Option<&Expr> {
    let ExprKind::Binary(Binary::Shift, from, way) = &value.kind else { return None };
    (from.is_local(cell) && matches!(way.kind, ExprKind::Const(_) | ExprKind::Local(_)))
        .then_some(way)
}

fn is_same(a: &Expr, b: &Expr) -> bool {
    match a.kind {
        ExprKind::Local(local) => b.is_local(local),
        _ => a.constant() == b.constant(),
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
