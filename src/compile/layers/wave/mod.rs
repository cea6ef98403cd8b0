//! Advances the wave layer by layer.
//!
//! Moves of the least cost lead straight into the next layer, and the others are delayed. That cost
//! is 1 or, where some total may come between two that differ by 1, it is 0. A move may yet
//! turn out to be free, so nothing is concluded of a layer until the one before is all expanded.
//! Where it is 0, the costly edges are followed only once all the layers of a total are made.

mod delays;
mod exceptions;
mod ledger;
mod lessons;
mod paths;
mod thrift;
mod verdicts;

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::compile::bytecode::Routines;
use crate::compile::layers::boards::{BoardId, Boards};
use crate::compile::layers::grid::{Grid, Spill, Spot};
use crate::compile::layers::landing::Landing;
use crate::compile::layers::surroundings::{Gambit, Learner, Sighting, Walker, Words};
use crate::compile::layers::{Plan, screen};
use crate::compile::{Demand, Direct, Layout, Mechanisms, Trouble};
use crate::rules::Point;
use crate::search::{Cost, End, Finding, Reserves, Successors, Wanted, Watch, ones, sift};
use delays::Delays;
use exceptions::Exceptions;
use ledger::{Account, Ledger};
use verdicts::Verdicts;

/// A context's number, and a cell.
type Node = (usize, Spot);

/// A state, with the layer that holds it.
#[derive(Clone, Copy)]
struct Visit {
    node: Node,
    depth: usize,
}

/// One move from one state, each with a narrow number for its context.
#[derive(Clone, Copy)]
struct Link {
    from: (u32, Spot),
    to: (u32, Spot),
    /// That of the layer that it is made from.
    depth: u32,
}

/// States of one total cost. Where moves cost nothing, several layers have the same.
struct Layer {
    cost: Cost,
    first_front: u32,
    first_link: u32,
}

struct Context {
    /// The packed state with the piece's place left 0.
    words: Words,
    /// In the middle of a turn, the number of the [stage](crate::compile::layers::stages) that is due.
    stage: Option<usize>,
    /// How many of its plays have told one cell from all the others.
    futile_plays: u32,
    seen: Vec<u64>,
    /// `None` with no ledger, or in the middle of a turn.
    account: Option<Account>,
    landing: Landing,
    /// `None` until the context is first expanded.
    gambits: Option<Vec<(Gambit, BoardId)>>,
    /// The cells at which every gambit is known.
    known: BoardId,
    /// Whether its latest front has any other cell.
    has_unknown: bool,
    edges: Vec<Edge>,
    /// The cells at which the game is known to go on, and to be lost.
    safe: BoardId,
    lost: BoardId,
    /// The cells at which the edges, and the verdicts, may be wrong.
    odd_moves: Exceptions,
    odd_verdicts: Exceptions,
}

struct Edge {
    by: Point,
    to: usize,
    cost: Cost,
    from: BoardId,
    spills: SmallVec<[Spill; 4]>,
    /// Its place among the four neighbours, if it goes to one at the least cost.
    neighbour: Option<usize>,
}

/// The states of one context in one layer, as a range of the wave's blocks.
#[derive(Clone)]
struct Front {
    context: usize,
    blocks: Range<usize>,
}

/// Why the wave stops early.
enum Halt {
    /// A move from this state wins, at the cost of the layer being made.
    WinsFrom(Visit),
    /// This state of the layer being made is won.
    Won(Node),
    /// Expanding the state, or judging one of the layer being made, went wrong.
    Expanding(Node, Trouble),
    Judging(Node, Trouble),
}

struct Wave<'a> {
    layout: &'a Layout<'a>,
    walker: Walker,
    grid: Grid,
    boards: Boards<'a>,
    learner: Learner<'a>,
    direct: Direct<'a>,
    routines: Routines<'a>,
    /// Room for what those list.
    successors: Successors,
    verdicts: Verdicts<'a>,
    contexts: Vec<Context>,
    numbers: HashMap<(Words, Option<usize>), usize>,
    /// The cells at which the game goes on in any context.
    always_safe: Vec<u64>,
    /// The contexts that have arrivals.
    arriving: Vec<usize>,
    /// The cost of the moves that are not delayed.
    least_cost: Cost,
    /// The last is the one being made.
    layers: Vec<Layer>,
    fronts: Vec<Front>,
    blocks: Vec<(u32, u64)>,
    /// The moves to the states that were first reached by no edge.
    links: Vec<Link>,
    /// What edges cost, without repeats.
    costs: Vec<Cost>,
    delays: Delays,
    states: u64,
    has_exceptions: bool,
    /// How often the evaluator has played a gambit, and the most gambits that a context has.
    plays: u64,
    most_gambits: usize,
    /// How many of those plays told one cell from all the others.
    futile_plays: u64,
    /// Those of them that `after move` is to blame for.
    futile_replies: u64,
    /// The surroundings that too few cells have. Their boards may be dropped, and need not be made again.
    rare_sights: HashSet<Vec<(Point, Sighting)>>,
    has_tables: bool,
    /// With the amounts that contexts have of it.
    reserves: (Reserves, HashSet<u64>),
    ledger: Option<Ledger>,
}

