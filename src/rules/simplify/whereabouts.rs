//! Reads from some conditions the few cells at which a bound piece or cell could meet them.

use crate::rules::{
    Axis, Binary, Binding, Comparison, Expr, ExprKind, LegendEntry, List, ListKind, Scalar,
    Topology, Unary,
};

/// Further than this, a neighbourhood is no longer a few cells.
pub const MAX_RADIUS: i64 = 3;

pub struct Whereabouts<'a> {
    pub binding: &'a Binding,
    pub topology: Topology,
    pub legend: &'a [LegendEntry],
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The player picks one value. A piece that is picked can look beside itself, so its own cell
    /// is not worth solving for.
    Choice,
    /// All the values are gone through.
    Scan,
}

impl Whereabouts<'_> {
    /// Sets of cells. To meet all the conditions, what is bound must be on a cell of each.
    pub fn under(&self, conditions: &[&Expr]) -> Vec<List> {
        let singly = conditions.iter().filter_map(|condition| self.under_one(condition));
        singly
            .chain(self.by_coordinates(conditions))
            .chain(self.neighbourhoods(conditions))
            .collect()
    }

    fn under_one(&self, condition: &Expr) -> Option<List> {
        match &condition.kind {
            ExprKind::Meets(a, b) => self.to_meet(a, b).or_else(|| self.to_meet(b, a)),
            ExprKind::Contains { list, member } => {
                let under = self.to_meet(list, &cells(condition, vec![(**member).clone()]));
                under.or_else(|| self.is_its_cell(member).then(|| (**list).clone()))
            }
            ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) => {
                let cell = self.to_equal(a, b).or_else(|| self.to_equal(b, a))?;
                Some(cells(condition, vec![cell]))
            }
            _ => None,
        }
    }

    /// `it on CELLS`, or `it + d on CELLS`.
    fn to_meet(&self, own: &List, other: &List) -> Option<List> {
        match &own.kind {
            ListKind::Shifted(own, way)
                if self.purpose != Purpose::Choice
                    && own.is_cells_of(self.binding.local)
                    && other.is_short() =>
            {
                let kind = ListKind::Shifted(other.clone().into(), reversed(way).into());
                Some(List { kind, ..*other })
            }
            _ => own.is_cells_of(self.binding.local).then(|| other.clone()),
        }
    }

    /// Solves `own == other` for its cell.
    fn to_equal(&self, own: &Expr, other: &Expr) -> Option<Expr> {
        let shifted = |cell: &Expr, way: Expr| {
            let kind = ExprKind::Binary(Binary::Shift, cell.clone().into(), way.into());
            Expr { kind, span: own.span }
        };
        match &own.kind {
            _ if self.is_its_cell(own) => Some(other.clone()),
            _ if self.purpose == Purpose::Choice => None,
            ExprKind::Binary(Binary::Shift, cell, way) if self.is_its_cell(cell) => {
                Some(shifted(other, reversed(way)))
            }
            ExprKind::Binary(Binary::Between, to, from) if self.is_its_cell(to) => {
                Some(shifted(from, other.clone()))
            }
            ExprKind::Binary(Binary::Between, to, from) if self.is_its_cell(from) => {
                Some(shifted(to, reversed(other)))
            }
            _ => None,
        }
    }

    /// `it.row == R and it.col == C`.
    fn by_coordinates(&self, conditions: &[&Expr]) -> Option<List> {
        let along = |axis| conditions.iter().find_map(|it| self.coordinate(axis, it)).cloned();
        let (row, col) = (along(Axis::Row)?, along(Axis::Col)?);
        let expr = |kind| Expr { kind, span: conditions[0].span };
        let floor =
            if self.topology.floors { along(Axis::Floor)? } else { expr(ExprKind::Const(0)) };
        Some(cells(conditions[0], vec![expr(ExprKind::Cell(Box::new([floor, row, col])))]))
    }

    /// The `R` of `it.row == R`, and likewise for the other axes.
    fn coordinate<'c>(&self, axis: Axis, condition: &'c Expr) -> Option<&'c Expr> {
        other_side(
            condition,
            |side| matches!(&side.kind, ExprKind::Unary(Unary::Coordinate(own), cell) if *own == axis && self.is_its_cell(cell)),
        )
    }

    pub fn is_its_cell(&self, cell: &Expr) -> bool {
        let Binding { local, set, .. } = self.binding;
        cell.is_cell_of(*local) || set.element == Scalar::Cell && cell.is_local(*local)
    }
}

/// What an `==` equates with a side that passes a test.
pub fn other_side(condition: &Expr, is_own: impl Fn(&Expr) -> bool) -> Option<&Expr> {
    let ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) = &condition.kind else {
        return None;
    };
    if is_own(a) { Some(b) } else { is_own(b).then_some(a) }
}

fn reversed(direction: &Expr) -> Expr {
    Expr { kind: ExprKind::Unary(Unary::Reverse, direction.clone().into()), span: direction.span }
}

pub fn cells(source: &Expr, members: Vec<Expr>) -> List {
    List { kind: ListKind::Set(members), element: Scalar::Cell, span: source.span }
}
