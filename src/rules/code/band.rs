//! Reads from a condition how far from some row or column a cell can be, and still meet it.

use super::algebra::{bare, root};
use super::{Axis, Binary, Comparison, Expr, ExprKind, Unary};
use crate::rules::{LocalId, Node};

/// Along an axis, the cell is no further from a centre than a bound, or than its root.
#[derive(Clone, Copy)]
pub struct Band<'a> {
    pub axis: Axis,
    pub centre: Centre<'a>,
    pub bound: &'a Expr,
    pub is_squared: bool,
}

#[derive(Clone, Copy)]
pub enum Centre<'a> {
    Number(&'a Expr),
    Cell(&'a Expr),
}

impl<'a> Band<'a> {
    /// The condition may bound a distance by steps, by king's moves or as the crow flies.
    pub fn all_of(condition: &'a Expr, cell: LocalId) -> Vec<Self> {
        use Comparison::{Equal, Less, LessOrEqual};
        let mut bands = Vec::new();
        if let ExprKind::Binary(Binary::Compare(comparison), a, b) = &condition.kind {
            for (comparison, term, bound) in [(*comparison, a, b), (comparison.mirrored(), b, a)] {
                if matches!(comparison, Equal | Less | LessOrEqual) {
                    Self::collect(term, cell, bound, &mut bands);
                }
            }
        }
        bands.retain(|band| !band.parts().any(|part| Node::Expr(part).uses(cell)));
        bands
    }

    pub fn parts(&self) -> impl Iterator<Item = &'a Expr> {
        let (Centre::Number(centre) | Centre::Cell(centre)) = self.centre;
        [centre, self.bound].into_iter()
    }

    fn collect(term: &'a Expr, cell: LocalId, bound: &'a Expr, bands: &mut Vec<Self>) {
        let across = |difference, is_squared| {
            let (axis, centre) = gap(difference, cell)?;
            Some(Self { axis, centre: Centre::Number(centre), bound, is_squared })
        };
        match &bare(term).kind {
            ExprKind::Binary(Binary::Manhattan, a, b) if a.is_local(cell) || b.is_local(cell) => {
                let centre = Centre::Cell(if a.is_local(cell) { b } else { a });
                bands.extend([Axis::Row, Axis::Col].map(|axis| Self {
                    axis,
                    centre,
                    bound,
                    is_squared: false,
                }))
            }
            ExprKind::Binary(Binary::Add | Binary::Max, a, b)
                if [a, b].iter().all(|it| it.is_never_negative(&|_| false)) =>
            {
                [a, b].into_iter().for_each(|part| Self::collect(part, cell, bound, bands))
            }
            ExprKind::Unary(Unary::Abs, difference) => bands.extend(across(difference, false)),
            _ => bands.extend(root(term).and_then(|difference| across(difference, true))),
        }
    }
}

/// The axis and the `X` of `cell.row - X` or `X - cell.col`.
fn gap(difference: &Expr, cell: LocalId) -> Option<(Axis, &Expr)> {
    let ExprKind::Binary(Binary::Subtract, a, b) = &bare(difference).kind else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(own, centre)| match &bare(own).kind {
        ExprKind::Unary(Unary::Coordinate(axis) | Unary::RelativeCoordinate(axis), of)
            if of.is_local(cell) =>
        {
            Some((*axis, &**centre))
        }
        _ => None,
    })
}
