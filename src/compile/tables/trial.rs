//! Finds out whether a level is too small to repay its tables.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use crate::compile::{Direct, Layout, Mechanisms, Opening, Trouble};
use crate::search::{Cost, Space};

/// Whether a search with the evaluator alone would come to its end after so much work.
pub fn is_searched_within(mut work: u64, layout: &Layout, opening: &Opening) -> bool {
    let mut direct = Direct::<false>::new(layout, Mechanisms { hubs: false, ..Default::default() });
    let Ok(mut next) = layout.pack_opening(opening) else { return false };
    let (mut open, mut seen) = (BinaryHeap::new(), HashSet::default());
    let (mut so_far, mut best) = (0, Cost::MAX);
    loop {
        let states = next.words().chunks(layout.words()).map(<[u64]>::to_vec);
        open.extend(next.costs.iter().map(|cost| so_far + cost).zip(states).map(Reverse));
        best = next.win.map_or(best, |cost| best.min(so_far + cost));
        next.clear();
        let Some(Reverse((cost, state))) = open.pop().filter(|first| first.0.0 < best) else {
            return true;
        };
        so_far = cost;
        if seen.insert(state.clone()) {
            if let Err(trouble) = direct.expand(&state, cost, &mut next) {
                return matches!(trouble, Trouble::Fault(_));
            }
            let Some(left) = work.checked_sub(direct.work_done()) else { return false };
            work = left;
        }
    }
}
