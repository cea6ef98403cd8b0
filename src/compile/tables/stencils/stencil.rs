//! Sets of rows, and tables of them by bit.

use std::ops::{BitAnd, BitOr, Not};

use crate::search::ones;

pub const WORDS: usize = 4;
pub const MAX_ROWS: usize = 64 * WORDS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stencil(pub [u64; WORDS]);

impl Stencil {
    pub const ALL: Self = Self([u64::MAX; WORDS]);
    pub const NONE: Self = Self([0; WORDS]);

    /// The rows before one.
    pub fn below(row: usize) -> Self {
        Self(std::array::from_fn(|word| {
            !u64::MAX.unbounded_shl(row.saturating_sub(64 * word) as u32)
        }))
    }

    #[inline]
    pub fn insert(&mut self, row: usize) {
        self.0[row / 64] |= 1 << (row % 64);
    }
}

impl BitAnd for Stencil {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Stencil {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for Stencil {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// For each bit of a word, the rows that have it.
pub struct Concordance([Stencil; 64]);

impl Concordance {
    /// Takes a word for each row.
    pub fn of(words: impl Iterator<Item = u64>) -> Self {
        let mut rows = [Stencil::NONE; 64];
        for (row, word) in words.enumerate() {
            ones(word).for_each(|bit| rows[bit].insert(row));
        }
        Self(rows)
    }

    /// The rows that have one of some bits.
    #[inline]
    pub fn meeting(&self, bits: u64) -> Stencil {
        ones(bits).fold(Stencil::NONE, |rows, bit| rows | self.0[bit])
    }
}
