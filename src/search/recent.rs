//! Sifts a batch of successors, without branching, before they are looked up one by one.
//!
//! Most successors repeat a state met a moment ago. Telling those apart with a branch would be
//! mispredicted at every turn; what is left after sifting is nearly always new.

/// A successor that may be new.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    /// Its place in the batch.
    pub index: u32,
    /// The place in the batch of the state that it came from.
    pub parent: u32,
}

#[derive(Default)]
pub struct Sieve {
    /// For each successor, how many states' successors ended just before it.
    ends: Vec<u32>,
    candidates: Vec<Candidate>,
}

impl Sieve {
    /// Notes that the successors of one more state are complete, with so many in the batch.
    #[inline(always)]
    pub fn end_parent(&mut self, successors: usize) {
        if self.ends.len() <= successors {
            self.ends.resize(successors + super::BATCH, 0);
        }
        self.ends[successors] += 1;
    }

    /// Keeps those of the batch's successors that pass a test, and gets ready for the next batch.
    #[inline(always)]
    pub fn sift(
        &mut self,
        successors: usize,
        mut passes: impl FnMut(Candidate) -> bool,
    ) -> &[Candidate] {
        if self.candidates.len() < successors {
            self.candidates.resize(successors + super::BATCH, Candidate::default());
        }
        let (mut kept, mut parent, candidates) = (0, 0, self.candidates.as_mut_slice());
        for (index, ends) in (0..).zip(&mut self.ends[..successors]) {
            parent += std::mem::take(ends);
            candidates[kept] = Candidate { index, parent };
            kept += usize::from(passes(Candidate { index, parent }));
        }
        self.ends.get_mut(successors).into_iter().for_each(|ends| *ends = 0);
        &candidates[..kept]
    }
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
    pub fn slot(&mut self, state: u64) -> &mut T {
        &mut self.0
            [(state.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - REMEMBERED.ilog2())) as usize]
    }
}
