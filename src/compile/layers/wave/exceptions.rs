//! The cells of one context at which the piece meets something that it otherwise does not.
//!
//! What is learned is kept on boards that all contexts share, so these are kept apart from them.

use super::{Context, Front, Halt, Node, Wave};
use crate::compile::Demand;
use crate::compile::layers::grid::Spot;
use crate::compile::layers::surroundings::Gambit;
use crate::search::ones;

/// A board, or nothing until there is a cell to put on it.
#[derive(Default)]
pub struct Exceptions(Vec<u64>);

impl Exceptions {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn in_block(&self, block: u32) -> u64 {
        self.0.get(block as usize).copied().unwrap_or(0)
    }
}

impl Wave<'_> {
    /// Keeps the exceptions to the latest lesson.
    pub(super) fn except(&mut self, context: usize, board: fn(&mut Context) -> &mut Exceptions) {
        let Exceptions(board) = board(&mut self.contexts[context]);
        let cells = self.learner.lesson().exceptions.iter();
        for spot in cells.filter_map(|&cell| self.grid.spot(cell)) {
            board.resize(self.grid.blocks, 0);
            board[spot.block as usize] |= 1 << spot.bit;
            self.has_exceptions = true;
        }
    }

    /// Makes exceptions of all the cells that have taught a context nothing so far.
    pub(super) fn except_the_unknown(&mut self, context: usize) {
        let Context { odd_moves: Exceptions(board), known, .. } = &mut self.contexts[context];
        board.resize(self.grid.blocks, 0);
        board.iter_mut().zip(self.boards.get(*known)).for_each(|(odd, known)| *odd |= !known);
        self.has_exceptions = true;
    }

    /// Evaluates every move of a front's exceptions, and takes them out of it. No edge is then
    /// followed from them, forwards or back.
    #[inline]
    pub(super) fn play_exceptions(&mut self, front: &Front) -> Result<(), Halt> {
        if self.contexts[front.context].odd_moves.is_empty() {
            return Ok(());
        }
        let gambits = self.contexts[front.context].gambits.take();
        for index in front.blocks.clone() {
            let (block, cells) = self.blocks[index];
            let odd = cells & self.contexts[front.context].odd_moves.in_block(block);
            self.blocks[index].1 ^= odd;
            for node in ones(odd).map(|bit| (front.context, Spot { block, bit: bit as u8 })) {
                if self.run_routines(node).map_err(|it| Halt::Expanding(node, it.into()))? {
                    continue;
                }
                for (gambit, _) in gambits.iter().flatten() {
                    self.play(gambit, node)?;
                    let targets = self.targets(gambit);
                    self.link(node, targets.map_err(|it| Halt::Expanding(node, it.into()))?);
                }
            }
        }
        self.contexts[front.context].gambits = gambits;
        Ok(())
    }

    /// Makes every move of a state by bytecode, or runs its stage, and says whether that could.
    fn run_routines(&mut self, from: Node) -> Result<bool, Demand> {
        let (state, cost) = (self.pack(from), self.cost_before());
        let (mut next, mut bailed) = (std::mem::take(&mut self.successors), Vec::new());
        next.clear();
        let stage = self.contexts[from.0].stage;
        let has_run = match stage {
            Some(stage) => {
                self.routines.run_stage((&self.direct, stage), (&state, cost), &mut next).is_some()
            }
            None => {
                self.routines.expand(&self.direct, &state, cost, &mut next, &mut bailed);
                bailed.is_empty()
            }
        };
        let rule = self.layout.level.rules.moves.first().filter(|_| has_run);
        if let Some(rule) = rule {
            // Bytecode does not say which move it was.
            let span = self.delays.costly.unwrap_or(rule.span);
            self.check_plays(span)?;
            let costs = next.costs.iter().copied().chain(std::iter::repeat(stage.is_none().into()));
            let onward = self.learner.stage_after(stage.map(Gambit::Stage).as_ref());
            let targets =
                self.admit(next.words().chunks(state.len()).zip(costs), (span, onward))?;
            self.link(from, targets);
        }
        self.successors = next;
        Ok(rule.is_some())
    }
}
