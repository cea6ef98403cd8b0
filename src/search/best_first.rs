//! Best-first search over buckets of equal promise.
//!
//! With lower bounds it is A*. With none it is Dijkstra's search, for where `cheapest_first` will
//! not do. A state reached more cheaply is opened again, so a bound need only never be too high.

use super::buckets::Buckets;
use super::costs::Costs;
use super::front::Front;
use super::recent::{Recent, ones, sift};
use super::{
    BATCH, Cost, End, Finding, Limit, Lookup, Progress, Reserves, SWEEP, Space, Store, Successors,
    Verdict, Watch, words_for,
};

/// Whether a space's lower bounds can fall by more than a move costs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bounds {
    /// They cannot, so no state is reached more cheaply once it has been expanded.
    Consistent,
    Erratic,
}

pub fn best_first<S: Space>(
    space: &mut S,
    starts: &Successors,
    (bounds, reserves): (Bounds, Reserves),
    watch: &mut Watch,
) -> Finding<S::Error> {
    match words_for(space.bits()) {
        1 => search::<S, 1>(space, starts, (bounds, reserves), watch),
        2 => search::<S, 2>(space, starts, (bounds, reserves), watch),
        _ => search::<S, 0>(space, starts, (bounds, reserves), watch),
    }
}

fn search<S: Space, const W: usize>(
    space: &mut S,
    starts: &Successors,
    (bounds, reserves): (Bounds, Reserves),
    watch: &mut Watch,
) -> Finding<S::Error> {
    let mut search = Search {
        store: Store::<W>::numbered(space.bits()),
        costs: Costs::Short(Vec::new()),
        closed: Vec::new(),
        open: Buckets::default(),
        recent: Recent::new((0, u64::MAX)),
        front: reserves.exist().then(|| Front::new(reserves)),
        floor: 0,
        bounds,
        best: starts.win.map(|cost| (cost, None)),
        space,
        watch,
    };
    let end = match (search.run(starts), search.best) {
        (Err(end), _) => end,
        (Ok(()), Some((cost, last))) => End::Found { path: search.store.path_to(last), cost },
        (Ok(()), None) => End::Exhausted,
    };
    Finding { end, states: search.store.len() as u64 }
}

