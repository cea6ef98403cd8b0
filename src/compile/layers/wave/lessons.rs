//! Asks the evaluator about the cells that the wave cannot yet move, and keeps each answer for all the
//! cells that it holds for.

use smallvec::SmallVec;

use super::{Context, Edge, Front, Halt, Link, Node, Visit, Wave};
use crate::compile::Demand;
use crate::compile::layers::boards::{BoardId, Boards};
use crate::compile::layers::grid::{NEIGHBOURS, Spot};
use crate::compile::layers::surroundings::{Gambit, Lesson, Sighting, Words};
use crate::diagnostic::Span;
use crate::rules::{Point, TileId};
use crate::search::{Cost, Watch, ones};

/// A gambit with further choices, such as of any cell, counts as one more play for each so many ways.
const WAYS_PER_PLAY: u64 = 16;
/// Past this many bytes of boards nothing more is learned, and cells are evaluated one by one. So many
/// boards for each context are allowed if that is more: they take far less room than its states would.
const MAX_BOARD_BYTES: usize = if cfg!(test) { 1 << 17 } else { 1 << 26 };
const BOARDS_PER_CONTEXT: usize = 32;
/// Each sight costs a whole board, which larger surroundings than this do not repay.
const MAX_SIGHTS: usize = 10;
/// A sight that most cells share counts for less, so that there may be so many more of those.
const MAX_BROAD_SIGHTS: usize = 25;
/// So many would each need the same boards again, so spare ones are kept while there is room.
const MANY_CONTEXTS: usize = 8;

/// To make an edge and follow it over so many cells takes about as long as to play a gambit.
const CELLS_PER_PLAY: usize = 1 << 10;
/// Where it takes no more than so many plays and contexts are few, any edge is made.
const FEW_PLAYS: usize = 256;

/// With stages, a context that has taught nothing so often leaves what it does not know to bytecode.
const FEW_FUTILE_PLAYS: u32 = if cfg!(test) { 3 } else { 32 };

pub type Targets = SmallVec<[(Node, Cost); 4]>;

impl Context {
    fn boards(&self) -> impl Iterator<Item = BoardId> {
        let of_gambits = self.gambits.iter().flatten().map(|&(_, known)| known);
        of_gambits
            .chain(self.edges.iter().map(|edge| edge.from))
            .chain([self.known, self.safe, self.lost])
    }
}

