//! Finds the questions about pieces whose answers no rule can change: how many there are of a kind
//! that never comes or goes, and where one is that never moves.
//!
//! A goal that is a piece then costs no more than one that is a cell.

use crate::rules::walk::NodeMut;
use crate::rules::{Expr, ExprKind, KindSet, List, ListKind, RosterQuestion, Rules, Survey, Unary};

pub fn mark(rules: &mut Rules, survey: &Survey) {
    let lasting = survey.lasting;
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| {
            if let NodeMut::Expr(expr) = node
                && let Some(question) = question(expr, lasting, lasting & survey.fixtures)
            {
                expr.kind = ExprKind::Roster { question, written: expr.take() };
            }
        });
    }
}

fn question(expr: &Expr, lasting: KindSet, stationary: KindSet) -> Option<RosterQuestion> {
    let among = |list: &List, allowed: KindSet| match list.kind {
        ListKind::Pieces(kinds) if kinds.without(allowed).is_empty() => Some(kinds),
        _ => None,
    };
    match &expr.kind {
        ExprKind::Count(list) => among(list, lasting).map(RosterQuestion::Count),
        ExprKind::Unary(Unary::CellOf, piece) => match &piece.kind {
            ExprKind::Only(list) => {
                among(list, stationary).map(|kinds| RosterQuestion::Cell(kinds, piece.span))
            }
            _ => None,
        },
        _ => None,
    }
}
