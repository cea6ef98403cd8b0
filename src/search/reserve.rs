//! Fields of a state in which one value is as good as all those below it, and marks that know this.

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
    pub fn exists(self) -> bool {
        self.mask != 0
    }

    /// A first word without it.
    #[inline(always)]
    pub fn rest(self, word: u64) -> u64 {
        word & !self.mask
    }

    #[inline(always)]
    pub(super) fn amount(self, word: u64) -> u64 {
        (word ^ self.flip) & self.mask
    }

    /// How many values are worse than a first word's.
    pub fn rank(self, word: u64) -> u64 {
        self.amount(word) >> self.mask.trailing_zeros()
    }

    pub fn width(self) -> u32 {
        self.mask.count_ones()
    }
}

/// All that a state has.
#[derive(Clone, Copy)]
pub struct Reserves {
    /// The one by which a store may tell states apart.
    pub chief: Reserve,
    all: Reserve,
    /// The highest bit of each.
    tops: u64,
}

impl Reserves {
    pub const NONE: Self = Self { chief: Reserve::NONE, all: Reserve::NONE, tops: 0 };

    pub fn new(chief: Option<Reserve>, all: impl Iterator<Item = Reserve>) -> Self {
        all.fold(Self { chief: chief.unwrap_or(Reserve::NONE), ..Self::NONE }, |so_far, one| Self {
            all: Reserve { mask: so_far.all.mask | one.mask, flip: so_far.all.flip | one.flip },
            tops: so_far.tops | one.mask & !(one.mask >> 1),
            ..so_far
        })
    }

    pub fn exist(self) -> bool {
        self.all.exists()
    }

    /// Whether there is a chief, and another besides.
    pub fn are_several(self) -> bool {
        self.chief.exists() && self.all.mask != self.chief.mask
    }

    /// Their bits in a state's first word, if a search that is not guided would use them.
    pub fn mask(self) -> u64 {
        if self.chief.exists() { self.all.mask } else { 0 }
    }

    /// A first word without them.
    #[inline(always)]
    pub(super) fn rest(self, word: u64) -> u64 {
        self.all.rest(word)
    }

    /// Whether one first word has as much of each as another, and is otherwise the same.
    #[inline(always)]
    pub(super) fn is_no_worse(self, word: u64, other: u64) -> bool {
        let (own, others) = (self.all.amount(word), self.all.amount(other));
        // With its top bit set, no field borrows from the next.
        let by_lower_bits = (own | self.tops) - (others & !self.tops);
        let is_enough = own & !others | !(own ^ others) & by_lower_bits;
        self.rest(word ^ other) | self.tops & !is_enough == 0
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
        let width = reserve.width();
        let rest = bits as u32 - width;
        ((1..u16::BITS).contains(&width) && rest < bytes.ilog2()).then(|| 1 << rest)
    }

    /// Takes that many zeros.
    pub fn new(reserve: Reserve, amounts: Vec<u16>) -> Self {
        Self { amounts, reserve, shift: reserve.mask.trailing_zeros(), width: reserve.width() }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_no_worse_just_if_each_of_its_reserves_is_and_the_rest_is_the_same() {
        let fields = [(0b11, true), (0b1_1100, false), (0b100_0000, true), (3 << 62, false)];
        let all = fields.map(|(mask, is_more_better)| Reserve::new(mask, is_more_better));
        let reserves = Reserves::new(None, all.into_iter());
        let words = || (0..1 << 9).map(|bits: u64| bits & 0x7F | bits >> 7 << 62);
        for (word, other) in words().flat_map(|word| words().map(move |other| (word, other))) {
            let is_enough = |&(mask, is_more_better): &(u64, bool)| match is_more_better {
                true => word & mask >= other & mask,
                false => word & mask <= other & mask,
            };
            let expected = fields.iter().all(is_enough) && (word ^ other) & 0b10_0000 == 0;
            assert_eq!(reserves.is_no_worse(word, other), expected, "{word:b} and {other:b}");
        }
    }
}
