//! The space that finds successors by following traces.

use std::cell::Cell;

use super::learner::{Learner, Subject};
use super::trie::{Joint, Step, Trie};
use crate::compile::{Direct, Layout, Mechanisms, Trouble};
use crate::eval::Outcome;
use crate::rules::{Id, MoveId};
use crate::search::{Cost, Space, Successors, Verdict};

/// Past this, all traces are forgotten, since the search has mostly left them behind.
const MAX_BYTES: usize = 48 << 20;
/// Tracing a run adds about as much time as following this many traces saves.
const PRICE: i64 = 2;
/// A unit of work takes about as long as following a trace, or as this many of the evaluator's own
/// units when nothing watches it.
const UNWATCHED_UNITS: u64 = 4;
/// Traces that outgrow the caches take a unit more to follow for each so many bytes, up to a limit.
const BYTES_PER_UNIT: usize = 1 << 19;
const MAX_UNITS_TO_FOLLOW: usize = 12;

/// Is told the units of work that a search has done so far, and gives the bytes that it holds itself.
pub type Meanwhile<'m> = dyn Fn(u64) -> Result<usize, Trouble> + 'm;

pub struct Traced<'a> {
    layout: &'a Layout<'a>,
    direct: Direct<'a>,
    learner: Learner<'a>,
    trie: Trie,
    /// For each move and then for the verdict, how many more runs its traces may cost than save.
    /// One that has run out is left to the evaluator.
    credits: Vec<i64>,
    first_credit: i64,
    /// Is given the first move to run out.
    untraced: &'a Cell<Option<MoveId>>,
    /// The choices on the way to the step being followed, each with the joint before it.
    choices: Vec<(Joint, u32)>,
    work: u64,
    work_to_follow: u64,
    meanwhile: Option<&'a Meanwhile<'a>>,
    other_bytes: usize,
}

impl<'a> Traced<'a> {
    pub fn new(
        layout: &'a Layout<'a>,
        mechanisms: Mechanisms,
        untraced: &'a Cell<Option<MoveId>>,
        meanwhile: Option<&'a Meanwhile<'a>>,
    ) -> Self {
        let roots = layout.level.rules.moves.len() + 1;
        // Nothing is saved until each piece has come back to where it has been. Where none moves,
        // variables hold a position.
        let places = layout.fixtures_and_movers().1.iter().map(|group| group.places.len());
        let places =
            places.reduce(|a, b| a + b).unwrap_or(layout.level.board().cell_count() as u64);
        let first_credit = (1 << 12) + (32 * places).min(1 << 20) as i64;
        let learner = Learner::new(layout);
        Self {
            layout,
            direct: Direct::new(layout, Mechanisms { hubs: false, ..mechanisms })
                .leaving_states_unjudged(),
            trie: Trie::new(roots),
            credits: vec![first_credit; roots],
            first_credit,
            untraced,
            choices: Vec::new(),
            work: 0,
            work_to_follow: 1,
            meanwhile,
            other_bytes: 0,
            learner,
        }
    }

    /// The first step from a joint on that is no test.
    #[inline(always)]
    fn reach(&mut self, root: usize, joint: Joint) -> Result<usize, Trouble> {
        match self.trie.follow(joint, &self.learner.view().words, |_, _| {}) {
            Ok(step) => Ok(step),
            Err(_) => self.learn(root, joint),
        }
    }

    #[cold]
    fn learn(&mut self, root: usize, joint: Joint) -> Result<usize, Trouble> {
        let subject = match root + 1 == self.credits.len() {
            true => Subject::Verdict(self.direct.lasting_losses()),
            false => Subject::Move(MoveId::from_index(root)),
        };
        let (step, work) = self.learner.learn(&mut self.trie, subject, &self.choices, joint)?;
        self.work += work;
        self.credits[root] -= 1 + PRICE;
        Ok(step)
    }

    /// Lists the successors that lie beyond a joint, or says that only the evaluator can.
    #[inline(always)]
    fn visit(&mut self, root: usize, joint: Joint, next: &mut Successors) -> Result<bool, Trouble> {
        let step = self.reach(root, joint)?;
        match self.trie.steps[step] {
            Step::Successor { cost: [low, high], edits } => {
                self.push_successor(step + 1..step + 1 + edits as usize, next);
                next.costs.push(Cost::from(high) << 64 | Cost::from(low));
            }
            Step::Nothing => {}
            Step::Evaluate => return Ok(false),
            _ => return self.visit_options(root, joint, step, next),
        }
        self.credits[root] += 1;
        self.work += self.work_to_follow;
        Ok(true)
    }

