//! Drops the leaves that assume a field to have a value that no move gives it.
//!
//! One that is left to the evaluator counts as a way to win. So a fault that would follow from a box in
//! a wall, say, would otherwise leave no dead squares.

use foldhash::{HashMap, HashSet};

use super::chart::{Chart, Effect, Leaf};
use crate::compile::bits::Bits;
use crate::compile::{Layout, Opening};

/// Each is looked at for each fact.
const MAX_STARTS: usize = 16;

/// The chart must list every move.
pub fn drop_unreached(layout: &Layout, opening: &Opening, chart: &mut Chart) {
    let is_in_doubt = |leaf: &Leaf| leaf.effect == Effect::Deferred;
    if opening.starts.len() > MAX_STARTS || !chart.leaves.iter().any(is_in_doubt) {
        return;
    }
    let Ok(starts) = layout.pack_opening(opening) else { return };
    let unseen = chart.unseen_flips(layout, chart.leaves.iter());
    let mut given = HashSet::<(Bits, u64)>::default();
    let lack = |given: &HashSet<_>, chart: &Chart, leaf: &Leaf| {
        let mut assumed = chart.fields(leaf).map(|(bits, before, _)| (bits, before));
        assumed.find(|&(bits, value)| {
            bits.get(&unseen) == 0
                && !starts.words().chunks(layout.words()).any(|start| bits.get(start) == value)
                && !given.contains(&(bits, value))
        })
    };
    // Each of these waits for one value.
    let mut waiting: HashMap<(Bits, u64), Vec<&Leaf>> = HashMap::default();
    let mut pending: Vec<_> = chart.leaves.iter().filter(|leaf| !leaf.flips.is_empty()).collect();
    while let Some(leaf) = pending.pop() {
        if let Some(value) = lack(&given, chart, leaf) {
            waiting.entry(value).or_default().push(leaf);
            continue;
        }
        for (bits, _, after) in chart.fields(leaf) {
            if given.insert((bits, after)) {
                pending.extend(waiting.remove(&(bits, after)).into_iter().flatten());
            }
        }
    }
    chart.retain(|chart, _, leaf| lack(&given, chart, leaf).is_none());
}
