//! The space that finds successors by walking the trees, and grows them where they end.

use std::ops::Range;

use foldhash::HashSet;

use super::forest::{Forest, Leaf};
use super::scenery::Scenery;
use crate::compile::surroundings::{Gambit, Learner, Walker, goal_cells};
use crate::compile::{Demand, Direct, Layout, Mechanisms, Obstacle, Trouble};
use crate::eval::Outcome;
use crate::rules::Point;
use crate::search::{Cost, Space, Successors, Verdict};
use crate::world::Board;

/// Each gambit that is looked up earns a credit, and each that is evaluated costs what it took.
/// Trees give way once they are this far behind.
const PATIENCE: i64 = 1 << 17;
/// A run costs so many credits, and one more for so many units of the evaluator's work.
const PRICE: i64 = 3;
const WORK_PER_CREDIT: u64 = 4;

/// One result of a gambit, as seen from the piece.
#[derive(Clone, Copy)]
struct Edge {
    by: Point,
    /// The packed state with the piece's place left 0.
    context: u64,
    /// What it adds to the packed state, on a board where that is the same at every cell.
    gain: u64,
    cost: Cost,
}

/// What a gambit does: a range of the edges, and the number of its winning cost, if it can win.
#[derive(Clone, Copy)]
struct Results {
    edges: (u32, u32),
    win: Option<u32>,
}

pub struct Decided<'a> {
    layout: &'a Layout<'a>,
    board: Board,
    walker: Walker,
    direct: Direct<'a>,
    learner: Learner<'a>,
    scenery: Scenery<'a>,
    /// For each context that has been expanded, its range of the gambits.
    contexts: Vec<Option<Range<u32>>>,
    /// Each with the root of its tree.
    gambits: Vec<(Gambit, usize)>,
    moves: Forest<Results>,
    /// The last is a spare, so that even an empty range has a first edge.
    edges: Vec<Edge>,
    wins: Vec<Cost>,
    /// One tree for each context. If the goal's cells are known, these leave `win when` out.
    verdicts: Forest<Outcome>,
    goal_cells: Option<HashSet<Point>>,
    /// The least costs at which all that is known of moves holds, and all that is known of verdicts.
    /// A search with costs does not meet its states in order, and leaves cheaper ones to the evaluator.
    moves_hold_from: Cost,
    verdicts_hold_from: Cost,
    /// What is left of [`PATIENCE`].
    credit: i64,
}

impl<'a> Decided<'a> {
    /// If it `may_give_way`, it may demand traces instead.
    pub fn new(
        layout: &'a Layout<'a>,
        walker: Walker,
        mechanisms: Mechanisms,
        may_give_way: bool,
    ) -> Self {
        let (direct, contexts) =
            (Direct::new(layout, mechanisms), 1 << walker.context_bits(layout));
        let learner = Learner::new(&direct, walker, mechanisms);
        let mut verdicts = Forest::new();
        verdicts.plant(contexts);
        Self {
            layout,
            board: *layout.level.board(),
            walker,
            scenery: Scenery::new(layout, learner.lesson().families.clone()),
            learner,
            direct,
            contexts: vec![None; contexts],
            gambits: Vec::new(),
            moves: Forest::new(),
            edges: vec![Edge { by: Point::STILL, context: 0, gain: 0, cost: 0 }],
            wins: Vec::new(),
            verdicts,
            goal_cells: goal_cells(layout, walker).map(HashSet::from_iter),
            moves_hold_from: 0,
            verdicts_hold_from: 0,
            credit: if may_give_way { PATIENCE } else { i64::MAX / 2 },
        }
    }

    /// A state's context, and the piece's cell if it is in play.
    #[inline(always)]
    fn split(&self, state: u64) -> (usize, Option<Point>) {
        (self.walker.context(state), self.walker.cell_in(&[state]))
    }

    /// The least cost from which the latest run, made at `cost`, would go the same way.
    fn holds_from(&self, cost: Cost) -> Cost {
        let objective = self.direct.objective;
        if self.learner.lesson().came_late { objective.of_first(objective.first(cost)) } else { 0 }
    }

    #[cold]
    fn open_context(&mut self, state: u64, cost: Cost) -> Result<Range<u32>, Trouble> {
        let (first, gambits) = (self.gambits.len(), self.learner.gambits(&[state], cost)?);
        self.moves_hold_from = self.moves_hold_from.max(self.holds_from(cost));
        let roots = self.moves.plant(gambits.len())..;
        self.gambits.extend(gambits.into_iter().zip(roots));
        let (context, _) = self.split(state);
        Ok(self.contexts[context].insert(first as u32..self.gambits.len() as u32).clone())
    }

    #[inline(always)]
    fn follow(&self, results: Results, state: u64, at: Point, next: &mut Successors) {
        let (first, end) = (results.edges.0 as usize, results.edges.1 as usize);
        let has_even_gains = !(self.board.topology.hex || self.board.topology.wraps);
        // Whether a move is blocked is hard to predict, so that case takes no branch.
        if has_even_gains && end <= first + 1 {
            let Edge { gain, cost, .. } = self.edges[first];
            return next.push_if(end > first, state.wrapping_add(gain), cost);
        }
        for edge in &self.edges[first..end] {
            let mut result = [edge.context];
            self.walker.put(&mut result, self.board.shift(at, edge.by));
            next.push(&result, edge.cost);
        }
    }

