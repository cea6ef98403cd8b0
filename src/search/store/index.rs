//! Finds the number of a stored state by its hash.
//!
//! Entries lie in bins of one cache line, and a whole bin is compared at once. So a lookup takes no
//! branch for each entry that it passes, and the lookups of a batch can wait for memory side by side.

use prefetch_index::prefetch_index;
use wide::i16x16;

use super::{home, zeroed};
use crate::search::spares::emptied;
use crate::search::{Limit, ones};

const SLOTS_EACH: usize = 16;

/// An entry is 0, or a state's number plus 1 under a *tag*, which is some bits of its hash. Entries
/// are kept as halves, so that the tags lie together. A state whose bin is full goes in the next.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Bin {
    highs: [i16; SLOTS_EACH],
    lows: [i16; SLOTS_EACH],
}

impl Bin {
    /// A bit for each entry that is 0.
    #[inline(always)]
    fn vacant(&self) -> u32 {
        (i16x16::from_array(self.highs) | i16x16::from_array(self.lows))
            .simd_eq(i16x16::ZERO)
            .to_bitmask()
    }

    #[inline(always)]
    fn get(&self, place: u32) -> u32 {
        let place = place as usize % SLOTS_EACH;
        u32::from(self.highs[place] as u16) << 16 | u32::from(self.lows[place] as u16)
    }
}

pub struct Index {
    bins: Vec<Bin>,
    number_mask: u32,
}

/// The slot of a state, or where it goes. It is good until the index next changes.
pub struct Slot {
    bin: usize,
    place: u32,
    tag: u32,
}

impl Index {
    /// One with no slots, which will use the memory of an empty vector.
    pub fn reusing(bins: Vec<Bin>) -> Self {
        Self { bins, number_mask: 0 }
    }

    /// Leaves it with no slots, and gives its memory if that is worth keeping.
    pub fn release(&mut self) -> Vec<Bin> {
        emptied(&mut self.bins)
    }

    /// Gives an index with no slots at least so many. It takes fewer states than that.
    pub fn open(&mut self, slots: usize) -> Result<(), Limit> {
        self.bins = zeroed(std::mem::take(&mut self.bins), slots.div_ceil(SLOTS_EACH))?;
        self.number_mask = u32::try_from(self.slots().next_power_of_two() - 1).unwrap_or(u32::MAX);
        Ok(())
    }

    #[inline(always)]
    pub fn slots(&self) -> usize {
        self.bins.len() * SLOTS_EACH
    }

    #[inline(always)]
    fn tag_mask(&self) -> u32 {
        !self.number_mask & !0xFFFF
    }

    /// A bit for each entry with a tag. Some of them may be vacant.
    #[inline(always)]
    fn tagged(&self, bin: &Bin, tag: u32) -> u32 {
        let high = |entry: u32| i16x16::splat((entry >> 16) as i16);
        (i16x16::from_array(bin.highs) & high(self.tag_mask())).simd_eq(high(tag)).to_bitmask()
    }

    /// Finds the first state that may have a hash and passes a test, or else a vacant slot.
    #[inline(always)]
    pub fn probe(&self, hash: u64, is_it: impl Fn(u32) -> bool) -> (Slot, Option<u32>) {
        let (mut bin, tag) = (home(hash, self.bins.len()), hash as u32 & self.tag_mask());
        loop {
            let entries = &self.bins[bin];
            let vacant = entries.vacant();
            for place in ones((self.tagged(entries, tag) & !vacant).into()) {
                let (place, number) = (place as u32, entries.get(place as u32) & self.number_mask);
                if is_it(number - 1) {
                    return (Slot { bin, place, tag }, Some(number - 1));
                }
            }
            if vacant != 0 {
                return (Slot { bin, place: vacant.trailing_zeros(), tag }, None);
            }
            bin = if bin + 1 == self.bins.len() { 0 } else { bin + 1 };
        }
    }

    /// Of up to 64 states, gives a bit for most of the `candidates` that are indexed, and for no others.
    /// `is_it` is given a state's place among them and a number, and should take no branch. Some time
    /// before, `prepare` is given that number, and may begin to fetch what that will read.
    #[inline(always)]
    pub fn recognise(
        &self,
        candidates: u64,
        hash_of: impl Fn(usize) -> u64,
        prepare: impl Fn(u32),
        is_it: impl Fn(usize, u32) -> bool,
    ) -> u64 {
        let (mut hashes, mut guesses, mut count) = ([0; 64], [(0, 0); 64], 0);
        for index in ones(candidates) {
            hashes[index] = hash_of(index);
            self.prefetch(hashes[index]);
        }
        for index in ones(candidates) {
            let home = home(hashes[index], self.bins.len());
            let bin = &self.bins[home];
            // The next bin may be needed if this is full.
            prefetch_index(&self.bins, home + usize::from(bin.lows[SLOTS_EACH - 1] != 0));
            let tagged = self.tagged(bin, hashes[index] as u32 & self.tag_mask());
            let number = bin.get(tagged.trailing_zeros()) & self.number_mask;
            guesses[count % 64] = (index as u32, number.wrapping_sub(1));
            prepare(number.saturating_sub(1));
            count += usize::from((tagged != 0) & (number != 0));
        }
        guesses.iter().take(count).fold(0, |known, &(index, number)| {
            known | u64::from(is_it(index as usize, number)) << index
        })
    }

    /// Begins to fetch the bin of a hash into the cache.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch_index(&self.bins, home(hash, self.bins.len()));
    }

    #[inline(always)]
    pub fn put(&mut self, Slot { bin, place, tag }: Slot, number: u32) {
        let (bin, place, entry) =
            (&mut self.bins[bin], place as usize % SLOTS_EACH, tag | (number + 1));
        (bin.highs[place], bin.lows[place]) = ((entry >> 16) as i16, entry as i16);
    }

    #[cfg(test)]
    pub fn filled(&self) -> usize {
        self.slots() - self.bins.iter().map(|bin| bin.vacant().count_ones() as usize).sum::<usize>()
    }

    /// The number in a slot, unless that is vacant.
    #[inline(always)]
    pub fn get(&self, slot: &Slot) -> Option<u32> {
        (self.bins[slot.bin].get(slot.place) & self.number_mask).checked_sub(1)
    }
}
