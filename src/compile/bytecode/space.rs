//! The space that finds successors by running compiled routines.

use std::cell::Cell;

use super::settled::Settled;
use super::slider::Hindrance;
use super::{Habits, Routines, habits};
use crate::compile::{Compass, Direct, Layout, Mechanisms, Trouble};
use crate::eval::Outcome;
use crate::rules::{Id, MoveId};
use crate::search::{Cost, Space, Successors, Verdict, ones};

/// A unit of work is about half a successor, or so many passes of a loop or units of the evaluator's.
const SMALL_UNITS: u64 = 4;
/// A move is worth a word in `explain` once it has bailed this often, and in one state of so many.
const OFTEN: (u64, u64) = (16, 8);

/// Sweeps may do so much between two reports to a [`Meanwhile`].
const UNREPORTED_WORK: u64 = if cfg!(test) { 0 } else { 1 << 10 };
const CELLS_PER_STATE_FOR_COURSES: u64 = if cfg!(test) { u64::MAX } else { 8 };

/// A sweep ends once its successors would crowd the cache.
const SWEPT_WORDS: usize = 1 << 9;

/// Is told the units of work that a search has done so far, and gives the bytes that it holds itself,
/// or `None` once it has no more to do.
pub type Meanwhile<'m> = dyn Fn(u64) -> Result<Option<usize>, Trouble> + 'm;

/// What comes to light as the routines run, for `explain`.
#[derive(Default)]
pub struct Remarks {
    /// The first move that often bails.
    pub evaluated: Cell<Option<MoveId>>,
    /// Whether a move ends at [settled](super::settled) states.
    pub cuts_long_moves: Cell<bool>,
    /// Whether [`Habits`] are in use, once the search has shown that.
    pub habits: Cell<Option<Result<(), Hindrance>>>,
}

pub struct Compiled<'a> {
    direct: Direct<'a>,
    routines: Routines<'a>,
    has_conditions: bool,
    has_estimate: bool,
    compass: Option<&'a Compass>,
    /// `None` where states may not be expanded in order of cost.
    settled: Option<Settled>,
    /// `None` until the moves can form any, and again if they do not pay.
    habits: Option<Habits>,
    awaits_habits: bool,
    are_courses_open: bool,
    /// The moves that bailed in the latest state, and how often each has.
    bailed: Vec<MoveId>,
    bails: Vec<u64>,
    /// If so, the next state is likely to as well, and a sweep would only run it twice.
    has_just_bailed: bool,
    expanded: u64,
    remarks: &'a Remarks,
    meanwhile: Option<&'a Meanwhile<'a>>,
    /// What has been done so far, and what `meanwhile` was last told.
    work: u64,
    reported: u64,
    other_bytes: usize,
}

impl<'a> Compiled<'a> {
    pub fn new(
        layout: &'a Layout<'a>,
        mechanisms: Mechanisms,
        compass: Option<&'a Compass>,
        remarks: &'a Remarks,
        meanwhile: Option<&'a Meanwhile<'a>>,
    ) -> Self {
        let (rules, direct) =
            (&*layout.level.rules, Direct::new(layout, mechanisms).leaving_states_unjudged());
        Self {
            routines: Routines::new(layout, mechanisms),
            has_conditions: !(direct.lasting_losses().is_empty()
                && rules.state_conditions().goals.is_empty()),
            has_estimate: rules.estimate.is_some(),
            compass,
            settled: (mechanisms.hubs && rules.estimate.is_none() && compass.is_none())
                .then(Settled::default),
            habits: None,
            awaits_habits: mechanisms.native && compass.is_none() && Habits::apply_to(layout),
            are_courses_open: false,
            bailed: Vec::new(),
            bails: vec![0; rules.moves.len()],
            has_just_bailed: false,
            expanded: 0,
            remarks,
            meanwhile,
            work: 0,
            reported: 0,
            other_bytes: 0,
            direct,
        }
    }

    #[cfg(test)]
    pub fn bails(&self) -> u64 {
        self.bails.iter().sum()
    }

