//! Runs the parts of a turn that the rows leave out: a toll before them, or a reply on their results.
//!
//! A guard that patrols by itself would need each row once for each of its own places, and a tank of
//! fuel once for each amount. Instead such a part is run in bytecode, and remembered by what it can see.

use super::memory::{Memory, WORDS, WideMemory};
use crate::compile::bytecode::{Routines, SidePart};
use crate::compile::{Direct, Layout};
use crate::rules::{Reply, Toll};
use crate::search::Successors;

/// The bits that a part inverts, unless it fails or loses.
type Flips = Option<[u64; WORDS]>;

/// Which parts of a turn are left out.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Omitted {
    pub toll: bool,
    pub reply: bool,
}

impl Omitted {
    pub fn any(self) -> bool {
        self.toll || self.reply
    }

    pub fn toll<'a>(self, layout: &Layout<'a>) -> Option<&'a Toll> {
        layout.level.rules.survey.toll.as_ref().filter(|_| self.toll)?.as_ref().ok()
    }

    pub fn reply<'a>(self, layout: &Layout<'a>) -> Option<&'a Reply> {
        layout.level.rules.survey.reply.as_ref().filter(|_| self.reply)?.as_ref().ok()
    }
}

pub struct Sideline<'a> {
    part: SidePart<'a>,
    /// It has one of these at most.
    memory: Option<Memory<Flips>>,
    wide_memory: Option<WideMemory>,
    result: Successors,
}

/// The whole turn must be left to the evaluator.
pub struct Bailed;

impl<'a> Sideline<'a> {
    pub fn new(layout: &Layout, part: SidePart<'a>) -> Self {
        let (SidePart::Toll(Toll { sight, .. }) | SidePart::Reply(Reply { sight, .. })) = part;
        let memory = match part.looks_back() {
            true => Memory::of_pairs(layout, sight),
            false => Memory::new(layout, sight),
        };
        let wide_memory =
            (memory.is_none() && !part.looks_back()).then(|| WideMemory::new(layout, sight));
        Self { part, memory, wide_memory, result: Successors::default() }
    }

    /// Runs the part on the states that are listed from a word on, and drops those where it fails or loses.
    /// `source` gives the state in which a turn began.
    #[inline(never)]
    pub fn apply<'s>(
        &mut self,
        (routines, direct): (&mut Routines<'a>, &Direct<'a>),
        source: impl Fn(u32) -> &'s [u64],
        first_word: usize,
        next: &mut Successors,
    ) -> Result<(), Bailed> {
        let (words, Self { part, memory, wide_memory, result }) = (direct.layout.words(), self);
        let mut run = |state: &[u64], from: u32, result: &mut Successors| {
            result.clear();
            routines.run_apart((direct, *part), [source(from), state], result).ok_or(Bailed)?;
            Ok(result.word_count() > 0)
        };
        let Some(memory) = memory else {
            return next.retain(first_word, words, |state, _, from| {
                let mut change = |state: &mut [u64]| {
                    let goes_on = run(state, from, result)?;
                    state.iter_mut().zip(result.words()).for_each(|(word, new)| *word = *new);
                    Ok(goes_on)
                };
                match wide_memory {
                    Some(memory) => memory.apply(state, change),
                    None => change(state),
                }
            });
        };
        let flips_of = &mut |state: &[u64], from| {
            let goes_on = run(state, from, result)?;
            let flips = |word| result.words().get(word).map_or(0, |new| new ^ state[word]);
            Ok(goes_on.then(|| std::array::from_fn(flips)))
        };
        match (words, part.looks_back()) {
            (1, false) => recall(memory, |[word], _| [word], flips_of, first_word, next),
            (1, true) => {
                recall(memory, |[word], from| [word, source(from)[0]], flips_of, first_word, next)
            }
            _ => recall(memory, |words: [_; WORDS], _| words, flips_of, first_word, next),
        }
    }

    pub fn bytes(&self) -> usize {
        self.memory.as_ref().map_or(0, Memory::bytes)
            + self.wide_memory.as_ref().map_or(0, WideMemory::bytes)
    }
}

/// Runs a part on a state, given the number of its source.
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
