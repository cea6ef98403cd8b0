//! The optimal solutions of a level: how many there are, and the first few.
//!
//! Two solutions differ if any choice in them does, also where both lead to the same state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

use num_bigint::BigUint;

use super::Setback;
use super::chart::{Chart, Edge, EdgeId};
use super::paths::{NO_WAY, Tree, UNREACHED, edges_to_go};
use crate::compile::Objective;
use crate::eval::game::Action;
use crate::search::Cost;
use crate::solve::graph::Node;
use crate::solve::{Cause, Failure};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Count {
    Finite(BigUint),
    /// An optimal solution can go round a loop that costs nothing.
    Infinite,
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finite(count) => count.fmt(out),
            Self::Infinite => out.write_str("infinite"),
        }
    }
}

/// The part of a chart that optimal solutions pass through.
pub struct Optimal<'c> {
    pub(super) chart: &'c Chart<'c>,
    costs: Vec<Cost>,
    /// The fewest edges that complete an optimal solution from each node.
    to_go: Vec<u32>,
}

impl<'c> Optimal<'c> {
    /// `None` if the level is unsolvable.
    pub fn of(chart: &'c Chart) -> Result<Option<Self>, Setback> {
        let tree = Tree::of(chart, |edge| Some(chart.cost(edge)))?;
        let Some(goal) = tree.nearest(chart, |node| chart.is_goal(node)) else { return Ok(None) };
        let best = tree.costs[goal as usize];
        // Past such a total, one meter may have carried into another.
        let objective = Objective::new(&chart.level.rules);
        if tree.costs.iter().any(|&cost| cost <= best && !objective.holds(cost)) {
            let (fault, state) = (objective.overflow(), chart.level.initial.clone());
            return Err(Box::new(Failure {
                fault,
                route: Vec::new(),
                state,
                cause: Cause::Search,
            })
            .into());
        }
        let mut optimal = Self { chart, costs: tree.costs, to_go: Vec::new() };
        let is_end = |node| optimal.costs[node as usize] == best && chart.is_goal(node);
        optimal.to_go = edges_to_go(chart, |from, edge| optimal.is_tight(from, edge), is_end)?;
        Ok(Some(optimal))
    }

    fn is_tight(&self, from: Node, edge: Edge) -> bool {
        let (before, after) = (self.costs[from as usize], self.costs[edge.to as usize]);
        after != UNREACHED && before.checked_add(self.chart.cost(edge)) == Some(after)
    }

    /// Whether some optimal solution takes this edge.
    pub(super) fn takes(&self, from: Node, edge: Edge) -> bool {
        self.to_go[edge.to as usize] != NO_WAY && self.is_tight(from, edge)
    }

    fn edges(&self, from: Node) -> impl Iterator<Item = (EdgeId, Edge)> {
        self.chart.edges(from).filter(move |&(_, edge)| self.takes(from, edge))
    }

    /// Sums the paths in topological order, which passes over every node unless there is a loop.
    pub fn count(&self) -> Result<Count, Setback> {
        let (chart, mut pace) = (self.chart, self.chart.pace());
        let mut awaited = vec![0_u32; chart.node_count()];
        for node in chart.nodes() {
            pace.tick()?;
            self.edges(node).for_each(|(_, edge)| awaited[edge.to as usize] += 1);
        }
        let mut paths = vec![BigUint::ZERO; chart.node_count()];
        paths[chart.root() as usize] = 1_u8.into();
        let (mut ready, mut total) = (vec![chart.root()], BigUint::ZERO);
        while let Some(node) = ready.pop() {
            pace.tick()?;
            let here = std::mem::take(&mut paths[node as usize]);
            for (_, Edge { to, .. }) in self.edges(node) {
                paths[to as usize] += &here;
                awaited[to as usize] -= 1;
                ready.extend((awaited[to as usize] == 0).then_some(to));
            }
            if self.to_go[node as usize] == 0 {
                total += here;
            }
        }
        let has_loop = awaited.iter().any(|&edges| edges > 0);
        Ok(if has_loop { Count::Infinite } else { Count::Finite(total) })
    }

    /// Up to this many solutions, those of fewest moves first.
    pub fn first(&self, wanted: usize) -> Result<Vec<Vec<Action>>, Setback> {
        let mut routes = Vec::new();
        // Each partial path is an edge added to an earlier one. The one nearest its end wins a tie,
        // so finding a solution takes time in proportion to its length.
        let mut paths: Vec<(Option<usize>, EdgeId)> = Vec::new();
        let mut open = BinaryHeap::from([Reverse((0, 0, None, 0_u32))]);
        while let Some(Reverse((_, _, path, length))) = open.pop().filter(|_| routes.len() < wanted)
        {
            let node =
                path.map_or(self.chart.root(), |path: usize| self.chart.edge(paths[path].1).to);
            if self.to_go[node as usize] == 0 {
                let back = std::iter::successors(path, |&path| paths[path].0);
                let mut edges: Vec<_> = back.map(|path| paths[path].1).collect();
                edges.reverse();
                routes.push(self.chart.route(&edges)?);
            }
            for (id, edge) in self.edges(node) {
                let to_go = self.to_go[edge.to as usize];
                open.push(Reverse((length + 1 + to_go, to_go, Some(paths.len()), length + 1)));
                paths.push((path, id));
            }
        }
        Ok(routes)
    }
}
