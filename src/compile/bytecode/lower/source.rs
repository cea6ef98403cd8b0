//! What a sieve or a plot is asked about.

use super::{Const, Lowering, Operand};
use crate::rules::{Expr, ExprKind, Id, KindSet, List, ListKind, Unary, Value};
use crate::world::PieceId;

/// A value that is worked out before the members of a set are gone through.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Value(&'a Expr),
    /// Its cell.
    Piece(PieceId),
}

impl Source<'_> {
    pub fn is_same_as(self, other: Source) -> bool {
        match (self, other) {
            (Self::Value(own), Source::Value(other)) => own.is_same_as(other),
            (Self::Piece(own), Source::Piece(other)) => own == other,
            _ => false,
        }
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn source_of(&self, expr: &'a Expr) -> Source<'a> {
        match &expr.kind {
            ExprKind::Aside(inner) => self.source_of(inner),
            ExprKind::Unary(Unary::CellOf, piece)
                if let ExprKind::Only(pieces) = &piece.kind
                    && let Some(piece) = self.lone_piece(pieces) =>
            {
                Source::Piece(piece)
            }
            _ => Source::Value(expr),
        }
    }

    pub(super) fn value_of(&mut self, source: Source<'a>) -> Operand {
        match source {
            Source::Value(expr) => self.value(expr),
            Source::Piece(piece) => self.position(Const(piece as Value)),
        }
    }

    /// The piece of one cell that is always the only one whose cells a list has.
    pub(super) fn lone_piece_of(&self, cells: &List) -> Option<PieceId> {
        if let ListKind::CellsOf(pieces) = &cells.kind { self.lone_piece(pieces) } else { None }
    }

    fn lone_piece(&self, pieces: &List) -> Option<PieceId> {
        let ListKind::Pieces(kinds) = pieces.kind else { return None };
        let piece = self.is_always_one(kinds).then(|| self.ids_of(kinds)[0])?;
        self.piece(piece).shape.is_single().then_some(piece)
    }

    /// Whether their pieces never move, go or change.
    pub(super) fn are_fixed(&self, kinds: KindSet) -> bool {
        let survey = &self.rules.survey;
        kinds.without(survey.fixtures & self.layout.steady).is_empty()
            && (kinds & survey.varying()).is_empty()
    }

    /// `None` unless they are the same throughout the level.
    pub(super) fn fixed_members(&mut self, set: &'a List) -> Option<Vec<Value>> {
        let is_fixed = match set.kind {
            ListKind::Memo(..) => true,
            ListKind::Variable(id) => {
                self.layout.variables[id.index()].is_none()
                    && !self.rules.survey.holders.contains(&id)
            }
            ListKind::Pieces(kinds) => self.are_fixed(kinds),
            _ => false,
        };
        is_fixed.then_some(())?;
        self.shared.folder.refresh();
        self.shared.folder.members_in(self.locals.bound.len() as u32, &[], set).ok()
    }
}
