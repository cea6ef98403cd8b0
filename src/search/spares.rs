//! Keeps a search's vectors for the next search on the same thread.
//!
//! Memory that goes back to the system must be faulted in again page by page, which in a file of
//! many levels can take a fifth of the time.

use std::cell::Cell;

use super::store::Bin;

/// No larger vector is kept, so what a thread holds outside the limits stays small.
const MAX_BYTES: usize = 8 << 20;

thread_local! {
    static KEPT: Cell<Spares> = Cell::default();
}

/// All are empty.
#[derive(Default)]
pub struct Spares {
    pub states: Vec<u64>,
    pub parents: Vec<u32>,
    pub bins: Vec<Bin>,
}

impl Spares {
    pub fn take() -> Self {
        KEPT.take()
    }

    pub fn put_back(self) {
        KEPT.set(self);
    }
}

/// Takes a vector's memory, unless that is too much to keep, in which case it is freed.
pub fn emptied<T>(vector: &mut Vec<T>) -> Vec<T> {
    let mut taken = std::mem::take(vector);
    taken.clear();
    if taken.capacity() * size_of::<T>() <= MAX_BYTES { taken } else { Vec::new() }
}