/// Searches a layout to which layers apply. Where they do not pay, it demands another mechanism.
pub fn flood(
    layout: &Layout,
    plan: Plan,
    mechanisms: Mechanisms,
    starts: &Successors,
    wanted: Wanted,
    watch: &mut Watch,
) -> Finding<Trouble> {
    let direct = Direct::new(layout, mechanisms);
    let goal_cells = screen::only_goal_cells(&direct, plan.walker);
    let is_screened = mechanisms.bytecode && goal_cells.is_none();
    let screen = is_screened.then(|| screen::of(&direct, plan.walker)).flatten();
    let mut wave =
        Wave::new(direct, plan, (Verdicts::new(screen.as_deref()), goal_cells), mechanisms);
    let end = wave.run(starts, watch).unwrap_or_else(|halt| {
        let (depth, cost) = (wave.depth(), wave.cost());
        let before = |node| wave.path_to(wave.predecessor(Visit { node, depth }));
        match halt {
            Halt::WinsFrom(_) | Halt::Won(_) if wanted != Wanted::Path => {
                End::Found { path: Vec::new(), cost }
            }
            Halt::WinsFrom(visit) => End::Found { path: wave.path_to(Some(visit)), cost },
            Halt::Won(node) => End::Found { path: before(node), cost },
            Halt::Expanding(_, Trouble::Limited(limit)) => {
                End::Limited { limit, lower_bound: wave.lower_bound() }
            }
            Halt::Expanding(node, error) => {
                End::Failed { path: wave.path_to(Some(Visit { node, depth: depth - 1 })), error }
            }
            Halt::Judging(node, error) => End::Failed { path: before(node), error },
        }
    });
    Finding { end, states: wave.states }
}

