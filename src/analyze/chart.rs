//! The graph of a level in two flat arrays, and the way back from its edges to moves.
//!
//! Every way to start is an edge from one root, so a solution is a path from the root to a goal.

use std::ops::Range;
use std::time::Instant;

use foldhash::{HashMap, HashSet};

use super::feature::{Feature, features_of};
use super::{Pace, Setback, whole_graph};
use crate::compile::Objective;
use crate::eval::Outcome;
use crate::eval::game::{Action, Attempt, Game, Mishap, Turn};
use crate::search::{Cost, Limits};
use crate::solve::Failure;
use crate::solve::graph::{self, Collector, Graph, Node};
use crate::world::{Level, State};

/// What the analyses hold for each state and each edge, beyond the graph itself.
const WORKING_BYTES_PER_STATE: usize = 64;
const WORKING_BYTES_PER_EDGE: usize = 8;

/// An index into the chart's edges.
pub type EdgeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Node,
    /// An index into [`Chart::effects`].
    pub effect: u32,
}

/// What a turn costs and uses. Most edges share theirs with many others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effect {
    pub cost: Cost,
    /// In ascending order.
    pub features: Vec<Feature>,
}

#[derive(Default)]
struct Edges {
    /// Where each node's edges begin. They end where the next node's do.
    firsts: Vec<EdgeId>,
    edges: Vec<Edge>,
    effects: Vec<Effect>,
    numbers: HashMap<Effect, u32>,
    scratch: Effect,
    highest: Node,
}

/// Stands for the node of all lost games until the nodes are counted.
const LOST: Node = Node::MAX;

impl Edges {
    /// Adds an edge with the effect in `scratch`.
    fn push(&mut self, from: Node, to: Node) {
        let effect = self.numbers.get(&self.scratch).copied().unwrap_or_else(|| {
            self.numbers.insert(self.scratch.clone(), self.effects.len() as u32);
            self.effects.push(self.scratch.clone());
            self.effects.len() as u32 - 1
        });
        self.firsts.resize(from as usize + 1, self.edges.len());
        self.edges.push(Edge { to, effect });
    }
}

impl Collector for Edges {
    fn edge(&mut self, edge: graph::Edge) {
        // Starts are added later, with their happenings.
        let Some(from) = edge.from else { return };
        self.scratch.cost = edge.cost;
        features_of(edge.rule, edge.happenings(), &mut self.scratch.features);
        self.highest = self.highest.max(edge.to.unwrap_or(0));
        self.push(from, edge.to.unwrap_or(LOST));
    }

    fn bytes(&self) -> usize {
        self.edges.capacity() * size_of::<Edge>()
            + self.edges.len() * WORKING_BYTES_PER_EDGE
            + self.highest as usize * WORKING_BYTES_PER_STATE
            + self.effects.len() * 512
    }
}

/// Its nodes are the level's states, then [`Chart::root`], [`Chart::lost`] and one goal for the
/// starts that have already won.
pub struct Chart<'a> {
    pub level: &'a Level,
    graph: Graph<'a, Edges>,
    /// How many states a start can win in, that no move can.
    won_starts: usize,
    /// These hold for the walk and all that is worked out from it, together.
    limits: Limits,
    began: Instant,
}

impl<'a> Chart<'a> {
    pub fn of(level: &'a Level, limits: &Limits) -> Result<Self, Setback> {
        let began = Instant::now();
        let graph = whole_graph(level, limits, Edges::default)?;
        let mut chart = Self { level, graph, won_starts: 0, limits: limits.clone(), began };
        let starts = Game::new(level).starts().map_err(|mishap| at_start(level, *mishap))?;
        let (root, lost, nodes) = (chart.root(), chart.lost(), chart.node_count());
        let mut won = HashSet::default();
        for turn in starts.into_iter().filter_map(Attempt::legal) {
            let (to, effect) = (chart.node_after(&turn), chart.effect_of(&level.initial, &turn));
            chart.graph.collector.scratch = effect;
            chart.graph.collector.push(root, to);
            if turn.outcome == Outcome::Won
                && chart.graph.node_of(&turn.state, Outcome::Won).is_none()
            {
                won.insert(turn.state);
            }
        }
        chart.won_starts = won.len();
        let Edges { firsts, edges, .. } = &mut chart.graph.collector;
        edges.iter_mut().filter(|edge| edge.to == LOST).for_each(|edge| edge.to = lost);
        firsts.resize(nodes + 1, edges.len());
        Ok(chart)
    }

