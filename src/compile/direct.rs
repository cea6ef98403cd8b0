//! The space that needs no preparation: unpack a state, run the evaluator, pack each result.
//!
//! It serves any puzzle, and the faster mechanisms hand it the states that they cannot deal with.

use super::hubs::Hubs;
use super::meters::{Guard, Guarded, trouble};
use super::{Demand, Layout, Mechanisms, Objective, Trouble};
use crate::diagnostic::Span;
use crate::eval::{Change, Ending, Machine, Observer, Outcome, Run};
use crate::rules::{Binding, Expr, Frame, Id, MeterSet, MoveId, Threshold, Value};
use crate::search::{Cost, Space, Successors, Verdict};
use crate::world::State;

/// `RECORDS` puts each turn's happenings on the trail.
pub struct Direct<'a, const RECORDS: bool = false> {
    pub layout: &'a Layout<'a>,
    pub objective: Objective<'a>,
    machine: Machine<'a, Watcher<'a, RECORDS>>,
    /// Whether the first minimised meter is set to the cost so far, for deadlines to read.
    deadlines_free: bool,
    /// Whether a turn is judged only by the conditions that use `old`.
    leaves_states_unjudged: bool,
    /// The most that the first meter may reach, if fixed deadlines say so.
    last_moment: Option<u64>,
    estimate: Option<&'a Frame<Expr>>,
    /// The meters as the turn began.
    meters: Vec<Value>,
    packed: Vec<u64>,
    /// For [`Layout::reload`].
    loaded: Vec<u64>,
}

/// A legal turn, while its changes are still in place.
pub struct Transition<'t> {
    pub rule: MoveId,
    pub outcome: Outcome,
    pub cost: Cost,
    pub state: &'t State,
    pub trail: &'t [Change],
}

impl<'a, const RECORDS: bool> Direct<'a, RECORDS> {
    pub fn new(layout: &'a Layout<'a>, mechanisms: Mechanisms) -> Self {
        let rules = &*layout.level.rules;
        let hubs = if mechanisms.hubs { Hubs::new(layout) } else { Hubs::default() };
        let guard = Guard::new(&layout.precisions, mechanisms.deadlines);
        let machine = layout.machine(Watcher { guard, hubs });
        let mut direct = Self {
            last_moment: None,
            leaves_states_unjudged: false,
            layout,
            objective: Objective::new(rules),
            machine,
            deadlines_free: mechanisms.deadlines,
            estimate: rules.estimate.as_ref().filter(|_| mechanisms.estimate),
            meters: layout.template.meters.clone(),
            packed: vec![0; layout.words()],
            loaded: Vec::new(),
        };
        if mechanisms.deadlines {
            direct.last_moment = direct.find_last_moment();
        }
        direct
    }

    /// For a caller that judges each new state itself. That is less work than judging each turn,
    /// since most turns lead to a state that is not new.
    pub fn leaving_states_unjudged(self) -> Self {
        Self { leaves_states_unjudged: true, ..self }
    }

