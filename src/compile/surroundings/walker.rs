//! The one thing on a level that goes from cell to cell.

use crate::compile::bits::Bits;
use crate::compile::{Layout, StoredVariable};
use crate::rules::{Expr, ExprKind, Form, Id, KindId, ListKind, Point, Unary, VarId};
use crate::world::{Domain, PieceId, State};

/// Elsewhere it is called the piece, which it mostly is.
#[derive(Clone, Copy)]
pub struct Walker {
    pub body: Body,
    /// Holds the site of its cell, or the number of cells if it has been removed.
    pub place: Bits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    Piece(PieceId, KindId),
    /// A variable of type `cell`, on a level where no piece moves.
    Variable(VarId),
}

impl Walker {
    pub fn of(layout: &Layout) -> Option<Self> {
        match layout.fixtures_and_movers().1 {
            [group] if group.class.shape.is_single() => Some(Self {
                body: Body::Piece(group.class.members[0], group.class.kind),
                place: group.lone()?.place,
            }),
            [] => (0..layout.variables.len()).find_map(|index| Self::in_variable(layout, index)),
            _ => None,
        }
    }

    fn in_variable(layout: &Layout, index: usize) -> Option<Self> {
        let (level, id) = (layout.level, VarId::from_index(index));
        match (&layout.variables[index], &level.domains.variables[index], &level.rules[id].form) {
            (Some(StoredVariable::Values(fields)), Domain::Cells(_), Form::Single) => {
                Some(Self { body: Body::Variable(id), place: fields[0] })
            }
            _ => None,
        }
    }

    /// How many bits of a state are not its place.
    pub fn context_bits(self, layout: &Layout) -> usize {
        layout.bits - self.place.width()
    }

    /// Those bits of a state, side by side.
    #[inline(always)]
    pub fn context(self, state: u64) -> usize {
        let below = (1 << self.place.shift) - 1;
        (state & below | state >> self.place.width() & !below) as usize
    }

    #[inline]
    pub fn cell(self, state: &State) -> Point {
        match self.body {
            Body::Piece(id, _) => state.pieces[id].at,
            Body::Variable(id) => Point(state.variables[id.index()][0]),
        }
    }

    /// Whether an expression gives its cell, or else a fault.
    pub fn is_given_by(self, cell: &Expr, layout: &Layout) -> bool {
        let fixtures = layout.level.rules.survey.fixtures;
        match (self.body, &cell.kind) {
            (Body::Variable(own), ExprKind::Variable(id)) => own == *id,
            (Body::Piece(_, kind), ExprKind::Unary(Unary::CellOf, piece)) => {
                let ExprKind::Only(set) = &piece.kind else { return false };
                matches!(set.kind, ListKind::Pieces(kinds) if kinds.contains(kind) && (kinds & fixtures).is_empty())
            }
            _ => false,
        }
    }
}
