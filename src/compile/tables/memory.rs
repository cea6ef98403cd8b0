//! Remembers what some rules gave, by the part of a packed state that they can see.

use std::fmt::Debug;

use crate::compile::Layout;
use crate::rules::Sight;
use crate::search::hash;

/// A larger state needs a [`WideMemory`](crate::compile::wide_memory::WideMemory).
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
