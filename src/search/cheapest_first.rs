//! Dijkstra's search that stores a state only once its cost is settled, and so keeps no costs.
//!
//! It then needs no more of its store than breadth-first search does, which is often just a bitset.
//! The price is that a state waits once for each way to it.

use super::buckets::Buckets;
use super::intake::Intake;
use super::recent::{Recent, ones, sift};
use super::{BATCH, Cost, End, Finding, Reserve, Space, Successors, Watch, words_for};

/// So many states may wait, and one more for each four that are stored.
const SPARE_ROOM: usize = 1 << 19;

/// Gives `None` if a state takes more than two words, or too many come to wait.
pub fn cheapest_first<S: Space>(
    space: &mut S,
    starts: &Successors,
    reserve: Reserve,
    watch: &mut Watch,
) -> Option<Finding<S::Error>> {
    match words_for(space.bits()) {
        1 => search::<S, 1>(space, starts, reserve, watch),
        2 => search::<S, 2>(space, starts, reserve, watch),
        _ => None,
    }
}

fn search<S: Space, const W: usize>(
    space: &mut S,
    starts: &Successors,
    reserve: Reserve,
    watch: &mut Watch,
) -> Option<Finding<S::Error>> {
    let mut search = Search::<S, W> {
        intake: Intake::new(space, reserve, watch),
        open: Buckets::default(),
        recent: Recent::new(([0; W], Cost::MAX)),
        best: starts.win.map(|cost| (cost, None)),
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
    open: Buckets<Waiting<W>>,
    /// States that lately came to wait, each with its cost.
    recent: Recent<([u64; W], Cost)>,
    /// The cheapest win seen, and the state from which it is made.
    best: Option<(Cost, Option<u32>)>,
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, starts: &Successors) -> Result<Option<End<S::Error>>, End<S::Error>> {
        for (&state, &cost) in starts.words().as_chunks().0.iter().zip(&*starts.costs) {
            self.open.push(cost, Waiting(state, u32::MAX));
        }
        let (mut next, mut words, mut parents) = (Successors::default(), Vec::new(), Vec::new());
        while let Some(cost) = self.open.least()
            && self.best.is_none_or(|(best, _)| cost < best)
        {
            words.clear();
            parents.clear();
            for Waiting(state, parent) in std::iter::from_fn(|| self.open.pop()).take(BATCH) {
                words.extend(state);
                parents.push(parent);
            }
            let mut head = self.intake.begin(cost);
            self.intake.other_bytes = self.open.bytes();
            self.intake.admit(&words, None, |it| Some(parents[it]).filter(|&it| it != u32::MAX))?;
            let end = self.intake.begin(cost);
            while head < end {
                next.clear();
                while head < end && next.word_count() < BATCH {
                    head = self.intake.expand(head..end, cost, &mut next)?;
                    if let Some(total) = next.win.take().map(|step| cost + step)
                        && self.best.is_none_or(|(best, _)| total < best)
                    {
                        self.best = Some((total, Some(head - 1)));
                    }
                }
                self.enqueue(&next, cost);
                if self.open.len() > SPARE_ROOM + end as usize / 4 {
                    return Ok(None);
                }
            }
        }
        let found = |(cost, last)| End::Found { path: self.intake.store.path_to(last), cost };
        Ok(Some(self.best.map_or(End::Exhausted, found)))
    }

    fn enqueue(&mut self, next: &Successors, so_far: Cost) {
        for (first, chunk) in (0..).step_by(64).zip(next.words().chunks(64 * W)) {
            let states = chunk.as_chunks::<W>().0;
            let cost = |index| so_far + next.costs.get(first + index).copied().unwrap_or(1);
            let is_news = |index: usize| {
                let (state, waits_at) = self.recent.get(states[index][0]);
                (state != states[index]) | (cost(index) < waits_at)
            };
            let store = &self.intake.store;
            for index in ones(store.unknown(chunk, sift(0..states.len(), is_news))) {
                let (state, cost) = (states[index], cost(index));
                self.recent.set(state[0], (state, cost));
                self.open.push(cost, Waiting(state, next.source(first + index)));
            }
        }
    }
}
