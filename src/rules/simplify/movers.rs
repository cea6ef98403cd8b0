//! Finds the conditions that only a piece which has moved during the turn can meet.
//!
//! Such a condition compares something about where the piece is with the `old` of the same.

use crate::rules::{Axis, Binary, Binding, Comparison, Expr, ExprKind, List, ListKind, LocalId};
use crate::rules::{Survey, TileSet, Unary};

/// Something that depends only on where one piece is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aspect {
    Cell,
    Coordinate(Axis),
    /// Whether it is on one of some tiles, which never change.
    On(TileSet),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Reading {
    aspect: Aspect,
    /// Whether it is taken as the turn began.
    is_old: bool,
}

impl Reading {
    fn old(self) -> Self {
        Self { is_old: true, ..self }
    }

    /// The same at the other end of the turn.
    fn counterpart(self) -> Self {
        Self { is_old: !self.is_old, ..self }
    }
}

/// The pieces that have moved, if a binding of pieces can meet all the conditions with no others.
pub fn under(binding: &Binding, conditions: &[&Expr], survey: &Survey) -> Option<ListKind> {
    let ListKind::Pieces(kinds) = binding.set.kind else { return None };
    let piece = Piece { local: binding.local, changing: survey.changing() };
    piece.must_have_moved(conditions).then_some(ListKind::PiecesMoved(kinds))
}

struct Piece {
    local: LocalId,
    changing: TileSet,
}

impl Piece {
    fn must_have_moved(&self, conditions: &[&Expr]) -> bool {
        let claims: Vec<_> = conditions.iter().filter_map(|it| self.claim(it)).collect();
        let is_denied =
            |&(reading, holds): &(Reading, bool)| claims.contains(&(reading.counterpart(), !holds));
        claims.iter().any(is_denied) || conditions.iter().any(|it| self.tells_of_change(it))
    }

    fn tells_of_change(&self, condition: &Expr) -> bool {
        use Comparison::{Greater, Less, NotEqual};
        match &condition.kind {
            ExprKind::Or(a, b) => [a, b].iter().all(|it| self.must_have_moved(&it.conjuncts())),
            ExprKind::Binary(Binary::Compare(NotEqual | Less | Greater), a, b) => {
                self.read(a).zip(self.read(b)).is_some_and(|(a, b)| a == b.counterpart())
            }
            ExprKind::Unary(Unary::Not, inner) => {
                inner.opposite().is_some_and(|it| self.must_have_moved(&it.conjuncts()))
            }
            _ => false,
        }
    }

    /// The reading that a condition says to be true, or false.
    fn claim(&self, condition: &Expr) -> Option<(Reading, bool)> {
        match &condition.kind {
            ExprKind::Unary(Unary::Not, inner) => self.claim(inner).map(|(it, holds)| (it, !holds)),
            ExprKind::Old(inner) => self.claim(inner).map(|(it, holds)| (it.old(), holds)),
            _ => Some((self.read(condition)?, true)),
        }
    }

    fn read(&self, expr: &Expr) -> Option<Reading> {
        let present = |aspect| Reading { aspect, is_old: false };
        match &expr.kind {
            ExprKind::Old(inner) => self.read(inner).map(Reading::old),
            _ if expr.is_cell_of(self.local) => Some(present(Aspect::Cell)),
            ExprKind::Unary(Unary::Coordinate(axis), cell) => {
                self.read(cell).map(|it| Reading { aspect: Aspect::Coordinate(*axis), ..it })
            }
            ExprKind::Meets(own, tiles) if own.is_cells_of(self.local) => {
                self.on(tiles).map(present)
            }
            _ => None,
        }
    }

    fn on(&self, cells: &List) -> Option<Aspect> {
        cells.named_tiles().filter(|&tiles| (tiles & self.changing).is_empty()).map(Aspect::On)
    }
}
