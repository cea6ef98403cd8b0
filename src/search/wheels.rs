//! A queue for promises that nearly all differ, sorted only as they come near: a radix heap.

/// Each wheel sorts by one digit of this many bits.
const DIGIT: u32 = 6;
const SLOTS: usize = 1 << DIGIT;
const WHEELS: usize = u64::BITS.div_ceil(DIGIT) as usize;

pub struct Wheels<T> {
    /// No promise is less. An item is on the wheel of the highest digit in which its promise differs
    /// from this, in the slot of that digit.
    base: u64,
    slots: Vec<Vec<(u64, T)>>,
    /// For each wheel, a bit for each slot that is not empty.
    filled: [u64; WHEELS],
    /// For each slot, the least promise there.
    leasts: Vec<u64>,
}

impl<T> Wheels<T> {
    pub fn new(base: u64) -> Self {
        let slots = std::iter::repeat_with(Vec::new).take(WHEELS * SLOTS).collect();
        Self { base, slots, filled: [0; WHEELS], leasts: vec![u64::MAX; WHEELS * SLOTS] }
    }

    /// The promise must be no less than any that has been taken.
    #[inline(always)]
    pub fn push(&mut self, promise: u64, item: T) {
        let wheel = ((promise ^ self.base) | 1).ilog2() / DIGIT;
        let digit = (promise >> (wheel * DIGIT)) as usize % SLOTS;
        let slot = wheel as usize * SLOTS + digit;
        self.filled[wheel as usize] |= 1 << digit;
        self.leasts[slot] = self.leasts[slot].min(promise);
        self.slots[slot].push((promise, item));
    }

    #[inline(always)]
    fn first_slot(&self) -> Option<usize> {
        let wheel = self.filled.iter().position(|&slots| slots != 0)?;
        Some(wheel * SLOTS + self.filled[wheel].trailing_zeros() as usize)
    }

    #[inline(always)]
    pub fn least(&self) -> Option<u64> {
        self.first_slot().map(|slot| self.leasts[slot])
    }

    /// Takes out the items of the least promise.
    #[inline(always)]
    pub fn take_least(&mut self, taken: &mut Vec<T>) {
        let Some(slot) = self.first_slot() else { return };
        self.filled[slot / SLOTS] &= !(1 << (slot % SLOTS));
        self.base = std::mem::replace(&mut self.leasts[slot], u64::MAX);
        let mut items = std::mem::take(&mut self.slots[slot]);
        for (promise, item) in items.drain(..) {
            if promise == self.base { taken.push(item) } else { self.push(promise, item) }
        }
        items.shrink_to(1 << 6);
        self.slots[slot] = items;
    }
}