    /// The states that play can reach: those that are won, but not those that are lost.
    pub fn state_count(&self) -> usize {
        self.graph.node_count() + self.won_starts
    }

    pub(super) fn pace(&self) -> Pace<'_> {
        Pace::new(&self.limits, self.began, self.graph.node_count())
    }

    pub(super) fn node_count(&self) -> usize {
        self.graph.node_count() + 3
    }

    pub(super) fn nodes(&self) -> Range<Node> {
        0..self.node_count() as Node
    }

    pub(super) fn root(&self) -> Node {
        self.graph.node_count() as Node
    }

    pub(super) fn lost(&self) -> Node {
        self.root() + 1
    }

    fn won_at_start(&self) -> Node {
        self.root() + 2
    }

    pub(super) fn is_goal(&self, node: Node) -> bool {
        if node < self.root() { self.graph.is_won(node) } else { node == self.won_at_start() }
    }

    /// Of a node below the root. Its meters behave like the true totals, but may differ from them.
    pub(super) fn state(&self, node: Node) -> State {
        self.graph.state(node)
    }

    #[inline]
    pub(super) fn edges(&self, from: Node) -> impl Iterator<Item = (EdgeId, Edge)> {
        let Edges { firsts, edges, .. } = &self.graph.collector;
        (firsts[from as usize]..firsts[from as usize + 1]).map(|id| (id, edges[id]))
    }

    pub(super) fn edge(&self, id: EdgeId) -> Edge {
        self.graph.collector.edges[id]
    }

    /// The node that an edge leaves.
    pub(super) fn tail(&self, id: EdgeId) -> Node {
        self.graph.collector.firsts.partition_point(|&first| first <= id) as Node - 1
    }

    pub(super) fn effects(&self) -> &[Effect] {
        &self.graph.collector.effects
    }

    #[inline]
    pub(super) fn cost(&self, edge: Edge) -> Cost {
        self.effects()[edge.effect as usize].cost
    }

    /// The edge that a turn takes.
    pub(super) fn edge_of(&self, before: &State, turn: &Turn) -> Edge {
        Edge {
            to: self.node_after(turn),
            effect: self.graph.collector.numbers[&self.effect_of(before, turn)],
        }
    }

    fn node_after(&self, turn: &Turn) -> Node {
        match turn.outcome {
            Outcome::Lost => self.lost(),
            Outcome::Won if turn.action.rule.is_none() => self.won_at_start(),
            outcome => self.graph.node_of(&turn.state, outcome).expect("the graph is whole"),
        }
    }

    fn effect_of(&self, before: &State, turn: &Turn) -> Effect {
        let cost = Objective::new(&self.level.rules).between(&before.meters, &turn.state.meters);
        let mut features = Vec::new();
        features_of(turn.action.rule, turn.happenings.iter().copied(), &mut features);
        Effect { cost, features }
    }

    /// The actions along a path from the root, found by playing it.
    pub(super) fn route(&self, path: &[EdgeId]) -> Result<Vec<Action>, Setback> {
        let (mut game, mut pace) = (Game::new(self.level), self.pace());
        let (mut route, mut state) = (Vec::new(), self.level.initial.clone());
        for &id in path {
            pace.tick()?;
            let attempts = if route.is_empty() { game.starts() } else { game.attempts(&state) };
            let attempts = match attempts {
                Ok(attempts) => attempts,
                Err(mishap) => return Err(Failure::of(*mishap, route, state).into()),
            };
            // Edges that are alike stand for different actions, so the nth such edge is the nth such turn.
            let edge = self.edge(id);
            let rank = self
                .edges(self.tail(id))
                .filter(|&(other, twin)| other < id && twin == edge)
                .count();
            let is_alike = |turn: &Turn| self.edge_of(&state, turn) == edge;
            let mut turns = attempts.into_iter().filter_map(Attempt::legal).filter(is_alike);
            let turn = turns.nth(rank).expect("every edge was made by a turn");
            route.push(turn.action);
            state = turn.state;
        }
        Ok(route)
    }
}

fn at_start(level: &Level, mishap: Mishap) -> Box<Failure> {
    Failure::of(mishap, Vec::new(), level.initial.clone())
}
