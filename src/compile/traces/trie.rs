//! The traces so far, as steps that share their beginnings.
//!
//! Each run adds one stretch of steps: some tests, then what came of them. A state that passes a
//! test goes on to the next step. One that fails it takes a branch, to another run's stretch.

use foldhash::HashMap;

use crate::eval::Outcome;
use crate::rules::KindSet;

#[derive(Clone, Copy)]
pub enum Step {
    Test(Test),
    /// The player has this many options. Their links follow on from the first.
    Choose {
        first: u32,
        count: u32,
    },
    /// The player picks a piece of these kinds. There is a branch for each place.
    EachPiece(KindSet),
    /// The move is illegal, loses or changes nothing.
    Nothing,
    /// Only the evaluator can tell, on the whole state.
    Evaluate,
    /// The move costs this much, low word first, and makes the edits in the next so many steps.
    Successor {
        cost: [u64; 2],
        edits: u32,
    },
    Flip {
        word: u32,
        bits: u64,
    },
    /// A piece of a group that is stored in order goes from one place to another.
    Shift {
        group: u32,
        from: u32,
        to: u32,
    },
    Verdict(Outcome),
}

/// Whether some bits of the view are as they were in the run.
#[derive(Clone, Copy)]
pub struct Test {
    pub word: u32,
    pub mask: u64,
    pub value: u64,
    pub order: Order,
}

/// How the run looked at a test's bits. Where it took them one by one, the first that differs is
/// all that another run is sure to look at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AtOnce,
    Rising,
    Falling,
}

impl Test {
    /// Takes in the next bit that the run looked at, if that keeps to one order.
    pub fn absorb(&mut self, next: Self) -> bool {
        let order = match next.mask {
            _ if next.word != self.word || next.order == Order::AtOnce => return false,
            bit if bit > self.mask => Order::Rising,
            bit if bit.trailing_zeros() < self.mask.trailing_zeros() => Order::Falling,
            _ => return false,
        };
        let agrees = order == self.order || self.mask.is_power_of_two();
        if agrees {
            *self =
                Self { mask: self.mask | next.mask, value: self.value | next.value, order, ..next };
        }
        agrees
    }

    /// Given the bits that differ, those that pick a branch and those that are then settled.
    #[inline(always)]
    fn branch(self, differing: u64) -> (u64, u64) {
        match self.order {
            Order::AtOnce => (differing, self.mask),
            Order::Rising => {
                let first = differing & differing.wrapping_neg();
                (first, self.mask & (first | (first - 1)))
            }
            Order::Falling => {
                let first = 1 << differing.ilog2();
                (first, self.mask & !(first - 1))
            }
        }
    }
}

/// Where a stretch hangs, or would hang.
#[derive(Clone, Copy)]
pub enum Joint {
    Link(u32),
    Branch { step: u32, key: u64 },
}

pub struct Trie {
    pub steps: Vec<Step>,
    /// The roots, and then the options of each choice. Each is a step's number, or [`NO_STEP`].
    links: Vec<u32>,
    branches: HashMap<(u32, u64), u32>,
}

const NO_STEP: u32 = u32::MAX;

impl Trie {
    pub fn new(roots: usize) -> Self {
        Self { steps: Vec::new(), links: vec![NO_STEP; roots], branches: HashMap::default() }
    }

    /// Goes on from a joint to the first step that is no test, or else to a joint where nothing
    /// hangs yet. `settle` is told each word and mask of the view that the way there depended on.
    #[inline(always)]
    pub fn follow(
        &self,
        mut joint: Joint,
        view: &[u64],
        mut settle: impl FnMut(usize, u64),
    ) -> Result<usize, Joint> {
        loop {
            let first = match joint {
                Joint::Link(link) => Some(self.links[link as usize]).filter(|&it| it != NO_STEP),
                Joint::Branch { step, key } => self.branches.get(&(step, key)).copied(),
            };
            let mut step = first.ok_or(joint)?;
            joint = loop {
                let Step::Test(test) = self.steps[step as usize] else { return Ok(step as usize) };
                let differing = (view[test.word as usize] ^ test.value) & test.mask;
                if differing != 0 {
                    let (key, settled) = test.branch(differing);
                    settle(test.word as usize, settled);
                    break Joint::Branch { step, key };
                }
                settle(test.word as usize, test.mask);
                step += 1;
            };
        }
    }

    /// Hangs a stretch on a joint, and gives the number of its first step that is no test.
    pub fn grow(&mut self, joint: Joint, tests: &[Test], ending: &[Step]) -> usize {
        let first = self.steps.len() as u32;
        match joint {
            Joint::Link(link) => self.links[link as usize] = first,
            Joint::Branch { step, key } => drop(self.branches.insert((step, key), first)),
        }
        self.steps.extend(tests.iter().copied().map(Step::Test));
        self.steps.extend_from_slice(ending);
        first as usize + tests.len()
    }

    /// A choice whose options have no stretches yet.
    pub fn new_choice(&mut self, count: u32) -> Step {
        let first = self.links.len() as u32;
        self.links.resize((first + count) as usize, NO_STEP);
        Step::Choose { first, count }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let branches = self.branches.capacity() * size_of::<((u32, u64), u32)>();
        size_of_val(&*self.steps) + size_of_val(&*self.links) + branches
    }
}
