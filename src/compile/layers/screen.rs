//! Tests of the piece's cell alone, of which one must hold for any `lose when` or `win when` to.
//!
//! A turret fires only now and then, but most cells are in no turret's line at any time.

use super::surroundings::{Body, Walker};
use crate::compile::landmarks::{Quarry, goal_cells};
use crate::compile::{Direct, Layout};
use crate::rules::{Expr, ExprKind, Fold, Frame, Node, Point, Sight};

/// The only cells at which the game can end, if there is no loss and each goal names some. Surroundings
/// say nothing of those, so each cell would be judged by itself.
pub fn only_goal_cells(direct: &Direct, walker: Walker) -> Option<Vec<Point>> {
    let variable = if let Body::Variable(id, _) = walker.body { Some(id) } else { None };
    let quarry = Quarry { others: walker.others, variable };
    direct.lasting_losses().is_empty().then(|| goal_cells(direct.layout.level, quarry))?
}

/// `None` if some condition looks at the context before anything else.
pub fn of(direct: &Direct, walker: Walker) -> Option<Vec<Frame<Expr>>> {
    let (layout, losses) = (direct.layout, direct.lasting_losses());
    let mut context = vec![0; layout.words()];
    layout.unseen_by(&Sight::NOTHING).for_each(|(word, mask)| context[word] |= mask);
    walker.take_out(&mut context);
    let screener = Screener { layout, context };
    let screen = |it: &Frame<Expr>| Some(Frame { code: screener.needed_by(&it.code)?, ..*it });
    losses.iter().chain(layout.level.rules.state_conditions().goals).map(screen).collect()
}

struct Screener<'s> {
    layout: &'s Layout<'s>,
    /// A mask of all that is stored but the piece's place.
    context: Vec<u64>,
}

impl Screener<'_> {
    /// As much of a condition as is evaluated before it looks at the context. So where that is
    /// false, the condition is false too, and no fault.
    fn needed_by(&self, condition: &Expr) -> Option<Expr> {
        if self.is_steady(vec![Node::Expr(condition)]) {
            return Some(condition.clone());
        }
        let part = |inner| self.needed_by(inner).map(Box::new);
        let is_steady = |inner| self.is_steady(vec![Node::Expr(inner)]);
        let kind = match &condition.kind {
            ExprKind::And(first, later) => match is_steady(first).then(|| part(later)).flatten() {
                Some(later) => ExprKind::And(first.clone(), later),
                None => return self.needed_by(first),
            },
            ExprKind::Or(first, later) => ExprKind::Or(part(first)?, part(later)?),
            ExprKind::Bind { local, value, body } if is_steady(value) => {
                ExprKind::Bind { local: *local, value: value.clone(), body: part(body)? }
            }
            ExprKind::Fold { fold: Fold::Any, binder, body }
                if self.is_steady(Node::of_binder(binder)) =>
            {
                let always = || Box::new(Expr { kind: ExprKind::Const(1), span: body.span });
                let body = part(body).unwrap_or_else(always);
                ExprKind::Fold { fold: Fold::Any, binder: binder.clone(), body }
            }
            _ => return None,
        };
        Some(Expr { kind, span: condition.span })
    }

    /// Whether some code goes alike in every context.
    fn is_steady(&self, roots: Vec<Node>) -> bool {
        let (sight, mut seen) = (Sight::of(&self.layout.level.rules, roots), self.context.clone());
        self.layout.unseen_by(&sight).for_each(|(word, mask)| seen[word] &= !mask);
        // A deadline reads a meter that is not stored.
        sight.meters.is_empty() && seen.iter().all(|&word| word == 0)
    }
}
