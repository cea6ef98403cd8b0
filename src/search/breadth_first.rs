//! Breadth-first search, for spaces whose starts cost 0 and whose moves all cost 1.

use super::recent::{Candidate, Recent, Sieve};
use super::{
    BATCH, Cost, End, Finding, Lookup, Progress, Space, Store, Successors, Verdict, Watch,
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
        let (mut next, mut sieve) = (Successors::default(), Sieve::default());
        sieve.end_parent(starts.word_count() / self.store.width());
        self.admit(starts.words(), &mut sieve, &mut None, |_| None)?;
        let mut recent = starts.words().first().filter(|_| W == 1).map(|&start| Recent::new(start));

        let (mut head, mut layer_end) = (0, 0);
        while (head as usize) < self.store.len() {
            if head == layer_end {
                (layer_end, self.depth) = (self.store.len() as u32, self.depth + 1);
            }
            let first = head;
            next.clear();
            while head < layer_end && next.word_count() < BATCH {
                self.expand(head, &mut next)?;
                sieve.end_parent(next.word_count() / self.store.width());
                head += 1;
            }
            self.admit(next.words(), &mut sieve, &mut recent, |parent| Some(first + parent))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn expand(&mut self, number: u32, next: &mut Successors) -> Result<(), End<S::Error>> {
        let progress = Progress { states: self.store.len() as u64, lower_bound: self.depth };
        self.watch
            .tick(progress)
            .map_err(|limit| End::Limited { limit, lower_bound: self.depth })?;
        let expanded =
            self.space.expand(self.store.state(number), Cost::from(self.depth - 1), next);
        expanded.map_err(|error| End::Failed { path: self.store.path_to(Some(number)), error })?;
        if next.win.is_some() { Err(self.found(Some(number))) } else { Ok(()) }
    }

    #[inline(always)]
    fn admit(
        &mut self,
        words: &[u64],
        sieve: &mut Sieve,
        recent: &mut Option<Recent<u64>>,
        parent_of: impl Fn(u32) -> Option<u32>,
    ) -> Result<(), End<S::Error>> {
        let width = self.store.width();
        let (count, state) =
            (words.len() / width, |at: Candidate| &words[at.index as usize * width..][..width]);
        let reserved = self.store.reserve(count, self.space.bytes(), 0, self.watch);
        reserved.map_err(|limit| End::Limited { limit, lower_bound: self.depth })?;

        // A dead state stays dead at any greater depth, so it may be marked without being stored.
        if let Some(seen) = self.store.bitset() {
            let is_new = |at| {
                let (word, bit) = (&mut seen[state(at)[0] as usize / 64], 1 << (state(at)[0] % 64));
                std::mem::replace(word, *word | bit) & bit == 0
            };
            for &at in sieve.sift(count, is_new) {
                if self.is_open(state(at), parent_of(at.parent))? {
                    self.store.push(state(at), parent_of(at.parent));
                }
            }
            return Ok(());
        }
        let candidates = match recent {
            Some(recent) => sieve.sift(count, |at| {
                std::mem::replace(recent.slot(state(at)[0]), state(at)[0]) != state(at)[0]
            }),
            None => sieve.sift(count, |_| true),
        };
        self.store.prefetch(candidates.iter().map(|&at| state(at)));
        for &at in candidates {
            if let Lookup::New(vacancy) = self.store.find(state(at))
                && self.is_open(state(at), parent_of(at.parent))?
            {
                self.store.insert(vacancy, state(at), parent_of(at.parent));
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