    pub fn hubs(&self) -> &Hubs<'a> {
        &self.machine.observer.hubs
    }

    /// The units of work that the latest state took.
    pub fn work_done(&self) -> u64 {
        self.machine.work_done()
    }

    /// The `lose when` conditions on a state that [`Direct::is_in_time`] does not stand for.
    pub fn lasting_losses(&self) -> &'a [Frame<Expr>] {
        let rules = &self.layout.level.rules;
        &rules.state_conditions().losses
            [if self.last_moment.is_some() { rules.survey.fixed_deadlines } else { 0 }..]
    }

    /// Whether a cost, with more on the first meter, is within the deadlines fixed for the level.
    #[inline]
    pub fn is_in_time(&self, cost: Cost, more: u64) -> bool {
        self.last_moment.is_none_or(|last| self.objective.first(cost).saturating_add(more) <= last)
    }

    /// Since a deadline stays passed, halving finds the last value of the meter at which none is.
    fn find_last_moment(&mut self) -> Option<u64> {
        let rules = &self.layout.level.rules;
        let deadlines = rules
            .lose_when
            .get(..rules.survey.fixed_deadlines)
            .filter(|fixed| !fixed.is_empty())?;
        let (mut in_time, mut late) = (0, 1 << 40);
        let mut has_passed = |moment: u64| {
            self.machine.state.meters[self.objective.first_meter().index()] = moment as Value;
            self.machine.any_holds(deadlines).ok()
        };
        if has_passed(in_time)? || !has_passed(late)? {
            return None;
        }
        while late - in_time > 1 {
            // Most deadlines are near, and a file may have thousands of levels.
            let middle = u64::midpoint(in_time, late).min(4 * in_time + 16);
            *if has_passed(middle)? { &mut late } else { &mut in_time } = middle;
        }
        Some(in_time)
    }

    #[inline]
    fn load(&mut self, state: &[u64], cost: Cost) {
        self.machine.refresh();
        self.layout.reload(state, &mut self.loaded, &mut self.machine.state);
        if self.deadlines_free {
            self.machine.state.meters[self.objective.first_meter().index()] =
                self.objective.first(cost) as Value;
        }
    }

    /// Visits every legal turn from a state that was reached at `cost`.
    #[inline]
    pub fn for_each_turn(
        &mut self,
        state: &[u64],
        cost: Cost,
        visit: impl FnMut(Transition) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        self.for_each_turn_of(self.layout.level.rules.move_ids(), state, cost, visit)
    }

    #[inline]
    pub fn for_each_turn_of(
        &mut self,
        moves: impl Iterator<Item = MoveId>,
        state: &[u64],
        cost: Cost,
        mut visit: impl FnMut(Transition) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        self.load(state, cost);
        self.meters.copy_from_slice(&self.machine.state.meters);
        let machine = &mut self.machine;
        machine.observer.hubs.begin(state, cost);
        for rule in moves {
            loop {
                let ending = match self.leaves_states_unjudged {
                    true => machine.attempt_and_look_back(rule),
                    false => machine.attempt(rule),
                };
                let ending = ending.map_err(|_| trouble(machine))?;
                if ending != Ending::Illegal {
                    let outcome = match ending {
                        Ending::Open if self.leaves_states_unjudged => Outcome::Playing,
                        _ => machine.judge(ending).map_err(|_| trouble(machine))?,
                    };
                    let cost = self.objective.between(&self.meters, &machine.state.meters);
                    visit(Transition {
                        rule,
                        outcome,
                        cost,
                        state: &machine.state,
                        trail: machine.trail(),
                    })?;
                } else if let Some(jumper) = machine.observer.hubs.jumper()
                    && !machine.trail().iter().any(
                        |change| matches!(change, Change::Position(piece, _) if *piece == jumper),
                    )
                {
                    let target = machine.choices().next();
                    target
                        .into_iter()
                        .for_each(|target| machine.observer.hubs.put_back(target.value));
                }
                machine.rewind();
                if !machine.next_choices(0) {
                    break;
                }
            }
            machine.observer.hubs.end_move();
        }
        Ok(())
    }

    /// The verdict on a state that is in time. `win when` is passed over unless it `may_win`.
    pub fn outcome(
        &mut self,
        state: &[u64],
        cost: Cost,
        may_win: bool,
    ) -> Result<Outcome, Trouble> {
        self.load(state, cost);
        let outcome = self.machine.judge_state(self.lasting_losses(), may_win);
        outcome.map_err(|_| trouble(&mut self.machine))
    }

    /// Lists what some moves make of a state, except where packing makes the `ignored` demand.
    pub fn expand_some(
        &mut self,
        moves: impl Iterator<Item = MoveId>,
        ignored: Option<Demand>,
        state: &[u64],
        cost: Cost,
        next: &mut Successors,
    ) -> Result<(), Trouble> {
        let (layout, objective) = (self.layout, self.objective);
        let mut packed = std::mem::take(&mut self.packed);
        let expanded = self.for_each_turn_of(moves, state, cost, |turn| {
            objective.check(turn.cost)?;
            objective.check(cost + turn.cost)?;
            match turn.outcome {
                Outcome::Playing => {
                    packed.copy_from_slice(state);
                    match layout.repack(turn.trail, turn.state, &mut packed) {
                        Ok(()) => next.push(&packed, turn.cost),
                        Err(demand) if Some(demand) == ignored => {}
                        Err(demand) => return Err(demand.into()),
                    }
                }
                Outcome::Won => next.push_win(turn.cost),
                Outcome::Lost => {}
            }
            Ok(())
        });
        self.packed = packed;
        expanded
    }

    /// The file's own lower bound. An infinite one only puts a state last, since it may be wrong.
    #[inline]
    pub fn estimate(&mut self, state: &[u64], cost: Cost) -> Result<u64, Trouble> {
        let Some(estimate) = self.estimate else { return Ok(0) };
        self.load(state, cost);
        let remaining =
            self.machine.evaluate(estimate, &[]).map_err(|_| trouble(&mut self.machine))?;
        Ok(remaining.max(0) as u64)
    }
}

impl Space for Direct<'_> {
    type Error = Trouble;

    fn bits(&self) -> usize {
        self.layout.bits
    }

    fn expand(&mut self, state: &[u64], cost: Cost, next: &mut Successors) -> Result<(), Trouble> {
        self.expand_some(self.layout.level.rules.move_ids(), None, state, cost, next)
    }

    /// `expand` lists only states that are still being played.
    #[inline]
    fn judge(&mut self, state: &[u64], cost: Cost) -> Result<Verdict, Trouble> {
        let remaining = self.estimate(state, cost)?;
        Ok(Verdict::Open(self.objective.of_first(remaining)))
    }

    fn headline(&self, cost: Cost) -> u64 {
        self.objective.first(cost)
    }

    fn bytes(&self) -> usize {
        self.hubs().bytes
    }
}

struct Watcher<'a, const RECORDS: bool> {
    guard: Guard<'a>,
    hubs: Hubs<'a>,
}

impl<const RECORDS: bool> Observer for Watcher<'_, RECORDS> {
    const RECORDS: bool = RECORDS;

    #[inline]
    fn period(&mut self, meters: MeterSet, period: u64, span: Span) -> Run<()> {
        self.guard.period(meters, period, span)
    }

    #[inline]
    fn threshold(&mut self, test: &Threshold, ahead: u64, state: &State) -> Run<()> {
        self.guard.threshold(test, ahead, state)
    }

    #[inline]
    fn narrows(&self, binding: &Binding) -> bool {
        self.hubs.serves(binding)
    }

    fn narrow(
        &mut self,
        binding: &Binding,
        key: Value,
        members: &[Value],
        options: &mut Vec<Value>,
    ) {
        self.hubs.narrow(binding, key, members, options);
    }
}

impl<'a, const RECORDS: bool> Guarded<'a> for Watcher<'a, RECORDS> {
    fn guard(&mut self) -> &mut Guard<'a> {
        &mut self.guard
    }
}
