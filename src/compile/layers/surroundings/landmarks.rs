//! Goals that name a cell, a row or a column.
//!
//! Surroundings say nothing about such a goal, so without this each cell would be judged by itself.

use super::{Body, Walker};
use crate::compile::Layout;
use crate::eval::{Machine, Plain};
use crate::rules::{
    Axis, Binary, Comparison, Expr, ExprKind, Fold, Id, List, ListKind, Node, Point, Rules, Unary,
};

/// The only cells at which a `win when` can hold, if each of them pins the moving piece down.
pub fn goal_cells(layout: &Layout, walker: Walker) -> Option<Vec<Point>> {
    let level = layout.level;
    let (mut cells, mut machine) = (Vec::new(), None);
    for condition in level.rules.state_conditions().goals {
        let pin = condition
            .code
            .conjuncts()
            .into_iter()
            .find_map(|part| pin(part, &level.rules, walker))?;
        let machine = machine.get_or_insert_with(|| Machine::new(level, Plain::default()));
        match pin {
            Pin::Cell(cell) => {
                cells.push(Point(machine.evaluate_in(condition.locals, &[], cell).ok()?))
            }
            Pin::All(all) => {
                cells.push(Point(*machine.members_in(condition.locals, &[], all).ok()?.first()?))
            }
            Pin::Line(axis, line) => {
                let line = machine.evaluate_in(condition.locals, &[], line).ok()?;
                let along = |other| {
                    let whole = 0..level.board().size(other) as i64;
                    if other == axis {
                        line.max(0)..whole.end.min(line.saturating_add(1))
                    } else {
                        whole
                    }
                };
                for floor in along(Axis::Floor) {
                    for row in along(Axis::Row) {
                        cells.extend(along(Axis::Col).map(|col| Point::new(floor, row, col)));
                    }
                }
            }
        }
    }
    Some(cells)
}

/// Where a condition needs the piece to be.
enum Pin<'a> {
    Cell(&'a Expr),
    Line(Axis, &'a Expr),
    /// On every one of some cells.
    All(&'a List),
}

fn pin<'a>(condition: &'a Expr, rules: &Rules, walker: Walker) -> Option<Pin<'a>> {
    let is_fixed = |value: &Expr| match value.kind {
        ExprKind::Variable(variable) => rules.survey.assigned[variable.index()].is_none(),
        _ => matches!(value.kind, ExprKind::Const(_) | ExprKind::Size(_) | ExprKind::Memo { .. }),
    };
    let is_piece_cell = |cell: &Expr| match cell.kind {
        ExprKind::Variable(variable) => {
            matches!(walker.body, Body::Variable(own, _) if own == variable)
        }
        _ => matches!(cell.kind, ExprKind::Unary(Unary::CellOf, _)),
    };
    match &condition.kind {
        _ if !(Node::Expr(condition).kinds_sought() & walker.others).is_empty() => None,
        ExprKind::Contains { list, member } if is_under_piece(list) && is_fixed(member) => {
            Some(Pin::Cell(member))
        }
        ExprKind::Binary(
            Binary::Compare(Comparison::Equal)
            | Binary::CompareAlong { comparison: Comparison::Equal, .. },
            a,
            b,
        ) => {
            let (moving, fixed) =
                if is_fixed(b) { (a, b) } else { is_fixed(a).then_some((b, a))? };
            match &moving.kind {
                ExprKind::Unary(
                    Unary::Coordinate(axis) | Unary::RelativeCoordinate(axis),
                    cell,
                ) if is_piece_cell(cell) => Some(Pin::Line(*axis, fixed)),
                _ => is_piece_cell(moving).then_some(Pin::Cell(fixed)),
            }
        }
        ExprKind::Fold { fold: Fold::All, binder, body } => match (binder.as_slice(), &body.kind) {
            ([binding], ExprKind::Contains { list, member })
                if matches!((&binding.set.kind, &binding.filter), (ListKind::Memo(..), None))
                    && member.is_local(binding.local)
                    && is_under_piece(list) =>
            {
                Some(Pin::All(&binding.set))
            }
            _ => None,
        },
        _ => None,
    }
}

fn is_under_piece(cells: &List) -> bool {
    matches!(cells.kind, ListKind::CellsOf(_))
}
