//! Makes a quantifier of a `for` that only sets a flag, adds to a count in a local or `require`s something.
//!
//! The other passes know what `all b in box: b on goal` needs of each box, but not what such a loop does.

use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{Axis, Binary, Binding, Block, Expr, ExprKind, Fold, List, ListKind, LocalId};
use crate::rules::{Node, Rules, Scalar, Stmt, StmtKind, Target, Unary, Value};

/// Gives each loop that it has replaced.
pub fn restate(rules: &mut Rules) -> Vec<Span> {
    let mut replaced = Vec::new();
    rules.blocks_of_turns().for_each(|block| rewrite(block, &mut replaced));
    if !rules.topology.floors {
        for root in NodeMut::of_play(rules) {
            root.visit(&mut |node| {
                if let NodeMut::Expr(expr) = node
                    && let Some(kind) = over_cells(expr)
                {
                    expr.kind = kind;
                    replaced.extend((!replaced.contains(&expr.span)).then_some(expr.span));
                }
            });
        }
    }
    replaced
}

/// A quantifier over each row and each column that uses them only to name a cell is one over `cells`.
fn over_cells(expr: &Expr) -> Option<ExprKind> {
    let ExprKind::Fold { fold, binder, body } = &expr.kind else { return None };
    let (row, col, body) = match (&binder[..], &body.kind) {
        ([row, col], _) => (row, col, body),
        ([row], ExprKind::Fold { fold: inner, binder, body })
            if inner == fold
                && let [col] = &binder[..] =>
        {
            (row, col, body)
        }
        _ => return None,
    };
    let spans = |binding: &Binding, axis| {
        binding.set.range().is_some_and(|(first, last)| {
            let ExprKind::Binary(Binary::Subtract, size, one) = &last.kind else { return false };
            matches!(size.kind, ExprKind::Size(own) if own == axis)
                && (first.constant(), one.constant()) == (Some(0), Some(1))
        })
    };
    (spans(row, Axis::Row) && spans(col, Axis::Col) && row.filter.is_none()).then_some(())?;
    let (mut filter, mut body) = (col.filter.clone(), body.clone());
    for part in filter.iter_mut().chain([&mut *body]) {
        let mut named = 0;
        let uses = Node::Expr(part).descendants().filter_map(Node::local_used);
        let uses = uses.filter(|it| [row.local, col.local].contains(it)).count();
        NodeMut::Expr(part).visit(&mut |node| {
            if let NodeMut::Expr(cell) = node
                && matches!(&cell.kind, ExprKind::Cell(it) if it[1].is_local(row.local) && it[2].is_local(col.local))
            {
                (cell.kind, named) = (ExprKind::Local(row.local), named + 1);
            }
        });
        (uses == 2 * named).then_some(())?;
    }
    let set = List { kind: ListKind::Cells, element: Scalar::Cell, span: row.set.span };
    Some(ExprKind::Fold {
        fold: *fold,
        binder: vec![Binding { local: row.local, set, filter }],
        body,
    })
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
        let Some(local) = local else {
            block.push(Stmt { kind: StmtKind::Require(negated(change.operand)), span });
            continue;
        };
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
    test_the_count_directly(block);
}

/// Where a block ends by comparing a count that it has just made, one member may settle that.
fn test_the_count_directly(block: &mut Block) {
    if let [.., Stmt { kind: StmtKind::Let { local, value }, .. }, last] = &mut block[..]
        && matches!(value.kind, ExprKind::Fold { fold: Fold::Sum, .. })
        && Node::Stmt(last).descendants().filter(|it| it.local_used() == Some(*local)).count() == 1
        && let StmtKind::If { condition, .. } = &mut last.kind
        && let ExprKind::Binary(Binary::Compare(_), count, _) = &mut condition.kind
        && count.is_local(*local)
    {
        std::mem::swap(value, count);
        block.remove(block.len() - 2);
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

pub fn negated(mut test: Expr) -> Expr {
    let span = test.span;
    if let ExprKind::Fold { fold: fold @ Fold::Any, body, .. } = &mut test.kind {
        (*fold, **body) = (Fold::All, negated(*body.take()));
        return test;
    }
    test.opposite().unwrap_or(Expr { kind: ExprKind::Unary(Unary::Not, test.into()), span })
}

/// The local that a statement changes and how, if it does nothing else. With no local, it fails if the
/// operand holds.
fn change_by(statement: &Stmt) -> Option<(Option<LocalId>, Change)> {
    let boxed = |kind| Box::new(Expr { kind, span: statement.span });
    let (local, Change { effect, operand }) = match &statement.kind {
        StmtKind::Assign { target: Target::Local(local), value } => {
            (Some(*local), assignment(*local, value)?)
        }
        StmtKind::Require(test) => {
            (None, Change { effect: Effect::Becomes(0), operand: negated(test.clone()) })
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
    let is_used =
        |it| Node::Stmt(statement).bound_locals().contains(&&it) || Node::Expr(&operand).uses(it);
    (!local.is_some_and(is_used)).then_some((local, Change { effect, operand }))
}

/// The same of a block, which may make some locals first.
fn change_in(block: &[Stmt]) -> Option<(Option<LocalId>, Change)> {
    /// Each makes the operand one deeper, and code may recurse over that.
    const MAX_LOCALS: usize = 4;
    let (last, lets) = block.split_last().filter(|it| it.1.len() <= MAX_LOCALS)?;
    let (changed, Change { effect, operand }) = change_by(last)?;
    let operand = lets.iter().rev().try_fold(operand, |body, made| match &made.kind {
        &StmtKind::Let { local, ref value } if Some(local) != changed => {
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
