//! Solves a level: compiles it, searches it, and replays what was found.

pub mod code;
mod explain;
pub mod graph;
pub mod memory;
mod narrowing;
mod report;
mod rewrites;
mod route;
mod stand_in;
mod strategy;
#[cfg(test)]
mod tests;

pub use explain::explain;
pub use report::*;

use crate::compile::{Demands, Layout, Mechanisms, Objective, Opening, Trouble};
use crate::diagnostic::Diagnostic;
use crate::eval::game::Game;
use crate::rules::{Scalar, Value};
use crate::search::{Clock, Cost, End, Finding, Limit, Limits, Wanted, Watch};
use crate::world::{Level, State, describe};
use route::Replay;
use stand_in::Substitute;
use strategy::Strategy;

/// Finds a cheapest solution, proves that there is none, or reaches a limit.
pub fn solve(level: &Level, options: &Options) -> Result<Report, Box<Failure>> {
    Task { level, from: None, mechanisms: options.mechanisms }.solve(&options.limits)
}

/// Finds only the first minimised meter's least value, which saves tracing and replaying a route.
pub fn answer(level: &Level, options: &Options) -> Result<Report<Value>, Box<Failure>> {
    let task = Task { level, from: None, mechanisms: options.mechanisms };
    let (mut watch, substitute) = (Watch::new(&options.limits), task.substitute());
    // An `estimate` is checked along the route, and so is what a stand-in leaves out.
    if level.rules.estimate.is_some() || substitute.as_ref().is_some_and(|it| it.is_unchecked) {
        return Ok(task.solve_by(substitute, &mut watch)?.map(|solution| solution.answer));
    }
    let least = |task: Task, watch: &mut Watch| {
        // A stand-in may have fewer meters that can break a tie.
        let objective = Objective::new(&task.level.rules);
        task.report(Wanted::Cost, watch, |_, _, cost| Ok((objective.first(cost) as Value, None)))
    };
    task.by_stand_in(substitute, &mut watch, least, |_, report| Some(report))
}

/// The same as [`solve`] from a state that play has reached. The route holds only the moves still to be made,
/// while the answer counts those already made too.
pub fn solve_from(level: &Level, state: &State, options: &Options) -> Result<Report, Box<Failure>> {
    Task { level, from: Some(state), mechanisms: options.mechanisms }.solve(&options.limits)
}

#[derive(Clone, Copy)]
struct Task<'a> {
    level: &'a Level,
    /// Where to begin, if not with `start`.
    from: Option<&'a State>,
    mechanisms: Mechanisms,
}

/// What is reported of a path, and perhaps a warning.
type Traced<S> = Result<(S, Option<Diagnostic>), Setback>;

/// Why a task has no result.
enum Setback {
    Limited(Limit),
    Failed(Box<Failure>),
}

/// A search of the real rules that only looks for a fault stores so many.
const STATES_FOR_A_FAULT: u64 = 1 << 12;

type Reported<S> = Result<Report<S>, Box<Failure>>;

impl<'a> Task<'a> {
    fn solve(self, limits: &Limits) -> Reported<Solution> {
        let mut watch = Watch::new(limits);
        self.solve_by(self.substitute(), &mut watch)
    }

