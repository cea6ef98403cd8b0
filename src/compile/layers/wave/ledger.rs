//! The most of a reserve with which each cell has been reached, in contexts that are otherwise alike.
//!
//! The amounts of a block lie in a word for each of their bits, so that 64 are compared at once.

use foldhash::HashMap;

use crate::compile::layers::surroundings::Words;
use crate::search::Reserve;

pub struct Ledger {
    reserve: Reserve,
    /// The words for each block. They hold 1 more than an amount, or 0 for a cell that has not been reached.
    planes: usize,
    blocks: usize,
    /// Where the words begin, by the rest of a context.
    starts: HashMap<Words, usize>,
    words: Vec<u64>,
}

/// What a context has in the ledger.
#[derive(Clone, Copy)]
pub struct Account {
    start: usize,
    pub amount: u64,
}

impl Ledger {
    pub fn new(reserve: Reserve, blocks: usize) -> Self {
        let planes = reserve.width() as usize + 1;
        Self { reserve, planes, blocks, starts: HashMap::default(), words: Vec::new() }
    }

    pub fn open(&mut self, context: &Words) -> Account {
        let mut rest = context.clone();
        rest[0] = self.reserve.rest(rest[0]);
        let start = *self.starts.entry(rest).or_insert(self.words.len());
        self.words.resize(self.words.len().max(start + self.planes * self.blocks), 0);
        Account { start, amount: self.reserve.rank(context[0]) + 1 }
    }

    /// Gives those of some cells that have not been reached with as much, and enters them.
    #[inline(always)]
    pub fn enter(&mut self, Account { start, amount }: Account, block: usize, cells: u64) -> u64 {
        let planes = &mut self.words[start + block * self.planes..][..self.planes];
        let own = |bit: usize| (amount >> bit & 1).wrapping_neg();
        let has_more = |by_lower_bits: u64, (bit, &best): (usize, &u64)| {
            own(bit) & !best | by_lower_bits & (own(bit) | !best)
        };
        let better = cells & planes.iter().enumerate().fold(0, has_more);
        for (bit, best) in planes.iter_mut().enumerate() {
            *best = *best & !better | own(bit) & better;
        }
        better
    }

    pub fn bytes(&self) -> usize {
        8 * self.words.capacity()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::ones;

    #[test]
    fn a_cell_is_entered_just_when_it_has_more_than_ever_before() {
        for is_more_better in [true, false] {
            let (mask, mut random) = (31 << 3, fastrand::Rng::with_seed(0));
            let mut ledger = Ledger::new(Reserve::new(mask, is_more_better), 3);
            let mut bests = HashMap::default();
            for _ in 0..2000 {
                let (word, block) = (random.u64(..1 << 9), random.usize(..3));
                let (cells, sign) = (random.u64(..), if is_more_better { 1 } else { -1 });
                let amount = sign * (word & mask) as i64;
                let better = ones(cells).filter(|&bit| {
                    let best = bests.entry((word & !mask, block, bit)).or_insert(i64::MIN);
                    amount > std::mem::replace(best, amount.max(*best))
                });
                let expected = better.fold(0, |all, bit| all | 1 << bit);
                let account = ledger.open(&Words::from_slice(&[word]));
                assert_eq!(ledger.enter(account, block, cells), expected);
            }
        }
    }
}
