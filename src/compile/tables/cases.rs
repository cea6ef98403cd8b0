//! Chooses how many of a state's lowest bits select its rows, along with the places of its pieces.
//!
//! The stored meters always do. A small variable comes next in the state, and joins them if many
//! leaves test it: a power that is used up then costs nothing more. Each leaf that ignores it needs a
//! row for every value.

use smallvec::SmallVec;

use super::chart::{Chart, Leaf};
use crate::compile::Layout;

const MAX_VARIABLE_BITS: usize = 6;
const MAX_ENTRIES: usize = 1 << 19;
/// The rows may be so many times the leaves, and more bits must spare a state a part in so many.
const MAX_GROWTH: usize = 4;
const LEAST_SAVING: usize = 8;

/// The number of values of those bits, for a layout with so many places.
pub fn count(layout: &Layout, chart: &Chart, places: usize) -> usize {
    let phases = layout.phases() as usize;
    let widest = (layout.context_bits - phases.ilog2() as usize).min(MAX_VARIABLE_BITS);
    let mut by_mask = [0; 1 << MAX_VARIABLE_BITS];
    for leaf in chart.leaves.iter().filter(|_| widest > 0) {
        by_mask[(tested(chart, leaf).0 >> phases.ilog2()) as usize % by_mask.len()] += 1;
    }
    let (mut values, mut rows_each) = (1, chart.leaves.len());
    for more in (1..=widest).map(|width| 1_usize << width) {
        let copies = |mask: usize| more >> (mask & (more - 1)).count_ones();
        let rows: usize = (0..).zip(by_mask).map(|(mask, leaves)| leaves * copies(mask)).sum();
        if rows / more < rows_each - rows_each / LEAST_SAVING
            && rows <= MAX_GROWTH * chart.leaves.len()
            && places * phases * more <= MAX_ENTRIES
        {
            (values, rows_each) = (more, rows / more);
        }
    }
    phases * values
}

/// Each case of the first phase, with those of an entry's leaves that apply in it.
pub fn sort<'c>(
    chart: &Chart,
    leaves: &[&'c Leaf],
    phases: usize,
    cases: usize,
) -> impl Iterator<Item = (usize, SmallVec<[&'c Leaf; 8]>)> + use<'c> {
    let mut sorted = vec![SmallVec::new(); cases / phases];
    for &leaf in leaves {
        let (mask, value) = tested(chart, leaf);
        let [mask, value] = [mask, value].map(|bits| (bits as usize % cases) / phases);
        // It applies whatever the bits are that it does not test.
        let untested = !mask % sorted.len();
        let subsets =
            std::iter::successors(Some(untested), |&it| Some(it.checked_sub(1)? & untested));
        subsets.for_each(|subset| sorted[value | subset].push(leaf));
    }
    (0..).step_by(phases).zip(sorted)
}

/// The bits of a state's first word that a leaf tests, and the values that it wants of them.
fn tested(chart: &Chart, leaf: &Leaf) -> (u64, u64) {
    let fields = chart.facts[leaf.facts.clone()].iter().filter_map(|fact| fact.field());
    let first = fields.filter(|(bits, _)| bits.word == 0);
    first.fold((0, 0), |(mask, all), (bits, value)| (mask | bits.mask, all | value << bits.shift))
}
