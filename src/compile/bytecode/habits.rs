//! Where a lone piece's moves lead from each place at which they look at nothing else that is stored.
//!
//! Most slides pass no key and no door, and so end alike in every state. Tables know that too, but
//! the evaluator takes several times as long as machine code to find it out.

use super::slider::LoneSlider;
use crate::compile::Layout;
use crate::compile::bits::Bits;
use crate::search::Successors;

/// A place with more results than this has no habit.
pub const MOVES: usize = 4;
/// Habits are given up once so many runs have looked further, and more than all the states that they serve.
const FEW_MISSES: u64 = 1 << 8;

/// For each move, 1 more than the place that it leads to. Any that are left over stay put.
type Habit = [u32; MOVES];
const UNKNOWN: Habit = [0; MOVES];

pub struct Habits {
    place: Bits,
    habits: Vec<Habit>,
    /// For each place, whether the game is known to go on there in any state.
    safe: Vec<bool>,
    /// The states that were expanded by habit or formed one, and the others.
    hits: u64,
    misses: u64,
}

impl Habits {
    pub fn apply_to(layout: &Layout) -> bool {
        LoneSlider::of(layout).is_some_and(|it| it.hindrance(layout).is_none())
    }

    pub fn new(layout: &Layout) -> Option<Self> {
        let LoneSlider { group, slot } = LoneSlider::of(layout)?;
        let habits = vec![UNKNOWN; group.places.len() as usize];
        Some(Self {
            place: slot.place,
            safe: vec![false; habits.len()],
            habits,
            hits: 0,
            misses: 0,
        })
    }

    /// Is told the results of a state, if they hold in any other with the piece in that place. Says whether
    /// it keeps them.
    pub fn learn(&mut self, state: u64, results: Option<&[u64]>) -> bool {
        let Some(results) = results.filter(|it| it.len() <= MOVES) else {
            self.misses += 1;
            return false;
        };
        let place_in = |state| self.place.get(&[state]);
        let habit =
            std::array::from_fn(|it| place_in(*results.get(it).unwrap_or(&state)) as u32 + 1);
        self.habits[place_in(state) as usize] = habit;
        self.hits += 1;
        true
    }

    #[inline(always)]
    pub fn is_safe(&self, state: u64) -> bool {
        self.safe[self.place.get(&[state]) as usize]
    }

    pub fn learn_safety(&mut self, state: u64) {
        self.safe[self.place.get(&[state]) as usize] = true;
    }

    pub fn pay(&self) -> bool {
        self.misses <= FEW_MISSES + self.hits
    }

    /// As [`Space::sweep`](crate::search::Space::sweep).
    #[inline(never)]
    pub fn sweep(&mut self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        let (Bits { mask, shift, .. }, mut swept) = (self.place, 0);
        let (results, sources) = next.room(MOVES * states.len(), 1);
        let room = results.as_chunks_mut().0.iter_mut().zip(sources.as_chunks_mut().0);
        for (&state, (results, sources)) in states.iter().zip(room) {
            let habit = self.habits[((state & mask) >> shift) as usize];
            if habit[0] == UNKNOWN[0] {
                break;
            }
            *results = habit.map(|place| state & !mask | u64::from(place - 1) << shift);
            *sources = [first + swept; MOVES];
            swept += 1;
        }
        next.keep(MOVES * swept as usize);
        self.hits += u64::from(swept);
        swept as usize
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.habits) + self.safe.len()
    }
}
