//! Has a long loop first ask whether any of its passes would do anything, which a sieve can soon deny.
//!
//! The `if`s of a loop cannot be sifted themselves, since one pass may change what a later one sees.

use super::memos::Reads;
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{Expr, ExprKind, Fold, ListKind, Node, Rules, Stmt, StmtKind, Survey, Unary};

/// A longer body is not gone into, since its test would be as deep as it is long.
const MAX_STATEMENTS: usize = 16;

pub fn guard(rules: &mut Rules, survey: &Survey) {
    for root in NodeMut::of_play(rules) {
        if let NodeMut::Stmt(statement) = root {
            guard_outermost(statement, survey);
        }
    }
}

fn guard_outermost(statement: &mut Stmt, survey: &Survey) {
    let Some(condition) = any_pass_acts(statement, survey) else {
        let inner = statement.blocks_mut().into_iter().flatten();
        return inner.for_each(|it| guard_outermost(it, survey));
    };
    let then = vec![statement.clone()];
    statement.kind = StmtKind::If { condition, then, otherwise: Vec::new() };
}

fn any_pass_acts(statement: &Stmt, survey: &Survey) -> Option<Expr> {
    let (StmtKind::For { binder, body }, span) = (&statement.kind, statement.span) else {
        return None;
    };
    let [binding] = &binder[..] else { return None };
    let is_fixed = match binding.set.kind {
        ListKind::Pieces(kinds) => kinds.without(survey.fixtures & survey.lasting).is_empty(),
        _ => Reads::of(Node::List(&binding.set), survey).nothing(),
    };
    let is_short = Stmt::all_in(body).nth(MAX_STATEMENTS).is_none();
    (is_fixed && binding.set.is_long() && binding.filter.is_none() && is_short).then_some(())?;
    let body = Box::new(acts(body, span)?);
    let is_of_place = Reads::of(Node::Expr(&body), survey).position;
    is_of_place.then(|| Expr {
        kind: ExprKind::Fold { fold: Fold::Any, binder: binder.clone(), body },
        span,
    })
}

/// Whether a block does anything, worked out as far as the block would be until it does. `None` if
/// it always may.
fn acts(block: &[Stmt], span: Span) -> Option<Expr> {
    let Some((first, rest)) = block.split_first() else {
        return Some(Expr { kind: ExprKind::Const(0), span });
    };
    let boxed = |kind| Box::new(Expr { kind, span });
    let or_true = |block| acts(block, span).map_or(boxed(ExprKind::Const(1)), Box::new);
    let own = match &first.kind {
        StmtKind::Let { local, value } => {
            let body = acts(rest, span)?.into();
            return Some(*boxed(ExprKind::Bind {
                local: *local,
                value: value.clone().into(),
                body,
            }));
        }
        StmtKind::Require(condition) => ExprKind::Unary(Unary::Not, condition.clone().into()),
        StmtKind::If { condition, then, otherwise } if otherwise.is_empty() => {
            ExprKind::And(condition.clone().into(), or_true(then))
        }
        StmtKind::If { condition, then, otherwise } => {
            let otherwise = acts(otherwise, span)?.into();
            ExprKind::If { condition: condition.clone().into(), then: or_true(then), otherwise }
        }
        _ => return None,
    };
    Some(*boxed(if rest.is_empty() {
        own
    } else {
        ExprKind::Or(boxed(own), acts(rest, span)?.into())
    }))
}
