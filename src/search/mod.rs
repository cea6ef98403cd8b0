//! Shortest paths through any space of packed states. Nothing here knows grids or the language.
//!
//! Invariant: visited sets hold whole states, never just hashes, so an exhausted search is a proof.

mod best_first;
mod breadth_first;
mod buckets;
mod cheapest_first;
mod costs;
mod front;
mod intake;
mod limits;
mod pages;
mod recent;
mod reserve;
mod spares;
mod stack;
mod store;
mod successors;
mod ties;
mod wheels;

pub use best_first::{Bounds, best_first};
pub use breadth_first::breadth_first;
pub use buckets::Buckets;
pub use cheapest_first::cheapest_first;
pub use limits::{Allowance, Clock, Limit, Limits, Progress, Rival, Watch};
pub use recent::{keep, ones, sift};
pub use reserve::{Reserve, Reserves};
pub use stack::Stack;
pub use store::{Lookup, Store, hash};
pub use successors::Successors;
pub use ties::{Parts, fewest_moves_first};

/// Costs add and compare as plain numbers. A space may pack several totals into one.
pub type Cost = u128;

pub trait Space {
    type Error;

    /// How many of a state's lowest bits can differ from 0.
    fn bits(&self) -> usize;

    /// Lists what one move can make of a state that was reached at `cost`, in a stable order.
    fn expand(
        &mut self,
        state: &[u64],
        cost: Cost,
        next: &mut Successors,
    ) -> Result<(), Self::Error>;

    /// Expands as many of the first states as it can in one sweep, and says how many. It takes only
    /// states whose moves neither win nor fail, and gives each successor's source,
    /// counting the states from `first`.
    #[inline]
    fn sweep(&mut self, _states: &[u64], _first: u32, _next: &mut Successors) -> usize {
        0
    }

    /// The same for a breadth-first search that keeps every open state. It is given the first word of each
    /// state's parent, or of itself for a start. It may leave out a successor that this layer or an
    /// earlier one holds, or that it lists for another state of this one.
    #[inline]
    fn sweep_onward(
        &mut self,
        (states, _parents): (&[u64], impl Iterator<Item = u64>),
        first: u32,
        next: &mut Successors,
    ) -> usize
    where
        Self: Sized,
    {
        self.sweep(states, first, next)
    }

    /// Looks at a state that has not been reached so cheaply before.
    fn judge(&mut self, state: &[u64], cost: Cost) -> Result<Verdict, Self::Error>;

    /// Whether [`Space::judge`] might not find open one of some successors, which take one word each and
    /// have one cost. Only those with a bit in `among` matter.
    fn has_verdicts(&self, _states: &[u64], _among: u64, _cost: Cost) -> bool {
        true
    }

    /// The figure to show for a cost.
    fn headline(&self, cost: Cost) -> u64;

    /// The bytes that the space itself holds.
    fn bytes(&self) -> usize;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With a lower bound on the cost still to come.
    Open(Cost),
    Goal,
    /// No goal can be reached from it.
    Dead,
}

/// What a caller needs of a solution. Given anything but `Path`, a search may leave that out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Path,
    Cost,
    /// Why each mechanism was passed over, even if the search is done before that is known.
    Reasons,
}

pub struct Finding<E> {
    pub end: End<E>,
    /// How many states were stored.
    pub states: u64,
}

/// A path is its states' words, one state after another, from a start on.
pub enum End<E> {
    /// One more move from the end of the path wins. With no path, a start is already won.
    Found {
        path: Vec<u64>,
        cost: Cost,
    },
    Exhausted,
    Limited {
        limit: Limit,
        lower_bound: u64,
    },
    /// The space failed at the end of the path, or in a state one move from it.
    Failed {
        path: Vec<u64>,
        error: E,
    },
}

/// How many words a state of so many bits takes.
pub fn words_for(bits: usize) -> usize {
    bits.div_ceil(64).max(1)
}

/// Several states are expanded before their successors are looked up, so that the lookups' cache
/// misses overlap. A batch ends once it holds this many successors.
const BATCH: usize = 192;
/// A table that is no larger mostly stays in the cache. From a larger one it pays to fetch ahead.
pub const CACHED_BYTES: usize = if cfg!(test) { 1 << 12 } else { 1 << 21 };
/// How many states are offered to a sweep at once.
const SWEEP: usize = 48;
