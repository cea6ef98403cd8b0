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

pub struct Replies<'a> {
    reply: &'a Reply,
    memory: Option<Memory<Flips>>,
    result: Successors,
}

/// The whole turn must be left to the evaluator.
pub struct Bailed;

impl<'a> Replies<'a> {
    pub fn new(layout: &Layout, reply: &'a Reply) -> Self {
        let memory = match reply.past {
            Some(_) => Memory::of_pairs(layout, &reply.sight),
            None => Memory::new(layout, &reply.sight),
        };
        Self { reply, memory, result: Successors::default() }
    }

    /// Finishes the turns whose results are listed from a word on, and drops those that fail or lose.
    /// `source` gives the state in which a turn began.
    #[inline(never)]
    pub fn follow<'s>(
        &mut self,
        (routines, direct): (&mut Routines<'a>, &Direct<'a>),
        source: impl Fn(u32) -> &'s [u64],
        first_word: usize,
        next: &mut Successors,
    ) -> Result<(), Bailed> {
        let (words, Self { reply, memory, result }) = (direct.layout.words(), self);
        let mut run = |state: &[u64], from: u32, result: &mut Successors| {
            result.clear();
            routines.reply((direct, reply), [source(from), state], result).ok_or(Bailed)?;
            Ok(result.word_count() > 0)
        };
        let Some(memory) = memory else {
            return next.retain(first_word, words, |state, _, from| {
                let goes_on = run(state, from, result)?;
                state.iter_mut().zip(result.words()).for_each(|(word, new)| *word = *new);
                Ok(goes_on)
            });
        };
        let flips_of = &mut |state: &[u64], from| {
            let goes_on = run(state, from, result)?;
            let flips = |word| result.words().get(word).map_or(0, |new| new ^ state[word]);
            Ok(goes_on.then(|| std::array::from_fn(flips)))
        };
        match (words, reply.past) {
            (1, None) => recall(memory, |[word], _| [word], flips_of, first_word, next),
            (1, Some(_)) => {
                recall(memory, |[word], from| [word, source(from)[0]], flips_of, first_word, next)
            }
            _ => recall(memory, |words: [_; WORDS], _| words, flips_of, first_word, next),
        }
    }

    pub fn bytes(&self) -> usize {
        self.memory.as_ref().map_or(0, Memory::bytes)
    }
}

/// Runs a reply on a state, given the number of its source.
type Run<'r> = dyn FnMut(&[u64], u32) -> Result<Flips, Bailed> + 'r;

/// For states of `W` words, each of which is remembered by a `key`.
#[inline(always)]
fn recall<const W: usize, const K: usize>(
    memory: &mut Memory<Flips>,
    key: impl Fn([u64; W], u32) -> [u64; K],
    flips_of: &mut Run,
    first_word: usize,
    next: &mut Successors,
) -> Result<(), Bailed> {
    next.retain(first_word, W, |state, _, from| {
        let key = key(std::array::from_fn(|word| state[word]), from);
        let flips = memory.of(&key, || flips_of(state, from))?;
        (0..W).for_each(|word| state[word] ^= flips.unwrap_or_default()[word]);
        Ok(flips.is_some())
    })
}
