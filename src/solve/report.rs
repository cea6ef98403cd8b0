//! What goes into solving a level, and what comes out.

use crate::diagnostic::{Diagnostic, Span};
use crate::eval::game::{Action, Mishap};
use crate::rules::Value;
use crate::search::{Limit, Limits};
use crate::world::State;

#[derive(Clone, Default)]
pub struct Options {
    pub limits: Limits,
    pub mechanisms: crate::compile::Mechanisms,
}

#[derive(Clone, Debug)]
pub struct Report<S = Solution> {
    pub status: Status<S>,
    /// How many states the search stored.
    pub states: u64,
    /// Such as an `estimate` that proved too high.
    pub warnings: Vec<Diagnostic>,
}

impl<S> Report<S> {
    pub fn map<T>(self, convert: impl FnOnce(S) -> T) -> Report<T> {
        let status = match self.status {
            Status::Solved(solution) => Status::Solved(convert(solution)),
            Status::Unsolvable => Status::Unsolvable,
            Status::GaveUp { limit, lower_bound } => Status::GaveUp { limit, lower_bound },
        };
        Report { status, states: self.states, warnings: self.warnings }
    }
}

#[derive(Clone, Debug)]
pub enum Status<S = Solution> {
    Solved(S),
    Unsolvable,
    /// The answer is unknown, but is at least `lower_bound`.
    GaveUp {
        limit: Limit,
        lower_bound: u64,
    },
}

/// A shortest solution, which the plain evaluator has replayed to a win.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The first minimised meter.
    pub answer: Value,
    /// The action of `start`, then each move.
    pub route: Vec<Action>,
    /// The winning state, with every meter's total.
    pub end: State,
}

/// A rule that failed while running.
#[derive(Clone, Debug)]
pub struct Failure {
    pub fault: Diagnostic,
    /// The actions that lead to `state`, beginning with that of `start`.
    pub route: Vec<Action>,
    /// The state in which the failing turn began.
    pub state: State,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub enum Cause {
    Turn(Action),
    Estimate,
    /// A turn that cannot be named, since a replay does not fail: a total cost is too large, or the
    /// search, which holds room for more pieces, ran out of work sooner.
    Search,
}

impl Failure {
    /// For a mishap in the turn that began in `state`, to which `route` leads.
    pub fn of(Mishap { fault, action }: Mishap, route: Vec<Action>, state: State) -> Box<Self> {
        Box::new(Self { fault, route, state, cause: Cause::Turn(action) })
    }
}

/// How a level is solved, for people.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    pub fields: Vec<StoredField>,
    /// What a reader might expect in the state, and why it is not there.
    pub left_out: Vec<String>,
    pub search: String,
    pub mechanisms: Vec<MechanismNote>,
}

#[derive(Clone, Debug)]
pub struct StoredField {
    /// Such as `you` or `time % 2`.
    pub name: String,
    /// Such as `36 cells` or `0 to 1`.
    pub range: String,
    pub bits: usize,
    /// Whole sentences.
    pub why: String,
    /// The rule that makes it state.
    pub because: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct MechanismNote {
    pub name: &'static str,
    pub applies: bool,
    /// What it does here, or why it cannot.
    pub note: String,
    /// The rule that prevents it.
    pub because: Option<Span>,
}
