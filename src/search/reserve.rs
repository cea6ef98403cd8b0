//! A field of a state in which one value is as good as all those below it, and marks that know this.

/// Of two states that differ only there, the one with the greater amount can do all that the other can.
#[derive(Clone, Copy)]
pub struct Reserve {
    /// Its bits in a state's first word.
    mask: u64,
    /// Inverts those if less is better.
    flip: u64,
}

impl Reserve {
    pub const NONE: Self = Self { mask: 0, flip: 0 };

    pub fn new(mask: u64, is_more_better: bool) -> Self {
        Self { mask, flip: if is_more_better { 0 } else { mask } }
    }

    #[inline(always)]
    pub(super) fn exists(self) -> bool {
        self.mask != 0
    }

    /// A first word without it.
    #[inline(always)]
    pub(super) fn rest(self, word: u64) -> u64 {
        word & !self.mask
    }

    #[inline(always)]
    pub(super) fn amount(self, word: u64) -> u64 {
        (word ^ self.flip) & self.mask
    }
}

/// For each value of the rest of a state of one word, 1 more than the greatest amount met with it.
pub struct Bests {
    amounts: Vec<u16>,
    reserve: Reserve,
    shift: u32,
    width: u32,
}

impl Bests {
    /// How many amounts states of some bits need. `None` if those would take more than some bytes, or
    /// are too large.
    pub fn count(reserve: Reserve, bits: usize, bytes: usize) -> Option<usize> {
        let width = reserve.mask.count_ones();
        let rest = bits as u32 - width;
        ((1..u16::BITS).contains(&width) && rest < bytes.ilog2()).then(|| 1 << rest)
    }

    /// Takes that many zeros.
    pub fn new(reserve: Reserve, amounts: Vec<u16>) -> Self {
        Self {
            amounts,
            reserve,
            shift: reserve.mask.trailing_zeros(),
            width: reserve.mask.count_ones(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.amounts)
    }

    /// Whether no state as good has been marked.
    #[inline(always)]
    pub fn is_beaten_by(&self, state: u64) -> bool {
        let (index, amount) = self.locate(state);
        amount > self.amounts[index]
    }

    /// Whether no better state has been.
    #[inline(always)]
    pub fn is_matched_by(&self, state: u64) -> bool {
        let (index, amount) = self.locate(state);
        amount >= self.amounts[index]
    }

    /// Says whether it beats them.
    #[inline(always)]
    pub fn mark(&mut self, state: u64) -> bool {
        let (index, amount) = self.locate(state);
        let best = &mut self.amounts[index];
        amount > std::mem::replace(best, amount.max(*best))
    }

    #[inline(always)]
    fn locate(&self, state: u64) -> (usize, u16) {
        let below = (1 << self.shift) - 1;
        let rest = state >> self.width & !below | state & below;
        (rest as usize, (self.reserve.amount(state) >> self.shift) as u16 + 1)
    }
}