impl Wave<'_> {
    /// Evaluates the cells of a front whose moves are not all known.
    pub(super) fn learn(&mut self, front: &Front, watch: &mut Watch) -> Result<(), Halt> {
        for index in front.blocks.clone() {
            let (block, cells) = self.blocks[index];
            let cells = cells & !self.contexts[front.context].odd_moves.in_block(block);
            if cells & !self.boards.get(self.contexts[front.context].known)[block as usize] == 0 {
                continue;
            }
            let first = (front.context, Spot { block, bit: cells.trailing_zeros() as u8 });
            if self.contexts.len() < MANY_CONTEXTS || self.boards.bytes() > MAX_BOARD_BYTES / 2 {
                self.boards.thin_out(self.contexts.iter().flat_map(Context::boards));
            }
            self.learn_block(first, cells, watch)?;
        }
        Ok(())
    }

    fn learn_block(&mut self, first: Node, cells: u64, watch: &mut Watch) -> Result<(), Halt> {
        let (number, block, cost) = (first.0, first.1.block, self.cost_before());
        let mut gambits = match self.contexts[number].gambits.take() {
            Some(gambits) => gambits,
            None => {
                let gambits = self.learner.gambits(&self.pack(first), cost);
                let gambits = gambits.map_err(|trouble| Halt::Expanding(first, trouble))?;
                gambits.into_iter().map(|gambit| (gambit, Boards::NONE)).collect()
            }
        };
        self.most_gambits = self.most_gambits.max(gambits.len());
        let mut has_learned = gambits.is_empty();
        for (index, (gambit, known)) in gambits.iter_mut().enumerate() {
            // There may be thousands, and each can make a few boards.
            if index % 8 == 0 {
                self.tick(watch).map_err(|trouble| Halt::Expanding(first, trouble))?;
            }
            let (mut left, before) = (cells, *known);
            loop {
                left &= !self.contexts[number].odd_moves.in_block(block);
                left &= !self.boards.get(*known)[block as usize];
                let Some(bit) = ones(left).next() else { break };
                left &= !(1 << bit);
                let node = (number, Spot { block, bit: bit as u8 });
                let wins = self.play(gambit, node)?;
                self.take_lesson(node, gambit, wins, known)
                    .map_err(|demand| Halt::Expanding(node, demand.into()))?;
            }
            has_learned |= *known != before;
        }
        if has_learned {
            let each = gambits.iter().map(|it| it.1);
            self.contexts[number].known =
                each.fold(Boards::ALL, |all, it| self.boards.both(all, it));
        }
        self.contexts[number].gambits = Some(gambits);
        if self.is_staged() && self.contexts[number].futile_plays > FEW_FUTILE_PLAYS {
            self.except_the_unknown(number);
        }
        Ok(())
    }

    /// Evaluates a gambit at one state of the latest layer, and says whether it can win.
    pub(super) fn play(&mut self, gambit: &Gambit, node: Node) -> Result<bool, Halt> {
        let (state, cost) = (self.pack(node), self.cost_before());
        self.check_plays(gambit.span(&self.direct))
            .map_err(|it| Halt::Expanding(node, it.into()))?;
        // There is nothing to learn from watching such a stage, so bytecode will do.
        if let &Gambit::Stage(stage) = gambit
            && self.learner.stages[stage].is_aloof
        {
            let next = &mut self.successors;
            next.clear();
            if self.routines.run_stage((&self.direct, stage), (&state, cost), next).is_some() {
                self.learner.adopt(next);
                return Ok(false);
            }
        }
        let win = self.learner.play(gambit, &state, cost, &mut self.direct);
        self.plays += self.learner.ways / WAYS_PER_PLAY;
        let win = win.map_err(|trouble| Halt::Expanding(node, trouble))?;
        win.map_or(Ok(()), |cost| self.note_win(node, cost, gambit.span(&self.direct)))?;
        Ok(win.is_some())
    }

    /// Where the latest gambit leads, and at what cost.
    pub(super) fn targets(&mut self, gambit: &Gambit) -> Result<Targets, Demand> {
        let results = self.learner.results().map(|(state, cost)| (Words::from_slice(state), cost));
        let results: SmallVec<[_; 4]> = results.collect();
        let next = (gambit.span(&self.direct), self.learner.stage_after(Some(gambit)));
        self.admit(results.iter().map(|(state, cost)| (&state[..], *cost)), next)
    }

    /// The nodes of some packed states, to which the move at `span` leads at these costs, and of which a stage
    /// may be due.
    pub(super) fn admit<'s>(
        &mut self,
        results: impl Iterator<Item = (&'s [u64], Cost)>,
        (span, stage): (Span, Option<usize>),
    ) -> Result<Targets, Demand> {
        results
            .map(|(state, cost)| Ok((self.node(state, stage)?, self.admit_cost(cost, span)?)))
            .collect()
    }

    pub(super) fn link(&mut self, from: Node, targets: Targets) {
        for ((context, spot), cost) in targets {
            let (from, to) = ((from.0 as u32, from.1), (context as u32, spot));
            let link = Link { from, to, depth: self.depth() as u32 - 1 };
            if cost == self.least_cost {
                self.follow_link(link)
            } else {
                let is_seen = self.contexts[context].seen[spot.block as usize] >> spot.bit & 1 == 1;
                self.delays.hold_link(self.cost_before() + cost, link, is_seen)
            }
        }
    }

    /// Gives back the cost of the move at `span`, unless that is less than was thought possible.
    fn admit_cost(&mut self, cost: Cost, span: Span) -> Result<Cost, Demand> {
        if cost > self.least_cost {
            self.delays.costly = Some(span);
        }
        if cost < self.least_cost { Err(Demand::FreeMoves) } else { Ok(cost) }
    }

    /// The cells at which the latest run would go the same way, if there may be others.
    pub(super) fn cells_alike(&mut self, context: usize) -> Option<BoardId> {
        let lesson = self.learner.lesson();
        let is_broad = |it: &&(_, Sighting)| matches!(it.1, Sighting::Either(tiles) if tiles.contains(TileId::GROUND));
        let broad = lesson.sights.iter().filter(is_broad).count();
        let is_near = lesson.sights.len() <= MAX_SIGHTS + broad.min(MAX_BROAD_SIGHTS)
            && lesson.sights.iter().all(|&it| self.boards.can_show(it));
        let room =
            MAX_BOARD_BYTES.max(BOARDS_PER_CONTEXT * self.contexts.len() * 8 * self.grid.blocks);
        (lesson.is_local && is_near && self.boards.bytes() < room)
            .then(|| self.boards.matching(lesson, context, self.learner.terrain()))
    }

    /// The same, unless they are so few that it is quicker to play each.
    fn cells_for_an_edge(&mut self, context: usize) -> Option<BoardId> {
        let few = 1 + self.layout.level.board().cell_count() / CELLS_PER_PLAY;
        if self.contexts.len() < MANY_CONTEXTS && few <= FEW_PLAYS {
            return self.cells_alike(context);
        }
        (!self.rare_sights.contains(&self.learner.lesson().sights)).then_some(())?;
        let alike = self.cells_alike(context)?;
        let is_rare = self.boards.size(alike) <= few;
        self.rare_sights.extend(is_rare.then(|| self.learner.lesson().sights.clone()));
        (!is_rare).then_some(alike)
    }

    /// Ends the wave if no win can be cheaper, and otherwise keeps the cheapest win for later.
    fn note_win(&mut self, node: Node, cost: Cost, span: Span) -> Result<(), Halt> {
        let from = Visit { node, depth: self.depth() - 1 };
        let cost = self.admit_cost(cost, span).map_err(|it| Halt::Expanding(node, it.into()))?;
        let total = self.cost_before() + cost;
        if cost == 0 || self.direct.objective.is_unit() && self.least_cost > 0 {
            return Err(Halt::WinsFrom(from));
        }
        if self.delays.win.is_none_or(|(best, _)| total < best) {
            self.delays.win = Some((total, from));
        }
        Ok(())
    }

    /// A gambit that `wins` has not taught all that it does, so it must be played at every cell.
    fn take_lesson(
        &mut self,
        from: Node,
        gambit: &Gambit,
        wins: bool,
        known: &mut BoardId,
    ) -> Result<(), Demand> {
        let (targets, grid) = (self.targets(gambit)?, self.grid);
        if self.learner.lesson().met {
            self.except(from.0, |context| &mut context.odd_moves);
            // A hub does not offer these targets again.
            self.link(from, targets);
            return Ok(());
        }
        let Lesson { is_local, was_move_local, .. } = *self.learner.lesson();
        self.futile_plays += u64::from(!is_local);
        self.contexts[from.0].futile_plays += u32::from(!is_local);
        self.futile_replies += u64::from(was_move_local && !is_local);
        let offset = |to: Spot| Point(grid.cell(to).0 - grid.cell(from.1).0);
        let is_shift = !wins && targets.iter().all(|&((_, to), _)| grid.is_near(offset(to)));
        let Some(alike) = is_shift.then(|| self.cells_for_an_edge(from.0)).flatten() else {
            self.link(from, targets);
            return Ok(());
        };
        *known = self.boards.either(*known, alike);
        self.except(from.0, |context| &mut context.odd_moves);
        for ((to, spot), cost) in targets {
            let (by, edges) = (offset(spot), &mut self.contexts[from.0].edges);
            match edges.iter_mut().find(|edge| (edge.by, edge.to, edge.cost) == (by, to, cost)) {
                Some(edge) => edge.from = self.boards.either(edge.from, alike),
                None => {
                    let is_cheapest = cost == self.least_cost;
                    let neighbour = NEIGHBOURS.iter().position(|&step| step == by && is_cheapest);
                    edges.push(Edge {
                        by,
                        to,
                        cost,
                        from: alike,
                        spills: grid.spills(by),
                        neighbour,
                    });
                    edges.sort_by_key(|edge| (edge.to, edge.neighbour));
                    self.costs.extend((!self.costs.contains(&cost)).then_some(cost));
                }
            }
        }
        Ok(())
    }
}