    /// Is given what the routines have just made of a state. Says whether that has become a habit.
    fn form_habit(&mut self, state: u64, results: &[u64]) -> bool {
        let is_local = !self.routines.take_seen_context();
        let Some(habits) = &mut self.habits else {
            if self.routines.can_form_habits() {
                (self.habits, self.awaits_habits) = (Habits::new(self.direct.layout), false);
            } else if self.routines.keeps_time() {
                self.awaits_habits = false;
                self.remarks.habits.set(Some(Err(Hindrance::Deadline)));
            }
            return false;
        };
        let is_formed = habits.learn(state, is_local.then_some(results));
        let given_up = self.habits.take_if(|it| !it.pay());
        let hindrance = if is_local { Hindrance::Results } else { Hindrance::Context };
        self.remarks.habits.set(Some(given_up.map_or(Ok(()), |_| Err(hindrance))));
        is_formed
    }

    /// [Courses](super::course) pay once states come to the same places again, unless habits serve those.
    fn mind_courses(&mut self) {
        let cells = self.direct.layout.level.board().cell_count() as u64;
        if !self.are_courses_open
            && self.expanded >= cells / CELLS_PER_STATE_FOR_COURSES
            && self.habits.is_none()
            && self.routines.has_moves()
        {
            self.routines.open_courses();
            self.are_courses_open = true;
        }
    }

    /// Of the latest state, which had so many successors.
    #[inline(always)]
    fn count_work(&mut self, successors: usize) {
        self.work += 2 + 2 * successors as u64 + u64::from(self.routines.passes()) / SMALL_UNITS;
    }

    #[inline(always)]
    fn outcome(&mut self, state: &[u64], cost: Cost) -> Result<Outcome, Trouble> {
        let Self { direct, routines, habits, .. } = self;
        let Some(habits) = habits else { return routines.outcome(direct, state, cost, true) };
        if habits.is_safe(state[0]) {
            debug_assert!(matches!(direct.outcome(state, cost, true), Ok(Outcome::Playing)));
            return Ok(Outcome::Playing);
        }
        routines.take_seen_context();
        let outcome = routines.outcome(direct, state, cost, true)?;
        if outcome == Outcome::Playing
            && !routines.take_seen_context()
            && routines.can_learn_safety()
        {
            habits.learn_safety(state[0]);
        }
        Ok(outcome)
    }

    /// Holds the results of some states against a new run.
    fn check_habits(&mut self, states: &[u64], results: &[u64]) {
        let mut fresh = Successors::default();
        for (&state, results) in states.iter().zip(results.chunks(habits::MOVES)) {
            fresh.clear();
            self.routines.expand(&self.direct, &[state], 0, &mut fresh, &mut self.bailed);
            let padded = fresh.words().iter().copied().chain(std::iter::repeat(state));
            assert!(self.bailed.is_empty() && fresh.word_count() <= results.len());
            assert!(padded.zip(results).all(|(own, &kept)| own == kept), "a habit is wrong");
        }
    }

    /// Leaves the moves that bailed to the evaluator.
    #[cold]
    fn evaluate(
        &mut self,
        state: &[u64],
        cost: Cost,
        next: &mut Successors,
    ) -> Result<(), Trouble> {
        for &rule in self.bailed.iter().filter(|_| self.routines.has_moves()) {
            self.bails[rule.index()] += 1;
            if self.bails[rule.index()] >= OFTEN.0.max(self.expanded / OFTEN.1) {
                self.remarks.evaluated.update(|first| first.or(Some(rule)));
            }
        }
        self.direct.expand_some(self.bailed.drain(..), None, state, cost, next)?;
        if self.direct.objective.is_unit() {
            next.costs.clear();
        }
        self.work += self.direct.work_done() / SMALL_UNITS;
        self.routines.hasten(self.direct.work_done());
        Ok(())
    }
}

