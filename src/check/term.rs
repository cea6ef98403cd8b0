//! A lowered expression together with its type, before its context has converted it.

use crate::diagnostic::Span;
use crate::rules::{Expr, ExprKind, KindSet, List, ListKind, MeterSet, Scalar};

/// Accepts a piece of any kind.
pub const ANY_PIECE: Scalar = Scalar::Piece(KindSet::ALL);

pub enum Term {
    Single(Single),
    Set(List),
    Array(List),
    /// `{}`, which takes its type from its context.
    Empty(Span),
}

pub struct Single {
    pub expr: Expr,
    pub scalar: Scalar,
    /// Set for an integer that grows with a meter.
    pub growth: Option<Box<Growth>>,
}

/// How an integer depends on meters.
#[derive(Clone)]
pub struct Growth {
    pub meters: MeterSet,
    pub trend: Trend,
    /// What the meters were divided by. These bind no locals, so they may be copied.
    pub divisors: Vec<Expr>,
    /// Where one of the meters was named.
    pub origin: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trend {
    Rising,
    Falling,
    Mixed,
}

impl Term {
    pub fn single(kind: ExprKind, scalar: Scalar, span: Span) -> Self {
        Self::of(Expr { kind, span }, scalar)
    }

    pub fn of(expr: Expr, scalar: Scalar) -> Self {
        Self::Single(Single { expr, scalar, growth: None })
    }

    pub fn set(kind: ListKind, element: Scalar, span: Span) -> Self {
        Self::Set(List { kind, element, span })
    }

    pub fn array(kind: ListKind, element: Scalar, span: Span) -> Self {
        Self::Array(List { kind, element, span })
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Single(single) => single.expr.span,
            Self::Set(list) | Self::Array(list) => list.span,
            Self::Empty(span) => *span,
        }
    }

    pub fn at(mut self, span: Span) -> Self {
        match &mut self {
            Self::Single(single) => single.expr.span = span,
            Self::Set(list) | Self::Array(list) => list.span = span,
            Self::Empty(own) => *own = span,
        }
        self
    }

    /// The type of the value or of the members.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Single(single) => Some(single.scalar),
            Self::Set(list) | Self::Array(list) => Some(list.element),
            Self::Empty(_) => None,
        }
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Self::Set(_) | Self::Empty(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(_))
    }

    pub fn has_pieces(&self) -> bool {
        matches!(self.scalar(), Some(Scalar::Piece(_)))
    }

    /// What kinds its pieces can be. Empty if it holds anything else.
    pub fn kinds(&self) -> KindSet {
        match self.scalar() {
            Some(Scalar::Piece(kinds)) => kinds,
            _ => KindSet::EMPTY,
        }
    }

    /// The term as it was when the turn began.
    pub fn old(self) -> Self {
        self.wrap((), |(), now| ExprKind::Old(now), |(), now| ListKind::Old(now))
    }

    /// Puts a node of the same type around the term, with one function for each shape.
    pub fn wrap<T>(
        self,
        with: T,
        expr: fn(T, Box<Expr>) -> ExprKind,
        list: fn(T, Box<List>) -> ListKind,
    ) -> Self {
        let span = self.span();
        let around = |with, inner: List| List {
            element: inner.element,
            kind: list(with, Box::new(inner)),
            span,
        };
        match self {
            Self::Single(inner) => Self::Single(Single {
                expr: Expr { kind: expr(with, Box::new(inner.expr)), span },
                ..inner
            }),
            Self::Set(inner) => Self::Set(around(with, inner)),
            Self::Array(inner) => Self::Array(around(with, inner)),
            Self::Empty(_) => self,
        }
    }
}

/// Whether a value of type `found` may stand where `wanted` is. A piece stands for its cell.
pub fn fits(found: Scalar, wanted: Scalar) -> bool {
    match (found, wanted) {
        (Scalar::Piece(found), Scalar::Piece(wanted)) => found.without(wanted).is_empty(),
        (Scalar::Piece(_), Scalar::Cell) => true,
        _ => found == wanted,
    }
}

/// The narrowest type that both fit.
pub fn common(a: Scalar, b: Scalar) -> Option<Scalar> {
    match (a, b) {
        (Scalar::Piece(a), Scalar::Piece(b)) => Some(Scalar::Piece(a | b)),
        _ if fits(a, b) => Some(b),
        _ => fits(b, a).then_some(a),
    }
}
