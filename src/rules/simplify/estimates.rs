//! Finds, in an `estimate`, a sum with a term for each piece that depends on that piece alone.

use super::memos::Reads;
use crate::rules::survey::SplitEstimate;
use crate::rules::walk::NodeMut;
use crate::rules::{Expr, ExprKind, Fold, Frame, Id, List, ListKind, LocalId, Node, Rules};
use crate::rules::{Scalar, Survey, Unary};

pub fn split(rules: &Rules, survey: &Survey) -> Option<SplitEstimate> {
    let Frame { locals, code } = rules.estimate.as_ref()?;
    let (mut rest, mut found, total) = (code.clone(), None, LocalId(*locals));
    NodeMut::Expr(&mut rest).visit(&mut |node| {
        if let NodeMut::Expr(expr) = node
            && let ExprKind::Fold { fold: Fold::Sum, binder, body } = &expr.kind
            && let ([binding], None) = (binder.as_slice(), &found)
            && let (&ListKind::Pieces(kinds), None) = (&binding.set.kind, &binding.filter)
            && (kinds & (survey.reassigned | survey.added)).is_empty()
            && sees_only(binding.local, body, survey)
        {
            found = Some((kinds, binding.local, (**body).clone()));
            expr.kind = ExprKind::Local(total);
        }
    });
    let ((kinds, piece, term), locals) = (found?, locals + 1);
    let needs_more = |node| match node {
        Node::List(list) => matches!(list.element, Scalar::Piece(_)),
        Node::Expr(expr) => matches!(expr.kind, ExprKind::Meter(_)),
        Node::Stmt(_) => true,
    };
    // A variable could hold a piece that neither part names.
    let is_apart = survey.held.is_empty() && !Node::Expr(&rest).descendants().any(needs_more);
    is_apart.then_some(SplitEstimate { kinds, locals, piece, term, total, rest })
}

/// Whether it depends only on the level, and on the piece that a local holds.
fn sees_only(piece: LocalId, term: &Expr, survey: &Survey) -> bool {
    let is_own_or_fixed = |node| match node {
        Node::List(list @ List { element: Scalar::Piece(_), .. }) => list.is_just(piece),
        Node::List(list) => match list.kind {
            ListKind::Variable(id) => survey.assigned[id.index()].is_none(),
            ListKind::Tiles(tiles) => (tiles & survey.changing()).is_empty(),
            _ => true,
        },
        Node::Expr(expr) => match expr.kind {
            ExprKind::Variable(id) => survey.assigned[id.index()].is_none(),
            ExprKind::Unary(Unary::CellGlyph, _) => survey.repainted.is_empty(),
            _ => !matches!(expr.kind, ExprKind::Meter(_) | ExprKind::Blocked { .. }),
        },
        Node::Stmt(_) => false,
    };
    Reads::of(Node::Expr(term), survey).locals.iter().all(|&local| local == piece)
        && Node::Expr(term).descendants().all(is_own_or_fixed)
}
