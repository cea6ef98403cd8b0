//! Which groups of pieces the registers still hold. Where those are many, states that come one after
//! another mostly differ in few.

use super::RegisterMap;
use crate::rules::Value;
use crate::search::ones;

/// Fewer are unpacked afresh, by machine code. The tests' levels are small.
const MANY_PIECES: usize = if cfg!(test) { 7 } else { 49 };

pub struct Unpacked {
    /// The state that was last compared.
    words: Vec<u64>,
    /// For each word, the stored groups that have bits there, with their masks.
    tenants: Vec<Vec<(usize, u64)>>,
    /// A bit for each stored group, which is set unless the registers have it as that state does.
    stale: Vec<u64>,
}

impl Unpacked {
    pub fn of(map: &RegisterMap) -> Option<Self> {
        (map.stored.iter().map(|it| it.ids.len()).sum::<usize>() >= MANY_PIECES).then_some(())?;
        let mut tenants = vec![Vec::<(usize, u64)>::new(); map.words];
        for (number, group) in map.stored.iter().map(|it| it.group).enumerate() {
            let fields = group.class.fields.iter().map(|bits| (bits.word, bits.mask));
            for (word, mask) in group.parts().chain(fields) {
                match tenants[word].last_mut() {
                    Some((last, own)) if *last == number => *own |= mask,
                    _ => tenants[word].push((number, mask)),
                }
            }
        }
        let stale = vec![u64::MAX; map.stored.len().div_ceil(64)];
        Some(Self { words: vec![0; map.words], tenants, stale })
    }

    pub fn compare(&mut self, state: &[u64]) {
        for ((old, &new), tenants) in self.words.iter_mut().zip(state).zip(&self.tenants) {
            if *old != new {
                let changed = std::mem::replace(old, new) ^ new;
                for &(group, mask) in tenants {
                    self.stale[group / 64] |= u64::from(changed & mask != 0) << (group % 64);
                }
            }
        }
    }

    /// Unpacks those of some groups, by their numbers in order, that are not as that state has them.
    pub fn renew(&mut self, wanted: &[Value], mut unpack: impl FnMut(usize)) {
        let (Some(&first), Some(&last)) = (wanted.first(), wanted.last()) else { return };
        for word in first as usize / 64..=last as usize / 64 {
            for bit in ones(self.stale[word]) {
                if wanted.binary_search(&((64 * word + bit) as Value)).is_ok() {
                    self.stale[word] &= !(1 << bit);
                    unpack(64 * word + bit);
                }
            }
        }
    }

    /// Is called when the registers have been given the pieces of some other state.
    pub fn forget(&mut self) {
        self.stale.fill(u64::MAX);
    }
}
