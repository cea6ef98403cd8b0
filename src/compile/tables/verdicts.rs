//! Remembers the verdicts of `lose when` and `win when`, by the part of a state that they can see.
//!
//! A condition on the boxes alone is then evaluated once for all the places of the porter.

use super::memory::Memory;
use crate::compile::Layout;
use crate::eval::Outcome;
use crate::rules::{Expr, ExprKind, Frame, Node, Sight};

pub type Verdicts = Memory<Outcome>;

/// `None` unless some of the state is out of the conditions' sight.
pub fn of(layout: &Layout, conditions: &[&Frame<Expr>]) -> Option<Verdicts> {
    let roots: Vec<_> = conditions.iter().map(|it| Node::Expr(&it.code)).collect();
    // A deadline reads more of a meter than a state holds.
    let is_bound = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Threshold(_), .. }));
    if roots.is_empty() || roots.iter().flat_map(|root| root.descendants()).any(is_bound) {
        return None;
    }
    Memory::new(layout, &Sight::of(&layout.level.rules, roots)).filter(|it| !it.sees_all())
}
