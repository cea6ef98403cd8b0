//! Stores the bulk of a wide state once for all the states that share it.
//!
//! Where any wall may be blown up, a state has a bit for each wall, yet most moves change none of
//! them. The search is given *short* states, in which a number stands for those words.
//! Invariant: equal words have equal numbers, so short states are equal just when whole ones are.

use std::cell::RefCell;
use std::ops::Range;

use super::{Layout, Trouble};
use crate::search::{
    Cost, End, Finding, Limit, Limits, Lookup, Space, Store, Successors, Verdict, Watch,
};

/// With fewer words than this to share, numbering them saves too little.
const MIN_WORDS: usize = 8;

pub struct Backdrops {
    /// Which of a state's words they are, and how many words it has.
    shared: Range<usize>,
    words: usize,
    store: RefCell<Store<0>>,
}

impl Backdrops {
    /// The words worth sharing: all those before the pieces but the first, which holds the meters.
    pub fn words_of(layout: &Layout) -> Option<Range<usize>> {
        Some(1..layout.context_bits / 64).filter(|shared| shared.len() >= MIN_WORDS)
    }

    pub fn of(layout: &Layout) -> Option<Self> {
        let shared = Self::words_of(layout)?;
        let store = Store::numbered(64 * shared.len()).into();
        Some(Self { shared, words: layout.words(), store })
    }

    /// Runs a search of short states, and gives what it found in whole ones.
    pub fn search(
        &self,
        starts: &Successors,
        search: impl FnOnce(&Successors) -> Finding<Trouble>,
    ) -> Finding<Trouble> {
        let mut short = Successors::default();
        if let Err(limit) = self.shorten(starts, None, &mut short) {
            return Finding { end: End::Limited { limit, lower_bound: 0 }, states: 0 };
        }
        let mut finding = search(&short);
        if let End::Found { path, .. } | End::Failed { path, .. } = &mut finding.end {
            let mut whole = vec![0; path.len() / self.short_words() * self.words];
            let states = path.chunks(self.short_words()).zip(whole.chunks_mut(self.words));
            states.for_each(|(short, whole)| self.restore(short, whole));
            *path = whole;
        }
        finding
    }

    /// The same space, with short states.
    pub fn before<'a>(&'a self, space: impl Space<Error = Trouble> + 'a) -> Staged<'a> {
        let whole = vec![0; self.words];
        Staged { backdrops: self, space: Box::new(space), whole, results: Successors::default() }
    }

    fn short_words(&self) -> usize {
        self.words - self.shared.len() + 1
    }

    #[inline]
    fn restore(&self, short: &[u64], whole: &mut [u64]) {
        let Range { start, end } = self.shared;
        whole[..start].copy_from_slice(&short[..start]);
        whole[start..end].copy_from_slice(self.store.borrow().state(short[start] as u32));
        whole[end..].copy_from_slice(&short[start + 1..]);
    }

    /// Adds some results to others. `likely` is the number of a backdrop that most of them have.
    fn shorten(
        &self,
        results: &Successors,
        likely: Option<u32>,
        next: &mut Successors,
    ) -> Result<(), Limit> {
        let (Range { start, end }, mut store) = (self.shared.clone(), self.store.borrow_mut());
        for whole in results.words().chunks(self.words) {
            let number = match likely.filter(|&number| *store.state(number) == whole[start..end]) {
                Some(number) => number,
                None => number_of(&whole[start..end], &mut store)?,
            };
            let (short, _) = next.room(1, self.short_words());
            short[..start].copy_from_slice(&whole[..start]);
            short[start] = number.into();
            short[start + 1..].copy_from_slice(&whole[end..]);
            next.keep(self.short_words());
        }
        next.costs.extend(results.costs.iter().copied());
        results.win.into_iter().for_each(|cost| next.push_win(cost));
        Ok(())
    }
}

fn number_of(backdrop: &[u64], store: &mut Store<0>) -> Result<u32, Limit> {
    if store.is_full() {
        // The search holds this store to its limits, as part of the space.
        store.reserve(1, 0, 0, &mut Watch::new(&Limits::default()))?;
    }
    Ok(match store.find(backdrop) {
        Lookup::Known(number) => number,
        Lookup::New(vacancy) => store.insert(vacancy, backdrop, None),
    })
}

pub struct Staged<'a> {
    backdrops: &'a Backdrops,
    /// Boxed, so that the searches are compiled for this just once.
    space: Box<dyn Space<Error = Trouble> + 'a>,
    whole: Vec<u64>,
    results: Successors,
}

impl Space for Staged<'_> {
    type Error = Trouble;

    fn bits(&self) -> usize {
        64 * self.backdrops.short_words()
    }

    fn expand(&mut self, state: &[u64], cost: Cost, next: &mut Successors) -> Result<(), Trouble> {
        self.backdrops.restore(state, &mut self.whole);
        self.results.clear();
        self.space.expand(&self.whole, cost, &mut self.results)?;
        let own = state[self.backdrops.shared.start] as u32;
        Ok(self.backdrops.shorten(&self.results, Some(own), next)?)
    }

    fn judge(&mut self, state: &[u64], cost: Cost) -> Result<Verdict, Trouble> {
        self.backdrops.restore(state, &mut self.whole);
        self.space.judge(&self.whole, cost)
    }

    fn headline(&self, cost: Cost) -> u64 {
        self.space.headline(cost)
    }

    fn bytes(&self) -> usize {
        self.space.bytes() + self.backdrops.store.borrow().bytes()
    }
}