struct Search<'a, 'w, S, const W: usize> {
    space: &'a mut S,
    watch: &'a mut Watch<'w>,
    store: Store<W>,
    bounds: Bounds,
    costs: Costs,
    /// One bit for each state: whether it has been expanded at its present cost.
    closed: Vec<u64>,
    /// The states to expand, by their cost plus their bound.
    open: Buckets<u32>,
    /// States lately met, each with the cost that it was met at.
    recent: Recent<(u64, u64)>,
    front: Option<Front>,
    /// No solution costs less.
    floor: Cost,
    /// The cheapest win seen, and the state from which it is made.
    best: Option<(Cost, Option<u32>)>,
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, starts: &Successors) -> Result<(), End<S::Error>> {
        self.admit(starts, &[(None, 0)])?;
        let (mut next, mut batch, mut words) = (Successors::default(), Vec::new(), Vec::new());
        // A batch grows only while its states have few successors.
        let mut size = 1;
        while let Some(promise) = self.open.least() {
            let is_new_bucket = promise > self.floor;
            self.floor = self.floor.max(promise);
            if self.best.is_some_and(|(cost, _)| cost <= self.floor) {
                break;
            }
            if is_new_bucket {
                self.gather_alike();
            }
            next.clear();
            batch.clear();
            words.clear();
            while batch.len() < size
                && let Some(number) = self.open.pop()
            {
                if self.close(number) && !self.is_outdone(number) {
                    batch.push((Some(number), self.costs.get(number)));
                    words.extend_from_slice(self.store.state(number));
                    // A front goes on comparing it, unless that would take too much room.
                    if self.bounds == Bounds::Consistent
                        && (self.front.is_none() || self.costs.are_long())
                    {
                        self.costs.forget(number);
                    }
                }
            }
            for &number in self.open.least_states().iter().rev().take(size) {
                self.store.prefetch_state(number);
                self.costs.prefetch(number);
            }
            self.expand(&batch, &words, &mut next)?;
            self.admit(&next, &batch)?;
            size = if next.word_count() < 2 * BATCH { size + 1 } else { size.div_ceil(2) };
            size = size.min(self.widest_batch());
        }
        Ok(())
    }

    /// Where the bounds are exact, one state for each move leads to the goal, but a batch of them goes
    /// all the way abreast. This keeps that waste to a share of what the search has taken anyway.
    fn widest_batch(&self) -> usize {
        const MOST_MOVES: u64 = 1 << 11;
        let moves = self.space.headline(self.floor).clamp(1, MOST_MOVES) as usize;
        SWEEP.min(1 + self.store.len() / (8 * moves))
    }

    /// States that are alike need the same rows of a table and lead to states stored side by side, so
    /// a search that has outgrown the cache takes them together.
    fn gather_alike(&mut self) {
        const MANY: usize = 1 << 18;
        if W == 1 && self.store.len() > MANY {
            // Sorting takes room for each state, so a huge bucket is done in parts.
            for part in self.open.least_states().chunks_mut(MANY / 4) {
                part.sort_by_cached_key(|&number| self.store.state(number)[0]);
            }
        }
    }

    /// Says whether the state had yet to be expanded at its present cost.
    #[inline(always)]
    fn close(&mut self, number: u32) -> bool {
        let (word, bit) = (&mut self.closed[number as usize / 64], 1 << (number % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// A better state may have come while it waited.
    #[inline(always)]
    fn is_outdone(&mut self, number: u32) -> bool {
        let Self { front, store, costs, .. } = self;
        let is_no_dearer = |other| costs.is_at_most(other, costs.get(number));
        front.as_mut().is_some_and(|it| it.outdoes(store, store.state(number), is_no_dearer))
    }

    fn expand(
        &mut self,
        batch: &[(Option<u32>, Cost)],
        words: &[u64],
        next: &mut Successors,
    ) -> Result<(), End<S::Error>> {
        let (width, mut index) = (self.store.width(), 0);
        while index < batch.len() {
            let progress = Progress {
                states: self.store.len() as u64,
                lower_bound: self.space.headline(self.floor),
            };
            self.watch.tick(progress).map_err(|limit| self.limited(limit))?;
            index += self.space.sweep(&words[index * width..], index as u32, next);
            let Some(&(number, cost)) = batch.get(index) else { break };
            let first = next.word_count();
            let expanded = self.space.expand(&words[index * width..][..width], cost, next);
            expanded.map_err(|error| End::Failed { path: self.store.path_to(number), error })?;
            next.attribute(first, width, index as u32);
            if let Some(step) = next.win.take() {
                self.win(cost + step, number);
            }
            index += 1;
        }
        Ok(())
    }

    fn reserve(&mut self, more: usize) -> Result<(), End<S::Error>> {
        let other = self.space.bytes()
            + self.open.bytes()
            + self.costs.other_bytes(more)
            + self.front.as_ref().map_or(0, Front::bytes);
        let reserved = self.store.reserve(more, other, self.costs.bytes_each() + 1, self.watch);
        reserved.map_err(|limit| self.limited(limit))?;
        self.front.iter_mut().for_each(|front| front.review(&self.store));
        self.closed.resize(self.closed.len().max((self.store.len() + more).div_ceil(64)), 0);
        Ok(())
    }

    /// Each successor's source points into `expanded`, which holds each state of the batch with its cost.
    fn admit(
        &mut self,
        next: &Successors,
        expanded: &[(Option<u32>, Cost)],
    ) -> Result<(), End<S::Error>> {
        let (words, width) = (next.words(), self.store.width());
        let state = |index: usize| &words[index * width..][..width];
        let parent = |index: usize| expanded[next.source(index) as usize];
        let cost = |index: usize| parent(index).1 + next.costs.get(index).copied().unwrap_or(1);
        let count = words.len() / width;
        self.reserve(count)?;
        for first in (0..count).step_by(64) {
            let fresh = sift(first..count.min(first + 64), |index| {
                let (met, at_cost) = self.recent.get(state(index)[0]);
                (W != 1)
                    | (met != state(index)[0])
                    | (cost(index) < at_cost.into())
                    | (at_cost == u64::MAX)
            });
            for index in ones(fresh).map(|bit| first + bit) {
                if let Ok(cost) = cost(index).try_into() {
                    self.recent.set(state(index)[0], (state(index)[0], cost));
                }
            }
            let is_settled = |bit, number| self.costs.get(number) <= cost(first + bit);
            let fresh = self.store.unsettled(
                &words[first * width..],
                fresh,
                |number| self.costs.prefetch(number),
                is_settled,
            );
            for index in ones(fresh).map(|bit| first + bit) {
                self.visit(state(index), parent(index).0, cost(index))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn visit(
        &mut self,
        state: &[u64],
        parent: Option<u32>,
        cost: Cost,
    ) -> Result<(), End<S::Error>> {
        let lookup = self.store.find(state);
        let is_no_dearer = |other| self.costs.is_at_most(other, cost);
        if matches!(lookup, Lookup::Known(number) if self.costs.get(number) <= cost)
            || self.front.as_mut().is_some_and(|it| it.outdoes(&self.store, state, is_no_dearer))
        {
            return Ok(());
        }
        match self.space.judge(state, cost) {
            Ok(Verdict::Open(bound)) => {
                self.enqueue(lookup, state, parent, cost, cost.saturating_add(bound))
            }
            Ok(Verdict::Goal) => self.win(cost, parent),
            Ok(Verdict::Dead) => {}
            Err(error) => return Err(End::Failed { path: self.store.path_to(parent), error }),
        }
        Ok(())
    }

    #[inline(always)]
    fn enqueue(
        &mut self,
        lookup: Lookup,
        state: &[u64],
        parent: Option<u32>,
        cost: Cost,
        promise: Cost,
    ) {
        let number = match lookup {
            Lookup::New(vacancy) => self.store.insert(vacancy, state, parent),
            Lookup::Known(number) => {
                self.store.set_parent(number, parent);
                self.closed[number as usize / 64] &= !(1 << (number % 64));
                number
            }
        };
        self.costs.set(number, cost);
        let is_no_cheaper = |other| self.costs.get(other) >= cost;
        self.front.iter_mut().for_each(|front| front.remember(&self.store, number, is_no_cheaper));
        self.open.push(promise, number);
    }

    fn win(&mut self, cost: Cost, from: Option<u32>) {
        if self.best.is_none_or(|(best, _)| cost < best) {
            self.best = Some((cost, from));
        }
    }

    fn limited(&self, limit: Limit) -> End<S::Error> {
        End::Limited { limit, lower_bound: self.space.headline(self.floor) }
    }
}