    /// Plays a gambit on the evaluator. If `from` is given, its tree grows to cover that cell.
    #[inline(never)]
    fn evaluate(
        &mut self,
        gambit: usize,
        (state, cost): (u64, Cost),
        from: Option<Point>,
        next: &mut Successors,
    ) -> Result<Option<Cost>, Trouble> {
        let (gambit, root) = &self.gambits[gambit];
        let win = self.learner.play(gambit, &[state], cost, &mut self.direct)?;
        self.credit -= PRICE + (self.learner.work_done() / WORK_PER_CREDIT) as i64;
        if self.credit < 0 {
            let why = "This move seldom meets the same surroundings twice.";
            return Err(Demand::NoTrees(Obstacle::at(gambit.span(&self.direct), why)).into());
        }
        self.learner.results().for_each(|(result, cost)| next.push(result, cost));
        if let Some(from) = from {
            let (root, results) = (*root, self.keep_results(state, from, win));
            self.moves_hold_from = self.moves_hold_from.max(self.holds_from(cost));
            self.moves.grow(root, &mut self.scenery, from, &self.learner.lesson().sights, results);
        }
        Ok(win)
    }

    /// The results of the latest gambit, if they hold wherever the surroundings are the same.
    fn keep_results(&mut self, state: u64, from: Point, win: Option<Cost>) -> Option<Results> {
        let edges = self.learner.results().map(|(result, cost)| {
            let (by, mut context) =
                (self.board.between(from, self.walker.cell_in(result)?), [result[0]]);
            self.walker.take_out(&mut context);
            Some(Edge { by, context: context[0], gain: result[0].wrapping_sub(state), cost })
        });
        let edges = edges.collect::<Option<Vec<_>>>();
        let edges = edges.filter(|_| self.learner.lesson().holds_everywhere())?;
        let (first_edge, first_win) = (self.edges.len() - 1, self.wins.len() as u32);
        self.edges.splice(first_edge..first_edge, edges);
        self.wins.extend(win);
        let edges = (first_edge as u32, self.edges.len() as u32 - 1);
        Some(Results { edges, win: win.map(|_| first_win) })
    }

    #[inline(always)]
    fn outcome(&mut self, state: u64, cost: Cost) -> Result<Outcome, Trouble> {
        let (context, at) = self.split(state);
        let is_goal_cell =
            |at: &Point| self.goal_cells.as_ref().is_some_and(|all| all.contains(at));
        let may_win = self.goal_cells.is_none();
        let Some(at) = at.filter(|at| cost >= self.verdicts_hold_from && !is_goal_cell(at)) else {
            return self.direct.outcome(&[state], cost, true);
        };
        match self.verdicts.leaf(context, &self.scenery, at) {
            Leaf::Known(outcome) => Ok(outcome),
            Leaf::Unsettled => self.direct.outcome(&[state], cost, may_win),
            Leaf::Unexplored => self.learn_outcome((state, cost), at, may_win),
        }
    }

    #[cold]
    fn learn_outcome(
        &mut self,
        (state, cost): (u64, Cost),
        at: Point,
        may_win: bool,
    ) -> Result<Outcome, Trouble> {
        let outcome = self.learner.judge(&[state], cost, may_win)?;
        self.verdicts_hold_from = self.verdicts_hold_from.max(self.holds_from(cost));
        let ((context, _), lesson) = (self.split(state), self.learner.lesson());
        let known = lesson.holds_everywhere().then_some(outcome);
        self.verdicts.grow(context, &mut self.scenery, at, &lesson.sights, known);
        Ok(outcome)
    }
}

impl Space for Decided<'_> {
    type Error = Trouble;

    fn bits(&self) -> usize {
        self.layout.bits
    }

    fn expand(&mut self, words: &[u64], cost: Cost, next: &mut Successors) -> Result<(), Trouble> {
        let state = words[0];
        let ((context, Some(at)), true) = (self.split(state), cost >= self.moves_hold_from) else {
            return self.direct.expand(words, cost, next);
        };
        let gambits = match &self.contexts[context] {
            Some(gambits) => gambits.clone(),
            None => self.open_context(state, cost)?,
        };
        for gambit in gambits.map(|gambit| gambit as usize) {
            let win = match self.moves.leaf(self.gambits[gambit].1, &self.scenery, at) {
                Leaf::Known(results) => {
                    self.follow(results, state, at, next);
                    self.credit += 1;
                    results.win.map(|win| self.wins[win as usize])
                }
                Leaf::Unsettled => self.evaluate(gambit, (state, cost), None, next)?,
                Leaf::Unexplored => self.evaluate(gambit, (state, cost), Some(at), next)?,
            };
            if let Some(win) = win {
                self.direct.objective.check(cost + win)?;
                next.push_win(win);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn judge(&mut self, state: &[u64], cost: Cost) -> Result<Verdict, Trouble> {
        self.direct.objective.check(cost)?;
        if !self.direct.is_in_time(cost, 0) {
            return Ok(Verdict::Dead);
        }
        match self.outcome(state[0], cost)? {
            Outcome::Lost => Ok(Verdict::Dead),
            Outcome::Won => Ok(Verdict::Goal),
            Outcome::Playing => self.direct.judge(state, cost),
        }
    }

    fn headline(&self, cost: Cost) -> u64 {
        self.direct.headline(cost)
    }

    fn bytes(&self) -> usize {
        let lists = size_of_val(&*self.gambits) + size_of_val(&*self.edges);
        let trees = self.moves.bytes() + self.verdicts.bytes() + size_of_val(&*self.contexts);
        2 * lists + trees + self.scenery.bytes() + self.direct.bytes()
    }
}