    fn visit_options(
        &mut self,
        root: usize,
        joint: Joint,
        step: usize,
        next: &mut Successors,
    ) -> Result<bool, Trouble> {
        let (depth, mut is_traced) = (self.choices.len(), true);
        self.choices.push((joint, 0));
        match self.trie.steps[step] {
            Step::Choose { first, count } => {
                for option in 0..count {
                    self.choices[depth].1 = option;
                    is_traced = is_traced && self.visit(root, Joint::Link(first + option), next)?;
                }
            }
            Step::EachPiece(kinds) => {
                for index in 0..self.learner.view().pieces.len() {
                    let (kind, place) = self.learner.view().pieces[index];
                    if is_traced && kinds.contains(kind) {
                        self.choices[depth].1 = place;
                        let branch = Joint::Branch { step: step as u32, key: place.into() };
                        is_traced = self.visit(root, branch, next)?;
                    }
                }
            }
            _ => unreachable!("a move's tests end in a choice or in what the move does"),
        }
        self.choices.pop();
        Ok(is_traced)
    }

    #[inline(always)]
    fn push_successor(&self, edits: std::ops::Range<usize>, next: &mut Successors) {
        let state = self.learner.view().state();
        let (result, _) = next.room(1, state.len());
        match (&mut *result, state) {
            ([word], [old]) => *word = *old,
            _ => result.copy_from_slice(state),
        }
        for edit in &self.trie.steps[edits] {
            match *edit {
                Step::Flip { word, bits } => result[word as usize] ^= bits,
                Step::Shift { group, from, to } => {
                    self.layout.groups[group as usize].reorder(result, from.into(), to.into())
                }
                _ => unreachable!("only edits follow a successor"),
            }
        }
        next.keep(state.len());
    }

    /// Traces that have not yet paid for themselves when they fill their room never will.
    #[cold]
    fn forget(&mut self) {
        self.trie = Trie::new(self.credits.len());
        for credit in &mut self.credits {
            *credit = if *credit < self.first_credit { -1 } else { self.first_credit };
        }
    }

    fn outcome(&mut self, state: &[u64], cost: Cost) -> Result<Outcome, Trouble> {
        let root = self.credits.len() - 1;
        if self.credits[root] >= 0 && self.learner.show(state) {
            let step = self.reach(root, Joint::Link(root as u32))?;
            if let Step::Verdict(outcome) = self.trie.steps[step] {
                self.credits[root] += 1;
                return Ok(outcome);
            }
            self.credits[root] -= 1;
        }
        self.direct.outcome(state, cost, true)
    }
}

impl Space for Traced<'_> {
    type Error = Trouble;

    fn bits(&self) -> usize {
        self.layout.bits
    }

    fn expand(&mut self, state: &[u64], cost: Cost, next: &mut Successors) -> Result<(), Trouble> {
        if self.trie.bytes() > MAX_BYTES {
            self.forget();
        }
        let is_shown = self.learner.show(state);
        for rule in self.layout.level.rules.move_ids() {
            let (root, before) = (rule.index(), (next.word_count(), next.costs.len()));
            if self.credits[root] < 0 {
                self.untraced.set(self.untraced.get().or(Some(rule)));
            } else if is_shown && self.visit(root, Joint::Link(root as u32), next)? {
                continue;
            }
            next.truncate(before.0, before.1);
            self.credits[root] -= 1;
            self.direct.expand_some([rule].into_iter(), None, state, cost, next)?;
            self.work += self.direct.work_done() / UNWATCHED_UNITS;
        }
        if let Some(meanwhile) = self.meanwhile {
            self.other_bytes = meanwhile(self.work)?;
            self.work_to_follow =
                (1 + self.trie.bytes() / BYTES_PER_UNIT).min(MAX_UNITS_TO_FOLLOW) as u64;
        }
        Ok(())
    }

    fn judge(&mut self, state: &[u64], cost: Cost) -> Result<Verdict, Trouble> {
        let objective = self.direct.objective;
        objective.check(cost)?;
        if !self.direct.is_in_time(cost, 0) {
            return Ok(Verdict::Dead);
        }
        let has_conditions = !self.direct.lasting_losses().is_empty()
            || !self.layout.level.rules.state_conditions().goals.is_empty();
        Ok(match if has_conditions { self.outcome(state, cost)? } else { Outcome::Playing } {
            Outcome::Lost => Verdict::Dead,
            Outcome::Won => Verdict::Goal,
            Outcome::Playing => {
                Verdict::Open(objective.of_first(self.direct.estimate(state, cost)?))
            }
        })
    }

    fn headline(&self, cost: Cost) -> u64 {
        self.direct.objective.first(cost)
    }

    fn bytes(&self) -> usize {
        // Growing a table holds it twice for a moment.
        2 * self.trie.bytes() + self.learner.bytes() + self.other_bytes
    }
}