    fn substitute(self) -> Option<Substitute<'a>> {
        self.mechanisms.stand_in.then(|| Substitute::of(self.level, self.from).ok())?
    }

    fn solve_by(self, substitute: Option<Substitute>, watch: &mut Watch) -> Reported<Solution> {
        let clock = watch.clock();
        self.by_stand_in(
            substitute,
            watch,
            |task, watch| task.solve_warily(watch),
            |substitute, report| substitute.restore(self.from, report, clock),
        )
    }

    /// Does some work under the stand-in rules, if they serve. A failure is left for the real level to
    /// meet again, and to tell in its own terms.
    fn by_stand_in<S>(
        self,
        substitute: Option<Substitute>,
        watch: &mut Watch,
        work: impl Fn(Task, &mut Watch) -> Reported<S>,
        restore: impl FnOnce(&Substitute, Report<S>) -> Option<Report<S>>,
    ) -> Reported<S> {
        let Some(substitute) = substitute else { return work(self, watch) };
        let (level, from) = (&substitute.level, substitute.from.as_ref());
        let done = work(Task { level, from, ..self }, watch);
        let Some(report) = done.ok().and_then(|done| restore(&substitute, done)) else {
            return work(self, watch);
        };
        // With no solution, no replay has looked for what it left out.
        if substitute.may_run_out && matches!(report.status, Status::Unsolvable) {
            work(self, &mut watch.under(&watch.limits_within(STATES_FOR_A_FAULT)))?;
        }
        Ok(report)
    }

    fn solve_warily(self, watch: &mut Watch) -> Result<Report, Box<Failure>> {
        let report = self.replayed(watch)?;
        if report.warnings.is_empty() {
            return Ok(report);
        }
        // An estimate that is too high can hide the best solution, so the answer must not rest on it.
        watch.forget_bounds();
        let wary = Self { mechanisms: Mechanisms { estimate: false, ..self.mechanisms }, ..self };
        Ok(Report { warnings: report.warnings, ..wary.replayed(watch)? })
    }

    fn replayed(self, watch: &mut Watch) -> Result<Report, Box<Failure>> {
        let clock = watch.clock();
        self.report(Wanted::Path, watch, |layout, path, cost| {
            let (solution, estimates) = Replay::to_a_win(layout, self.from, (path, cost), clock)?;
            let warning = overestimate(self.level, &estimates, solution.answer);
            Ok((solution, warning.filter(|_| self.mechanisms.estimate)))
        })
    }

    /// `solution` is given a path and its cost.
    fn report<S>(
        self,
        wanted: Wanted,
        watch: &mut Watch,
        solution: impl Fn(&Layout, &[u64], Cost) -> Traced<S>,
    ) -> Result<Report<S>, Box<Failure>> {
        let clock = watch.clock();
        let mut report = match self.search(wanted, watch, |strategy, finding| {
            self.conclude(strategy.layout(), (finding, clock), &solution)
        }) {
            Ok(report) => report?,
            Err(Setback::Failed(failure)) => return Err(failure),
            Err(Setback::Limited(limit)) => Report {
                status: Status::GaveUp { limit, lower_bound: 0 },
                states: 0,
                warnings: Vec::new(),
            },
        };
        if let Status::GaveUp { lower_bound, .. } = &mut report.status {
            *lower_bound = watch.prove(*lower_bound);
        }
        Ok(report)
    }

    /// Hands on the first search that makes no demand on its layout.
    fn search<T>(
        self,
        wanted: Wanted,
        watch: &mut Watch,
        finish: impl Fn(&Strategy, Finding<Trouble>) -> T,
    ) -> Result<T, Setback> {
        self.widening(watch, |opening, demands, watch| {
            match Strategy::search(self.level, opening, demands, (self.mechanisms, wanted), watch)?
            {
                (_, Finding { end: End::Failed { error: Trouble::Cramped(demand), .. }, .. }) => {
                    Err(demand.into())
                }
                (strategy, finding) => Ok(finish(&strategy, finding)),
            }
        })
    }

    /// Makes an attempt again and again, each time meeting the demand of the one before.
    fn widening<T>(
        self,
        watch: &mut Watch,
        mut attempt: impl FnMut(&Opening, &Demands, &mut Watch) -> Result<T, Trouble>,
    ) -> Result<T, Setback> {
        let (level, mut demands) = (self.level, Demands::new(&self.level.rules));
        let opening = self
            .from
            .map_or_else(|| Opening::of(level, watch), |state| Ok(Opening::at(level, state)));
        let attempted = opening.and_then(|opening| {
            loop {
                match attempt(&opening, &demands, watch) {
                    Err(Trouble::Cramped(demand)) => demands.meet(self.level, demand),
                    other => return other,
                }
            }
        });
        attempted.map_err(|trouble| match trouble {
            Trouble::Limited(limit) => Setback::Limited(limit),
            Trouble::Fault(fault) => {
                let mishap = Game::new(level).starts().err();
                let cause = mishap.map_or(Cause::Search, |it| Cause::Turn(it.action));
                let (route, state) = (Vec::new(), level.initial.clone());
                Setback::Failed(Box::new(Failure { fault: *fault, route, state, cause }))
            }
            Trouble::Cramped(_) => unreachable!("the opening has no layout to be cramped by"),
        })
    }

    fn conclude<S>(
        self,
        layout: &Layout,
        (finding, clock): (Finding<Trouble>, Clock),
        solution: impl Fn(&Layout, &[u64], Cost) -> Traced<S>,
    ) -> Result<Report<S>, Box<Failure>> {
        let mut warnings = Vec::new();
        let unless_failed = |setback, lower_bound| match setback {
            Setback::Limited(limit) => Ok(Status::GaveUp { limit, lower_bound }),
            Setback::Failed(failure) => Err(failure),
        };
        let status = match finding.end {
            End::Found { path, cost } => match solution(layout, &path, cost) {
                Ok((solution, warning)) => {
                    warnings.extend(warning);
                    Status::Solved(solution)
                }
                Err(setback) => {
                    unless_failed(setback, Objective::new(&self.level.rules).first(cost))?
                }
            },
            End::Exhausted => Status::Unsolvable,
            End::Limited { limit, lower_bound } => Status::GaveUp { limit, lower_bound },
            End::Failed { path, error: Trouble::Fault(fault) } => {
                unless_failed(Replay::failure(layout, self.from, (&path, *fault), clock), 0)?
            }
            End::Failed { error: Trouble::Limited(limit), .. } => {
                Status::GaveUp { limit, lower_bound: 0 }
            }
            End::Failed { error: Trouble::Cramped(_), .. } => {
                unreachable!("a cramped search is run again")
            }
        };
        Ok(Report { status, states: finding.states, warnings })
    }
}

/// Reports the first point of a solution at which the `estimate` claimed more than was left.
fn overestimate(level: &Level, estimates: &[(Value, Value)], answer: Value) -> Option<Diagnostic> {
    let moves = estimates.iter().position(|(spent, claimed)| *claimed > answer - spent)?;
    let (spent, claimed) = estimates[moves];
    let claimed = describe::value(&level.rules, &level.initial, Scalar::Int, claimed);
    let when = if moves == 0 { "at the start".into() } else { format!("after move {moves}") };
    let label = format!("this gives {claimed} {when}, when only {} more is needed", answer - spent);
    let warning = Diagnostic::warning(
        code::ESTIMATE_TOO_HIGH,
        "the `estimate` is higher than the true remaining cost",
    )
    .label(level.rules.estimate.as_ref()?.code.span, label)
    .label(level.span, "on this level, which was solved again without it")
    .help("lower the estimate or remove it; one that is too high can hide the best solution");
    Some(warning)
}
