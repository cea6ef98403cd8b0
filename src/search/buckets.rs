//! The states waiting to be expanded, in buckets of equal promise.

use std::collections::{BTreeMap, VecDeque};

use smallvec::SmallVec;

use super::Cost;

/// Most moves cost little, so most states land within this many buckets of the least.
const NEAR: usize = 32;

pub struct Buckets<T> {
    /// `near[i]` holds the promise `least + i`, and the first also any lesser promise.
    least: Cost,
    near: VecDeque<Vec<T>>,
    /// Where costs vary widely, most of these hold one state.
    far: BTreeMap<Cost, SmallVec<[T; 1]>>,
    /// How many states are in `near`, and in all.
    near_count: usize,
    count: usize,
}

impl<T: Clone> Default for Buckets<T> {
    fn default() -> Self {
        Self {
            least: 0,
            near: vec![Vec::new(); NEAR].into(),
            far: BTreeMap::new(),
            near_count: 0,
            count: 0,
        }
    }
}

impl<T> Buckets<T> {
    /// A promise below the least so far is as good as the least: nothing can be cheaper than that.
    #[inline(always)]
    pub fn push(&mut self, promise: Cost, state: T) {
        self.count += 1;
        let ahead = promise.saturating_sub(self.least);
        if ahead < NEAR as Cost {
            self.near[ahead as usize].push(state);
            self.near_count += 1;
        } else {
            self.far.entry(promise).or_default().push(state);
        }
    }

    /// Moves on to the least promise that any state has.
    pub fn least(&mut self) -> Option<Cost> {
        while self.near[0].is_empty() {
            if self.near_count == 0 {
                self.least = *self.far.first_key_value()?.0;
            } else {
                let empty = self.near.iter().take_while(|states| states.is_empty()).count();
                self.near[0].shrink_to(1 << 12);
                self.near.rotate_left(empty);
                self.least += empty as Cost;
            }
            while let Some(entry) =
                self.far.first_entry().filter(|entry| *entry.key() - self.least < NEAR as Cost)
            {
                let (promise, states) = entry.remove_entry();
                self.near_count += states.len();
                let bucket = &mut self.near[(promise - self.least) as usize];
                if states.spilled() { *bucket = states.into_vec() } else { bucket.extend(states) }
            }
        }
        Some(self.least)
    }

    /// The states of the least promise, to put in another order.
    pub fn least_states(&mut self) -> &mut [T] {
        &mut self.near[0]
    }

    /// The newest state of the least promise: of equals, those tend to be nearest the goal.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        let state = self.near[0].pop()?;
        (self.near_count, self.count) = (self.near_count - 1, self.count - 1);
        Some(state)
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        2 * size_of::<T>() * self.count + 96 * self.far.len()
    }
}
