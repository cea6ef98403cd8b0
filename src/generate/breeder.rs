//! Makes candidates, solves them, and climbs towards long solutions.
//!
//! Effort is counted in states and cells, never in time, so that a seed decides the result.

use fastrand::Rng;

use super::block::Block;
use super::family::Family;
use super::input::InputWriter;
use super::sketch::Sketch;
use super::vary::Varier;
use crate::rules::Value;
use crate::search::Limit;
use crate::solve::{self, Options, Solution, Status};
use crate::world::{Board, Level};

/// What an attempt costs besides its states, for each cell and in all.
const EFFORT_PER_CELL: u64 = 4;
const EFFORT_PER_ATTEMPT: u64 = 200;
/// No part of an attempt counts for more, so that even huge boards get a fair number of attempts.
const MAX_EFFORT_AT_ONCE: u64 = 100_000;
/// A candidate that needs more states than both of these is passed over, unless a limit is given.
const USUAL_MAX_STATES: u64 = 200_000;
const USUAL_STATES_PER_CELL: u64 = 64;
/// A climb starts from the best of this many new levels.
pub const WARM_UP: u64 = 24;
/// A climb that has not improved for so many attempts starts again.
const PATIENCE: u64 = 3000;

/// A generated level, solved or proved unsolvable.
#[derive(Clone)]
pub struct Specimen {
    pub sketch: Sketch,
    pub level: Level,
    /// Its case in the `input` format, if the breeder has a writer.
    pub input: String,
    pub solution: Option<Solution>,
}

impl Specimen {
    pub fn answer(&self) -> Option<Value> {
        self.solution.as_ref().map(|solution| solution.answer)
    }
}

/// What became of the attempts so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub attempts: u64,
    pub effort: u64,
    /// Candidates that were solved or proved unsolvable.
    pub answered: u64,
    /// Candidates whose search reached a limit.
    pub too_hard: u64,
    /// Candidates on which a rule failed.
    pub faulty: u64,
    pub is_interrupted: bool,
}

pub struct Breeder<'a> {
    pub varier: Varier<'a>,
    /// If there is one, only what it can write is bred.
    pub writer: Option<&'a InputWriter<'a>>,
    pub tally: Tally,
    /// Rows and columns, if they are asked for.
    size: Option<(usize, usize)>,
    options: Options,
}

impl<'a> Breeder<'a> {
    pub fn new(
        family: &'a Family<'a>,
        writer: Option<&'a InputWriter<'a>>,
        seed: u64,
        size: Option<(usize, usize)>,
        mut options: Options,
    ) -> Self {
        let largest = family.seeds.iter().map(|seed| seed.board().cell_count()).max().unwrap_or(0);
        let cells = size.map_or(largest, |(rows, cols)| rows * cols) as u64;
        options
            .limits
            .max_states
            .get_or_insert(USUAL_MAX_STATES.max(USUAL_STATES_PER_CELL * cells));
        Self {
            varier: Varier { family, rng: Rng::with_seed(seed) },
            writer,
            tally: Tally::default(),
            size,
            options,
        }
    }

    pub fn family(&self) -> &'a Family<'a> {
        self.varier.family
    }

    /// `None` if the sketch is no valid level, or its answer is unknown.
    pub fn assess(&mut self, mut sketch: Sketch) -> Option<Specimen> {
        let Family { loader, rules, added, .. } = self.family();
        sketch.tidy_sets(rules);
        self.spend(EFFORT_PER_CELL * sketch.board().cell_count() as u64);
        let (input, level) = match self.writer {
            Some(writer) => writer.case(&sketch)?,
            None => (String::new(), Block::of(rules, &sketch, *added)?.level(loader)?),
        };
        let Ok(report) = solve::solve(&level, &self.options) else {
            self.tally.faulty += 1;
            return None;
        };
        self.spend(report.states);
        let solution = match report.status {
            Status::Solved(solution) => Some(solution),
            Status::Unsolvable => None,
            Status::GaveUp { limit, .. } => {
                self.tally.too_hard += 1;
                self.tally.is_interrupted |= limit == Limit::Interrupted;
                return None;
            }
        };
        self.tally.answered += 1;
        Some(Specimen { sketch, level, input, solution })
    }

    fn spend(&mut self, effort: u64) {
        self.tally.effort += effort.min(MAX_EFFORT_AT_ONCE);
    }

    fn count_attempt(&mut self) {
        self.tally.attempts += 1;
        self.tally.effort += EFFORT_PER_ATTEMPT;
        self.tally.is_interrupted |=
            self.options.limits.interrupt.load(std::sync::atomic::Ordering::Relaxed);
    }

    pub fn has_right_size(&self, sketch: &Sketch) -> bool {
        self.size.is_none_or(|size| size == (sketch.board().rows, sketch.board().cols))
    }

    /// One attempt at a new level. `scale` is as for [`Varier::size`].
    pub fn fresh(&mut self, scale: f64) -> Option<Specimen> {
        let Family { seeds, frame, .. } = self.family();
        let mut seeds: Vec<_> = seeds.iter().collect();
        if frame.is_crowded && seeds.iter().any(|seed| self.has_right_size(seed)) {
            seeds.retain(|seed| self.has_right_size(seed));
        }
        let seed = seeds[self.varier.below(seeds.len())];
        // Where hardly any random layout can be won, a seed's close relatives still can.
        if scale >= 1.0 && self.varier.below(8) == 0 && self.has_right_size(seed) {
            return self.neighbour(seed);
        }
        self.count_attempt();
        let board = match self.size {
            Some((rows, cols)) => Board { rows, cols, ..seed.board() },
            None if frame.is_crowded => seed.board(),
            None => self.varier.size(scale)?,
        };
        self.spend(board.cell_count() as u64);
        let sketch = self.varier.fresh(seed, board)?;
        self.assess(sketch)
    }

    /// One attempt at a level that is a small edit away.
    pub fn neighbour(&mut self, sketch: &Sketch) -> Option<Specimen> {
        self.count_attempt();
        let sketch = self.varier.neighbour(sketch)?;
        self.assess(sketch)
    }
}

/// A random walk that prefers longer solutions.
#[derive(Default)]
pub struct Climb {
    /// Solvable, like `current`.
    pub best: Option<Specimen>,
    current: Option<Specimen>,
    /// Attempts since the walk began or began again, and since it last rose.
    age: u64,
    stale: u64,
}

impl Climb {
    /// Makes one attempt. `is_eligible` says whether a level may count as the best.
    pub fn step(
        &mut self,
        breeder: &mut Breeder,
        scale: f64,
        is_eligible: impl Fn(&Specimen) -> bool,
    ) {
        if self.stale > PATIENCE {
            *self = Self { best: self.best.take(), ..Self::default() };
        }
        (self.age, self.stale) = (self.age + 1, self.stale + 1);
        let parent = self.current.as_ref().filter(|_| self.age > WARM_UP);
        let found = match parent {
            Some(parent) => breeder.neighbour(&parent.sketch),
            None => breeder.fresh(scale),
        };
        let Some((answer, found)) = found.and_then(|found| Some((found.answer()?, found))) else {
            return;
        };
        if Some(answer) > self.best.as_ref().and_then(Specimen::answer) && is_eligible(&found) {
            self.best = Some(found.clone());
        }
        let height = self.current.as_ref().and_then(Specimen::answer);
        if Some(answer) > height {
            self.stale = 0;
        }
        // A rare step down gets the walk off a low peak.
        if Some(answer) >= height || Some(answer + 1) >= height && breeder.varier.below(40) == 0 {
            self.current = Some(found);
        }
    }
}
