//! The caller's buffer for the results of moves.

use super::Cost;

#[derive(Default)]
pub struct Successors {
    /// The states, one after another, then room for more.
    buffer: Vec<u64>,
    filled: usize,
    /// For each state, which of the batch's states it came from.
    sources: Vec<u32>,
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

    #[inline(always)]
    pub fn source(&self, successor: usize) -> u32 {
        self.sources[successor]
    }

    /// Room for more states and their sources, of which [`Successors::keep`] keeps the first part.
    #[inline(always)]
    pub fn room(&mut self, states: usize, width: usize) -> (&mut [u64], &mut [u32]) {
        if self.buffer.len() < self.filled + states * width {
            self.buffer.resize(self.filled + states * width + super::BATCH, 0);
            self.sources.resize(self.buffer.len() / width, 0);
        }
        (
            &mut self.buffer[self.filled..][..states * width],
            &mut self.sources[self.filled / width..][..states],
        )
    }

    /// Says where the states from a word on came from.
    #[inline]
    pub fn attribute(&mut self, first_word: usize, width: usize, source: u32) {
        self.sources[first_word / width..self.filled / width].fill(source);
    }

    #[inline(always)]
    pub fn keep(&mut self, words: usize) {
        self.filled += words;
    }

    #[inline]
    pub fn push(&mut self, state: &[u64], cost: Cost) {
        self.room(1, state.len()).0.copy_from_slice(state);
        self.keep(state.len());
        self.costs.push(cost);
    }

    /// Lists a state of one word, but not its cost.
    #[inline(always)]
    pub fn push_word(&mut self, state: u64) {
        match self.buffer.get_mut(self.filled) {
            Some(word) => *word = state,
            None => self.room(1, 1).0[0] = state,
        }
        self.filled += 1;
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
