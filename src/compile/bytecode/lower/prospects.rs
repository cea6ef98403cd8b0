//! Passes over the options at a choice that its conditions are sure to refuse. The conditions stay
//! where they are, so trying too many is never wrong.

use super::list::{Aim, Manner, Visit};
use super::sifting::Question;
use super::{Const, Label, Lowering, Operand};
use crate::rules::{
    Binary, Binding, Comparison, Expr, ExprKind, Fold, LocalId, Node, Scalar, Sight, Stmt,
    StmtKind, Unary, Value,
};

impl<'a> Lowering<'_, 'a> {
    /// Visits the options of a binder's first name.
    pub(super) fn visit_promising(
        &mut self,
        binder: &'a [Binding],
        following: &'a [Stmt],
        visit: Visit<Self>,
    ) {
        let (binding, end) = (&binder[0], self.code.label());
        let (mut conditions, unbound) = self.conditions_on(binder, following);
        let is_ready = |expr: &Expr| !Node::Expr(expr).uses_any(&unbound);
        if binding.set.range().is_some() || binding.set.element == Scalar::Cell {
            for condition in conditions.iter().filter(|it| is_ready(it)) {
                self.require(condition, end);
            }
        }
        let mut roads = conditions.iter().filter_map(|it| Road::of(it, binding));
        let road = roads.find(|it| is_ready(it.test));
        // A sieve sees for itself whether the `where` can be a fault.
        if conditions.is_empty() {
            conditions.extend(&binding.filter);
        }
        let question =
            Question { binding, conditions: &conditions, aim: Aim::Each, unbound: &unbound };
        if road.is_some() || !self.visit_few(&question, visit) {
            self.visit(&binding.set, Manner::Anyhow, &mut |this, option| {
                road.iter().for_each(|road| this.leave_if_barred(road, option, end));
                this.proved = road.as_ref().and_then(|it| it.whole);
                visit(this, option);
                this.proved = None;
            });
        }
        self.code.bind(end);
    }

    /// What must hold of the choices, as far as nothing has changed or can be a fault, and the
    /// locals that are bound on the way. The clock may start on the way too, so none reads a meter.
    fn conditions_on(
        &self,
        binder: &'a [Binding],
        following: &'a [Stmt],
    ) -> (Vec<&'a Expr>, Vec<LocalId>) {
        let mut unbound: Vec<_> = binder.iter().map(|binding| binding.local).collect();
        let mut conditions = Vec::new();
        if !Node::of_binder(binder).into_iter().any(|node| self.may_fault(node)) {
            conditions.extend(binder.iter().flat_map(|it| &it.filter).flat_map(Expr::conjuncts));
            for statement in following.iter().take_while(|it| !self.may_fault(Node::Stmt(it))) {
                match &statement.kind {
                    StmtKind::Require(condition) => conditions.extend(condition.conjuncts()),
                    StmtKind::Let { local, .. } => unbound.push(*local),
                    StmtKind::Afresh => {}
                    _ => break,
                }
            }
        }
        conditions.retain(|it| Sight::of(self.rules, vec![Node::Expr(it)]).meters.is_empty());
        (conditions, unbound)
    }

    /// Looks only at the last part of a road of some length.
    fn leave_if_barred(&mut self, road: &Road<'a>, length: Operand, exit: Label) {
        let last = self.binary(Binary::Subtract, length, Const(road.shortfall));
        self.only_if(
            |this, yes, no| this.compare(Comparison::LessOrEqual, Const(road.first), last, yes, no),
            |this| {
                this.bind(road.counter, last);
                this.unless(exit, |this, clear, barred| match road.wanted {
                    true => this.condition(road.test, clear, barred),
                    false => this.condition(road.test, barred, clear),
                })
            },
        )
    }
}

/// `all counter in first..=length - shortfall: test == wanted`. Once that fails, it does for every greater length.
struct Road<'a> {
    counter: LocalId,
    first: Value,
    shortfall: Value,
    test: &'a Expr,
    wanted: bool,
    /// The condition, if the lengths begin so low that each part of the road is some length's last.
    whole: Option<&'a Expr>,
}

impl<'a> Road<'a> {
    fn of(condition: &'a Expr, length: &Binding) -> Option<Self> {
        let (quantified, wanted) = match &condition.kind {
            ExprKind::Unary(Unary::Not, inner) => (&inner.kind, false),
            other => (other, true),
        };
        let ExprKind::Fold { fold, binder, body } = quantified else { return None };
        let [counter @ Binding { filter: None, .. }] = &binder[..] else { return None };
        let (first, last) = length.set.range().and(counter.set.range())?;
        let (end, shortfall) = match &last.kind {
            ExprKind::Binary(Binary::Subtract, end, shortfall) => (&**end, shortfall.constant()?),
            _ => (last, 0),
        };
        let is_of_all = matches!((fold, wanted), (Fold::All, true) | (Fold::Any, false));
        let (first, shortest) = (first.constant()?, length.set.range()?.0.constant());
        let is_covered = shortest.is_some_and(|it| it <= first.saturating_add(shortfall));
        let road = Self {
            counter: counter.local,
            first,
            shortfall,
            test: body,
            wanted,
            whole: is_covered.then_some(condition),
        };
        (is_of_all && end.is_local(length.local)).then_some(road)
    }
}
