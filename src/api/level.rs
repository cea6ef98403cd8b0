//! One level, ready to be solved.

use std::fmt;
use std::sync::Arc;

use super::{Diagnostic, Error, Limits, Outcome, Report, with_stack};
use crate::diagnostic::Sources;
use crate::draw::notes;
use crate::level::Loader;
use crate::solve::{self, Options};
use crate::world;

/// A board and its pieces under a puzzle's rules. It may outlive its [`Puzzle`](super::Puzzle).
#[derive(Clone)]
pub struct Level {
    level: world::Level,
    loader: Arc<Loader>,
    /// The puzzle's files, and the input that the level was read from.
    sources: Sources,
}

impl Level {
    pub(super) fn new(level: world::Level, loader: Arc<Loader>, sources: Sources) -> Self {
        Self { level, loader, sources }
    }

    /// Its place in its file or input, from 1.
    pub fn number(&self) -> usize {
        self.level.number
    }

    /// The name that its `level` block or its collection gives it.
    pub fn name(&self) -> Option<&str> {
        self.level.name.as_deref()
    }

    /// Finds a cheapest solution, proves that there is none, or reaches a limit. It works on the
    /// calling thread.
    ///
    /// # Errors
    ///
    /// When a rule fails while running, as by dividing by zero. The error's text shows the moves
    /// that lead there.
    pub fn solve(&self, limits: &Limits) -> Result<Report, Error> {
        let options = Options { limits: limits.for_search(), ..Options::default() };
        with_stack(|| {
            let report = solve::solve(&self.level, &options).map_err(|failure| {
                Error::new(vec![notes::failure(&self.level, *failure)], &self.sources)
            })?;
            let warnings = [self.loader.warnings(&self.level), report.warnings].concat();
            Ok(Report {
                outcome: Outcome::of(&self.level, report.status),
                states: report.states,
                warnings: Diagnostic::all(warnings, &self.sources),
            })
        })
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Level")
            .field("number", &self.number())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
