//! Walks the whole graph of a level's states, with nothing pruned and no deadline left out.

use super::route::Replay;
use super::{Failure, Setback, Task};
use crate::compile::{Direct, Layout, Mechanisms, Trouble};
use crate::eval::{Change, Happening, Outcome};
use crate::rules::MoveId;
use crate::search::{Cost, Limit, Limits, Lookup, Progress, Store, Watch};
use crate::world::{Level, State};

/// States are numbered from 0 as they are found. Pieces that are alike count as exchangeable.
pub type Node = u32;

/// One legal turn, or one way for `start` to go that does not end the game.
pub struct Edge<'t> {
    /// `None` for a start. Edges come in order of `from`.
    pub from: Option<Node>,
    pub rule: Option<MoveId>,
    /// `None` if the turn loses. A won state has no edges of its own.
    pub to: Option<Node>,
    pub outcome: Outcome,
    /// The minimised meters as one number, which adds and compares as they do.
    pub cost: Cost,
    /// The state after the turn. Its meters are not true totals.
    pub state: &'t State,
    trail: &'t [Change],
}

impl Edge<'_> {
    /// None for a start.
    pub fn happenings(&self) -> impl Iterator<Item = Happening> {
        self.trail.iter().filter_map(Change::happening)
    }
}

/// Keeps what it wants of a graph.
pub trait Collector {
    fn edge(&mut self, edge: Edge);

    /// The memory that it holds, which counts towards the limit.
    fn bytes(&self) -> usize;
}

pub struct Graph<'a, C> {
    pub collector: C,
    /// The limit that cut the walk short, if one did.
    pub cut_short: Option<Limit>,
    layout: Layout<'a>,
    /// Each state is followed by a word that says whether it is won.
    store: Store<0>,
}

impl<C> Graph<'_, C> {
    pub fn node_count(&self) -> usize {
        self.store.len()
    }

    pub fn is_won(&self, node: Node) -> bool {
        self.store.state(node)[self.layout.words()] == 1
    }

    /// Its meters are not true totals, and pieces that are alike may have changed places.
    pub fn state(&self, node: Node) -> State {
        let mut state = self.layout.template.clone();
        self.layout.unpack(self.store.state(node), &mut state);
        state
    }

    /// The node of a state reached by playing the level, as through `eval::game`.
    pub fn node_of(&self, state: &State, outcome: Outcome) -> Option<Node> {
        let mut key = vec![0; self.layout.words() + 1];
        self.layout.pack_after(&[], state, &mut key).ok()?;
        key[self.layout.words()] = (outcome == Outcome::Won).into();
        match self.store.find(&key) {
            Lookup::Known(node) if outcome != Outcome::Lost => Some(node),
            _ => None,
        }
    }
}

/// The walk may begin several times, each with a new collector. The inner error is a limit reached
/// before it could begin.
pub fn explore<'a, C: Collector>(
    level: &'a Level,
    limits: &Limits,
    mut new_collector: impl FnMut() -> C,
) -> Result<Result<Graph<'a, C>, Limit>, Box<Failure>> {
    let task = Task { level, from: None, mechanisms: Mechanisms::NONE };
    let walked = task.widening(&mut Watch::new(limits), |opening, demands, watch| {
        let layout = Layout::new(level, opening, demands)?;
        let starts = layout.pack_opening(opening)?;
        let clock = watch.clock();
        let mut walk = Walk {
            store: Store::numbered(64 * (layout.words() + 1)),
            collector: new_collector(),
            watch,
        };
        walk.store.reserve(0, 0, 0, walk.watch)?;
        for (packed, (state, cost)) in starts.words().chunks(layout.words()).zip(&opening.starts) {
            let edge = Edge {
                from: None,
                rule: None,
                to: None,
                outcome: Outcome::Playing,
                cost: *cost,
                state,
                trail: &[],
            };
            walk.add(edge, &[packed, &[0]].concat())?;
        }
        let cut_short = match walk.run(&layout) {
            Ok(()) => None,
            Err((_, Trouble::Limited(limit))) => Some(limit),
            Err((node, Trouble::Fault(fault))) => {
                let path = walk.store.path_to(Some(node));
                let path: Vec<u64> = path
                    .chunks(layout.words() + 1)
                    .flat_map(|key| &key[..layout.words()])
                    .copied()
                    .collect();
                return Ok(Err(Replay::failure(&layout, None, (&path, *fault), clock)));
            }
            Err((_, cramped)) => return Err(cramped),
        };
        Ok(Ok(Graph { collector: walk.collector, cut_short, store: walk.store, layout }))
    });
    match walked.flatten() {
        Ok(graph) => Ok(Ok(graph)),
        Err(Setback::Limited(limit)) => Ok(Err(limit)),
        Err(Setback::Failed(failure)) => Err(failure),
    }
}

struct Walk<'w, 'l, C> {
    store: Store<0>,
    collector: C,
    watch: &'w mut Watch<'l>,
}

impl<C: Collector> Walk<'_, '_, C> {
    fn run(&mut self, layout: &Layout) -> Result<(), (Node, Trouble)> {
        let (mut direct, words) = (Direct::<true>::new(layout, Mechanisms::NONE), layout.words());
        let (mut before, mut after) = (vec![0; words + 1], vec![0; words + 1]);
        let mut node = 0;
        while (node as usize) < self.store.len() {
            before.copy_from_slice(self.store.state(node));
            let ticked =
                self.watch.tick(Progress { states: self.store.len() as u64, lower_bound: 0 });
            ticked.map_err(|limit| (node, limit.into()))?;
            if before[words] == 0 {
                let expanded = direct.for_each_turn(&before[..words], 0, |turn| {
                    after.copy_from_slice(&before);
                    after[words] = (turn.outcome == Outcome::Won).into();
                    if turn.outcome != Outcome::Lost {
                        layout.repack(turn.trail, turn.state, &mut after)?;
                    }
                    let (outcome, cost, state, trail) =
                        (turn.outcome, turn.cost, turn.state, turn.trail);
                    self.add(
                        Edge {
                            from: Some(node),
                            rule: Some(turn.rule),
                            to: None,
                            outcome,
                            cost,
                            state,
                            trail,
                        },
                        &after,
                    )
                });
                expanded.map_err(|trouble| (node, trouble))?;
            }
            node += 1;
        }
        Ok(())
    }

    fn add(&mut self, mut edge: Edge, key: &[u64]) -> Result<(), Trouble> {
        self.store.reserve(1, self.collector.bytes(), 0, self.watch)?;
        edge.to = (edge.outcome != Outcome::Lost).then(|| match self.store.find(key) {
            Lookup::Known(node) => node,
            Lookup::New(vacancy) => self.store.insert(vacancy, key, edge.from),
        });
        self.collector.edge(edge);
        Ok(())
    }
}
