//! Asks the evaluator about the cells that the wave cannot yet move or judge, and keeps each answer
//! for all the cells that it holds for.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Context, Edge, Front, Halt, Node, Wave};
use crate::compile::Demand;
use crate::compile::layers::boards::{BoardId, Boards, Spot, is_near};
use crate::compile::layers::landing::NEIGHBOURS;
use crate::eval::Outcome;
use crate::rules::Point;
use crate::search::{Cost, Progress, Watch, ones};

/// Past this many bytes of boards nothing more is learned, and cells are evaluated one by one.
const MAX_BOARD_BYTES: usize = 1 << 26;
/// Each sight costs a whole board, which larger surroundings than this do not repay.
const MAX_SIGHTS: usize = 10;

/// Counts the runs that taught nothing, at cells where one had taught nothing in another context.
#[derive(Default)]
pub struct Waste {
    first_contexts: HashMap<(u32, u8), usize>,
    runs: u64,
}

impl Waste {
    /// Tables are called for once such runs take most of the time.
    fn note(&mut self, (context, spot): Node, states: u64) -> Result<(), Demand> {
        let first = *self.first_contexts.entry((spot.block, spot.bit)).or_insert(context);
        self.runs += u64::from(first != context);
        if self.runs > 256 + states / 4 { Err(Demand::Tables) } else { Ok(()) }
    }
}

