//! The caller's buffer for the results of moves.

use super::{Cost, Stack, ones};

#[derive(Default)]
pub struct Successors {
    /// The states, one after another.
    words: Stack<u64>,
    /// For each state that there is room for, which of the batch's states it came from.
    sources: Vec<u32>,
    /// The cost of each one's move. A space whose moves all cost 1 may leave this empty.
    pub costs: Stack<Cost>,
    /// The cheapest move that is itself known to win.
    pub win: Option<Cost>,
}

impl Successors {
    #[cfg(target_arch = "x86_64")]
    pub const WORDS: i32 = std::mem::offset_of!(Self, words) as i32;
    #[cfg(target_arch = "x86_64")]
    pub const COSTS: i32 = std::mem::offset_of!(Self, costs) as i32;

    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    #[inline(always)]
    pub fn source(&self, successor: usize) -> u32 {
        self.sources[successor]
    }

    /// Room for more states and their sources, of which [`Successors::keep`] keeps the first part.
    #[inline(always)]
    pub fn room(&mut self, states: usize, width: usize) -> (&mut [u64], &mut [u32]) {
        let filled = self.words.len();
        if self.words.spare().len() < states * width {
            self.words.reserve(states * width + super::BATCH);
            self.sources.resize((filled + self.words.spare().len()) / width, 0);
        }
        (&mut self.words.spare()[..states * width], &mut self.sources[filled / width..][..states])
    }

    /// The same for states of one word, with room for some costs besides.
    #[inline(always)]
    pub fn room_with_costs(
        &mut self,
        states: usize,
        costs: usize,
    ) -> (&mut [u64], &mut [u32], &mut [Cost]) {
        self.room(states, 1);
        if self.costs.spare().len() < costs {
            self.costs.reserve(costs + super::BATCH);
        }
        let sources = &mut self.sources[self.words.len()..][..states];
        (&mut self.words.spare()[..states], sources, &mut self.costs.spare()[..costs])
    }

    /// Says where the states from a word on came from.
    #[inline]
    pub fn attribute(&mut self, first_word: usize, width: usize, source: u32) {
        self.sources[first_word / width..self.words.len() / width].fill(source);
    }

    /// Where the states from a word on came from some `earlier` ones, gives them the sources of those.
    #[inline]
    pub fn trace_back(&mut self, first_word: usize, width: usize, earlier: &Self) {
        let sources = &mut self.sources[first_word / width..self.words.len() / width];
        sources.iter_mut().for_each(|source| *source = earlier.source(*source as usize));
    }

    #[inline(always)]
    pub fn keep(&mut self, words: usize) {
        self.words.keep(words);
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
        self.room(1, 1).0[0] = state;
        self.keep(1);
    }

    #[inline]
    pub fn push_win(&mut self, cost: Cost) {
        self.win = Some(self.win.map_or(cost, |best| best.min(cost)));
    }

    /// Of up to 64 states of `W` words from `first` on, moves those whose bits are `chosen` down to
    /// `to` and on, each with its source. Gives the place after them.
    #[inline(always)]
    pub(super) fn close_up<const W: usize>(
        &mut self,
        mut to: usize,
        first: usize,
        chosen: u64,
    ) -> usize {
        let (states, sources) = (self.words.as_chunks_mut::<W>().0, self.sources.as_mut_slice());
        for from in ones(chosen).map(|bit| first + bit) {
            (states[to], sources[to]) = (states[from], sources[from]);
            to += 1;
        }
        to
    }

    /// Of the states from a word on, keeps those that pass a test, which is given the cost and the
    /// source of each and may change the state. After an error, those states mean nothing.
    #[inline(always)]
    pub fn retain<E>(
        &mut self,
        first_word: usize,
        width: usize,
        mut passes: impl FnMut(&mut [u64], Cost, u32) -> Result<bool, E>,
    ) -> Result<(), E> {
        let (words, costs, first) = (&mut *self.words, &mut *self.costs, first_word / width);
        let mut kept = first;
        for from in first..words.len() / width {
            let cost = costs.get(from).copied().unwrap_or(1);
            let passed = passes(&mut words[from * width..][..width], cost, self.sources[from])?;
            (0..width).for_each(|word| words[kept * width + word] = words[from * width + word]);
            self.sources[kept] = self.sources[from];
            costs.get_mut(kept).into_iter().for_each(|slot| *slot = cost);
            kept += usize::from(passed);
        }
        self.truncate(kept * width, kept);
        Ok(())
    }

    /// Keeps only so many words and costs.
    pub fn truncate(&mut self, words: usize, costs: usize) {
        self.words.truncate(words);
        self.costs.truncate(costs);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0, 0);
        self.win = None;
    }
}
