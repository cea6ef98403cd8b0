//! Finds the tests of the first minimised meter for which arriving earlier is never worse.
//!
//! A search reaches each position first at its least cost, so such a test needs no state.

use super::memos::Reads;
use crate::diagnostic::Span;
use crate::rules::survey::is_old;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Comparison, Expr, ExprKind, Fold, Frame, INFINITE, Id, MeterId, MeterSet, Node, Rules,
    Survey, Threshold, Unary, Value,
};

pub fn mark(rules: &mut Rules, survey: &mut Survey) {
    let first = rules.minimize[0];
    let twins = twins_of(first, rules, survey);
    // Within a turn, one that `+=` adds to may lag behind.
    let in_step = if survey.advanced.contains(first) {
        MeterSet::EMPTY
    } else {
        twins.without(survey.advanced)
    };
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| count_with(first, in_step, node));
    }
    for condition in rules.lose_when.iter_mut().chain(&mut rules.win_when) {
        NodeMut::Expr(&mut condition.code).visit(&mut |node| count_with(first, twins, node));
    }
    let mut conditions = Vec::new();
    for Frame { locals, code } in rules.lose_when.drain(..) {
        split(code, &mut |code| conditions.push(Frame { locals, code }));
    }
    // A count of the moves cannot pass a number without being equal to it first.
    for Frame { code, .. } in &mut conditions {
        let is_exact =
            |it: &Lateness| it.comparison == Comparison::Equal && twins.contains(it.meter);
        if let Some(late) = Lateness::of(code, false, survey).filter(is_exact) {
            *code = late.against_the_first(Comparison::GreaterOrEqual, 0);
        }
    }
    conditions.iter_mut().for_each(|condition| mark_within(&mut condition.code, first, true));
    rules.win_when.iter_mut().for_each(|condition| mark_within(&mut condition.code, first, false));

    let (fixed, others): (Vec<_>, Vec<_>) =
        conditions.into_iter().partition(|condition| is_fixed(&condition.code, survey));
    survey.fixed_deadlines = fixed.len();
    rules.lose_when = fixed.into_iter().chain(others).collect();
}

/// The meters that count the moves, if this one does.
pub fn twins_of(meter: MeterId, rules: &Rules, survey: &Survey) -> MeterSet {
    let meters = (0..rules.meters.len()).map(MeterId::from_index);
    meters.filter(|&other| survey.counts_moves(meter) && survey.counts_moves(other)).collect()
}

/// A test that a meter has come to a bound which is fixed for the level.
pub struct Lateness<'e> {
    pub meter: MeterId,
    /// `Equal`, `GreaterOrEqual` or `Greater`.
    comparison: Comparison,
    bound: &'e Expr,
    span: Span,
}

impl PartialEq for Lateness<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.meter, self.comparison) == (other.meter, other.comparison)
            && self.bound.is_same_as(other.bound)
    }
}

impl<'e> Lateness<'e> {
    pub fn of(test: &'e Expr, is_negated: bool, survey: &Survey) -> Option<Self> {
        use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let Threshold { comparison, rising, bound, .. } = match &test.kind {
            ExprKind::Unary(Unary::Not, inner) => return Self::of(inner, !is_negated, survey),
            ExprKind::Threshold(threshold) => &**threshold,
            _ => return None,
        };
        let ExprKind::Meter(meter) = rising.kind else { return None };
        let comparison = match (comparison, is_negated) {
            (Equal, false) | (NotEqual, true) => Equal,
            (GreaterOrEqual, false) | (Less, true) => GreaterOrEqual,
            (Greater, false) | (LessOrEqual, true) => Greater,
            _ => return None,
        };
        Reads::of(Node::Expr(bound), survey).nothing().then_some(Self {
            meter,
            comparison,
            bound,
            span: test.span,
        })
    }

    /// Compares the meter with the first of its values, from `least` on, at which the test holds.
    pub fn against_the_first(&self, comparison: Comparison, least: Value) -> Expr {
        let new = |kind| Box::new(Expr { kind, span: self.span });
        let with = |operator, a, b| new(ExprKind::Binary(operator, a, new(ExprKind::Const(b))));
        let bound = || Box::new(self.bound.clone());
        let first = match self.comparison {
            Comparison::Equal => new(ExprKind::If {
                condition: with(Binary::Compare(Comparison::Less), bound(), least),
                then: new(ExprKind::Const(INFINITE)),
                otherwise: bound(),
            }),
            Comparison::Greater => with(Binary::Max, with(Binary::Add, bound(), 1), least),
            _ => with(Binary::Max, bound(), least),
        };
        Threshold::of_meter(self.meter, comparison, *first)
    }
}

impl Threshold {
    pub(super) fn of_meter(meter: MeterId, comparison: Comparison, bound: Expr) -> Expr {
        let (span, meters) = (bound.span, MeterSet::of(meter));
        let rising = Expr { kind: ExprKind::Meter(meter), span };
        let test = Self { comparison, rising, bound, meters, deadline: false };
        Expr { kind: ExprKind::Threshold(test.into()), span }
    }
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

/// Of meters that are equal, the rules may as well read the one that is minimised.
fn count_with(first: MeterId, twins: MeterSet, node: NodeMut) {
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
