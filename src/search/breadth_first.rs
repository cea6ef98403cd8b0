//! Breadth-first search, for spaces whose starts cost 0 and whose moves all cost 1.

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
        self.reserve(&starts.words)?;
        self.admit(&starts.words, None)?;

        let (mut next, mut ends) = (Successors::default(), Vec::new());
        let (mut head, mut layer_end) = (0, 0);
        while (head as usize) < self.store.len() {
            if head == layer_end {
                (layer_end, self.depth) = (self.store.len() as u32, self.depth + 1);
            }
            let first = head;
            next.clear();
            ends.clear();
            while head < layer_end && next.words.len() < BATCH {
                self.expand(head, &mut next)?;
                ends.push(next.words.len());
                head += 1;
            }
            self.reserve(&next.words)?;
            let mut begin = 0;
            for (parent, &end) in (first..).zip(&ends) {
                self.admit(&next.words[begin..end], Some(parent))?;
                begin = end;
            }
        }
        Ok(())
    }

    #[inline]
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

    fn reserve(&mut self, states: &[u64]) -> Result<(), End<S::Error>> {
        let reserved = self.store.reserve(
            states.len() / self.store.width(),
            self.space.bytes(),
            0,
            self.watch,
        );
        reserved.map_err(|limit| End::Limited { limit, lower_bound: self.depth })?;
        self.store.prefetch(states);
        Ok(())
    }

    #[inline(always)]
    fn admit(&mut self, states: &[u64], parent: Option<u32>) -> Result<(), End<S::Error>> {
        for state in states.chunks_exact(self.store.width()) {
            let Lookup::New(vacancy) = self.store.find(state) else { continue };
            match self.space.judge(state, self.depth.into()) {
                Ok(Verdict::Open(_)) => drop(self.store.insert(vacancy, state, parent)),
                Ok(Verdict::Dead) => {}
                Ok(Verdict::Goal) => return Err(self.found(parent)),
                Err(error) => return Err(End::Failed { path: self.store.path_to(parent), error }),
            }
        }
        Ok(())
    }

    fn found(&self, last: Option<u32>) -> End<S::Error> {
        End::Found { path: self.store.path_to(last), cost: self.depth.into() }
    }
}
