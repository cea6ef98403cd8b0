//! A level's routines. Each is compiled once the evaluator has been asked for it often enough, and
//! made native once it has run often enough.

use super::lower::{Compiler, SidePart, Subject};
use super::native::Native;
use super::op::Tables;
use super::run::{Code, Runner};
use crate::compile::{Direct, Layout, Mechanisms, Trouble};
use crate::eval::Outcome;
use crate::rules::{Expr, Frame, Id, MoveId, Stmt, Value};
use crate::search::{Cost, Stack, Successors};

/// Each step takes about as long as this many runs before it. The tests' levels are small.
const RUNS_BEFORE_BYTECODE: u64 = if cfg!(test) { 0 } else { 24 };
const RUNS_BEFORE_NATIVE: u64 = if cfg!(test) { 0 } else { 48 };
/// Getting memory for machine code takes about as long as interpreting this many instructions.
const MAPPING_WORK: u64 = if cfg!(test) { 0 } else { 1 << 14 };
/// A pass of a loop is taken to be so many instructions.
const WORK_OF_A_PASS: u64 = 4;
/// In the evaluator's units, for moves of the usual size.
const WORK_OF_A_RUN: u64 = 64;
const NEVER: u64 = u64::MAX;

struct Routine<'a> {
    /// `None` while it is left to the evaluator.
    code: Option<Code<'a>>,
    /// How many more times it runs as it is.
    runs_left: u64,
}

/// `None` until something is compiled.
type Engine<'a> = Option<(Runner<'a>, Compiler<'a>)>;

