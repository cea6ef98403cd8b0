//! Finds out whether a level is too small to repay its tables.

use foldhash::HashSet;

use crate::compile::{Direct, Layout, Mechanisms, Opening};
use crate::search::{Space, Successors};

/// Whether the evaluator alone would be done with the level after so much work. No answer rests
/// on this, so it takes the first way to each state, however costly.
pub fn is_searched_within(mut work: u64, layout: &Layout, opening: &Opening) -> bool {
    let mut direct = Direct::<false>::new(layout, Mechanisms { hubs: false, ..Default::default() });
    let Ok(mut found) = layout.pack_opening(opening) else { return false };
    let (mut seen, mut layer) = (HashSet::default(), Successors::default());
    while found.word_count() > 0 {
        std::mem::swap(&mut layer, &mut found);
        found.clear();
        let states = layer.words().chunks(layout.words()).zip(&layer.costs);
        for (state, &cost) in states.filter(|(state, _)| seen.insert(state.to_vec())) {
            let first = found.costs.len();
            if direct.expand(state, cost, &mut found).is_err() || direct.work_done() >= work {
                return false;
            }
            found.costs[first..].iter_mut().for_each(|total| *total += cost);
            if found.win.is_some() && direct.objective.is_unit() {
                return true;
            }
            work -= direct.work_done().max(1);
        }
    }
    true
}
