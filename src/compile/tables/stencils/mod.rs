//! Tries all the rows of a small board at once, where each needs only some bits of the state and some
//! vacant cells.
//!
//! Any one field can then rule a row out by itself. So the state is cut into a few chunks, and each value
//! of a chunk has a *stencil*, with a bit for every row that it allows. A row passes if all of them do.

#[cfg(test)]
mod audit;
mod census;
mod sequels;
mod stencil;

use std::cell::OnceCell;

use super::Tables;
use crate::compile::Obstacle;
use crate::search::{Successors, keep, ones, sift};
use census::Census;
use sequels::Sequels;
use stencil::{Concordance, MAX_ROWS, Stencil, WORDS};

/// The stencils of wider chunks would take longer to make than they save.
const CHUNK_BITS: usize = 8;
/// A sweep takes at most so many states, so that a word has a bit for each.
const BATCH: usize = 64;
/// A smaller search would not repay working out the sequels. The tests' searches are small.
const FIRST_PRUNED: u32 = if cfg!(test) { 1 } else { 256 };

/// Some neighbouring fields of the state.
struct Chunk {
    shift: usize,
    /// One for each value, and so a power of two.
    stencils: Vec<Stencil>,
}

/// The rows that change the state are numbered first, and then those that win.
pub struct Stencils {
    census: Census,
    chunks: Vec<Chunk>,
    /// What each row inverts.
    flips: Vec<[u64; 64]>,
    sequels: OnceCell<Option<Sequels>>,
}

impl Stencils {
    pub fn new(tables: &Tables) -> Result<Self, Obstacle> {
        let Tables { layout, rows, .. } = tables;
        let unless = |fits: bool, why| fits.then_some(()).ok_or(Obstacle::plain(why));
        unless(layout.words() == 1, "They need a state of at most 64 bits.")?;
        unless(rows.view_words <= 2, "They need at most 64 cells that pieces can cover.")?;
        unless(rows.count <= MAX_ROWS, "They need at most 256 rows.")
            .and(unless(
                rows.cases.count() == 1,
                "They need rows that are not looked up by a variable.",
            ))
            .map_err(|obstacle| Obstacle { span: tables.multiplier, ..obstacle })?;
        unless(!tables.may_stack, "They need pieces that never share a cell.")?;
        let census = Census::of(layout, rows).ok_or(Obstacle::plain(
            "They need rows that test only for values and for vacant cells, and are never left to the evaluator.",
        ))?;
        let flips = census
            .changes
            .chunks(64)
            .map(|rows| std::array::from_fn(|row| rows.get(row).map_or(0, |it| it.flips)));
        Ok(Self { chunks: cut(&census), flips: flips.collect(), census, sequels: OnceCell::new() })
    }

    /// As [`Space::sweep`](crate::search::Space::sweep). It stops at a state that can win.
    pub fn sweep(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        self.try_rows(&mut [Stencil::ALL; BATCH], states, first, next)
    }

    /// As [`Space::sweep_onward`](crate::search::Space::sweep_onward), if no row leads to a loss.
    #[inline]
    pub fn sweep_onward(
        &self,
        (states, parents): (&[u64], impl Iterator<Item = u64>),
        first: u32,
        next: &mut Successors,
    ) -> usize {
        let mut rows = [Stencil::ALL; BATCH];
        if first >= FIRST_PRUNED
            && let Some(sequels) = self.sequels.get_or_init(|| Sequels::new(&self.census))
        {
            for ((own, &state), parent) in rows.iter_mut().zip(states).zip(parents) {
                *own = sequels.after(parent, state);
                #[cfg(test)]
                self.audit(parent, state, *own);
            }
        }
        self.try_rows(&mut rows, states, first, next)
    }

    /// Takes the rows to try on each state.
    #[inline(never)]
    fn try_rows(
        &self,
        passing: &mut [Stencil; BATCH],
        states: &[u64],
        first: u32,
        next: &mut Successors,
    ) -> usize {
        let (mut count, mut batch) = (states.len().min(BATCH), [0; BATCH]);
        batch[..count].copy_from_slice(&states[..count]);
        for Chunk { shift, stencils } in &self.chunks {
            let Some(mask) = stencils.len().checked_sub(1) else { continue };
            for (own, &state) in passing.iter_mut().zip(&batch[..count]) {
                *own = *own & stencils[(state >> shift) as usize & mask];
            }
        }
        let Census { changes, costs, wins, .. } = &self.census;
        if !wins.is_empty() {
            let winning = !Stencil::below(changes.len());
            count =
                passing[..count].iter().take_while(|it| **it & winning == Stencil::NONE).count();
        }
        for (word, flips) in (0..WORDS).zip(&self.flips) {
            // Each pass takes one row from every state that has any left. A loop over the rows of one
            // state would mostly be mispredicted.
            let mut busy = sift(passing[..count].iter(), |own| own.0[word] != 0);
            while busy != 0 {
                if !costs.is_empty() {
                    let row = |state: usize| passing[state].0[word].trailing_zeros() as usize;
                    next.costs.extend(ones(busy).map(|state| costs[64 * word + row(state)]));
                }
                let ((results, sources), mut kept) = (next.room(BATCH, 1), 0);
                busy = keep(busy, |state| {
                    let rows = &mut passing[state].0[word];
                    results[kept % BATCH] =
                        batch[state] ^ flips[rows.trailing_zeros() as usize % 64];
                    sources[kept % BATCH] = first + state as u32;
                    (kept, *rows) = (kept + 1, *rows & rows.wrapping_sub(1));
                    *rows != 0
                });
                next.keep(kept);
            }
        }
        count
    }
}

fn cut(census: &Census) -> Vec<Chunk> {
    let rows = || census.changes.iter().chain(&census.wins);
    let needing_one = Concordance::of(rows().map(|it| it.value));
    let needing_zero = Concordance::of(rows().map(|it| it.mask & !it.value));
    let needing_room = Concordance::of(rows().map(|it| it.vacant));
    let possible = Stencil::below(rows().count()) & !needing_room.meeting(census.always_covered);
    let mut chunks = vec![Chunk { shift: 0, stencils: vec![possible] }];
    for field in census.fields.iter().filter(|it| !it.covers.is_empty()) {
        if chunks.last().is_some_and(|it| it.stencils.len() * field.covers.len() > 1 << CHUNK_BITS)
        {
            chunks.push(Chunk { shift: field.bits.offset(), stencils: vec![Stencil::ALL] });
        }
        let Some(Chunk { stencils: lower, .. }) = chunks.last_mut() else { continue };
        let mut both = Vec::with_capacity(lower.len() * field.covers.len());
        for (value, &cells) in (0..).zip(&field.covers) {
            let set = value << field.bits.shift;
            let allowed = !(needing_zero.meeting(set)
                | needing_one.meeting(field.bits.mask & !set)
                | needing_room.meeting(cells));
            both.extend(lower.iter().map(|&lower| lower & allowed));
        }
        *lower = both;
    }
    chunks
}
