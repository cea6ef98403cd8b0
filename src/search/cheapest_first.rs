//! Dijkstra's search that stores a state only once its cost is settled, and so keeps no costs.
//!
//! It then needs no more of its store than breadth-first search does, which is often just a bitset.
//! A move of the least cost that any has settles its result at once, so with those it goes just as
//! that search does. The result of a dearer move waits, once for each way to it.

use std::ops::Range;

use super::buckets::Buckets;
use super::intake::Intake;
use super::recent::{Recent, keep, ones, sift};
use super::{BATCH, Cost, End, Finding, Reserves, Space, Successors, Watch, words_for};

/// So many states may wait, and one more for each four that are stored.
const SPARE_ROOM: usize = 1 << 19;

/// No move costs less than `least_step`, which is 0 or 1. Gives `None` if a state takes more than two
/// words, or too many come to wait.
pub fn cheapest_first<S: Space>(
    space: &mut S,
    starts: &Successors,
    (least_step, reserves): (Cost, Reserves),
    watch: &mut Watch,
) -> Option<Finding<S::Error>> {
    match words_for(space.bits()) {
        1 => search(Intake::<S, 1>::new(space, reserves, watch), starts, least_step),
        2 => search(Intake::<S, 2>::new(space, reserves, watch), starts, least_step),
        _ => None,
    }
}

fn search<S: Space, const W: usize>(
    intake: Intake<S, W>,
    starts: &Successors,
    least_step: Cost,
) -> Option<Finding<S::Error>> {
    let mut search = Search {
        intake,
        least_step,
        open: Buckets::default(),
        recent: Recent::new(([0; W], Cost::MAX)),
        best: starts.win.map(|cost| (cost, None)),
        words: Vec::new(),
        parents: Vec::new(),
    };
    let end = search.run(starts).unwrap_or_else(Some)?;
    Some(Finding { end, states: search.intake.store.len() as u64 })
}

/// A state, and the number of the one that it was reached from, or `u32::MAX` for a start.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Waiting<const W: usize>([u64; W], u32);

struct Search<'a, 'w, S, const W: usize> {
    intake: Intake<'a, 'w, S, W>,
    least_step: Cost,
    open: Buckets<Waiting<W>>,
    /// States that lately came to wait, each with its cost.
    recent: Recent<([u64; W], Cost)>,
    /// The cheapest win seen, and the state from which it is made.
    best: Option<(Cost, Option<u32>)>,
    /// Room for a batch of states whose wait is over.
    words: Vec<u64>,
    parents: Vec<u32>,
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, starts: &Successors) -> Result<Option<End<S::Error>>, End<S::Error>> {
        for (&state, &cost) in starts.words().as_chunks().0.iter().zip(&*starts.costs) {
            self.open.push(cost, Waiting(state, u32::MAX));
        }
        // The stored states from `head` on have this cost, and have not been expanded.
        let (mut next, mut head, mut cost) = (Successors::default(), 0, 0);
        loop {
            if head as usize == self.intake.store.len() {
                let Some(least) = self.open.least() else { break };
                cost = least;
                self.intake.begin(cost);
            }
            if self.has_won_by(cost) {
                break;
            }
            self.release(cost)?;
            let end = self.intake.begin(cost + self.least_step);
            while head < end && !self.has_won_by(cost + self.least_step) {
                head = self.expand(head..end, cost, &mut next)?;
                if self.open.len() > SPARE_ROOM + self.intake.store.len() / 4 {
                    return Ok(None);
                }
            }
            cost += self.least_step;
        }
        let found = |(cost, last)| End::Found { path: self.intake.store.path_to(last), cost };
        Ok(Some(self.best.map_or(End::Exhausted, found)))
    }

    fn has_won_by(&self, cost: Cost) -> bool {
        self.best.is_some_and(|(best, _)| best <= cost)
    }

    /// Admits the states that have waited for a cost.
    fn release(&mut self, cost: Cost) -> Result<(), End<S::Error>> {
        while self.open.has_due(cost) {
            let Self { open, words, parents, intake, .. } = self;
            words.clear();
            parents.clear();
            for Waiting(state, parent) in std::iter::from_fn(|| open.pop()).take(BATCH) {
                words.extend(state);
                parents.push(parent);
            }
            intake.admit(words, |it| Some(parents[it]).filter(|&it| it != u32::MAX))?;
        }
        Ok(())
    }

    /// Expands a batch of the first of some stored states, and gives the number of the next.
    fn expand(
        &mut self,
        Range { start: mut head, end }: Range<u32>,
        cost: Cost,
        next: &mut Successors,
    ) -> Result<u32, End<S::Error>> {
        next.clear();
        while head < end && next.word_count() < BATCH {
            head = self.intake.expand::<false>(head..end, cost, next)?;
            if let Some(total) = next.win.take().map(|step| cost + step)
                && !self.has_won_by(total)
            {
                self.best = Some((total, Some(head - 1)));
            }
            if self.has_won_by(cost + self.least_step) {
                return Ok(head);
            }
        }
        self.hold_back(next, cost);
        self.intake.other_bytes = self.open.bytes();
        if next.word_count() > 0 {
            self.intake.admit(next.words(), |successor| Some(next.source(successor)))?;
        }
        Ok(head)
    }

    /// Takes out the results of the dearer moves, and has those wait that may be new.
    fn hold_back(&mut self, next: &mut Successors, so_far: Cost) {
        let (count, mut kept) = (next.word_count() / W, 0);
        next.costs.extend(std::iter::repeat_n(1, count.saturating_sub(next.costs.len())));
        for first in (0..count).step_by(64) {
            let chunk = first..count.min(first + 64);
            let (words, steps) = (&next.words()[W * first..W * chunk.end], &next.costs[chunk]);
            let (states, all) = (words.as_chunks::<W>().0, u64::MAX >> (64 - steps.len()));
            let dear = sift(steps.iter(), |&step| step != self.least_step);
            let news = keep(dear, |index| {
                let (state, waits_at) = self.recent.get(states[index][0]);
                (state != states[index]) | (so_far + steps[index] < waits_at)
            });
            for index in ones(self.intake.store.unknown(words, news)) {
                let (state, cost) = (states[index], so_far + steps[index]);
                self.recent.set(state[0], (state, cost));
                self.open.push(cost, Waiting(state, next.source(first + index)));
            }
            kept = next.close_up::<W>(kept, first, all & !dear);
        }
        next.truncate(W * kept, 0);
    }
}
