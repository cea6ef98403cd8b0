//! Sifts a batch of successors before they are looked up one by one.
//!
//! Most successors repeat a state met a moment ago. Telling those apart with a branch would be
//! mispredicted at every turn, so the verdicts are gathered as the bits of a word, and only the set
//! bits are visited. Nothing is stored meanwhile, which leaves the loads free to overlap.

/// A bit for each of up to 64 items: whether it passes a test.
#[inline(always)]
pub fn sift<T>(items: impl DoubleEndedIterator<Item = T>, passes: impl Fn(T) -> bool) -> u64 {
    items.rev().fold(0, |bits, item| bits << 1 | u64::from(passes(item)))
}

/// Those of the set bits of a word whose places pass a test.
#[inline(always)]
pub fn keep(candidates: u64, mut passes: impl FnMut(usize) -> bool) -> u64 {
    ones(candidates).fold(0, |kept, index| kept | u64::from(passes(index)) << index)
}

/// The places of a word's set bits, lowest first.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

const REMEMBERED: usize = 1 << 12;

/// The one-word states met most lately, each in the one slot that its hash gives it.
pub struct Recent<T>(Box<[T; REMEMBERED]>);

impl<T: Copy> Recent<T> {
    /// `blank` must be true of every slot: a state that has been met, say.
    pub fn new(blank: T) -> Self {
        Self(Box::new([blank; REMEMBERED]))
    }

    #[inline(always)]
    pub fn get(&self, state: u64) -> T {
        self.0[slot(state)]
    }

    #[inline(always)]
    pub fn set(&mut self, state: u64, entry: T) {
        self.0[slot(state)] = entry;
    }
}

#[inline(always)]
fn slot(state: u64) -> usize {
    (state.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - REMEMBERED.ilog2())) as usize
}
