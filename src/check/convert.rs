//! Converts a term to what its context needs, making each conversion a node of its own.

use super::checker::Checker;
use super::findings::Lowered;
use super::mismatch::Wanted;
use super::node;
use super::term::{Single, Term, fits};
use crate::rules::{Expr, ExprKind, List, ListKind, Scalar, Unary};
use crate::syntax::tree;

impl<'a> Checker<'a> {
    pub fn value(&mut self, expr: &'a tree::Expr, wanted: Scalar) -> Lowered<Expr> {
        let term = self.term(expr)?;
        self.as_value(term, wanted)
    }

    pub fn set(&mut self, expr: &'a tree::Expr, wanted: Scalar) -> Lowered<List> {
        let term = self.term(expr)?;
        self.as_set(term, wanted)
    }

    /// One value that does not grow with a meter.
    pub fn as_value(&mut self, term: Term, wanted: Scalar) -> Lowered<Expr> {
        let single = self.as_single(term, wanted)?;
        self.bounded(single)
    }

    /// One value, which may grow with a meter.
    pub fn as_single(&mut self, term: Term, wanted: Scalar) -> Lowered<Single> {
        let mut single = match term {
            Term::Single(single) if fits(single.scalar, wanted) => single,
            Term::Set(list) if fits(list.element, wanted) && !is_plainly_several(&list) => {
                let (scalar, span) = (list.element, list.span);
                let expr = Expr { kind: ExprKind::Only(Box::new(list)), span };
                Single { expr, scalar, growth: None }
            }
            _ => return Err(self.mismatch(&term, Wanted::One(wanted))),
        };
        if wanted == Scalar::Cell && single.scalar != wanted {
            let span = single.expr.span;
            single.expr =
                node::of_piece(single.expr, |piece| node::unary(Unary::CellOf, piece, span));
            single.scalar = wanted;
        }
        Ok(single)
    }

    /// One value of whatever type the term has.
    pub fn as_any_value(&mut self, term: Term) -> Lowered<(Expr, Scalar)> {
        match term.scalar() {
            Some(scalar) if !term.is_array() => Ok((self.as_value(term, scalar)?, scalar)),
            _ => Err(self.mismatch(&term, Wanted::Other("one value"))),
        }
    }

    pub fn as_set(&mut self, term: Term, wanted: Scalar) -> Lowered<List> {
        let list = match term {
            Term::Empty(span) => List { kind: ListKind::Set(Vec::new()), element: wanted, span },
            Term::Set(list) if fits(list.element, wanted) => list,
            Term::Single(single) if fits(single.scalar, wanted) => {
                let scalar = single.scalar;
                node::singleton(self.bounded(single)?, scalar)
            }
            _ => return Err(self.mismatch(&term, Wanted::Set(wanted))),
        };
        Ok(if wanted == Scalar::Cell && list.element != wanted {
            node::cells_of(list)
        } else {
            list
        })
    }

    pub fn as_array(&mut self, term: Term, wanted: Scalar) -> Lowered<List> {
        match term {
            Term::Array(list) if list.element == wanted => Ok(list),
            Term::Array(list) if wanted != Scalar::Cell && fits(list.element, wanted) => Ok(list),
            _ => Err(self.mismatch(&term, Wanted::Array(wanted))),
        }
    }

    /// A set or an array to go through. One cell or piece counts as a set, as `you + d` is one.
    pub fn as_members(&mut self, term: Term) -> Lowered<List> {
        match term {
            Term::Set(list) | Term::Array(list) => Ok(list),
            Term::Single(Single {
                expr,
                scalar: scalar @ (Scalar::Cell | Scalar::Piece(_)),
                ..
            }) => Ok(node::singleton(expr, scalar)),
            Term::Empty(span) => Err(self.untyped(span)),
            Term::Single(_) => Err(self.mismatch(&term, Wanted::Members)),
        }
    }
}

/// Whether asking for the set's one member is surely a mistake, as with `orthogonal` or `0..n`.
fn is_plainly_several(list: &List) -> bool {
    match &list.kind {
        ListKind::Cells | ListKind::Range(..) => true,
        ListKind::Set(members) => members.len() > 1,
        _ => matches!(list.kind, ListKind::Union(..)) && node::is_constant_set(list),
    }
}
