//! A level's routines. Each is compiled once the evaluator has been asked for it often enough.

use super::lower::{Compiler, Subject};
use super::op::Instruction;
use super::run::Runner;
use crate::compile::{Direct, Layout, Mechanisms, Trouble};
use crate::eval::Outcome;
use crate::rules::{Id, MoveId, Value};
use crate::search::{Cost, Successors};

/// Compiling takes about as long as this many runs of the evaluator. The tests' levels are small.
const PATIENCE: u64 = if cfg!(test) { 0 } else { 24 };

enum Routine {
    /// With how many more times it is left to the evaluator.
    Pending(u64),
    Ready(Vec<Instruction>),
}

pub struct Routines<'a> {
    layout: &'a Layout<'a>,
    mechanisms: Mechanisms,
    /// `None` until something is compiled.
    engine: Option<(Runner<'a>, Compiler<'a>)>,
    moves: Vec<Routine>,
    /// The verdicts on a state that cannot be won and on one that may be, and the `estimate`.
    verdicts: [Routine; 2],
    estimate: Routine,
    /// For the routines that list nothing.
    nowhere: Successors,
}

impl<'a> Routines<'a> {
    pub fn new(layout: &'a Layout<'a>, mechanisms: Mechanisms) -> Self {
        let pending = || Routine::Pending(if mechanisms.bytecode { PATIENCE } else { u64::MAX });
        Self {
            layout,
            mechanisms,
            engine: None,
            moves: layout.level.rules.moves.iter().map(|_| pending()).collect(),
            verdicts: [pending(), pending()],
            estimate: pending(),
            nowhere: Successors::default(),
        }
    }

    #[cold]
    fn wait(
        &mut self,
        direct: &Direct<'a>,
        subject: Subject<'a>,
        routine: impl Fn(&mut Self) -> &mut Routine,
    ) {
        match routine(self) {
            Routine::Ready(_) => {}
            Routine::Pending(0) => {
                let (layout, deadlines) = (self.layout, self.mechanisms.deadlines);
                let (runner, compiler) = self
                    .engine
                    .get_or_insert_with(|| (Runner::new(layout), Compiler::new(layout, deadlines)));
                let code = compiler.compile(subject, runner, direct);
                *routine(self) = Routine::Ready(code);
            }
            Routine::Pending(left) => *left -= 1,
        }
    }

    /// Lists what the moves make of a state, but for those that are left to the evaluator.
    #[inline(always)]
    pub fn expand(
        &mut self,
        direct: &Direct<'a>,
        state: &[u64],
        cost: Cost,
        next: &mut Successors,
        left: &mut Vec<MoveId>,
    ) {
        if let Some(Routine::Pending(_)) = self.moves.first() {
            for id in self.layout.level.rules.move_ids() {
                self.wait(direct, Subject::Move(id), |this| &mut this.moves[id.index()]);
            }
        }
        let Some((runner, _)) = &mut self.engine else {
            return left.extend(self.layout.level.rules.move_ids());
        };
        runner.load(state, cost);
        for (index, routine) in self.moves.iter().enumerate() {
            let before = (next.word_count(), next.costs.len());
            if !matches!(routine, Routine::Ready(code) if runner.run(code, next).is_some()) {
                next.truncate(before.0, before.1);
                left.push(MoveId::from_index(index));
            }
        }
    }

    pub fn has_moves(&self) -> bool {
        matches!(self.moves.first(), Some(Routine::Ready(_)))
    }

    /// The passes that loops made on the latest state.
    pub fn passes(&self) -> u32 {
        self.engine.as_ref().map_or(0, |(runner, _)| runner.passes())
    }

    /// Gives what [`Direct::outcome`] does.
    #[inline(always)]
    pub fn outcome(
        &mut self,
        direct: &mut Direct<'a>,
        state: &[u64],
        cost: Cost,
        may_win: bool,
    ) -> Result<Outcome, Trouble> {
        let index = usize::from(may_win);
        if let Routine::Pending(_) = self.verdicts[index] {
            let goals =
                if may_win { self.layout.level.rules.state_conditions().goals } else { &[] };
            self.wait(direct, Subject::FirstOf([direct.lasting_losses(), goals]), |this| {
                &mut this.verdicts[index]
            });
        }
        match run(&mut self.engine, &self.verdicts[index], state, cost, &mut self.nowhere) {
            Some(0) => Ok(Outcome::Lost),
            Some(1) => Ok(Outcome::Won),
            Some(_) => Ok(Outcome::Playing),
            None => direct.outcome(state, cost, may_win),
        }
    }

    /// Gives what [`Direct::estimate`] does.
    #[inline(always)]
    pub fn estimate(
        &mut self,
        direct: &mut Direct<'a>,
        state: &[u64],
        cost: Cost,
    ) -> Result<u64, Trouble> {
        let estimate = self.layout.level.rules.estimate.as_ref();
        let Some(estimate) = estimate.filter(|_| self.mechanisms.estimate) else { return Ok(0) };
        if let Routine::Pending(_) = self.estimate {
            self.wait(direct, Subject::Value(estimate), |this| &mut this.estimate);
        }
        match run(&mut self.engine, &self.estimate, state, cost, &mut self.nowhere) {
            Some(remaining) => Ok(remaining.max(0) as u64),
            None => direct.estimate(state, cost),
        }
    }
}

#[inline(always)]
fn run(
    engine: &mut Option<(Runner, Compiler)>,
    routine: &Routine,
    state: &[u64],
    cost: Cost,
    nowhere: &mut Successors,
) -> Option<Value> {
    let (Some((runner, _)), Routine::Ready(code)) = (engine, routine) else { return None };
    runner.load(state, cost);
    runner.run(code, nowhere)
}