impl Space for Compiled<'_> {
    type Error = Trouble;

    fn bits(&self) -> usize {
        self.direct.layout.bits
    }

    fn expand(&mut self, state: &[u64], cost: Cost, next: &mut Successors) -> Result<(), Trouble> {
        let first = next.word_count();
        if let Some((settled, marks)) = self.settled.as_mut().zip(self.routines.settled_marks()) {
            settled.advance(cost, marks);
            self.remarks.cuts_long_moves.set(true);
        }
        let minds_habits = self.awaits_habits || self.habits.is_some();
        if minds_habits {
            self.routines.take_seen_context();
        }
        self.routines.expand(&self.direct, state, cost, next, &mut self.bailed);
        self.expanded += 1;
        self.mind_courses();
        let is_habit = minds_habits && self.form_habit(state[0], &next.words()[first..]);
        self.has_just_bailed = !self.bailed.is_empty();
        if self.has_just_bailed {
            self.evaluate(state, cost, next)?;
        }
        if let Some(meanwhile) = self.meanwhile.filter(|_| !is_habit) {
            self.count_work((next.word_count() - first) / state.len());
            self.reported = self.work;
            let held = meanwhile(self.work)?;
            (self.other_bytes, self.meanwhile) = (held.unwrap_or(0), held.and(self.meanwhile));
        }
        Ok(())
    }

    /// A state at which a move bails is left to `expand`, as is any whose cost so far matters.
    fn sweep(&mut self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        if let Some(habits) = &mut self.habits {
            let before = next.word_count();
            let swept = habits.sweep(states, first, next);
            // Tables would be no faster at these, so they excuse some of the other work.
            self.work = self.work.saturating_sub(swept as u64);
            self.expanded += swept as u64;
            if cfg!(debug_assertions) {
                self.check_habits(&states[..swept], &next.words()[before..]);
            }
            return swept;
        }
        let must_report = self.meanwhile.is_some() && self.work >= self.reported + UNREPORTED_WORK;
        if must_report
            || self.awaits_habits
            || self.has_just_bailed
            || !self.routines.are_timeless()
        {
            return 0;
        }
        let (words, start) = (self.direct.layout.words(), next.word_count());
        let mut swept = 0;
        for state in states.chunks_exact(words) {
            let before = (next.word_count(), next.costs.len());
            self.routines.expand(&self.direct, state, 0, next, &mut self.bailed);
            if !self.bailed.is_empty() {
                self.bailed.clear();
                next.truncate(before.0, before.1);
                break;
            }
            next.attribute(before.0, words, first + swept);
            if self.meanwhile.is_some() {
                self.count_work((next.word_count() - before.0) / words);
            }
            swept += 1;
            if next.word_count() - start > SWEPT_WORDS {
                break;
            }
        }
        self.expanded += u64::from(swept);
        self.mind_courses();
        swept as usize
    }

    fn judge(&mut self, state: &[u64], cost: Cost) -> Result<Verdict, Trouble> {
        self.direct.objective.check(cost)?;
        let remaining = self.compass.map_or(Some(0), |compass| compass.remaining(state));
        let Some(remaining) = remaining.filter(|&it| self.direct.is_in_time(cost, it)) else {
            return Ok(Verdict::Dead);
        };
        let outcome =
            if self.has_conditions { self.outcome(state, cost)? } else { Outcome::Playing };
        let Self { direct, routines, settled, .. } = self;
        Ok(match outcome {
            Outcome::Lost => Verdict::Dead,
            Outcome::Won => Verdict::Goal,
            Outcome::Playing if !self.has_estimate => {
                if let Some(settled) =
                    settled.as_mut().filter(|_| routines.settled_marks().is_some())
                {
                    settled.reach(state[0], cost);
                }
                Verdict::Open(direct.objective.of_first(remaining))
            }
            Outcome::Playing => {
                let remaining = routines.estimate(direct, state, cost)?;
                Verdict::Open(direct.objective.of_first(remaining))
            }
        })
    }

    fn has_verdicts(&self, states: &[u64], among: u64, cost: Cost) -> bool {
        let are_safe = |habits: &Habits| ones(among).all(|index| habits.is_safe(states[index]));
        self.has_conditions && !self.habits.as_ref().is_some_and(are_safe)
            || self.has_estimate
            || self.routines.ask_what_is_settled()
            || !(self.direct.objective.holds(cost) && self.direct.is_in_time(cost, 0))
    }

    fn headline(&self, cost: Cost) -> u64 {
        self.direct.objective.first(cost)
    }

    fn bytes(&self) -> usize {
        self.direct.bytes()
            + self.routines.bytes()
            + self.settled.as_ref().map_or(0, Settled::bytes)
            + self.habits.as_ref().map_or(0, Habits::bytes)
            + self.compass.map_or(0, Compass::bytes)
            + self.other_bytes
    }
}
