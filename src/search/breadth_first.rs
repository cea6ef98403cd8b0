//! Breadth-first search, for spaces whose starts cost 0 and whose moves all cost 1.

use super::recent::{Recent, ones, sift};
use super::{
    BATCH, Cost, End, Finding, Lookup, Progress, SWEEP, Space, Store, Successors, Verdict, Watch,
    words_for,
};

/// `starts` holds states that are still being played.
pub fn breadth_first<S: Space>(
    space: &mut S,
    starts: &Successors,
    watch: &mut Watch,
) -> Finding<S::Error> {
    match words_for(space.bits()) {
        1 => search::<S, 1>(space, starts, watch),
        2 => search::<S, 2>(space, starts, watch),
        _ => search::<S, 0>(space, starts, watch),
    }
}

fn search<S: Space, const W: usize>(
    space: &mut S,
    starts: &Successors,
    watch: &mut Watch,
) -> Finding<S::Error> {
    let mut search = Search { store: Store::<W>::unnumbered(space.bits()), space, watch, depth: 0 };
    let end = search.run(starts).err().unwrap_or(End::Exhausted);
    Finding { end, states: search.store.len() as u64 }
}

struct Search<'a, 'w, S, const W: usize> {
    space: &'a mut S,
    watch: &'a mut Watch<'w>,
    /// It doubles as the queue.
    store: Store<W>,
    /// The cost of the states now being reached.
    depth: u64,
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, starts: &Successors) -> Result<(), End<S::Error>> {
        if starts.win.is_some() {
            return Err(self.found(None));
        }
        let Some(&first_word) = starts.words().first() else { return Ok(()) };
        let (mut next, mut recent) = (Successors::default(), Recent::new(first_word));
        self.admit(starts.words(), None, |_| None)?;

        let (mut head, mut layer_end, width) = (0, 0, self.store.width());
        while (head as usize) < self.store.len() {
            if head == layer_end {
                (layer_end, self.depth) = (self.store.len() as u32, self.depth + 1);
            }
            next.clear();
            while head < layer_end && next.word_count() < BATCH {
                let progress =
                    Progress { states: self.store.len() as u64, lower_bound: self.depth };
                self.watch
                    .tick(progress)
                    .map_err(|limit| End::Limited { limit, lower_bound: self.depth })?;
                let end = layer_end.min(head + SWEEP as u32);
                head += self.space.sweep(self.store.states(head..end), head, &mut next) as u32;
                if head < end {
                    let first = next.word_count();
                    self.expand(head, &mut next)?;
                    next.attribute(first, width, head);
                    head += 1;
                }
            }
            self.admit(next.words(), Some(&mut recent).filter(|_| W == 1), |successor| {
                Some(next.source(successor))
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn expand(&mut self, number: u32, next: &mut Successors) -> Result<(), End<S::Error>> {
        let expanded =
            self.space.expand(self.store.state(number), Cost::from(self.depth - 1), next);
        expanded.map_err(|error| End::Failed { path: self.store.path_to(Some(number)), error })?;
        if next.win.is_some() { Err(self.found(Some(number))) } else { Ok(()) }
    }

    #[inline(never)]
    fn admit(
        &mut self,
        words: &[u64],
        mut recent: Option<&mut Recent<u64>>,
        parent_of: impl Fn(usize) -> Option<u32>,
    ) -> Result<(), End<S::Error>> {
        let width = self.store.width();
        let reserved = self.store.reserve(words.len() / width, self.space.bytes(), 0, self.watch);
        reserved.map_err(|limit| End::Limited { limit, lower_bound: self.depth })?;

        for (first, chunk) in (0..).step_by(64).zip(words.chunks(64 * width)) {
            let state = |index: usize| &chunk[index * width..][..width];
            if self.store.is_marking() {
                // A dead state stays dead at any greater depth, so it is marked though not stored.
                for index in ones(self.store.mark(chunk)) {
                    if self.is_open(state(index), parent_of(first + index))? {
                        self.store.push(state(index), parent_of(first + index));
                    }
                }
                continue;
            }
            let fresh = sift(chunk.chunks_exact(width), |state| {
                recent.as_ref().is_none_or(|recent| recent.get(state[0]) != state[0])
            });
            self.store.prefetch(ones(fresh).map(state));
            for index in ones(fresh) {
                recent.iter_mut().for_each(|recent| recent.set(chunk[index], chunk[index]));
                if let Lookup::New(vacancy) = self.store.find(state(index))
                    && self.is_open(state(index), parent_of(first + index))?
                {
                    self.store.insert(vacancy, state(index), parent_of(first + index));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn is_open(&mut self, state: &[u64], parent: Option<u32>) -> Result<bool, End<S::Error>> {
        match self.space.judge(state, self.depth.into()) {
            Ok(Verdict::Open(_)) => Ok(true),
            Ok(Verdict::Dead) => Ok(false),
            Ok(Verdict::Goal) => Err(self.found(parent)),
            Err(error) => Err(End::Failed { path: self.store.path_to(parent), error }),
        }
    }

    fn found(&self, last: Option<u32>) -> End<S::Error> {
        End::Found { path: self.store.path_to(last), cost: self.depth.into() }
    }
}
