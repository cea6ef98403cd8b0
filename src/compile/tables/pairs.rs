//! Rules out more places, for a goal that compares pieces two by two, as when they must be in order.
//!
//! A piece cannot win from a place if the goal is false there for every place that is left to some
//! other piece. That in turn leaves fewer to the rest.

use super::chart::Chart;
use super::fact::ClassId;
use super::goal::{Goal, ProbedMachine};
use super::probe::Probe;
use crate::compile::{Layout, Pose};
use crate::rules::{Binding, Expr, ExprKind, Fold, Id, KindSet, ListKind, Unary};

/// So many pairs of places may be tried for each two pieces, and in all. What has been ruled out by then stands.
const TRIALS_PER_PAIR: usize = 1 << 9;
const MAX_TRIALS: usize = 1 << 18;

/// A part of a goal that must hold of every two pieces.
struct Comparison<'a> {
    names: [(&'a Binding, KindSet); 2],
    test: &'a Expr,
    /// Whether the test must hold, or else fail.
    must_hold: bool,
    locals: u32,
}

impl<'a> Comparison<'a> {
    fn of(part: &'a Expr, locals: u32) -> Option<Self> {
        let (mut test, wanted) = match &part.kind {
            ExprKind::Unary(Unary::Not, inner) => (&**inner, Fold::Any),
            _ => (part, Fold::All),
        };
        let mut names = Vec::new();
        while let ExprKind::Fold { fold, binder, body } = &test.kind
            && *fold == wanted
            && names.len() < 2
        {
            for binding in binder {
                let ListKind::Pieces(kinds) = binding.set.kind else { return None };
                names.push((binding, kinds));
            }
            test = body;
        }
        Some(Self { names: names.try_into().ok()?, test, must_hold: wanted == Fold::All, locals })
    }

    /// False only if the places of two pieces, in that order, are enough to make it fail.
    fn may_hold(
        &self,
        probe: &mut Probe<'a>,
        layout: &Layout,
        pieces: [(ClassId, Pose); 2],
    ) -> bool {
        let is_named = |((class, pose), (_, kinds)): (&(ClassId, Pose), &(_, KindSet))| {
            *pose != Pose::GONE && kinds.contains(layout.groups[*class].class.kind)
        };
        if !pieces.iter().zip(&self.names).all(is_named) {
            return true;
        }
        // The probe numbers the pieces as it learns them.
        let mut locals = vec![0; self.locals as usize];
        locals[self.names[1].0.local.index()] = 1;
        let holds = |machine: &mut ProbedMachine<'a>| {
            for filter in self.names.iter().filter_map(|it| it.0.filter.as_ref()) {
                if machine.evaluate_in(self.locals, &locals, filter)? == 0 {
                    return Ok(1);
                }
            }
            Ok(((machine.evaluate_in(self.locals, &locals, self.test)? != 0) == self.must_hold)
                .into())
        };
        probe.focus_on_both(pieces);
        probe.is_spent() || probe.run(holds) != Ok(Ok(0)) || probe.facts().next().is_some()
    }
}

/// `winning` says for each class which of its places may meet the goal, unless any may.
pub fn narrow<'a>(
    probe: &mut Probe<'a>,
    (layout, chart): (&Layout, &Chart),
    goal: &Goal<'a>,
    winning: &mut [Option<Vec<bool>>],
) {
    let comparisons = goal.parts.iter().filter_map(|it| Comparison::of(it.0, goal.locals));
    let comparisons: Vec<_> = comparisons.collect();
    let kinds: KindSet =
        comparisons.iter().flat_map(|it| it.names).flat_map(|it| it.1.iter()).collect();
    let mut may_go_together = |a, b| {
        comparisons
            .iter()
            .all(|it| it.may_hold(probe, layout, [a, b]) && it.may_hold(probe, layout, [b, a]))
    };
    let is_compared = |&class: &ClassId| {
        let like = &layout.groups[class].class;
        let is_lone = like.members.len() == 1 && !like.takes_added;
        is_lone && kinds.contains(like.kind) && !chart.is_roaming(layout, class)
    };
    let classes: Vec<_> = (0..winning.len()).filter(is_compared).collect();
    let numbers_left = |&class: &ClassId| -> Vec<_> {
        let may_win = |&number: &usize| winning[class].as_ref().is_none_or(|it| it[number]);
        (0..chart.places[class].len()).filter(may_win).collect()
    };
    let mut left: Vec<_> = classes.iter().map(numbers_left).collect();
    let piece =
        |index: usize, number: usize| (classes[index], chart.places[classes[index]][number]);
    let (mut narrowed, mut trials): (Vec<_>, _) = ((0..classes.len()).collect(), 0);
    let allowed = MAX_TRIALS.min(TRIALS_PER_PAIR * classes.len().pow(2));
    while let Some(other) = narrowed.pop() {
        for own in (0..classes.len()).filter(|&own| own != other) {
            let mut kept = std::mem::take(&mut left[own]);
            let count = kept.len();
            kept.retain(|&number| {
                left[other].iter().any(|&others| {
                    trials += 1;
                    trials > allowed || may_go_together(piece(own, number), piece(other, others))
                })
            });
            if kept.len() < count && !narrowed.contains(&own) {
                narrowed.insert(0, own);
            }
            left[own] = kept;
        }
        if trials > allowed {
            break;
        }
    }
    for (class, left) in classes.into_iter().zip(left) {
        let mut places = vec![false; chart.places[class].len()];
        left.into_iter().for_each(|number| places[number] = true);
        winning[class] = places.contains(&false).then_some(places);
    }
}
