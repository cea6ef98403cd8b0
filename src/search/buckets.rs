//! The states waiting to be expanded, in buckets of equal promise.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Cost;
use super::wheels::Wheels;

/// Most moves cost little, so most states land within this many buckets of the least.
const NEAR: usize = 32;
/// With more further buckets than this, and few states in each, later states go on wheels.
const MAX_THIN: usize = if cfg!(test) { 2 } else { 64 };

pub struct Buckets<T> {
    /// `near[i]` holds the promise `least + i`, and the first also any lesser promise.
    least: Cost,
    near: VecDeque<Vec<T>>,
    far: HashMap<Cost, SmallVec<[T; 1]>>,
    far_promises: BinaryHeap<Reverse<Cost>>,
    /// Only once costs have been seen to vary widely.
    wheels: Option<Wheels<T>>,
    /// How many states are in `near`, in `far`, and in all.
    near_count: usize,
    far_count: usize,
    count: usize,
}

impl<T: Clone> Default for Buckets<T> {
    fn default() -> Self {
        Self {
            least: 0,
            near: vec![Vec::new(); NEAR].into(),
            far: HashMap::default(),
            far_promises: BinaryHeap::new(),
            wheels: None,
            near_count: 0,
            far_count: 0,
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
        } else if let Some((wheels, promise)) = self.wheels.as_mut().zip(promise.try_into().ok()) {
            wheels.push(promise, state);
        } else {
            self.push_far(promise, state);
        }
    }

    pub fn push_all(&mut self, promise: Cost, states: &[T])
    where
        T: Copy,
    {
        let ahead = promise.saturating_sub(self.least);
        if ahead < NEAR as Cost {
            self.near[ahead as usize].extend_from_slice(states);
            self.near_count += states.len();
            self.count += states.len();
        } else {
            states.iter().for_each(|&state| self.push(promise, state));
        }
    }

    fn push_far(&mut self, promise: Cost, state: T) {
        let bucket = self.far.entry(promise).or_default();
        if bucket.is_empty() {
            self.far_promises.push(Reverse(promise));
        }
        bucket.push(state);
        self.far_count += 1;
        if self.far.len() > MAX_THIN.max(self.far_count / 4) && self.wheels.is_none() {
            self.wheels = self.least.try_into().ok().map(Wheels::new);
        }
    }

    #[inline(always)]
    fn least_on_wheels(&self) -> Option<Cost> {
        self.wheels.as_ref()?.least().map(Cost::from)
    }

    /// Moves on to the least promise that any state has.
    pub fn least(&mut self) -> Option<Cost> {
        (self.count > 0 && self.has_due(Cost::MAX)).then_some(self.least)
    }

    /// Moves on towards the least promise, but not past `limit`. Says whether it got there.
    #[inline]
    pub fn has_due(&mut self, limit: Cost) -> bool {
        while self.near[0].is_empty() && self.least < limit {
            if self.near_count == 0 {
                let far = self.far_promises.peek().map(|promise| promise.0);
                self.least = far.into_iter().chain(self.least_on_wheels()).fold(limit, Cost::min);
            } else {
                let empty = self.near.iter().take_while(|states| states.is_empty()).count();
                let passed = (limit - self.least).min(empty as Cost);
                self.near[0].shrink_to(1 << 12);
                self.near.rotate_left(passed as usize);
                self.least += passed;
            }
            while let Some(&Reverse(promise)) = self.far_promises.peek()
                && promise - self.least < NEAR as Cost
            {
                self.far_promises.pop();
                let states = self.far.remove(&promise).unwrap_or_default();
                self.near_count += states.len();
                self.far_count -= states.len();
                let bucket = &mut self.near[(promise - self.least) as usize];
                if states.spilled() { *bucket = states.into_vec() } else { bucket.extend(states) }
            }
            while let Some(ahead) = self.least_on_wheels().map(|promise| promise - self.least)
                && let Some(wheels) = self.wheels.as_mut().filter(|_| ahead < NEAR as Cost)
            {
                let bucket = &mut self.near[ahead as usize];
                self.near_count -= bucket.len();
                wheels.take_least(bucket);
                self.near_count += bucket.len();
            }
        }
        !self.near[0].is_empty()
    }

    /// The states of the least promise, to put in another order.
    pub fn least_states(&mut self) -> &mut [T] {
        &mut self.near[0]
    }

    /// Puts all the states of the least promise in place of some others, and gives that promise.
    pub fn take_least(&mut self, states: &mut Vec<T>) -> Option<Cost> {
        let least = self.least()?;
        states.clear();
        std::mem::swap(states, &mut self.near[0]);
        self.near_count -= states.len();
        self.count -= states.len();
        Some(least)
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
        let on_wheels = self.count - self.near_count - self.far_count;
        2 * size_of::<T>() * (self.count - on_wheels)
            + 2 * size_of::<(u64, T)>() * on_wheels
            + 128 * self.far.len()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_state_may_be_pushed_between_a_limit_and_the_least_promise() {
        for gap in [3, 40, 1 << 70] {
            let mut buckets = Buckets::default();
            buckets.push(gap, "later");
            assert!(!buckets.has_due(1));
            buckets.push(2, "sooner");
            assert!(buckets.has_due(2));
            assert_eq!([buckets.pop(), buckets.pop()], [Some("sooner"), None]);
            assert_eq!((buckets.least(), buckets.pop()), (Some(gap), Some("later")));
        }
    }

    #[test]
    fn states_come_out_in_order_of_promise_however_widely_that_varies() {
        for (seed, widths) in [(0, [3, 7]), (1, [5, 20]), (2, [12, 58]), (3, [10, 70])] {
            let (mut random, mut buckets) = (fastrand::Rng::with_seed(seed), Buckets::default());
            let (mut waiting, mut least) = (BTreeMap::<Cost, usize>::new(), 0);
            for step in 0.. {
                for _ in 0..if step < 3000 { random.usize(1..4) } else { 0 } {
                    let width = widths[random.usize(..2)];
                    let promise = least + random.u128(..1 << width);
                    buckets.push(promise, promise);
                    *waiting.entry(promise).or_default() += 1;
                }
                let wanted = waiting.pop_first();
                assert_eq!(buckets.least(), wanted.map(|it| it.0), "seed {seed}");
                let Some((promise, count)) = wanted else { break };
                assert_eq!(
                    Vec::from_iter(std::iter::from_fn(|| buckets.pop())),
                    vec![promise; count]
                );
                least = promise;
            }
            assert!(buckets.len() == 0 && (seed == 0 || buckets.wheels.is_some()), "seed {seed}");
        }
    }
}
