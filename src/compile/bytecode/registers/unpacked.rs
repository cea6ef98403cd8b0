//! Which groups of pieces the registers still hold. Where those are many, states that come one after
//! another mostly differ in few.

use super::RegisterMap;

/// Fewer are unpacked afresh, by machine code. The tests' levels are small.
const MANY_PIECES: usize = if cfg!(test) { 7 } else { 49 };

pub struct Unpacked {
    /// The state that was last compared.
    words: Vec<u64>,
    /// For each word, the stored groups that have bits there, with their masks.
    tenants: Vec<Vec<(usize, u64)>>,
    /// For each stored group, whether the registers have it as that state does.
    are_current: Vec<bool>,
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
        Some(Self {
            words: vec![0; map.words],
            tenants,
            are_current: vec![false; map.stored.len()],
        })
    }

    pub fn compare(&mut self, state: &[u64]) {
        for ((old, &new), tenants) in self.words.iter_mut().zip(state).zip(&self.tenants) {
            if *old != new {
                let changed = std::mem::replace(old, new) ^ new;
                tenants.iter().for_each(|&(it, mask)| self.are_current[it] &= changed & mask == 0);
            }
        }
    }

    /// Says whether a group is to be unpacked, and takes it that it then will be.
    #[inline]
    pub fn renew(&mut self, group: usize) -> bool {
        !std::mem::replace(&mut self.are_current[group], true)
    }

    /// Is called when the registers have been given the pieces of some other state.
    pub fn forget(&mut self) {
        self.are_current.fill(false);
    }
}
