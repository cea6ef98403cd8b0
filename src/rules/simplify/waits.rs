//! Finds costs that read the minimised meter only so that arriving earlier is never worse.
//!
//! To wait until a moment, as by `time += max(0, opening - time)`, is one. A search reaches each
//! position first at its least cost, so such a cost needs no state, just as a deadline does not.

use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Comparison, Expr, ExprKind, INFINITE, LocalId, MeterId, MeterSet, Node, Rules, Stmt,
    StmtKind, Survey, Threshold, Unary,
};

/// Deadlines must have been marked. A wait can turn a lead into a tie, so no other meter may break one.
pub fn mark(rules: &mut Rules, survey: &mut Survey) {
    let [meter] = survey.objectives[..] else { return };
    let roots = Node::of_play_with(rules, survey.added);
    let nodes = || roots.iter().flat_map(|root| root.descendants());
    let additions = nodes().filter_map(|node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Advance { meter: to, by }, .. }) if *to == meter => {
            Some(by)
        }
        _ => None,
    });
    let durations = rules.moves.iter().map(|rule| &rule.takes).filter(|_| meter == MeterId::TIME);
    let needs_state = |node: &Node| match node {
        Node::Expr(Expr { kind: ExprKind::Periodic(it), .. }) => it.meters.contains(meter),
        Node::Expr(Expr { kind: ExprKind::Threshold(it), .. }) => {
            it.meters.contains(meter) && !it.deadline
        }
        _ => false,
    };
    let reads = |cost: &Expr| Node::Expr(cost).descendants().filter(needs_state).count();
    // A turn that begins later must not end sooner.
    let keeps_order =
        |cost: &&Expr| slope(cost, meter, &mut Vec::new()).is_some_and(|it| it.least >= -1);
    let waits: Vec<_> =
        additions.chain(durations).filter(|it| reads(it) > 0).filter(keeps_order).collect();
    let Some(first) = waits.first() else { return };
    if waits.iter().map(|it| reads(it)).sum::<usize>() != nodes().filter(needs_state).count() {
        return;
    }
    // A statement may keep the meter in a local, whose slope would go unseen and whose value goes stale.
    let is_meter = |node: &Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Meter(it), .. }) if *it == meter);
    let uses =
        |roots: Vec<Node>| roots.into_iter().flat_map(Node::descendants).filter(is_meter).count();
    if uses(Node::of_turns(rules)) != uses(waits.iter().map(|it| Node::Expr(it)).collect()) {
        return;
    }
    survey.wait = Some(first.span);
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| {
            if let NodeMut::Expr(Expr { kind: ExprKind::Threshold(test), .. }) = node {
                test.deadline |= test.meters.contains(meter);
            }
        });
    }
}

/// How much a value gains when the meter gains 1.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Slope {
    least: i64,
    most: i64,
}

impl Slope {
    const FLAT: Self = Self { least: 0, most: 0 };

    fn reversed(self) -> Self {
        Self { least: -self.most, most: -self.least }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let sum = |a: i64, b: i64| Some(a + b).filter(|sum| sum.abs() < 1 << 30);
        Some(Self { least: sum(self.least, other.least)?, most: sum(self.most, other.most)? })
    }

    fn or(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

/// `None` if it is not known. `bound` holds the locals in scope whose values depend on the meter.
fn slope(expr: &Expr, meter: MeterId, bound: &mut Vec<(LocalId, Slope)>) -> Option<Slope> {
    let of_local = |local| bound.iter().find(|it| it.0 == local).map(|it| it.1);
    let depends = |node: Node| match node {
        Node::Expr(Expr { kind: ExprKind::Meter(read), .. }) => *read == meter,
        _ => node.local_used().and_then(of_local).is_some(),
    };
    let is_flat = |expr: &Expr| !Node::Expr(expr).descendants().any(depends);
    match &expr.kind {
        _ if is_flat(expr) => Some(Slope::FLAT),
        ExprKind::Meter(_) => Some(Slope { least: 1, most: 1 }),
        ExprKind::Local(local) => of_local(*local),
        ExprKind::Unary(Unary::Negate, inner) => Some(slope(inner, meter, bound)?.reversed()),
        ExprKind::Binary(Binary::Add, a, b) => {
            slope(a, meter, bound)?.plus(slope(b, meter, bound)?)
        }
        ExprKind::Binary(Binary::Subtract, a, b) => {
            slope(a, meter, bound)?.plus(slope(b, meter, bound)?.reversed())
        }
        ExprKind::Bind { local, value, body } => {
            let (outer, own) = (bound.len(), slope(value, meter, bound)?);
            bound.extend((own != Slope::FLAT).then_some((*local, own)));
            slope(body, meter, bound).inspect(|_| bound.truncate(outer))
        }
        ExprKind::If { condition, then, otherwise } => {
            let is_cap = matches!(&condition.kind, ExprKind::Threshold(test)
                if test.meters == MeterSet::of(meter) && is_least(test, then, otherwise));
            (is_cap || is_flat(condition)).then_some(())?;
            Some(slope(then, meter, bound)?.or(slope(otherwise, meter, bound)?))
        }
        _ => None,
    }
}

/// Whether an `if` on a test gives the lesser of its two sides, as the checker writes `min` and `max`.
fn is_least(test: &Threshold, then: &Expr, otherwise: &Expr) -> bool {
    let are_same = |a: &Expr, b: &Expr| match a.kind {
        ExprKind::Local(local) => b.is_local(local),
        _ => a.constant().is_some() && a.constant() == b.constant(),
    };
    let cap = match &test.bound.kind {
        ExprKind::Binary(Binary::Min, cap, most) if most.constant() == Some(INFINITE - 1) => cap,
        _ => &test.bound,
    };
    test.comparison == Comparison::Less && are_same(&test.rising, then) && are_same(cap, otherwise)
}
