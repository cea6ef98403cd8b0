//! Best-first search over buckets of equal promise.
//!
//! With no lower bounds it is Dijkstra's search, and 0-1 search when moves cost 0 or 1, since only
//! two buckets are then ever in use. With bounds it is A*. A state reached more cheaply is opened
//! again, so a bound need only never be too high.

use super::buckets::Buckets;
use super::costs::Costs;
use super::recent::{Candidate, Recent, Sieve};
use super::{
    BATCH, Cost, End, Finding, Limit, Lookup, Progress, Space, Store, Successors, Verdict, Watch,
    words_for,
};

pub fn best_first<S: Space>(
    space: &mut S,
    starts: &Successors,
    watch: &mut Watch,
) -> Finding<S::Error> {
    match words_for(space.bits()) {
        1 => search::<S, 1>(space, starts, watch),
        _ => search::<S, 0>(space, starts, watch),
    }
}

fn search<S: Space, const W: usize>(
    space: &mut S,
    starts: &Successors,
    watch: &mut Watch,
) -> Finding<S::Error> {
    let mut search = Search {
        store: Store::<W>::numbered(space.bits()),
        costs: Costs::Short(Vec::new()),
        closed: Vec::new(),
        open: Buckets::default(),
        recent: Recent::new((0, u64::MAX)),
        floor: 0,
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
    costs: Costs,
    /// One bit for each state: whether it has been expanded at its present cost.
    closed: Vec<u64>,
    /// The states to expand, by their cost plus their bound.
    open: Buckets,
    /// States lately met, each with the cost that it was met at.
    recent: Recent<(u64, u64)>,
    /// No solution costs less.
    floor: Cost,
    /// The cheapest win seen, and the state from which it is made.
    best: Option<(Cost, Option<u32>)>,
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, starts: &Successors) -> Result<(), End<S::Error>> {
        let (mut next, mut sieve, mut expanded) =
            (Successors::default(), Sieve::default(), Vec::new());
        sieve.end_parent(starts.costs.len());
        self.admit(starts, &mut sieve, &[(None, 0)])?;

        while let Some(promise) = self.open.least() {
            self.floor = self.floor.max(promise);
            if self.best.is_some_and(|(cost, _)| cost <= self.floor) {
                break;
            }
            next.clear();
            expanded.clear();
            while next.word_count() < BATCH
                && let Some(number) = self.open.pop()
            {
                if let Some(cost) = self.expand(number, &mut next)? {
                    expanded.push((Some(number), cost));
                    sieve.end_parent(next.word_count() / self.store.width());
                }
            }
            self.admit(&next, &mut sieve, &expanded)?;
        }
        Ok(())
    }

    /// Gives the state's cost, unless it has already been expanded at that cost.
    #[inline(always)]
    fn expand(
        &mut self,
        number: u32,
        next: &mut Successors,
    ) -> Result<Option<Cost>, End<S::Error>> {
        let (word, bit) = (&mut self.closed[number as usize / 64], 1 << (number % 64));
        if *word & bit != 0 {
            return Ok(None);
        }
        *word |= bit;
        let progress = Progress {
            states: self.store.len() as u64,
            lower_bound: self.space.headline(self.floor),
        };
        self.watch.tick(progress).map_err(|limit| self.limited(limit))?;
        let cost = self.costs.get(number);
        let expanded = self.space.expand(self.store.state(number), cost, next);
        expanded.map_err(|error| End::Failed { path: self.store.path_to(Some(number)), error })?;
        if let Some(step) = next.win.take() {
            self.win(cost + step, Some(number));
        }
        Ok(Some(cost))
    }

    fn reserve(&mut self, more: usize) -> Result<(), End<S::Error>> {
        let other = self.space.bytes() + self.open.bytes();
        let reserved = self.store.reserve(more, other, self.costs.bytes_each() + 1, self.watch);
        reserved.map_err(|limit| self.limited(limit))?;
        self.closed.resize(self.closed.len().max((self.store.len() + more).div_ceil(64)), 0);
        Ok(())
    }

    /// `parents` holds each expanded state of the batch, with its cost.
    fn admit(
        &mut self,
        next: &Successors,
        sieve: &mut Sieve,
        parents: &[(Option<u32>, Cost)],
    ) -> Result<(), End<S::Error>> {
        let (words, width) = (next.words(), self.store.width());
        let state = |at: Candidate| &words[at.index as usize * width..][..width];
        let cost = |at: Candidate| {
            parents[at.parent as usize].1 + next.costs.get(at.index as usize).copied().unwrap_or(1)
        };
        self.reserve(words.len() / width)?;
        let candidates = sieve.sift(words.len() / width, |at| {
            let (Ok(cost), 1) = (u32::try_from(cost(at)), W) else { return true };
            let slot = self.recent.slot(state(at)[0]);
            let least = if slot.0 == state(at)[0] { slot.1 } else { u64::MAX };
            *slot = (state(at)[0], least.min(cost.into()));
            u64::from(cost) < least
        });
        self.store.prefetch(candidates.iter().map(|&at| state(at)));
        for &at in candidates {
            let (state, cost, parent) = (state(at), cost(at), parents[at.parent as usize].0);
            let lookup = self.store.find(state);
            if matches!(lookup, Lookup::Known(number) if self.costs.get(number) <= cost) {
                continue;
            }
            match self.space.judge(state, cost) {
                Ok(Verdict::Open(bound)) => {
                    self.enqueue(lookup, state, parent, cost, cost.saturating_add(bound))
                }
                Ok(Verdict::Goal) => self.win(cost, parent),
                Ok(Verdict::Dead) => {}
                Err(error) => return Err(End::Failed { path: self.store.path_to(parent), error }),
            }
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
