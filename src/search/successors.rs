//! The caller's buffer for the results of moves.

use super::Cost;

#[derive(Default)]
pub struct Successors {
    /// The states, one after another, then room for more.
    buffer: Vec<u64>,
    filled: usize,
    /// The cost of each one's move. A space whose moves all cost 1 may leave this empty.
    pub costs: Vec<Cost>,
    /// The cheapest move that is itself known to win.
    pub win: Option<Cost>,
}

impl Successors {
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.buffer[..self.filled]
    }

    #[inline]
    pub fn word_count(&self) -> usize {
        self.filled
    }

    /// Room to write in, of which [`Successors::keep`] then keeps the first part.
    #[inline(always)]
    pub fn room(&mut self, words: usize) -> &mut [u64] {
        if self.buffer.len() < self.filled + words {
            self.buffer.resize(self.filled + words + super::BATCH, 0);
        }
        &mut self.buffer[self.filled..][..words]
    }

    #[inline(always)]
    pub fn keep(&mut self, words: usize) {
        self.filled += words;
    }

    #[inline]
    pub fn push(&mut self, state: &[u64], cost: Cost) {
        self.room(state.len()).copy_from_slice(state);
        self.keep(state.len());
        self.costs.push(cost);
    }

    #[inline]
    pub fn push_win(&mut self, cost: Cost) {
        self.win = Some(self.win.map_or(cost, |best| best.min(cost)));
    }

    /// Keeps only so many words and costs.
    pub fn truncate(&mut self, words: usize, costs: usize) {
        self.filled = words;
        self.costs.truncate(costs);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0, 0);
        self.win = None;
    }
}
