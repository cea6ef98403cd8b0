//! A set of one-word states with a bit for each that there could be.

use prefetch_index::prefetch_index;

use super::zeroed;
use crate::search::recent::keep;
use crate::search::{CACHED_BYTES, Limit};

pub struct Bitset {
    words: Vec<u64>,
}

impl Bitset {
    /// An empty one, for states of so many bits.
    pub fn new(bits: usize) -> Result<Self, Limit> {
        Ok(Self { words: zeroed(Vec::new(), (1_usize << bits).div_ceil(64))? })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    #[inline(always)]
    fn is_large(&self) -> bool {
        self.bytes() > CACHED_BYTES
    }

    /// Marks up to 64 states, and gives a bit for each that was unmarked.
    #[inline(always)]
    pub fn mark(&mut self, states: &[u64]) -> u64 {
        match self.is_large() {
            true => self.mark_at(states, staggered),
            false => self.mark_at(states, in_order),
        }
    }

    #[inline(always)]
    fn mark_at(&mut self, states: &[u64], word_of: impl Fn(u64) -> usize) -> u64 {
        let words = self.words.as_mut_slice();
        let backwards = states.iter().fold(0_u64, |bits, &state| {
            let (word, bit) = (&mut words[word_of(state)], 1 << (state % 64));
            bits << 1 | u64::from(std::mem::replace(word, *word | bit) & bit == 0)
        });
        backwards.reverse_bits().unbounded_shr(64 - states.len() as u32)
    }

    /// A bit for each of up to 64 states that is among the `candidates`, and is not marked.
    #[inline(always)]
    pub fn unmarked(&self, states: &[u64], candidates: u64) -> u64 {
        let lacks = |word: usize, state: u64| self.words[word] >> (state % 64) & 1 == 0;
        match self.is_large() {
            true => keep(candidates, |index| lacks(staggered(states[index]), states[index])),
            false => keep(candidates, |index| lacks(in_order(states[index]), states[index])),
        }
    }

    /// Begins to fetch the marks of some states into the cache, if they may be out of it.
    #[inline(always)]
    pub fn prefetch(&self, states: &[u64]) {
        if self.is_large() {
            states.iter().for_each(|&state| prefetch_index(&self.words, staggered(state)));
        }
    }
}

#[inline(always)]
fn in_order(state: u64) -> usize {
    (state / 64) as usize
}

/// States that differ only in a high field would lie a power of two apart, and so evict each other
/// from one set of the cache. This shuffles the lines within each 4 KiB, in a way of its own for each.
#[inline(always)]
fn staggered(state: u64) -> usize {
    let shuffle = ((state >> 15) as u32).wrapping_mul(0x9E37_79B9) >> 26;
    in_order(state) ^ (shuffle as usize) << 3
}