impl Wave<'_> {
    /// Evaluates the cells of a front whose moves are not all known.
    pub(super) fn learn(&mut self, front: &Front, watch: &mut Watch) -> Result<(), Halt> {
        let known = self.boards.get(self.contexts[front.context].known);
        let unknown = self.blocks[front.blocks.clone()]
            .iter()
            .fold(0, |all, &(block, cells)| all | cells & !known[block as usize]);
        if unknown == 0 && self.learner.jumps().is_empty() {
            return Ok(());
        }
        for index in front.blocks.clone() {
            let (block, cells) = self.blocks[index];
            let node = |bit: usize| (front.context, Spot { block, bit: bit as u8 });
            let is_known =
                cells & !self.boards.get(self.contexts[front.context].known)[block as usize] == 0;
            if is_known && self.learner.jumps().is_empty() {
                continue;
            }
            let first = node(cells.trailing_zeros() as usize);
            let progress = Progress { states: self.states, lower_bound: self.depth() as u64 };
            watch
                .hold(self.bytes())
                .and(watch.tick(progress))
                .map_err(|limit| Halt::Expanding(first, limit.into()))?;
            if !is_known {
                self.learn_block(first, cells)?;
            }
            if !self.learner.jumps().is_empty() {
                ones(cells).try_for_each(|bit| self.jump(node(bit)))?;
            }
        }
        Ok(())
    }

    fn learn_block(&mut self, first: Node, cells: u64) -> Result<(), Halt> {
        let (number, block, depth) = (first.0, first.1.block, self.depth() as Cost - 1);
        let mut gambits = match self.contexts[number].gambits.take() {
            Some(gambits) => gambits,
            None => {
                let gambits = self.learner.gambits(self.pack(first), depth);
                let gambits = gambits.map_err(|trouble| Halt::Expanding(first, trouble))?;
                gambits.into_iter().map(|gambit| (gambit, Boards::NONE)).collect()
            }
        };
        for (gambit, known) in &mut gambits {
            let mut left = cells;
            while let Some(bit) = ones(left & !self.boards.get(*known)[block as usize]).next() {
                left &= !(1 << bit);
                let node = (number, Spot { block, bit: bit as u8 });
                match self.learner.play(gambit, self.pack(node), depth) {
                    Ok(Some(_)) => return Err(Halt::WinsFrom(node)),
                    Ok(None) => self
                        .take_lesson(node, known)
                        .map_err(|demand| Halt::Expanding(node, demand.into()))?,
                    Err(trouble) => return Err(Halt::Expanding(node, trouble)),
                }
            }
        }
        let known =
            gambits.iter().fold(Boards::ALL, |all, (_, known)| self.boards.both(all, *known));
        (self.contexts[number].known, self.contexts[number].gambits) = (known, Some(gambits));
        Ok(())
    }

    /// The cells at which the latest run would go the same way, if there may be others.
    fn cells_alike(&mut self) -> Option<BoardId> {
        let lesson = self.learner.lesson();
        let is_near =
            lesson.sights.len() <= MAX_SIGHTS && lesson.sights.iter().all(|sight| is_near(sight.0));
        (lesson.is_local && is_near && self.boards.bytes() < MAX_BOARD_BYTES)
            .then(|| self.boards.matching(&lesson.sights))
    }

    fn take_lesson(&mut self, from: Node, known: &mut BoardId) -> Result<(), Demand> {
        let results: SmallVec<[u64; 4]> =
            self.learner.results.iter().map(|&(state, _)| state).collect();
        let targets = results
            .into_iter()
            .map(|state| self.node(state))
            .collect::<Result<SmallVec<[Node; 4]>, _>>()?;
        let grid = self.grid;
        let offset = |to: Spot| Point(grid.cell(to).0 - grid.cell(from.1).0);
        let Some(alike) = targets
            .iter()
            .all(|(_, to)| is_near(offset(*to)))
            .then(|| self.cells_alike())
            .flatten()
        else {
            targets.into_iter().for_each(|to| self.arrive(to, Some(from)));
            return self.waste.as_mut().map_or(Ok(()), |waste| waste.note(from, self.states));
        };
        *known = self.boards.either(*known, alike);
        for (to, spot) in targets {
            let (by, edges) = (offset(spot), &mut self.contexts[from.0].edges);
            match edges.iter_mut().find(|edge| (edge.by, edge.to) == (by, to)) {
                Some(edge) => edge.from = self.boards.either(edge.from, alike),
                None => {
                    let neighbour = NEIGHBOURS.iter().position(|&step| step == by);
                    edges.push(Edge { by, to, from: alike, spills: grid.spills(by), neighbour });
                    edges.sort_by_key(|edge| (edge.to, edge.neighbour));
                }
            }
        }
        Ok(())
    }

    /// Makes the moves that go through a hub.
    fn jump(&mut self, from: Node) -> Result<(), Halt> {
        let (layout, state, depth) = (self.layout, [self.pack(from)], self.depth() as Cost - 1);
        let (mut results, mut wins) = (Vec::new(), false);
        let turns = self.direct.for_each_turn_of(
            self.learner.jumps().iter().copied(),
            &state,
            depth,
            |turn| {
                wins |= turn.outcome == Outcome::Won;
                if turn.outcome == Outcome::Playing {
                    let mut packed = state;
                    layout.repack(turn.trail, turn.state, &mut packed)?;
                    results.push(packed[0]);
                }
                Ok(())
            },
        );
        turns.map_err(|trouble| Halt::Expanding(from, trouble))?;
        for result in results {
            let to = self.node(result).map_err(|demand| Halt::Expanding(from, demand.into()))?;
            self.arrive(to, Some(from));
        }
        if wins { Err(Halt::WinsFrom(from)) } else { Ok(()) }
    }

    /// Gives those of the cells at which the game goes on.
    #[inline(never)]
    pub(super) fn judge_block(
        &mut self,
        context: usize,
        block: u32,
        mut cells: u64,
    ) -> Result<u64, Halt> {
        let (index, mut left) = (block as usize, cells);
        loop {
            let Context { safe, lost, .. } = self.contexts[context];
            cells &= !self.boards.get(lost)[index];
            left &= cells & !(self.boards.get(safe)[index] | self.always_safe[index]);
            let Some(bit) = ones(left).next() else { return Ok(cells) };
            left &= !(1 << bit);
            let node = (context, Spot { block, bit: bit as u8 });
            let outcome = self.learner.judge(self.pack(node), self.depth() as Cost, true);
            match (outcome.map_err(|trouble| Halt::Judging(node, trouble))?, self.cells_alike()) {
                (Outcome::Won, _) => return Err(Halt::Won(node)),
                (Outcome::Playing, Some(alike)) => {
                    self.contexts[context].safe = self.boards.either(safe, alike)
                }
                (Outcome::Lost, Some(alike)) => {
                    self.contexts[context].lost = self.boards.either(lost, alike)
                }
                (Outcome::Playing, None) => {
                    self.always_safe[index] |= u64::from(!self.learner.lesson().read_context) << bit
                }
                (Outcome::Lost, None) => cells &= !(1 << bit),
            }
        }
    }
}
