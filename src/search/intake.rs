//! Stores and expands states for a search that meets each one first at its least cost.

use std::ops::Range;

use super::front::Front;
use super::recent::{Recent, ones, sift};
use super::{
    Cost, End, Limit, Lookup, Progress, Reserves, SWEEP, Space, Store, Successors, Verdict, Watch,
};

const FEW_STATES: usize = 64;

pub struct Intake<'a, 'w, S, const W: usize> {
    space: &'a mut S,
    watch: &'a mut Watch<'w>,
    pub store: Store<W>,
    front: Option<Front>,
    /// The cost of the states now being admitted.
    cost: Cost,
    /// The first stored state of that cost which has not been expanded.
    first_peer: u32,
    /// Only once an index of states of one word holds enough to repay making it.
    recent: Option<Recent<u64>>,
    /// What the search holds besides.
    pub other_bytes: usize,
}

impl<'a, 'w, S: Space, const W: usize> Intake<'a, 'w, S, W> {
    pub fn new(space: &'a mut S, reserves: Reserves, watch: &'a mut Watch<'w>) -> Self {
        Self {
            store: Store::unnumbered(space.bits(), reserves.chief),
            front: reserves.are_several().then(|| Front::new(reserves)),
            space,
            watch,
            cost: 0,
            first_peer: 0,
            recent: None,
            other_bytes: 0,
        }
    }

    /// Goes on to admit states of some cost, and gives how many came before those.
    pub fn begin(&mut self, cost: Cost) -> u32 {
        self.store.drop_beaten(self.first_peer);
        (self.cost, self.first_peer) = (cost, self.store.len() as u32);
        self.first_peer
    }

    /// Expands the first few of some stored states, and gives the number of the next. Only the last
    /// of those few can have a move that wins. `BY_LAYERS` says that the search is breadth-first.
    #[inline(always)]
    pub fn expand<const BY_LAYERS: bool>(
        &mut self,
        Range { start, end }: Range<u32>,
        cost: Cost,
        next: &mut Successors,
    ) -> Result<u32, End<S::Error>> {
        let (states, lower_bound) = (self.store.len() as u64, self.space.headline(self.cost));
        self.watch.tick(Progress { states, lower_bound }).map_err(|limit| self.limited(limit))?;
        let end = end.min(start + SWEEP as u32);
        let (store, batch) = (&self.store, self.store.states(start..end));
        let swept = if BY_LAYERS && !store.has_reserve() {
            let parents = (start..end).map(|it| store.state(store.parent(it).unwrap_or(it))[0]);
            self.space.sweep_onward((batch, parents), start, next)
        } else {
            self.space.sweep(batch, start, next)
        };
        let head = start + swept as u32;
        if head == end {
            return Ok(head);
        }
        let first = next.word_count();
        let expanded = self.space.expand(self.store.state(head), cost, next);
        expanded.map_err(|error| End::Failed { path: self.store.path_to(Some(head)), error })?;
        next.attribute(first, self.store.width(), head);
        Ok(head + 1)
    }

    fn limited(&self, limit: Limit) -> End<S::Error> {
        End::Limited { limit, lower_bound: self.space.headline(self.cost) }
    }

    /// Stores those of some states that are new and still being played.
    #[inline(never)]
    pub fn admit(
        &mut self,
        words: &[u64],
        parent_of: impl Fn(usize) -> Option<u32>,
    ) -> Result<(), End<S::Error>> {
        let (width, other) = (self.store.width(), self.bytes() + self.other_bytes);
        let reserved = self.store.reserve(words.len() / width, other, 0, self.watch);
        reserved.map_err(|limit| self.limited(limit))?;
        if self.store.has_reserve() {
            return self.admit_the_best(words, parent_of);
        }
        self.store.prefetch_marks(words);
        for (first, chunk) in (0..).step_by(64).zip(words.chunks(64 * width)) {
            let state = |index: usize| &chunk[index * width..][..width];
            if self.store.is_marking() {
                let fresh = self.store.mark(chunk);
                // No move leads to some dead states, but a start may be one.
                if self.store.len() > 0 && !self.space.has_verdicts(chunk, fresh, self.cost) {
                    self.store.push_some(chunk, fresh, |index| parent_of(first + index));
                    continue;
                }
                // A dead state stays dead at any greater cost, so it is marked though not stored.
                for index in ones(fresh) {
                    if self.is_open(state(index), parent_of(first + index))? {
                        self.store.push(state(index), parent_of(first + index));
                    }
                }
                continue;
            }
            if W == 1 && self.recent.is_none() && self.store.len() >= FEW_STATES {
                self.recent = Some(Recent::new(self.store.state(0)[0]));
            }
            let fresh = sift(chunk.chunks_exact(width), |state| {
                self.recent.as_ref().is_none_or(|recent| recent.get(state[0]) != state[0])
            });
            if let Some(recent) = &mut self.recent {
                ones(fresh).for_each(|index| recent.set(chunk[index], chunk[index]));
            }
            for index in ones(self.store.unsettled(chunk, fresh, |_| {}, |_, _| true)) {
                if let Lookup::New(vacancy) = self.store.find(state(index))
                    && self.is_open(state(index), parent_of(first + index))?
                {
                    self.store.insert(vacancy, state(index), parent_of(first + index));
                }
            }
        }
        Ok(())
    }

    /// A state that is worse than a dead one is dead too.
    #[inline(never)]
    fn admit_the_best(
        &mut self,
        words: &[u64],
        parent_of: impl Fn(usize) -> Option<u32>,
    ) -> Result<(), End<S::Error>> {
        let width = self.store.width();
        self.front.iter_mut().for_each(|front| front.review(&self.store));
        for (first, chunk) in (0..).step_by(64).zip(words.chunks(64 * width)) {
            for index in ones(self.store.contenders(chunk)) {
                let (state, parent) = (&chunk[index * width..][..width], parent_of(first + index));
                if let Some(berth) = self.store.challenge(state)
                    && !self
                        .front
                        .as_mut()
                        .is_some_and(|it| it.outdoes(&self.store, state, |_| true))
                    && self.is_open(state, parent)?
                {
                    let number = self.store.supplant(berth, state, parent, self.first_peer);
                    // None that comes later costs less.
                    self.front
                        .iter_mut()
                        .for_each(|front| front.remember(&self.store, number, |_| true));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn is_open(&mut self, state: &[u64], parent: Option<u32>) -> Result<bool, End<S::Error>> {
        match self.judge(state, parent, self.cost)? {
            Verdict::Open(_) => Ok(true),
            Verdict::Dead => Ok(false),
            Verdict::Goal => Err(self.found(parent)),
        }
    }

    #[inline(always)]
    pub fn judge(
        &mut self,
        state: &[u64],
        parent: Option<u32>,
        cost: Cost,
    ) -> Result<Verdict, End<S::Error>> {
        let verdict = self.space.judge(state, cost);
        verdict.map_err(|error| End::Failed { path: self.store.path_to(parent), error })
    }

    /// Besides the store's.
    fn bytes(&self) -> usize {
        self.space.bytes() + self.front.as_ref().map_or(0, Front::bytes)
    }

    /// Whether the search may hold so many bytes besides.
    pub fn may_hold(&mut self, bytes: usize) -> bool {
        self.watch.hold(self.bytes() + self.store.bytes() + bytes).is_ok()
    }

    pub fn found(&self, last: Option<u32>) -> End<S::Error> {
        End::Found { path: self.store.path_to(last), cost: self.cost }
    }
}
