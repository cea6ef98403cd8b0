//! Goals that name a cell, a row or a column.
//!
//! Surroundings say nothing about such a goal, so without this each cell would be judged by itself.

use super::boards::Grid;
use crate::eval::{Machine, Plain};
use crate::rules::{
    Axis, Binary, Comparison, Expr, ExprKind, Fold, Id, List, ListKind, Point, Rules, Unary,
};
use crate::world::Level;

/// The cells at which no `win when` can hold, if each of them pins the level's one piece down.
pub fn away_from_goal(level: &Level, grid: Grid) -> Option<Vec<u64>> {
    let (mut away, mut machine) = (vec![u64::MAX; grid.blocks], None);
    for condition in &level.rules.win_when {
        let pin =
            condition.code.conjuncts().into_iter().find_map(|part| pin(part, &level.rules))?;
        let machine = machine.get_or_insert_with(|| Machine::new(level, Plain::default()));
        let (rows, cols) = (0..level.board().rows as i64, 0..level.board().cols as i64);
        let cells: Vec<_> = match pin {
            Pin::Cell(cell) => vec![Point(machine.evaluate_in(condition.locals, &[], cell).ok()?)],
            Pin::All(cells) => {
                vec![Point(*machine.members_in(condition.locals, &[], cells).ok()?.first()?)]
            }
            Pin::Line(axis, line) => {
                match (axis, machine.evaluate_in(condition.locals, &[], line).ok()?) {
                    (Axis::Row, row) if rows.contains(&row) => {
                        cols.map(|col| Point::new(0, row, col)).collect()
                    }
                    (Axis::Col, col) if cols.contains(&col) => {
                        rows.map(|row| Point::new(0, row, col)).collect()
                    }
                    _ => return None,
                }
            }
        };
        for spot in cells.into_iter().filter_map(|cell| grid.spot(cell)) {
            away[spot.block as usize] &= !(1 << spot.bit);
        }
    }
    Some(away)
}

/// Where a condition needs the piece to be.
enum Pin<'a> {
    Cell(&'a Expr),
    Line(Axis, &'a Expr),
    /// On every one of some cells.
    All(&'a List),
}

fn pin<'a>(condition: &'a Expr, rules: &Rules) -> Option<Pin<'a>> {
    let is_fixed = |value: &Expr| match value.kind {
        ExprKind::Variable(variable) => rules.survey.assigned[variable.index()].is_none(),
        _ => matches!(value.kind, ExprKind::Const(_) | ExprKind::Size(_) | ExprKind::Memo { .. }),
    };
    match &condition.kind {
        ExprKind::Contains { list, member } if is_under_piece(list) && is_fixed(member) => {
            Some(Pin::Cell(member))
        }
        ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) => {
            let (moving, fixed) =
                if is_fixed(b) { (a, b) } else { is_fixed(a).then_some((b, a))? };
            match &moving.kind {
                ExprKind::Unary(Unary::Coordinate(axis), cell) if is_piece_cell(cell) => {
                    Some(Pin::Line(*axis, fixed))
                }
                _ => is_piece_cell(moving).then_some(Pin::Cell(fixed)),
            }
        }
        ExprKind::Fold { fold: Fold::All, binder, body } => match (binder.as_slice(), &body.kind) {
            ([binding], ExprKind::Contains { list, member })
                if matches!((&binding.set.kind, &binding.filter), (ListKind::Memo(..), None))
                    && matches!(member.kind, ExprKind::Local(local) if local == binding.local)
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

fn is_piece_cell(cell: &Expr) -> bool {
    matches!(cell.kind, ExprKind::Unary(Unary::CellOf, _))
}
