//! Judges the cells that the wave arrives at, and keeps each verdict for as many states as it can.
//!
//! The evaluator can tell which other cells and contexts a verdict holds for, but bytecode is a dozen
//! times as fast. So the evaluator is *watched* only for as long as that teaches much.

use super::{Context, Halt, Node, Wave};
use crate::compile::Trouble;
use crate::compile::layers::boards::Boards;
use crate::compile::layers::grid::{Spot, cell_in_block};
use crate::eval::Outcome;
use crate::rules::{Expr, Frame};
use crate::search::ones;

/// After so many verdicts that teach nothing, bytecode gives all but one in so many.
const PATIENCE: u64 = if cfg!(test) { 4 } else { 256 };
/// One that takes the evaluator long counts as one more for each so much of its work.
const WORK_OF_A_VERDICT: u64 = 16;
/// A verdict that holds for fewer cells does not repay its boards, and so counts as teaching nothing.
const MANY_CELLS: usize = if cfg!(test) { 2 } else { 64 };
/// The evaluator looks whether a cell is safe in all contexts once it has been judged so often, or
/// sooner by one for each so many contexts.
const VERDICTS_BEFORE_A_LOOK: usize = if cfg!(test) { 2 } else { 12 };
const CONTEXTS_PER_VERDICT: usize = 8;
const WATCHED: u8 = u8::MAX;

#[derive(Default)]
pub struct Verdicts<'a> {
    /// See [`screen`](crate::compile::layers::screen).
    screen: Option<&'a [Frame<Expr>]>,
    /// For each block, whether those have been tried on its cells.
    screened: Vec<bool>,
    /// The worth of the verdicts that were watched since one last taught anything about others.
    idle: u64,
    /// The same since a cell was last found safe in every context.
    futile_looks: u64,
    /// How many more are left to bytecode before one is watched.
    unwatched: u64,
    /// For each cell, how many states bytecode has judged there, until the evaluator has looked.
    counts: Vec<u8>,
}

impl<'a> Verdicts<'a> {
    pub fn new(screen: Option<&'a [Frame<Expr>]>) -> Self {
        Self { screen, ..Self::default() }
    }

    fn count_at(&mut self, Spot { block, bit }: Spot) -> &mut u8 {
        &mut self.counts[64 * block as usize + usize::from(bit)]
    }

    /// Whether a verdict may teach enough to repay the evaluator.
    fn is_worth_watching(&mut self, spot: Spot, contexts: usize) -> bool {
        let count = *self.count_at(spot);
        // Once is enough to see whether a cell is safe in every context.
        let is_first_look = count != WATCHED
            && usize::from(count) + contexts / CONTEXTS_PER_VERDICT >= VERDICTS_BEFORE_A_LOOK
            && self.futile_looks < PATIENCE;
        let is_worth_it = self.unwatched == 0 || is_first_look;
        self.unwatched = self.unwatched.saturating_sub(1);
        *self.count_at(spot) =
            if is_worth_it { WATCHED } else { count + u8::from(count < WATCHED - 1) };
        is_worth_it
    }

    fn note_watched(&mut self, has_taught: bool, is_always_safe: bool, work: u64) {
        let worth = 1 + work / WORK_OF_A_VERDICT;
        self.idle = if has_taught { 0 } else { self.idle + worth };
        self.futile_looks = if is_always_safe { 0 } else { self.futile_looks + worth };
        if self.idle < PATIENCE {
            self.unwatched = 0;
        } else if self.unwatched == 0 {
            self.unwatched = PATIENCE * worth;
        }
    }
}

