//! What can be told of numbers from how they are written.

use super::{Binary, Expr, ExprKind, ListKind, Unary};

impl Expr {
    /// `is_count` says the same of a local or a variable.
    pub fn is_never_negative(&self, is_count: &dyn Fn(&Self) -> bool) -> bool {
        use Binary::{Add, Divide, Manhattan, Max, Min, Multiply};
        match &bare(self).kind {
            _ if root(self).is_some() => true,
            ExprKind::Const(0..)
            | ExprKind::Size(_)
            | ExprKind::Count(_)
            | ExprKind::Distance(_)
            | ExprKind::Unary(Unary::Abs, _)
            | ExprKind::Binary(Manhattan, ..) => true,
            ExprKind::Memo { value: inner, .. }
            | ExprKind::Bind { body: inner, .. }
            | ExprKind::Fold { body: inner, .. } => inner.is_never_negative(is_count),
            ExprKind::Binary(Add | Multiply | Divide | Min | Max, a, b)
            | ExprKind::If { then: a, otherwise: b, .. } => {
                a.is_never_negative(is_count) && b.is_never_negative(is_count)
            }
            _ => is_count(self),
        }
    }

    /// Whether the two surely have one value. It knows only what the coordinates of pieces are made of.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (&bare(self).kind, &bare(other).kind) {
            (ExprKind::Unary(one, a), ExprKind::Unary(other, b)) => one == other && a.is_same_as(b),
            (ExprKind::Binary(one, a, c), ExprKind::Binary(other, b, d)) => {
                one == other && a.is_same_as(b) && c.is_same_as(d)
            }
            (ExprKind::Only(a), ExprKind::Only(b)) => {
                matches!((&a.kind, &b.kind), (ListKind::Pieces(a), ListKind::Pieces(b)) if a == b)
            }
            (ExprKind::Old(a), ExprKind::Old(b)) => a.is_same_as(b),
            (ExprKind::Variable(a), ExprKind::Variable(b)) => a == b,
            _ => bare(self).is_plainly(bare(other)),
        }
    }
}

/// Less what is there only for an observer.
pub(super) fn bare(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Unary(Unary::Absolute | Unary::Lap(_), inner) => bare(inner),
        _ => expr,
    }
}

/// What it is the square of.
pub(super) fn root(square: &Expr) -> Option<&Expr> {
    match &bare(square).kind {
        ExprKind::Binary(Binary::Multiply, a, b) if a.is_same_as(b) => Some(a),
        ExprKind::Bind { local, value, body } if bare(root(body)?).is_local(*local) => Some(value),
        _ => None,
    }
}
