//! Remembers which bits a few runs inverted in wide states, as where a fire spreads whatever the player does.

use super::Layout;
use crate::rules::Sight;
use crate::search::hash;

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
