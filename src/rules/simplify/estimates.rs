//! Finds, in an `estimate`, a sum whose terms each depend on one piece, or on one array.

use super::memos::Reads;
use crate::rules::walk::NodeMut;
use crate::rules::{Binding, Expr, ExprKind, Fold, Frame, Id, List, ListKind, LocalId, Node};
use crate::rules::{Rules, Scalar, SplitEstimate, Summed, Survey, Unary};

pub fn split(rules: &Rules, survey: &Survey) -> Option<SplitEstimate> {
    let Frame { locals, code } = rules.estimate.as_ref()?;
    let (mut rest, mut found, total) = (code.clone(), None, LocalId(*locals));
    NodeMut::Expr(&mut rest).visit(&mut |node| {
        if let NodeMut::Expr(expr) = node
            && let ExprKind::Fold { fold: Fold::Sum, binder, body } = &expr.kind
            && let ([binding], None) = (binder.as_slice(), &found)
            && let term = term_of(binding, body)
            && let Some(summed) = summed(binding, &term, survey)
        {
            found = Some((summed, binding.local, term));
            expr.kind = ExprKind::Local(total);
        }
    });
    let ((summed, member, term), locals) = (found?, locals + 1);
    let needs_more = |node| match node {
        Node::List(list) => matches!(list.element, Scalar::Piece(_)),
        Node::Expr(expr) => matches!(expr.kind, ExprKind::Meter(_)),
        Node::Stmt(_) => true,
    };
    // A variable could hold a piece that neither part names.
    let is_apart = survey.held.is_empty() && !Node::Expr(&rest).descendants().any(needs_more);
    is_apart.then_some(SplitEstimate { summed, locals, member, term, total, rest })
}

/// It is 0 for a member that the `where` leaves out.
fn term_of(binding: &Binding, body: &Expr) -> Expr {
    let Some(filter) = &binding.filter else { return body.clone() };
    let (condition, then) = (filter.clone().into(), body.clone().into());
    let otherwise = Expr { kind: ExprKind::Const(0), span: body.span }.into();
    Expr { kind: ExprKind::If { condition, then, otherwise }, span: body.span }
}

fn summed(Binding { local, set, .. }: &Binding, term: &Expr, survey: &Survey) -> Option<Summed> {
    if let ListKind::Pieces(kinds) | ListKind::PiecesMarked(kinds, ..) = set.kind {
        let are_alike = (kinds & survey.varying()).is_empty();
        return (are_alike && sees_only(*local, term, survey)).then_some(Summed::Pieces(kinds));
    }
    let (mut without_element, mut read) = (term.clone(), None);
    NodeMut::Expr(&mut without_element).visit(&mut |node| {
        if let NodeMut::Expr(expr) = node
            && let ExprKind::Element { array, index } = &mut expr.kind
            && let ListKind::Variable(array) = array.kind
            && survey.assigned[array.index()].is_some()
            && *read.get_or_insert(array) == array
        {
            *expr = *index.take();
        }
    });
    let array = read.filter(|_| Reads::of(Node::List(set), survey).nothing())?;
    let others = Reads::of(Node::Expr(&without_element), survey);
    (!others.position && !others.meters && others.locals.iter().all(|it| it == local))
        .then(|| Summed::Elements { array, members: set.clone() })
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
