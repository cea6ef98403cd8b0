//! What solving a level gives.

use std::fmt;

use super::{Diagnostic, Limit};
use crate::route::Spelling;
use crate::solve::Status;
use crate::world;

/// The result of [`Level::solve`](super::Level::solve).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What was found.
    pub outcome: Outcome,
    /// How many states the search stored. This may change between versions.
    pub states: u64,
    /// Doubts about the level, such as that it is won before the first move.
    pub warnings: Vec<Diagnostic>,
}

/// How a search ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// No solution is cheaper than this one.
    Solved(Solution),
    /// It is proved that no moves win.
    Unsolvable,
    /// The answer is unknown.
    #[non_exhaustive]
    GaveUp {
        /// What ended the search.
        limit: Limit,
        /// No solution has a smaller answer.
        lower_bound: u64,
    },
}

impl Outcome {
    pub(super) fn of(level: &world::Level, status: Status) -> Self {
        match status {
            Status::Solved(solution) => {
                let spelling = Spelling::of(level, &solution.route);
                let totals = solution.end.meters.iter().copied();
                Self::Solved(Solution {
                    answer: solution.answer,
                    meters: level.rules.meters.iter().cloned().zip(totals).collect(),
                    text: spelling.plain(),
                    start: spelling.start,
                    moves: spelling.labels,
                })
            }
            Status::Unsolvable => Self::Unsolvable,
            Status::GaveUp { limit, lower_bound } => {
                Self::GaveUp { limit: Limit::of(limit), lower_bound }
            }
        }
    }
}

/// A cheapest way to win.
///
/// It displays as text that `gridwise replay --moves` takes, such as `RDDR` or `turn(left) ride`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    answer: i64,
    meters: Vec<(String, i64)>,
    start: Option<String>,
    moves: Vec<String>,
    text: String,
}

impl Solution {
    /// The total of the first minimised meter.
    pub fn answer(&self) -> i64 {
        self.answer
    }

    /// The name and total of each meter: `time`, `moves`, then those that the puzzle declares.
    pub fn meters(&self) -> impl Iterator<Item = (&str, i64)> {
        self.meters.iter().map(|(name, total)| (name.as_str(), *total))
    }

    /// What is chosen before the first move, such as `start(left)`, if `start` has a `choose`.
    pub fn start(&self) -> Option<&str> {
        self.start.as_deref()
    }

    /// Each move with its choices, such as `walk(up)`.
    pub fn moves(&self) -> &[String] {
        &self.moves
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
