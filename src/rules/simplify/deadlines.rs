//! Finds the tests of the first minimised meter for which arriving earlier is never worse.
//!
//! A search reaches each position first at its least cost, so such a test needs no state.

use super::memos::Reads;
use crate::rules::survey::is_old;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Comparison, Expr, ExprKind, Fold, Frame, MeterId, MeterSet, Node, Rules, Survey, Unary, Value,
};

pub fn mark(rules: &mut Rules, survey: &mut Survey) {
    let first = rules.minimize[0];
    if is_in_step(first, survey) {
        NodeMut::of_play(rules)
            .into_iter()
            .for_each(|node| node.visit(&mut |node| count_with(first, node)));
    }
    let mut conditions = Vec::new();
    for Frame { locals, code } in rules.lose_when.drain(..) {
        split(code, &mut |code| conditions.push(Frame { locals, code }));
    }
    conditions.iter_mut().for_each(|condition| mark_within(&mut condition.code, first, true));
    rules.win_when.iter_mut().for_each(|condition| mark_within(&mut condition.code, first, false));

    let (fixed, others): (Vec<_>, Vec<_>) =
        conditions.into_iter().partition(|condition| is_fixed(&condition.code, survey));
    survey.fixed_deadlines = fixed.len();
    rules.lose_when = fixed.into_iter().chain(others).collect();
}

/// Whether a meter is always equal to both `time` and `moves`.
pub fn is_in_step(meter: MeterId, survey: &Survey) -> bool {
    [meter, MeterId::TIME, MeterId::MOVES].into_iter().all(|it| survey.keeps_step(it))
}

/// Beside `old`, a deadline would leave every move to the evaluator. It is cheaper to store a few
/// values of the meter, as for `moves > 0`, unless a wait needs none of it to be stored.
pub fn unmark_early_ones(rules: &mut Rules, survey: &Survey) {
    const EARLY: Value = 2;
    let conditions = rules.lose_when.iter_mut().chain(&mut rules.win_when);
    let looks_back = |it: &&mut Frame<Expr>| Node::Expr(&it.code).descendants().any(is_old);
    for condition in conditions.filter(|it| survey.wait.is_none() && looks_back(it)) {
        NodeMut::Expr(&mut condition.code).visit(&mut |node| {
            if let NodeMut::Expr(Expr { kind: ExprKind::Threshold(test), .. }) = node
                && matches!(test.rising.kind, ExprKind::Meter(_))
                && test.bound.constant().is_some_and(|bound| bound <= EARLY)
            {
                test.deadline = false;
            }
        });
    }
}

/// Where `time` and `moves` are always equal, the rules may as well read the one that is minimised.
fn count_with(first: MeterId, node: NodeMut) {
    let twins = MeterSet::of(MeterId::TIME) | MeterSet::of(MeterId::MOVES);
    let NodeMut::Expr(expr) = node else { return };
    let meters = match &mut expr.kind {
        ExprKind::Meter(meter) if twins.contains(*meter) => return *meter = first,
        ExprKind::Periodic(periodic) => &mut periodic.meters,
        ExprKind::Threshold(threshold) => &mut threshold.meters,
        _ => return,
    };
    if !(*meters & twins).is_empty() {
        *meters = meters.without(twins) | MeterSet::of(first);
    }
}

fn split(condition: Expr, keep: &mut impl FnMut(Expr)) {
    match condition.kind {
        ExprKind::Or(left, right) => [*left, *right].into_iter().for_each(|side| split(side, keep)),
        _ => keep(condition),
    }
}

/// `harmful` says whether the player would rather the condition were false.
fn mark_within(condition: &mut Expr, first: MeterId, harmful: bool) {
    match &mut condition.kind {
        ExprKind::Threshold(test) => {
            let late = match test.comparison {
                Comparison::Greater | Comparison::GreaterOrEqual => true,
                Comparison::Less | Comparison::LessOrEqual => false,
                Comparison::Equal | Comparison::NotEqual => return,
            };
            test.deadline = late == harmful && test.meters == MeterSet::of(first);
        }
        ExprKind::Unary(Unary::Not, inner) => mark_within(inner, first, !harmful),
        ExprKind::And(a, b) | ExprKind::Or(a, b) | ExprKind::If { then: a, otherwise: b, .. } => {
            mark_within(a, first, harmful);
            mark_within(b, first, harmful);
        }
        ExprKind::Bind { body, .. } => mark_within(body, first, harmful),
        ExprKind::Fold { fold: fold @ (Fold::Any | Fold::All), binder, body } => {
            let filters = binder.iter_mut().filter_map(|binding| binding.filter.as_mut());
            filters.for_each(|filter| mark_within(filter, first, harmful == (*fold == Fold::Any)));
            mark_within(body, first, harmful);
        }
        _ => {}
    }
}

/// Whether a condition reads only the level and, in deadlines, the meter.
fn is_fixed(condition: &Expr, survey: &Survey) -> bool {
    let only_deadlines = Node::Expr(condition).descendants().all(|node| match node {
        Node::Expr(Expr { kind: ExprKind::Threshold(test), .. }) => test.deadline,
        Node::Expr(Expr { kind: ExprKind::Periodic(_), .. }) => false,
        _ => true,
    });
    only_deadlines && !Reads::of(Node::Expr(condition), survey).position
}
