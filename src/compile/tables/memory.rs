//! Remembers what some rules gave, by the part of a packed state that they can see.

use std::fmt::Debug;

use crate::compile::Layout;
use crate::rules::Sight;
use crate::search::hash;

/// A larger state needs a [`WideMemory`].
pub const WORDS: usize = 2;
/// It begins with so many slots, and grows up to so many while it keeps missing.
const FIRST_SLOTS: usize = if cfg!(test) { 2 } else { 1 << 8 };
const MOST_SLOTS: usize = 1 << 14;

type Seen = [u64; WORDS];

pub struct Memory<T> {
    visible: Seen,
    /// Each result is in the one slot that its hash gives it.
    slots: Vec<(Seen, Option<T>)>,
    misses: usize,
}

impl<T: Copy + Debug + PartialEq> Memory<T> {
    pub fn new(layout: &Layout, sight: &Sight) -> Option<Self> {
        (layout.words() <= WORDS).then(|| {
            let slots = vec![([0; WORDS], None); FIRST_SLOTS];
            let mut visible = [u64::MAX; WORDS];
            layout.unseen_by(sight).for_each(|(word, mask)| visible[word] &= !mask);
            Self { visible, slots, misses: 0 }
        })
    }

    /// One that is given two states of one word, side by side.
    pub fn of_pairs(layout: &Layout, sight: &Sight) -> Option<Self> {
        let single = Self::new(layout, sight).filter(|_| layout.words() == 1)?;
        Some(Self { visible: [single.visible[0]; WORDS], ..single })
    }

    pub fn sees_all(&self) -> bool {
        self.visible == [u64::MAX; WORDS]
    }

    /// `run` is asked only if no state like it is remembered, or to check that in a debug build.
    #[inline(always)]
    pub fn of<E>(&mut self, state: &[u64], run: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let seen: Seen =
            std::array::from_fn(|word| state.get(word).unwrap_or(&0) & self.visible[word]);
        let hash = (hash(&seen[..state.len()]) >> 32) as usize;
        if let (own, Some(result)) = self.slots[hash & (self.slots.len() - 1)]
            && own == seen
        {
            debug_assert_eq!(run().ok(), Some(result));
            return Ok(result);
        }
        run().inspect(|&result| self.remember(hash, seen, result))
    }

    #[inline(never)]
    fn remember(&mut self, hash: usize, seen: Seen, result: T) {
        self.misses += 1;
        if self.misses > 2 * self.slots.len() && self.slots.len() < MOST_SLOTS {
            (self.slots, self.misses) = (vec![([0; WORDS], None); 4 * self.slots.len()], 0);
        }
        let slot = hash & (self.slots.len() - 1);
        self.slots[slot] = (seen, Some(result));
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots)
    }
}

/// Remembers which bits a few runs inverted in wide states, as where a fire spreads whatever the player does.
pub struct WideMemory {
    visible: Vec<u64>,
    /// Each has what was seen and, unless the run made no state of it, the bits. One that has seen nothing is empty.
    slots: Vec<(Vec<u64>, Option<Vec<u64>>)>,
    filled: usize,
    seen: Vec<u64>,
}

impl WideMemory {
    const SLOTS: usize = if cfg!(test) { 2 } else { 1 << 10 };
    const MAX_BYTES: usize = 1 << 24;

    pub fn new(layout: &Layout, sight: &Sight) -> Self {
        let mut visible = vec![u64::MAX; layout.words()];
        layout.unseen_by(sight).for_each(|(word, mask)| visible[word] &= !mask);
        let slots = (Self::MAX_BYTES / (2 * size_of_val(&*visible))).clamp(1, Self::SLOTS);
        Self { visible, slots: vec![Default::default(); slots], filled: 0, seen: Vec::new() }
    }

    /// Changes a state as `run` would, and says whether the game goes on, as that does.
    pub fn apply<E>(
        &mut self,
        state: &mut [u64],
        run: impl FnOnce(&mut [u64]) -> Result<bool, E>,
    ) -> Result<bool, E> {
        self.seen.clear();
        self.seen.extend(state.iter().zip(&self.visible).map(|(word, visible)| word & visible));
        // Unlike a hash of all the words, a sum need not wait for one to take the next.
        let sum = self.seen.iter().fold(0_u64, |sum, &word| sum.wrapping_add(word));
        let slot = (hash(&[sum]) >> 32) as usize % self.slots.len();
        let (seen, flips) = &mut self.slots[slot];
        if *seen != self.seen || cfg!(debug_assertions) {
            let mut after = state.to_vec();
            let goes_on = run(&mut after)?;
            after.iter_mut().zip(&*state).for_each(|(word, before)| *word ^= before);
            let found = goes_on.then_some(after);
            debug_assert!(*seen != self.seen || *flips == found);
            (*flips, self.filled) = (found, self.filled + usize::from(seen.is_empty()));
            std::mem::swap(seen, &mut self.seen);
        }
        state
            .iter_mut()
            .zip(flips.as_deref().unwrap_or_default())
            .for_each(|(word, bits)| *word ^= bits);
        Ok(flips.is_some())
    }

    pub fn bytes(&self) -> usize {
        2 * self.filled * size_of_val(&*self.visible)
    }
}
