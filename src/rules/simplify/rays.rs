//! Reads a look along a line, like `let c = you.cell + d; while c in floor { c += d }`, as one value.

use crate::rules::{Binary, Expr, ExprKind, List, ListKind, LocalId, Node, Stmt, StmtKind};
use crate::rules::{Scalar, Unary};

/// What a local that begins as `from` holds after a statement, if that is such a loop.
pub fn end_of(cell: LocalId, from: &Expr, statement: &Stmt) -> Option<Expr> {
    let StmtKind::While { condition, body } = &statement.kind else { return None };
    let (_, way) = Stmt::ray_in(body).filter(|&(own, _)| own == cell)?;
    let expr = |kind| Expr { kind, span: statement.span };
    let ray = |from: Expr, over: List| {
        let is_fixed = Node::List(&over).descendants().all(|it| it.local_used() != Some(cell));
        is_fixed.then(|| {
            expr(ExprKind::Ray { from: from.into(), way: way.clone().into(), over: over.into() })
        })
    };
    if let Some(over) = cells_passing(condition, &|it| it.is_local(cell)) {
        return ray(from.clone(), over);
    }
    // One that looks a step ahead ends a step before.
    let over =
        cells_passing(condition, &|it| it.way_from(cell).is_some_and(|own| own.is_plainly(way)))?;
    let shift =
        |cell: Expr, by: Expr| expr(ExprKind::Binary(Binary::Shift, cell.into(), by.into()));
    let back = expr(ExprKind::Unary(Unary::Reverse, way.clone().into()));
    Some(shift(ray(shift(from.clone(), way.clone()), over)?, back))
}

/// The set for which a condition tests one cell, if it does nothing else.
fn cells_passing(condition: &Expr, is_cell: &dyn Fn(&Expr) -> bool) -> Option<List> {
    let kind = match &condition.kind {
        ExprKind::Contains { list, member } => return is_cell(member).then(|| (**list).clone()),
        ExprKind::Or(a, b) => {
            ListKind::Union(cells_passing(a, is_cell)?.into(), cells_passing(b, is_cell)?.into())
        }
        ExprKind::And(a, b) => {
            let ExprKind::Unary(Unary::Not, b) = &b.kind else { return None };
            ListKind::Difference(
                cells_passing(a, is_cell)?.into(),
                cells_passing(b, is_cell)?.into(),
            )
        }
        _ => return None,
    };
    Some(List { kind, element: Scalar::Cell, span: condition.span })
}