pub struct Routines<'a> {
    layout: &'a Layout<'a>,
    mechanisms: Mechanisms,
    engine: Engine<'a>,
    moves: Vec<Routine<'a>>,
    /// The verdicts on a state that cannot be won and on one that may be, and the `estimate`.
    verdicts: [Routine<'a>; 2],
    estimate: Routine<'a>,
    /// For [`Routines::holds_none`].
    screen: Routine<'a>,
    /// The toll and the reply, which the evaluator never runs by themselves.
    side_parts: [Routine<'a>; 2],
    /// If there are any, the moves leave out `after move`.
    stages: Vec<(&'a [Stmt], Routine<'a>)>,
    /// For the routines that list nothing.
    nowhere: Successors,
}

impl<'a> Routine<'a> {
    /// Counts a run, and says whether it is time for faster code.
    #[inline(always)]
    fn is_due(&mut self) -> bool {
        self.runs_left = self.runs_left.wrapping_sub(1);
        self.runs_left == NEVER
    }

    #[cold]
    fn improve(
        &mut self,
        subject: Subject<'a>,
        engine: &mut Engine<'a>,
        direct: &Direct<'a>,
        mechanisms: Mechanisms,
    ) {
        let layout = direct.layout;
        let (runner, compiler) = engine.get_or_insert_with(|| {
            (Runner::new(layout), Compiler::new(layout, mechanisms.deadlines))
        });
        if self.code.is_none() {
            let code = compiler.compile(subject, runner, direct);
            let runs = RUNS_BEFORE_NATIVE + MAPPING_WORK / (1 + code.len() as u64);
            self.runs_left = if mechanisms.native { runs } else { NEVER };
            self.code = Some(Code::Interpreted(code));
        } else if let Some(Code::Interpreted(code)) = &self.code
            && let Some(native) = Native::new(code, runner, &|it| compiler.is_constant(runner, it))
        {
            self.code = Some(Code::Native(native));
        }
    }

    /// Gives `None` if it bails or is not compiled. Long loops bring machine code nearer.
    #[inline(always)]
    fn run(&mut self, runner: &mut Runner<'a>, next: &mut Successors) -> Option<Value> {
        let (code, before) = (self.code.as_ref()?, runner.passes());
        let result = runner.run(code, next);
        if let Code::Interpreted(code) = code {
            let work = WORK_OF_A_PASS * u64::from(runner.passes() - before);
            self.runs_left = self.runs_left.saturating_sub(work / (1 + code.len() as u64));
        }
        result
    }

    /// Loads a state, and runs on that.
    #[inline(always)]
    fn value(
        &mut self,
        engine: &mut Engine<'a>,
        (state, cost): (&[u64], Cost),
        next: &mut Successors,
    ) -> Option<Value> {
        let (runner, _) = engine.as_mut().filter(|_| self.code.is_some())?;
        runner.load(state, cost);
        self.run(runner, next)
    }
}

impl<'a> Routines<'a> {
    pub fn new(layout: &'a Layout<'a>, mechanisms: Mechanisms) -> Self {
        let runs_left = if mechanisms.bytecode { RUNS_BEFORE_BYTECODE } else { NEVER };
        let pending = || Routine { code: None, runs_left };
        Self {
            layout,
            mechanisms,
            engine: None,
            moves: layout.level.rules.moves.iter().map(|_| pending()).collect(),
            verdicts: [pending(), pending()],
            estimate: pending(),
            screen: Routine { code: None, runs_left: 0 },
            side_parts: [(); 2].map(|()| Routine { code: None, runs_left: 0 }),
            stages: Vec::new(),
            nowhere: Successors::default(),
        }
    }

    /// Leaves `after move` out of the moves, to be run in some stages. With none, it stays.
    pub fn staged(mut self, stages: impl Iterator<Item = &'a [Stmt]>) -> Self {
        let runs_left = if self.mechanisms.bytecode { 0 } else { NEVER };
        self.stages = stages.map(|code| (code, Routine { code: None, runs_left })).collect();
        if !self.stages.is_empty() {
            let mut compiler = Compiler::new(self.layout, self.mechanisms.deadlines);
            compiler.has_reply = false;
            self.engine = Some((Runner::new(self.layout), compiler));
        }
        self
    }

    /// Lists what a stage makes of a state. Gives `None` if that is left to the evaluator.
    pub fn run_stage(
        &mut self,
        (direct, stage): (&Direct<'a>, usize),
        (state, cost): (&[u64], Cost),
        next: &mut Successors,
    ) -> Option<()> {
        let (code, routine) = &mut self.stages[stage];
        if routine.is_due() {
            routine.improve(Subject::Stage(code), &mut self.engine, direct, self.mechanisms);
        }
        routine.value(&mut self.engine, (state, cost), next).map(drop)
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
        for (index, routine) in self.moves.iter_mut().enumerate() {
            if routine.is_due() {
                let subject = Subject::Move(MoveId::from_index(index));
                routine.improve(subject, &mut self.engine, direct, self.mechanisms);
            }
        }
        let Some((runner, _)) = &mut self.engine else {
            return left.extend(self.layout.level.rules.move_ids());
        };
        runner.load(state, cost);
        for (index, routine) in self.moves.iter_mut().enumerate() {
            let before = (next.word_count(), next.costs.len());
            if routine.run(runner, next).is_none() {
                next.truncate(before.0, before.1);
                left.push(MoveId::from_index(index));
            }
        }
    }

    /// Lists what a side part makes of a state, in a turn that `began` in another. Gives `None` if that bails.
    #[inline]
    pub fn run_apart(
        &mut self,
        (direct, part): (&Direct<'a>, SidePart<'a>),
        [began, state]: [&[u64]; 2],
        next: &mut Successors,
    ) -> Option<()> {
        let routine = &mut self.side_parts[usize::from(matches!(part, SidePart::Reply(_)))];
        if routine.is_due() {
            routine.improve(Subject::Part(part), &mut self.engine, direct, self.mechanisms);
        }
        let ((runner, _), code) = (self.engine.as_mut()?, routine.code.as_ref()?);
        runner.resume(code, part.looks_back().then_some(began), state, next).map(drop)
    }

    /// Whether the moves are all machine code, which then tells what it sees, and need no more than a state.
    pub fn can_form_habits(&self) -> bool {
        self.are_timeless() && self.moves.iter().all(|it| matches!(it.code, Some(Code::Native(_))))
    }

    /// The same of the verdict on a state that may be won.
    pub fn can_learn_safety(&self) -> bool {
        self.are_timeless() && matches!(self.verdicts[1].code, Some(Code::Native(_)))
    }

    /// Whether machine code has seen a stored tile, variable or fixture since this was last asked.
    pub fn take_seen_context(&mut self) -> bool {
        self.engine.as_mut().is_none_or(|it| std::mem::take(&mut it.0.core.has_seen_context))
    }

    pub fn open_courses(&mut self) {
        let Some((runner, _)) = &mut self.engine else { return };
        let Tables { courses, lists, .. } = &mut runner.core.tables;
        courses.iter().for_each(|course| course.open(self.layout.level.board(), lists));
    }

    pub fn has_moves(&self) -> bool {
        self.moves.first().is_some_and(|routine| routine.code.is_some())
    }

    /// Whether the moves are compiled, and no routine depends on the cost so far.
    #[inline(always)]
    pub fn are_timeless(&self) -> bool {
        self.has_moves() && !self.ask_what_is_settled() && !self.keeps_time()
    }

    #[inline(always)]
    pub fn keeps_time(&self) -> bool {
        self.engine.as_ref().is_some_and(|(runner, _)| runner.keeps_time())
    }

    #[inline(always)]
    pub fn ask_what_is_settled(&self) -> bool {
        self.engine.as_ref().is_some_and(|(runner, _)| runner.core.tables.settled.is_some())
    }

    /// A bit for each state, if a routine asks which are [settled](super::settled).
    #[inline(always)]
    pub fn settled_marks(&mut self) -> Option<&mut Stack<Value>> {
        let tables = &mut self.engine.as_mut()?.0.core.tables;
        Some(&mut tables.lists[tables.settled? as usize])
    }

    /// Is told the evaluator's work on a state. The more that is, the sooner the moves are compiled.
    pub fn hasten(&mut self, work: u64) {
        for routine in self.moves.iter_mut().filter(|it| it.code.is_none()) {
            routine.runs_left = routine.runs_left.saturating_sub(work / WORK_OF_A_RUN);
        }
    }

    /// Those that grow with the board.
    pub fn bytes(&self) -> usize {
        self.engine.as_ref().map_or(0, |(runner, _)| {
            let Tables { runways, courses, lists, settled, sieves, plots, .. } =
                &runner.core.tables;
            let large = runways.iter().map(|runway| runway.lengths).chain(*settled);
            large
                .chain(courses.iter().map(|course| course.ends))
                .map(|list| size_of_val(&*lists[list as usize]))
                .chain(runways.iter().map(|it| it.bytes()))
                .chain(sieves.iter().map(|it| it.bytes))
                .chain(plots.iter().map(|it| it.bytes()))
                .sum()
        })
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
        let routine = &mut self.verdicts[usize::from(may_win)];
        if routine.is_due() {
            let goals =
                if may_win { self.layout.level.rules.state_conditions().goals } else { &[] };
            let subject = Subject::FirstOf([direct.lasting_losses(), goals]);
            routine.improve(subject, &mut self.engine, direct, self.mechanisms);
        }
        match routine.value(&mut self.engine, (state, cost), &mut self.nowhere) {
            Some(0) => Ok(Outcome::Lost),
            Some(1) => Ok(Outcome::Won),
            Some(_) => Ok(Outcome::Playing),
            None => direct.outcome(state, cost, may_win),
        }
    }

    /// Whether bytecode finds all of some conditions false. They must be the same in every call.
    #[inline(always)]
    pub fn holds_none(
        &mut self,
        direct: &Direct<'a>,
        conditions: &'a [Frame<Expr>],
        state: &[u64],
        cost: Cost,
    ) -> bool {
        if self.screen.is_due() {
            let subject = Subject::FirstOf([conditions, &[]]);
            self.screen.improve(subject, &mut self.engine, direct, self.mechanisms);
        }
        self.screen
            .value(&mut self.engine, (state, cost), &mut self.nowhere)
            .is_some_and(|it| it > 1)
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
        if self.estimate.is_due() {
            self.estimate.improve(
                Subject::Value(estimate),
                &mut self.engine,
                direct,
                self.mechanisms,
            );
        }
        match self.estimate.value(&mut self.engine, (state, cost), &mut self.nowhere) {
            Some(remaining) => Ok(remaining.max(0) as u64),
            None => direct.estimate(state, cost),
        }
    }
}
