//! Bit fields within the words of a packed state.

use crate::search::ones;

/// A number of up to 64 bits. It never spans two words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits {
    pub word: usize,
    pub shift: u32,
    /// Its bits, in place.
    pub mask: u64,
}

impl Bits {
    /// The bit at an offset from the start of the state.
    #[inline]
    pub fn at(offset: usize) -> Self {
        Self { word: offset / 64, shift: (offset % 64) as u32, mask: 1 << (offset % 64) }
    }

    /// That of its lowest bit.
    #[inline]
    pub fn offset(self) -> usize {
        64 * self.word + self.shift as usize
    }

    pub fn width(self) -> usize {
        self.mask.count_ones() as usize
    }

    #[inline]
    pub fn get(self, words: &[u64]) -> u64 {
        (words[self.word] & self.mask) >> self.shift
    }

    #[inline]
    pub fn put(self, words: &mut [u64], value: u64) {
        words[self.word] = words[self.word] & !self.mask | value << self.shift;
    }
}

/// A set, with one bit for each possible member. It may span any number of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags {
    offset: usize,
    pub len: usize,
}

impl Flags {
    #[inline]
    pub fn bit(self, member: u64) -> Bits {
        Bits::at(self.offset + member as usize)
    }

    /// Each word that it touches, with its bits there.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = (usize, u64)> {
        let end = self.offset + self.len;
        (self.offset / 64..end.div_ceil(64)).map(move |word| {
            let low = u64::MAX << self.offset.saturating_sub(64 * word);
            (word, low & u64::MAX >> (64 * word + 64).saturating_sub(end))
        })
    }

    pub fn clear(self, words: &mut [u64]) {
        self.parts().for_each(|(word, mask)| words[word] &= !mask);
    }

    /// Visits the members in ascending order.
    #[inline]
    pub fn for_each(self, words: &[u64], mut visit: impl FnMut(u64)) {
        for (word, mask) in self.parts() {
            ones(words[word] & mask).for_each(|bit| visit((64 * word + bit - self.offset) as u64));
        }
    }
}

/// How many bits tell so many values apart.
pub fn width_for(values: u64) -> usize {
    (u64::BITS - values.saturating_sub(1).leading_zeros()) as usize
}

/// Hands out fields, one after another.
#[derive(Clone, Default)]
pub struct Allocator {
    pub used: usize,
}

impl Allocator {
    pub fn number(&mut self, values: u64) -> Bits {
        let width = width_for(values);
        if width == 0 {
            return Bits::default();
        }
        if self.used % 64 + width > 64 {
            self.used = self.used.next_multiple_of(64);
        }
        let first = Bits::at(self.used);
        self.used += width;
        Bits { mask: u64::MAX >> (64 - width) << first.shift, ..first }
    }

    pub fn flags(&mut self, len: usize) -> Flags {
        self.used += len;
        Flags { offset: self.used - len, len }
    }
}
