//! Cheapest paths through a chart, and the states from which the level can still be won.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::Setback;
use super::chart::{Chart, Edge, EdgeId};
use crate::eval::game::Action;
use crate::search::Cost;
use crate::solve::graph::Node;

pub const UNREACHED: Cost = Cost::MAX;
pub const NO_WAY: u32 = u32::MAX;

/// The cheapest paths from the root.
pub struct Tree {
    pub costs: Vec<Cost>,
    arrivals: Vec<EdgeId>,
}

impl Tree {
    /// Dijkstra's search, over the edges that have a weight.
    pub fn of(chart: &Chart, weight: impl Fn(Edge) -> Option<Cost>) -> Result<Self, Setback> {
        let (nodes, mut pace) = (chart.node_count(), chart.pace());
        let mut tree = Self { costs: vec![UNREACHED; nodes], arrivals: vec![0; nodes] };
        tree.costs[chart.root() as usize] = 0;
        let mut open = BinaryHeap::from([Reverse((0, chart.root()))]);
        while let Some(Reverse((cost, node))) = open.pop() {
            pace.tick()?;
            if cost > tree.costs[node as usize] {
                continue;
            }
            for (id, edge) in chart.edges(node) {
                let total = weight(edge).map_or(UNREACHED, |weight| weight.saturating_add(cost));
                if total < tree.costs[edge.to as usize] {
                    (tree.costs[edge.to as usize], tree.arrivals[edge.to as usize]) = (total, id);
                    open.push(Reverse((total, edge.to)));
                }
            }
        }
        Ok(tree)
    }

    /// The cheapest of some nodes that can be reached.
    pub fn nearest(&self, chart: &Chart, is_sought: impl Fn(Node) -> bool) -> Option<Node> {
        let reached = chart.nodes().filter(|&node| self.costs[node as usize] != UNREACHED);
        reached.filter(|&node| is_sought(node)).min_by_key(|&node| self.costs[node as usize])
    }

    /// The route to that node.
    pub fn route(
        &self,
        chart: &Chart,
        is_sought: impl Fn(Node) -> bool,
    ) -> Result<Option<Vec<Action>>, Setback> {
        let Some(mut node) = self.nearest(chart, is_sought) else { return Ok(None) };
        let mut path = Vec::new();
        while node != chart.root() {
            path.push(self.arrivals[node as usize]);
            node = chart.tail(self.arrivals[node as usize]);
        }
        path.reverse();
        chart.route(&path).map(Some)
    }
}

/// For each node, the fewest edges from it to a target, or [`NO_WAY`].
pub fn edges_to_go(
    chart: &Chart,
    admits: impl Fn(Node, Edge) -> bool,
    is_target: impl Fn(Node) -> bool,
) -> Result<Vec<u32>, Setback> {
    let mut pace = chart.pace();
    let mut each_edge = |visit: &mut dyn FnMut(Node, usize)| {
        chart.nodes().try_for_each(|from| {
            chart
                .edges(from)
                .filter(|&(_, edge)| admits(from, edge))
                .for_each(|(_, edge)| visit(from, edge.to as usize));
            pace.tick()
        })
    };
    // A counting sort of the edges by where they lead.
    let mut firsts = vec![0; chart.node_count() + 1];
    each_edge(&mut |_, to| firsts[to] += 1)?;
    (1..firsts.len()).for_each(|node| firsts[node] += firsts[node - 1]);
    let mut sources = vec![0; firsts[chart.node_count()]];
    each_edge(&mut |from, to| {
        firsts[to] -= 1;
        sources[firsts[to]] = from;
    })?;

    let mut to_go = vec![NO_WAY; chart.node_count()];
    let mut queue: VecDeque<_> =
        chart.nodes().filter(|&node| is_target(node)).map(|node| node as usize).collect();
    queue.iter().for_each(|&node| to_go[node] = 0);
    while let Some(node) = queue.pop_front() {
        pace.tick()?;
        for &source in &sources[firsts[node]..firsts[node + 1]] {
            if to_go[source as usize] == NO_WAY {
                to_go[source as usize] = to_go[node] + 1;
                queue.push_back(source as usize);
            }
        }
    }
    Ok(to_go)
}

/// Which states can still be won.
pub struct Prospects<'c> {
    pub(super) chart: &'c Chart<'c>,
    to_go: Vec<u32>,
}

/// The routes of fewest moves that spoil a level.
pub struct Ruin {
    /// To a state that is still being played, but cannot be won.
    pub stuck: Option<Vec<Action>>,
    /// To a lost game.
    pub lost: Option<Vec<Action>>,
}

impl<'c> Prospects<'c> {
    pub fn of(chart: &'c Chart) -> Result<Self, Setback> {
        Ok(Self { chart, to_go: edges_to_go(chart, |_, _| true, |node| chart.is_goal(node))? })
    }

    pub(super) fn can_win(&self, node: Node) -> bool {
        self.to_go[node as usize] != NO_WAY
    }

    fn is_dead(&self, node: Node) -> bool {
        node < self.chart.root() && !self.can_win(node)
    }

    pub fn dead_states(&self) -> usize {
        self.chart.nodes().filter(|&node| self.is_dead(node)).count()
    }

    pub fn ruin(&self) -> Result<Ruin, Setback> {
        let chart = self.chart;
        let tree = Tree::of(chart, |_| Some(1))?;
        Ok(Ruin {
            stuck: tree.route(chart, |node| self.is_dead(node))?,
            lost: tree.route(chart, |node| node == chart.lost())?,
        })
    }
}