impl<'a> Wave<'a> {
    /// Gives those of the cells at which the game goes on.
    #[inline(never)]
    pub(super) fn judge_block(
        &mut self,
        context: usize,
        block: u32,
        mut cells: u64,
    ) -> Result<u64, Halt> {
        let (index, mut left, cost) = (block as usize, cells, self.cost());
        // The block's first cell and a packed state, once one is needed.
        let mut prepared = None;
        loop {
            let Context { safe, lost, ref odd_verdicts, .. } = self.contexts[context];
            let usual = !odd_verdicts.in_block(block);
            cells &= !(self.boards.get(lost)[index] & usual & left);
            self.screen_once(context, block);
            left &= cells & !(self.boards.get(safe)[index] & usual | self.always_safe[index]);
            let Some(bit) = ones(left).next() else { return Ok(cells) };
            left &= !(1 << bit);
            let node @ (_, spot) = (context, Spot { block, bit: bit as u8 });
            let (corner, state) = prepared.get_or_insert_with(|| {
                self.verdicts.counts.resize(64 * self.grid.blocks, 0);
                (self.grid.cell(Spot { block, bit: 0 }), self.pack(node))
            });
            self.walker.put(state, cell_in_block(*corner, spot.bit));
            let is_watched =
                usual >> bit & 1 == 1 && self.verdicts.is_worth_watching(spot, self.contexts.len());
            let outcome = match is_watched {
                true => self.learn_verdict(node),
                false => self.routines.outcome(&mut self.direct, state, cost, true),
            };
            match outcome.map_err(|trouble| Halt::Judging(node, trouble))? {
                Outcome::Won => return Err(Halt::Won(node)),
                Outcome::Lost => cells &= !(1 << bit),
                Outcome::Playing => {}
            }
        }
    }

    /// Finds the cells of a block that are safe in every context, unless the evaluator is still teaching.
    #[inline(always)]
    fn screen_once(&mut self, context: usize, block: u32) {
        let Verdicts { screen: Some(tests), unwatched: 1.., ref mut screened, .. } = self.verdicts
        else {
            return;
        };
        screened.resize(self.grid.blocks, false);
        if !std::mem::replace(&mut screened[block as usize], true) {
            self.always_safe[block as usize] |= self.screen(tests, context, block);
        }
    }

    #[inline(never)]
    fn screen(&mut self, tests: &'a [Frame<Expr>], context: usize, block: u32) -> u64 {
        let (mut state, cost) = (self.contexts[context].words.clone(), self.cost());
        let corner = self.grid.cell(Spot { block, bit: 0 });
        let cells =
            self.boards.get(Boards::ALL)[block as usize] & !self.always_safe[block as usize];
        ones(cells).fold(0, |clear, bit| {
            let cell = cell_in_block(corner, bit as u8);
            let is_clear = self.walker.can_be_at(cell) && {
                self.walker.put(&mut state, cell);
                self.routines.holds_none(&self.direct, tests, &state, cost)
            };
            clear | u64::from(is_clear) << bit
        })
    }

    fn learn_verdict(&mut self, node @ (context, spot): Node) -> Result<Outcome, Trouble> {
        let outcome = self.learner.judge(&self.pack(node), self.cost())?;
        let (lesson, work) = (self.learner.lesson(), self.learner.work_done());
        let is_always_safe = outcome == Outcome::Playing && !lesson.read_context;
        let is_for_all = is_always_safe && lesson.exceptions.is_empty();
        let alike = self.cells_alike(context);
        if let Some(alike) = alike {
            if is_for_all {
                let blocks = self.always_safe.iter_mut().zip(self.boards.get(alike));
                blocks.for_each(|(safe, cells)| *safe |= cells);
            } else {
                self.except(context, |context| &mut context.odd_verdicts);
                let Context { safe, lost, .. } = &mut self.contexts[context];
                let board = if outcome == Outcome::Lost { lost } else { safe };
                *board = self.boards.either(*board, alike);
            }
        }
        let has_taught = alike.is_some_and(|it| self.boards.size(it) >= MANY_CELLS);
        self.verdicts.note_watched(has_taught, is_always_safe, work);
        if is_always_safe {
            self.always_safe[spot.block as usize] |= 1 << spot.bit;
        }
        Ok(outcome)
    }
}
