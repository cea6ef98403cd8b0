//! The verdict on a new state: by the bounds where they settle it, and else by the conditions.

use super::Tabled;
use crate::compile::tables::Tables;
use crate::compile::tables::bounds::HOPELESS;
use crate::compile::tables::memory::Memory;
use crate::compile::{Layout, Trouble};
use crate::eval::Outcome;
use crate::rules::{Expr, ExprKind, Frame, Node, Sight};
use crate::search::{Cost, Verdict, ones};

/// With it, a condition on the boxes alone is evaluated once for all the places of the porter. `None`
/// unless some of the state is out of the conditions' sight.
pub fn memory_of(layout: &Layout, conditions: &[&Frame<Expr>]) -> Option<Memory<Outcome>> {
    let roots: Vec<_> = conditions.iter().map(|it| Node::Expr(&it.code)).collect();
    // A deadline reads more of a meter than a state holds.
    let is_bound = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Threshold(_), .. }));
    if roots.is_empty() || roots.iter().flat_map(|root| root.descendants()).any(is_bound) {
        return None;
    }
    Memory::new(layout, &Sight::of(&layout.level.rules, roots)).filter(|it| !it.sees_all())
}

impl Tabled<'_> {
    #[inline(always)]
    pub(super) fn verdict(&mut self, state: &[u64], cost: Cost) -> Result<Verdict, Trouble> {
        if !self.measures {
            return Ok(Verdict::Open(0));
        }
        self.direct.objective.check(cost)?;
        let remaining = self.tables.remaining(state);
        if self.always_consults || remaining == HOPELESS || self.may_win(state, remaining) {
            return self.consult(state, cost, remaining);
        }
        Ok(Verdict::Open(self.direct.objective.of_first(remaining)))
    }

    #[inline(always)]
    fn may_win(&self, state: &[u64], remaining: u64) -> bool {
        remaining == 0 && self.has_goal && self.tables.goal_tests.iter().all(|it| it.passes(state))
    }

    /// The verdict on a state that the tables alone cannot settle.
    #[inline(never)]
    fn consult(&mut self, state: &[u64], cost: Cost, remaining: u64) -> Result<Verdict, Trouble> {
        if remaining == HOPELESS || !self.direct.is_in_time(cost, remaining) {
            return Ok(Verdict::Dead);
        }
        let may_win = self.may_win(state, remaining);
        if may_win || !self.direct.lasting_losses().is_empty() {
            let mut judge = || self.routines.outcome(&mut self.direct, state, cost, may_win);
            let outcome = match &mut self.verdicts[usize::from(may_win)] {
                Some(verdicts) => verdicts.of(state, judge),
                None => judge(),
            };
            match outcome? {
                Outcome::Lost => return Ok(Verdict::Dead),
                Outcome::Won => return Ok(Verdict::Goal),
                Outcome::Playing => {}
            }
        }
        let bound = self.with_estimate(state, cost, remaining)?;
        Ok(Verdict::Open(self.direct.objective.of_first(bound)))
    }

    /// The greater of a derived bound and the file's `estimate`. One that has long said no more
    /// than the derived bounds is asked only now and then, until it does.
    #[inline]
    fn with_estimate(&mut self, state: &[u64], cost: Cost, derived: u64) -> Result<u64, Trouble> {
        const PATIENCE: u64 = 256;
        self.idle_estimates += 1;
        if self.idle_estimates > PATIENCE && !self.idle_estimates.is_multiple_of(PATIENCE) {
            return Ok(derived);
        }
        let tabled = self.terms.as_mut().and_then(|terms| terms.estimate(state));
        let estimate =
            tabled.map_or_else(|| self.routines.estimate(&mut self.direct, state, cost), Ok)?;
        debug_assert_eq!(self.direct.estimate(state, cost).ok(), Some(estimate));
        if estimate > derived {
            self.idle_estimates = 0;
        }
        Ok(estimate.max(derived))
    }
}

impl Tables<'_> {
    /// False only if none of some states of one word, which have a bit each, is won or hopeless.
    #[inline(always)]
    pub(super) fn may_end(&self, states: &[u64], among: u64) -> bool {
        let Some((place, first)) = self.bounded.lone().filter(|_| self.tokens.is_none()) else {
            return true;
        };
        let distances = &self.distances[first..];
        let distance = |state: u64| distances[((state & place.mask) >> place.shift) as usize];
        ones(among).any(|index| matches!(distance(states[index]), 0 | HOPELESS))
    }

    /// A lower bound on what remains of the first minimised meter.
    #[inline(always)]
    fn remaining(&self, state: &[u64]) -> u64 {
        let (sum, most) = self.bounded.measure(state, &self.distances);
        let of_pieces = match (most, self.carried) {
            (HOPELESS, _) => HOPELESS,
            (_, 1) => sum.min(HOPELESS - 1),
            (_, carried) => sum.div_ceil(carried).max(most),
        };
        let Some(tokens) = &self.tokens else { return of_pieces };
        of_pieces.max(tokens.remaining(state))
    }
}
