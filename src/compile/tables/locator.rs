//! Reads off a packed state where the pieces of some groups are.

use crate::compile::bits::Bits;
use crate::compile::{Group, Storage};
use crate::search::ones;

/// Places are numbered through all the groups, so that one table serves them all.
#[derive(Default)]
pub struct Locator {
    /// Each field that holds a place, with the number of its group's first.
    slots: Vec<(Bits, usize)>,
    /// Each word's worth of occupancy bits, with the number of the place of its lowest.
    flags: Vec<(Bits, usize)>,
}

impl Locator {
    /// Takes each group with the number of its first place.
    pub fn new<'g>(groups: impl Iterator<Item = (&'g Group, usize)>) -> Self {
        let mut locator = Self::default();
        for (group, mut first) in groups {
            match &group.storage {
                Storage::Slots(slots) => {
                    locator.slots.extend(slots.iter().map(|slot| (slot.place, first)))
                }
                Storage::Occupancy(flags) => {
                    for (word, mask) in flags.parts() {
                        locator
                            .flags
                            .push((Bits { word, shift: mask.trailing_zeros(), mask }, first));
                        first += mask.count_ones() as usize;
                    }
                }
            }
        }
        locator
    }

    /// One that reads any fields, each given with the number that its 0 stands for.
    pub fn of_fields(slots: Vec<(Bits, usize)>) -> Self {
        Self { slots, flags: Vec::new() }
    }

    /// The field of its one piece and the number of that piece's first place, if it finds just one.
    pub fn lone(&self) -> Option<(Bits, usize)> {
        (self.slots.len() == 1 && self.flags.is_empty()).then(|| self.slots[0])
    }

    /// The sum and the greatest of the distances of the places that it reads.
    #[inline(always)]
    pub fn measure(&self, state: &[u64], distances: &[u64]) -> (u64, u64) {
        let (mut sum, mut most) = (0_u64, 0);
        self.for_each::<0>(state, |place| {
            (sum, most) = (sum.saturating_add(distances[place]), most.max(distances[place]));
        });
        (sum, most)
    }

    /// Visits each piece's place. `W` is the number of words in the state, or 0 for any.
    #[inline(always)]
    pub fn for_each<const W: usize>(&self, state: &[u64], mut visit: impl FnMut(usize)) {
        let read =
            |bits: &Bits| (state[if W == 1 { 0 } else { bits.word }] & bits.mask) >> bits.shift;
        for (bits, first) in &self.slots {
            visit(first + read(bits) as usize);
        }
        for (bits, first) in &self.flags {
            for place in ones(read(bits)) {
                visit(first + place);
            }
        }
    }
}
