//! Finds a position that is kept in variables, such as a row and a column.
//!
//! The chart has leaves for all their values, walls included. Those that no play reaches are dropped,
//! as the places of a piece are, and rows are looked up by what is left.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::chart::{Chart, Leaf};
use crate::compile::bits::Bits;
use crate::compile::{Layout, Opening};

/// A narrower one is not worth looking rows up by.
const MIN_WIDTH: usize = 4;
/// Each entry gets an index with a slot for every value. Fields are joined up to this many in all.
const MAX_SLOTS: u128 = 1 << 16;

/// Fields that lie side by side, taken as one.
#[derive(Clone, Copy)]
pub struct Cursor(pub Bits);

impl Cursor {
    /// The field of many values that most leaves test, along with any beside it that as many do.
    pub fn find(chart: &Chart) -> Option<Self> {
        let mut counts = HashMap::<Bits, usize>::default();
        let tested = chart.facts.iter().filter_map(|fact| fact.field()).map(|(bits, _)| bits);
        tested
            .filter(|bits| bits.width() > 1)
            .for_each(|bits| *counts.entry(bits).or_default() += 1);
        let mut fields: Vec<_> =
            counts.into_iter().filter(|it| 2 * it.1 > chart.leaves.len()).collect();
        fields.sort_unstable_by_key(|(bits, _)| (bits.word, bits.shift));
        let mut joined = Vec::<(Bits, usize)>::new();
        for (bits, count) in fields {
            match joined.last_mut() {
                Some((last, as_many))
                    if (last.word, last.shift + last.width() as u32, *as_many)
                        == (bits.word, bits.shift, count)
                        && (chart.entries.len() as u128) << (last.width() + bits.width())
                            <= MAX_SLOTS =>
                {
                    last.mask |= bits.mask
                }
                _ => joined.push((bits, count)),
            }
        }
        joined.retain(|(bits, _)| bits.width() >= MIN_WIDTH);
        joined.into_iter().min_by_key(|&(_, count)| Reverse(count)).map(|(bits, _)| Self(bits))
    }

    /// Its value before and after a leaf that looks at all of it.
    pub fn values(self, chart: &Chart, leaf: &Leaf) -> Option<(u64, u64)> {
        let Self(all) = self;
        let own = chart
            .fields(leaf)
            .filter(|(bits, ..)| bits.word == all.word && bits.mask & all.mask != 0);
        let (seen, before, after) = own.fold((0, 0, 0), |sum, (bits, before, after)| {
            (sum.0 | bits.mask, sum.1 | before << bits.shift, sum.2 | after << bits.shift)
        });
        (seen == all.mask).then_some((before >> all.shift, after >> all.shift))
    }

    /// The chart must list every move.
    pub fn drop_unreached(self, layout: &Layout, opening: &Opening, chart: &mut Chart) {
        let mut steps = Vec::new();
        for leaf in &chart.leaves {
            let mut flips = chart.flips[leaf.flips.clone()].iter();
            match self.values(chart, leaf) {
                Some(step) => steps.push(step),
                None if flips
                    .any(|&(word, bits)| word == self.0.word && bits & self.0.mask != 0) =>
                {
                    return;
                }
                None => {}
            }
        }
        steps.sort_unstable();
        let Ok(starts) = layout.pack_opening(opening) else { return };
        let mut open: Vec<_> =
            starts.words().chunks(layout.words()).map(|start| self.0.get(start)).collect();
        let mut reached = HashSet::default();
        while let Some(value) = open.pop() {
            if reached.insert(value) {
                let onward = &steps[steps.partition_point(|step| step.0 < value)..];
                open.extend(onward.iter().take_while(|step| step.0 == value).map(|step| step.1));
            }
        }
        chart.retain(|chart, _, leaf| {
            self.values(chart, leaf).is_none_or(|it| reached.contains(&it.0))
        });
    }
}