impl<'a> Wave<'a> {
    fn new(
        direct: Direct<'a>,
        Plan { walker, least_cost, has_tables, reserves, reserve, staging, .. }: Plan,
        (verdicts, goal_cells): (Verdicts<'a>, Option<Vec<Point>>),
        mechanisms: Mechanisms,
    ) -> Self {
        let layout = direct.layout;
        let learner = Learner::new(&direct, walker, staging, mechanisms);
        let boards = Boards::new(layout, learner.lesson().families.clone());
        let mut always_safe =
            vec![if goal_cells.is_some() { u64::MAX } else { 0 }; boards.grid.blocks];
        for spot in goal_cells.into_iter().flatten().filter_map(|cell| boards.grid.spot(cell)) {
            always_safe[spot.block as usize] &= !(1 << spot.bit);
        }
        Self {
            layout,
            walker,
            grid: boards.grid,
            verdicts,
            always_safe,
            ledger: reserve.map(|it| Ledger::new(it, boards.grid.blocks)),
            boards,
            routines: Routines::new(layout, mechanisms)
                .staged(learner.stages.iter().map(|it| it.code)),
            learner,
            direct,
            successors: Successors::default(),
            contexts: Vec::new(),
            numbers: HashMap::default(),
            arriving: Vec::new(),
            least_cost,
            layers: vec![Layer { cost: 0, first_front: 0, first_link: 0 }],
            fronts: Vec::new(),
            blocks: Vec::new(),
            links: Vec::new(),
            costs: Vec::new(),
            delays: Delays::default(),
            states: 0,
            has_exceptions: false,
            plays: 0,
            futile_plays: 0,
            futile_replies: 0,
            most_gambits: 0,
            rare_sights: HashSet::default(),
            has_tables,
            reserves: (reserves, HashSet::default()),
        }
    }

    /// The number of the layer being made.
    fn depth(&self) -> usize {
        self.layers.len() - 1
    }

    /// The cost of its states.
    fn cost(&self) -> Cost {
        self.layers[self.depth()].cost
    }

    /// That of the states being expanded.
    fn cost_before(&self) -> Cost {
        self.cost() - self.least_cost
    }

    /// Begins the layer after one with these fronts, if anything may be in it.
    fn open_layer(&mut self, fronts: &Range<usize>) -> Option<Cost> {
        if fronts.is_empty() {
            self.follow_costly_edges();
            let (depth, cost) = (self.depth(), self.delays.next()?);
            self.layers[depth].cost = cost;
        } else {
            let (first_front, first_link) = (self.fronts.len() as u32, self.links.len() as u32);
            self.layers.push(Layer {
                cost: self.cost() + self.least_cost,
                first_front,
                first_link,
            });
        }
        Some(self.cost())
    }

    fn run(&mut self, starts: &Successors, watch: &mut Watch) -> Result<End<Trouble>, Halt> {
        if starts.win.is_some() {
            return Ok(End::Found { path: Vec::new(), cost: 0 });
        }
        for state in starts.words().chunks(self.layout.words()) {
            match self.node(state, None) {
                Ok(node) => self.arrive(node),
                Err(demand) => return Ok(End::Failed { path: Vec::new(), error: demand.into() }),
            };
        }
        loop {
            self.close_layer()?;
            let fronts = self.layers[self.depth()].first_front as usize..self.fronts.len();
            let Some(cost) = self.open_layer(&fronts) else { return Ok(End::Exhausted) };
            let checked = self.check_costs().map_err(Trouble::from);
            if let Err(error) = checked.and(self.direct.objective.check(cost)) {
                return Ok(End::Failed { path: Vec::new(), error });
            }
            self.release_delayed();
            for (index, front) in fronts.enumerate() {
                // Following edges is quick and takes little room, and learning minds the limits itself.
                match if index % 16 == 0 { self.tick(watch) } else { Ok(()) } {
                    Ok(()) => {}
                    Err(Trouble::Limited(limit)) => {
                        return Ok(End::Limited { limit, lower_bound: self.lower_bound() });
                    }
                    Err(error) => return Ok(End::Failed { path: Vec::new(), error }),
                }
                let front = self.fronts[front].clone();
                if self.contexts[front.context].has_unknown {
                    self.learn(&front, watch)?;
                }
                self.play_exceptions(&front)?;
                self.follow_edges(&front);
            }
            if let Some((_, from)) = self.delays.win.filter(|&(due, _)| due == cost) {
                return Err(Halt::WinsFrom(from));
            }
            if !self.direct.is_in_time(cost, 0) {
                return Ok(End::Exhausted);
            }
        }
    }

    fn pack(&self, (context, spot): Node) -> Words {
        let mut words = self.contexts[context].words.clone();
        self.walker.put(&mut words, self.grid.cell(spot));
        words
    }

    /// A state without the piece cannot be held.
    fn node(&mut self, state: &[u64], stage: Option<usize>) -> Result<Node, Demand> {
        let cell = self.walker.cell_in(state);
        let spot = cell.and_then(|cell| self.grid.spot(cell)).ok_or(Demand::Freedom)?;
        let mut key = (Words::from_slice(state), stage);
        self.walker.take_out(&mut key.0);
        if let Some(&number) = self.numbers.get(&key) {
            return Ok((number, spot));
        }
        self.check_contexts()?;
        self.check_reserves(&key.0)?;
        self.numbers.insert(key.clone(), self.contexts.len());
        self.contexts.push(Context {
            account: self.ledger.as_mut().filter(|_| stage.is_none()).map(|it| it.open(&key.0)),
            words: key.0,
            stage,
            futile_plays: 0,
            odd_moves: Exceptions::default(),
            odd_verdicts: Exceptions::default(),
            seen: vec![0; self.grid.blocks],
            landing: Landing::new(&self.grid),
            gambits: stage.map(|it| vec![(Gambit::Stage(it), Boards::NONE)]),
            known: Boards::NONE,
            has_unknown: true,
            edges: Vec::new(),
            safe: if stage.is_some() { Boards::ALL } else { Boards::NONE },
            lost: Boards::NONE,
        });
        Ok((self.contexts.len() - 1, spot))
    }

    /// Puts one state in the layer being made, and says whether it is new.
    fn arrive(&mut self, (number, spot): Node) -> bool {
        let (Context { seen, landing, .. }, block) = (&self.contexts[number], spot.block as usize);
        let is_new = (seen[block] | landing.cells[block]) >> spot.bit & 1 == 0;
        if is_new {
            self.land(number, spot.block, 1 << spot.bit);
        }
        is_new
    }

    /// Puts some cells of a block in the layer being made.
    fn land(&mut self, context: usize, block: u32, cells: u64) {
        let landing = &mut self.contexts[context].landing;
        self.arriving.extend(landing.touched.is_empty().then_some(context));
        landing.touched.push(block);
        landing.cells[block as usize] |= cells;
    }

    fn follow_link(&mut self, link: Link) {
        if self.arrive((link.to.0 as usize, link.to.1)) {
            self.links.push(link);
        }
    }

    fn follow_edges(&mut self, front: &Front) {
        let blocks = &self.blocks[front.blocks.clone()];
        let edges = std::mem::take(&mut self.contexts[front.context].edges);
        // Steps to the four neighbours are so common that it pays to take them in one pass.
        for edges in
            edges.chunk_by(|a, b| a.to == b.to && a.neighbour.is_some() && b.neighbour.is_some())
        {
            if let [edge, ..] = edges
                && edge.cost > self.least_cost
            {
                if self.least_cost > 0 {
                    let boards = [self.boards.get(edge.from), &self.contexts[edge.to].seen];
                    self.delays.hold_blocks(self.cost_before() + edge.cost, blocks, edge, boards);
                }
                continue;
            }
            let landing = &mut self.contexts[edges[0].to].landing;
            self.arriving.extend(landing.touched.is_empty().then_some(edges[0].to));
            match edges {
                [edge] => landing.shift(blocks, self.boards.get(edge.from), &edge.spills),
                _ => {
                    let mut from = [self.boards.get(Boards::NONE); 4];
                    edges.iter().for_each(|edge| {
                        from[edge.neighbour.unwrap_or(0)] = self.boards.get(edge.from)
                    });
                    landing.spread(blocks, from, &self.grid);
                }
            }
        }
        self.contexts[front.context].edges = edges;
    }

    /// Judges the arrivals, and makes a layer of those that are still being played.
    fn close_layer(&mut self) -> Result<(), Halt> {
        let mut arriving = std::mem::take(&mut self.arriving);
        if self.ledger.is_some() {
            arriving.sort_by_key(|&it| Reverse(self.contexts[it].account.map(|it| it.amount)));
        }
        for context in arriving.drain(..) {
            let first = self.blocks.len();
            if self.gather_new(context) {
                for index in first..self.blocks.len() {
                    let (block, cells) = self.blocks[index];
                    self.blocks[index].1 = self.judge_block(context, block, cells)?;
                    self.states -= u64::from((cells ^ self.blocks[index].1).count_ones());
                }
                self.blocks.extract_if(first.., |(_, cells)| *cells == 0).for_each(drop);
            }
            self.fronts.extend(
                (first < self.blocks.len())
                    .then_some(Front { context, blocks: first..self.blocks.len() }),
            );
        }
        self.arriving = arriving;
        Ok(())
    }

    /// Lists a context's arrivals that it has not seen, nor one with more of a reserve, and says whether
    /// any has yet to be judged. What has landed is never cleared: it has all been seen by now, so it
    /// cannot count again.
    #[inline(never)]
    fn gather_new(&mut self, context: usize) -> bool {
        let Context {
            seen, landing, safe, odd_verdicts, known, has_unknown, stage, account, ..
        } = &mut self.contexts[context];
        let (landed, safe) = (&landing.cells[..], &self.boards.get(*safe)[..landing.cells.len()]);
        let (seen, always_safe) = (&mut seen[..landed.len()], &self.always_safe[..landed.len()]);
        let known = &self.boards.get(*known)[..landed.len()];
        let mut ledger = self.ledger.as_mut().zip(*account);
        let (mut unjudged, mut unknown, mut states) = (0, 0, 0);
        for touched in landing.touched.chunks(64) {
            for index in ones(sift(touched.iter(), |&block| {
                landed[block as usize] & !seen[block as usize] != 0
            })) {
                let block = touched[index] as usize;
                let mut cells = landed[block] & !seen[block];
                seen[block] |= cells;
                if let Some((ledger, account)) = &mut ledger {
                    cells = ledger.enter(*account, block, cells);
                }
                if cells != 0 {
                    unjudged |= cells & !(safe[block] | always_safe[block]);
                    unknown |= cells & !known[block];
                    states += u64::from(cells.count_ones());
                    self.blocks.push((block as u32, cells));
                }
            }
        }
        landing.touched.clear();
        self.states += if stage.is_none() { states } else { 0 };
        *has_unknown = unknown != 0;
        unjudged != 0 || !odd_verdicts.is_empty()
    }
}
