//! Runs `after move` on the results of rows that leave it out.
//!
//! A guard that patrols by itself would need each row once for each of its own places. Instead its
//! step is run in bytecode, and remembered by the part of a state that it can see.

use super::memory::{Memory, WORDS};
use crate::compile::bytecode::Routines;
use crate::compile::{Direct, Layout};
use crate::rules::Reply;
use crate::search::Successors;

/// The bits that a reply inverts, unless it fails or loses.
type Flips = Option<[u64; WORDS]>;

pub struct Replies {
    memory: Option<Memory<Flips>>,
    result: Successors,
}

/// The whole turn must be left to the evaluator.
pub struct Bailed;

impl Replies {
    pub fn new(layout: &Layout, reply: &Reply) -> Self {
        Self { memory: Memory::new(layout, &reply.sight), result: Successors::default() }
    }

    /// Finishes the turns whose results are listed from a word on, and drops those that fail or lose.
    #[inline(never)]
    pub fn follow<'a>(
        &mut self,
        (routines, direct): (&mut Routines<'a>, &Direct<'a>),
        first_word: usize,
        next: &mut Successors,
    ) -> Result<(), Bailed> {
        let (words, Self { memory, result }) = (direct.layout.words(), self);
        let mut run = |state: &[u64], result: &mut Successors| {
            result.clear();
            routines.reply(direct, state, result).ok_or(Bailed).map(|()| result.word_count() > 0)
        };
        let Some(memory) = memory else {
            return next.retain(first_word, words, |state, _| {
                let goes_on = run(state, result)?;
                state.iter_mut().zip(result.words()).for_each(|(word, new)| *word = *new);
                Ok(goes_on)
            });
        };
        let mut flips_of = |state: &[u64]| {
            let goes_on = run(state, result)?;
            let flips = |word| result.words().get(word).map_or(0, |new| new ^ state[word]);
            Ok(goes_on.then(|| std::array::from_fn(flips)))
        };
        match words {
            1 => recall::<1>(memory, &mut flips_of, first_word, next),
            _ => recall::<WORDS>(memory, &mut flips_of, first_word, next),
        }
    }

    pub fn bytes(&self) -> usize {
        self.memory.as_ref().map_or(0, Memory::bytes)
    }
}

/// For states of `W` words.
#[inline(always)]
fn recall<const W: usize>(
    memory: &mut Memory<Flips>,
    flips_of: &mut dyn FnMut(&[u64]) -> Result<Flips, Bailed>,
    first_word: usize,
    next: &mut Successors,
) -> Result<(), Bailed> {
    next.retain(first_word, W, |state, _| {
        let flips = memory.of(&state[..W], || flips_of(state))?;
        (0..W).for_each(|word| state[word] ^= flips.unwrap_or_default()[word]);
        Ok(flips.is_some())
    })
}
