//! The plain evaluator: the definition of the language.
//!
//! A [`Machine`] holds one full [`State`] and runs rules on it. Every change goes on a trail, so a
//! failed `try` or a finished turn can be taken back. Layers and tables learn what the rules do by
//! watching a machine through an [`Observer`]. A change of meaning here must also be made in
//! `compile::bytecode`, whose tests compare the two.

pub mod code;
mod distance;
mod expr;
mod fault;
mod floods;
mod fringe;
pub mod game;
mod gangs;
mod glide;
mod laps;
mod list;
mod motion;
mod observer;
pub mod operator;
mod pieces;
mod query;
mod ray;
mod roster;
mod script;
pub mod setup;
mod shared_fields;
mod statement;
mod trail;
mod trigger;
mod turn;
mod variable;

use std::sync::Arc;

pub use distance::Field;
pub use floods::Floods;
pub use gangs::Gangs;
pub use list::Index;
pub use observer::{Extent, FixedSet, Observer, Part, Plain};
pub use pieces::Tag;
pub use script::Choice;
pub use trail::{Change, Happening, Owner};
pub use trigger::MAX_TRIGGER_DEPTH;
pub use turn::{Ending, Outcome, Refusal};

use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Expr, Frame, Id, List, LocalId, MemoId, Rules, Trigger, Value};
use crate::world::{Board, Domains, Level, State, Terrain};
use fault::Fault;

/// How much the rules may do to find all the moves of one position. A unit is about one pass of a
/// loop; what takes memory costs several.
pub const MAX_WORK: u64 = 60_000_000;

/// Why running code ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Fail,
    Stop,
    Win,
    Lose,
    /// A run-time error, which [`Machine::take_fault`] describes.
    Fault,
    /// The observer will not follow this run any further.
    Abandon,
}

pub type Run<T> = Result<T, Halt>;

pub struct Machine<'a, O> {
    pub observer: O,
    /// Change it only while the trail is empty.
    pub state: State,
    pub gangs: Gangs,
    rules: &'a Rules,
    domains: &'a Domains,
    board: Board,
    /// The terrain before any rule changed it.
    fixed: Arc<Terrain>,
    roster: roster::Roster,
    locals: Vec<Value>,
    /// The part of `locals` that belongs to the running code.
    frame: std::ops::Range<usize>,
    /// A stack of the lists being gathered or walked.
    scratch: Vec<Value>,
    trail: Vec<Change>,
    script: script::Script,
    memos: Vec<Option<Value>>,
    lists: list::Store,
    distances: distance::Fields,
    /// For each fixed set that a `distance` between two cells has gone through.
    floods: Vec<(MemoId, Floods<'a>)>,
    /// The triggers now running, each with its `this`.
    running: Vec<(&'a Trigger, Value)>,
    /// How many calls of `blocked` are under way.
    asking: usize,
    /// How many `try` blocks and slides would catch a failure.
    catchers: u32,
    looking_back: bool,
    work_left: u64,
    refusal: Refusal,
    fault: Option<Box<Diagnostic>>,
}

impl<'a, O: Observer> Machine<'a, O> {
    /// A machine in the level's initial state.
    pub fn new(level: &'a Level, observer: O) -> Self {
        Self::with_state(&level.rules, &level.domains, level.initial.clone(), observer)
    }

    fn with_state(rules: &'a Rules, domains: &'a Domains, state: State, observer: O) -> Self {
        Self {
            observer,
            rules,
            domains,
            board: *state.terrain.board(),
            fixed: state.terrain.clone(),
            roster: roster::Roster::of(rules, &state, !(O::SETS_UP || O::SUPPOSES)),
            state,
            gangs: Gangs::default(),
            locals: Vec::new(),
            frame: 0..0,
            scratch: Vec::new(),
            trail: Vec::new(),
            script: script::Script::default(),
            memos: vec![None; rules.survey.memos],
            lists: list::Store::new(rules.survey.memos),
            distances: distance::Fields::default(),
            floods: Vec::new(),
            running: Vec::new(),
            asking: 0,
            catchers: 0,
            looking_back: false,
            work_left: MAX_WORK,
            refusal: Refusal::Unavailable(Span::default()),
            fault: None,
        }
    }

    /// Grants a new allowance of work, as is due for each position.
    #[inline]
    pub fn refresh(&mut self) {
        self.work_left = MAX_WORK;
        self.lists.forget_locals();
    }

    /// Evaluates a free-standing expression, whose first locals are given.
    pub fn evaluate(&mut self, expr: &'a Frame<Expr>, locals: &[Value]) -> Run<Value> {
        self.in_frame(expr.locals, locals, |machine| machine.eval(&expr.code))
    }

    /// Evaluates an expression from a frame of `size` locals, the first of which are given.
    pub fn evaluate_in(&mut self, size: u32, locals: &[Value], expr: &'a Expr) -> Run<Value> {
        self.in_frame(size, locals, |machine| machine.eval(expr))
    }

    /// Gathers a list from a frame of `size` locals, the first of which are given.
    pub fn members_in(&mut self, size: u32, locals: &[Value], list: &'a List) -> Run<Vec<Value>> {
        self.in_frame(size, locals, |machine| machine.members(list))
    }

    /// The units of work since [`Machine::refresh`].
    pub fn work_done(&self) -> u64 {
        MAX_WORK - self.work_left
    }

    /// The error behind the latest [`Halt::Fault`].
    pub fn take_fault(&mut self) -> Box<Diagnostic> {
        self.fault.take().expect("a fault is recorded whenever one is raised")
    }

    #[cold]
    fn raise<T>(&mut self, span: Span, fault: Fault) -> Run<T> {
        self.fault = Some(Box::new(fault.describe(span, self.rules, &self.state)));
        Err(Halt::Fault)
    }

    #[inline]
    fn spend(&mut self, work: usize, span: Span) -> Run<()> {
        match self.work_left.checked_sub(work as u64) {
            Some(left) => self.work_left = left,
            None => return self.raise(span, Fault::TooMuchWork),
        }
        Ok(())
    }

    /// Runs code with `size` locals of its own, the first of which are given.
    #[inline]
    fn in_frame<T>(&mut self, size: u32, given: &[Value], run: impl FnOnce(&mut Self) -> T) -> T {
        let base = self.frame.end;
        let end = base + given.len().max(size as usize);
        if self.locals.len() < end {
            self.locals.resize(end, 0);
        }
        self.locals[base..base + given.len()].copy_from_slice(given);
        let outer = std::mem::replace(&mut self.frame, base..end);
        let scratch = self.scratch.len();
        let result = run(self);
        self.scratch.truncate(scratch);
        self.frame = outer;
        result
    }

    #[inline]
    fn local(&mut self, local: LocalId) -> &mut Value {
        &mut self.locals[self.frame.start + local.index()]
    }
}
