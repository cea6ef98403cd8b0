//! What a designer wants to know about a level, worked out on the whole graph of its states.
//!
//! Invariant: a figure is exact or absent. A limit never yields a count of part of the graph.

mod analysis;
mod chart;
mod dot;
mod feature;
mod goal;
mod obstacle;
mod optimal;
mod paths;
mod removal;
#[cfg(test)]
mod tests;

pub use analysis::{Analysis, Solutions, Use, Verdict, Wants};
pub use chart::Chart;
pub use dot::{MAX_DOT_STATES, dot};
pub use feature::{Feature, Usage};
pub use obstacle::{Fact, Obstacles, Reach};
pub use optimal::{Count, Optimal};
pub use paths::{Prospects, Ruin};
pub use removal::{Part, Removals};

use std::time::Instant;

use crate::search::{Limit, Limits, Progress, Watch};
use crate::solve::Failure;
use crate::solve::graph::{Collector, Graph, explore};
use crate::world::Level;

/// Why there are no figures.
#[derive(Debug)]
pub enum Setback {
    /// With the number of states found so far.
    Limited(Limit, u64),
    Failed(Box<Failure>),
}

impl From<Box<Failure>> for Setback {
    fn from(failure: Box<Failure>) -> Self {
        Self::Failed(failure)
    }
}

/// Holds a pass over a finished graph to the time that the walk has left.
struct Pace<'l> {
    watch: Watch<'l>,
    states: u64,
}

impl<'l> Pace<'l> {
    fn new(limits: &'l Limits, began: Instant, states: usize) -> Self {
        Self { watch: Watch::since(limits, began), states: states as u64 }
    }

    /// Call once for each node.
    #[inline]
    fn tick(&mut self) -> Result<(), Setback> {
        let ticked = self.watch.tick(Progress { states: self.states, lower_bound: 0 });
        ticked.map_err(|limit| Setback::Limited(limit, self.states))
    }
}

fn whole_graph<'a, C: Collector>(
    level: &'a Level,
    limits: &Limits,
    new_collector: impl FnMut() -> C,
) -> Result<Graph<'a, C>, Setback> {
    let graph = explore(level, limits, new_collector)?;
    let graph = graph.map_err(|limit| Setback::Limited(limit, 0))?;
    match graph.cut_short {
        Some(limit) => Err(Setback::Limited(limit, graph.node_count() as u64)),
        None => Ok(graph),
    }
}
