//! Makes a quantifier of a `for` that only sets a flag or adds to a count in a local.
//!
//! The other passes know what `all b in box: b on goal` needs of each box, but not what such a loop does.

use crate::diagnostic::Span;
use crate::rules::{Binary, Block, Expr, ExprKind, Fold, LocalId, Node, Rules};
use crate::rules::{Stmt, StmtKind, Target, Unary, Value};

/// Gives each loop that it has replaced.
pub fn restate(rules: &mut Rules) -> Vec<Span> {
    let mut replaced = Vec::new();
    rules.blocks_of_turns().for_each(|block| rewrite(block, &mut replaced));
    replaced
}

fn rewrite(block: &mut Block, replaced: &mut Vec<Span>) {
    for mut statement in std::mem::take(block) {
        let is_loop = matches!(statement.kind, StmtKind::For { .. });
        let Some((local, change)) = is_loop.then(|| change_by(&statement)).flatten() else {
            statement.blocks_mut().into_iter().for_each(|inner| rewrite(inner, replaced));
            block.push(statement);
            continue;
        };
        let span = statement.span;
        replaced.push(span);
        let made = block.iter().rposition(|it| is_let_of(local, it));
        // A constant is the same wherever it is worked out.
        let first = made
            .filter(|&index| !block[index + 1..].iter().any(|it| Node::Stmt(it).uses(local)))
            .and_then(|index| Some((index, constant_of(&block[index])?)));
        let kind = match first {
            Some((index, first)) => {
                block.remove(index);
                StmtKind::Let { local, value: change.of(ExprKind::Const(first), span) }
            }
            None => StmtKind::Assign {
                target: Target::Local(local),
                value: change.of(ExprKind::Local(local), span),
            },
        };
        block.push(Stmt { kind, span });
    }
}

fn is_let_of(local: LocalId, statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Let { local: own, .. } if own == local)
}

fn constant_of(statement: &Stmt) -> Option<Value> {
    if let StmtKind::Let { value, .. } = &statement.kind { value.constant() } else { None }
}

/// What a statement does to a local. The operand does not read that local.
struct Change {
    effect: Effect,
    operand: Expr,
}

#[derive(Clone, Copy)]
enum Effect {
    /// It takes this value if the operand holds.
    Becomes(Value),
    /// The operand is added or subtracted.
    Counts(Binary),
}

impl Change {
    /// The local's value afterwards.
    fn of(self, before: ExprKind, span: Span) -> Expr {
        let (boxed, operand) = (|kind| Box::new(Expr { kind, span }), self.operand);
        let kind = match (self.effect, before) {
            (Effect::Becomes(1), ExprKind::Const(0))
            | (Effect::Counts(Binary::Add), ExprKind::Const(0)) => operand.kind,
            (Effect::Becomes(0), ExprKind::Const(1)) => negated(operand).kind,
            (Effect::Becomes(value), before) => ExprKind::If {
                condition: operand.into(),
                then: boxed(ExprKind::Const(value)),
                otherwise: boxed(before),
            },
            (Effect::Counts(operator), before) => {
                ExprKind::Binary(operator, boxed(before), operand.into())
            }
        };
        Expr { kind, span }
    }
}

fn negated(mut test: Expr) -> Expr {
    let span = test.span;
    if let ExprKind::Fold { fold: fold @ Fold::Any, body, .. } = &mut test.kind {
        (*fold, **body) = (Fold::All, negated(*body.take()));
        return test;
    }
    test.opposite().unwrap_or(Expr { kind: ExprKind::Unary(Unary::Not, test.into()), span })
}

/// The local that a statement changes and how, if it does nothing else.
fn change_by(statement: &Stmt) -> Option<(LocalId, Change)> {
    let boxed = |kind| Box::new(Expr { kind, span: statement.span });
    let (local, Change { effect, operand }) = match &statement.kind {
        StmtKind::Assign { target: Target::Local(local), value } => {
            (*local, assignment(*local, value)?)
        }
        StmtKind::For { binder, body } => {
            let (local, Change { effect, operand }) = change_in(body)?;
            let fold = if let Effect::Counts(_) = effect { Fold::Sum } else { Fold::Any };
            let kind = ExprKind::Fold { fold, binder: binder.clone(), body: operand.into() };
            (local, Change { effect, operand: *boxed(kind) })
        }
        StmtKind::If { condition, then, otherwise } if then.is_empty() != otherwise.is_empty() => {
            let (condition, block) = match otherwise.is_empty() {
                true => (condition.clone().into(), then),
                false => (negated(condition.clone()).into(), otherwise),
            };
            let (local, Change { effect, operand }) = change_in(block)?;
            let operand = match (effect, operand.constant()) {
                (Effect::Becomes(_), Some(1)) => condition,
                (Effect::Becomes(_), _) => boxed(ExprKind::And(condition, operand.into())),
                (Effect::Counts(_), _) => {
                    let otherwise = boxed(ExprKind::Const(0));
                    boxed(ExprKind::If { condition, then: operand.into(), otherwise })
                }
            };
            (local, Change { effect, operand: *operand })
        }
        _ => return None,
    };
    let is_own = Node::Stmt(statement).bound_locals().contains(&&local);
    (!is_own && !Node::Expr(&operand).uses(local)).then_some((local, Change { effect, operand }))
}

/// The same of a block, which may make some locals first.
fn change_in(block: &[Stmt]) -> Option<(LocalId, Change)> {
    /// Each makes the operand one deeper, and code may recurse over that.
    const MAX_LOCALS: usize = 4;
    let (last, lets) = block.split_last().filter(|it| it.1.len() <= MAX_LOCALS)?;
    let (changed, Change { effect, operand }) = change_by(last)?;
    let operand = lets.iter().rev().try_fold(operand, |body, made| match &made.kind {
        &StmtKind::Let { local, ref value } if local != changed => {
            let kind = ExprKind::Bind { local, value: value.clone().into(), body: body.into() };
            Some(Expr { kind, span: made.span })
        }
        _ => None,
    })?;
    Some((changed, Change { effect, operand }))
}

fn assignment(local: LocalId, value: &Expr) -> Option<Change> {
    let (effect, operand) = match &value.kind {
        &ExprKind::Const(constant) => {
            (Effect::Becomes(constant), Expr { kind: ExprKind::Const(1), span: value.span })
        }
        ExprKind::Or(own, test) if own.is_local(local) => (Effect::Becomes(1), (**test).clone()),
        ExprKind::And(own, test) if own.is_local(local) => {
            (Effect::Becomes(0), negated((**test).clone()))
        }
        &ExprKind::Binary(operator @ (Binary::Add | Binary::Subtract), ref own, ref term)
            if own.is_local(local) =>
        {
            (Effect::Counts(operator), (**term).clone())
        }
        _ => return None,
    };
    Some(Change { effect, operand })
}
