//! Finds a position that is kept in variables, such as a row and a column.
//!
//! The chart has leaves for all their values, walls included. Those that no play reaches are dropped,
//! as the places of a piece are, and rows are looked up by what is left. So are those that contradict
//! what always goes with a position, as an array's 0 goes with a variable that says where it is.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::chart::{Chart, Leaf};
use crate::compile::bits::Bits;
use crate::compile::{Layout, Opening, StoredVariable};
use crate::diagnostic::Span;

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

    /// The declaration of the variable that it lies in, if it multiplies the leaves of a piece.
    pub fn culprit(self, layout: &Layout) -> Option<Span> {
        let holds_it = |stored: &Option<StoredVariable>| matches!(stored, Some(StoredVariable::Values(fields)) if fields.contains(&self.0));
        let index =
            layout.variables.iter().position(holds_it).filter(|_| layout.mover_count() > 0)?;
        Some(layout.level.rules.variables[index].span)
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
        let Some(reached) = self.explore(layout, opening, chart) else { return };
        chart.retain(|chart, _, leaf| {
            self.values(chart, leaf).is_none_or(|(value, _)| {
                reached.get(&value).is_some_and(|known| known.agrees(Known::by(chart, leaf)))
            })
        });
    }

    /// Each value that play may reach, with the bits that are the same in all states that have it.
    fn explore(
        self,
        layout: &Layout,
        opening: &Opening,
        chart: &Chart,
    ) -> Option<HashMap<u64, Known>> {
        let (mut steps, mut untracked) = (Vec::new(), 0);
        for leaf in &chart.leaves {
            let flips = &chart.flips[leaf.flips.clone()];
            let flipped = flips.iter().fold(0, |all, &(word, bits)| all | widened(word, bits));
            match self.values(chart, leaf) {
                Some((from, to)) => steps.push((from, to, Known::by(chart, leaf), flipped)),
                None if flips.iter().any(|it| it.0 == self.0.word && it.1 & self.0.mask != 0) => {
                    return None;
                }
                None => untracked |= flipped,
            }
        }
        steps.sort_unstable_by_key(|step| step.0);
        let starts = layout.pack_opening(opening).ok()?;
        let at_start = |start: &[u64]| {
            let values = (0..).zip(start).fold(0, |all, (word, &bits)| all | widened(word, bits));
            (self.0.get(start), Known { mask: !untracked, values })
        };
        let mut open: Vec<_> = starts.words().chunks(layout.words()).map(at_start).collect();
        let mut reached = HashMap::<u64, Known>::default();
        while let Some((value, arriving)) = open.pop() {
            let known = reached.get(&value).map_or(arriving, |known| known.or(arriving));
            if reached.insert(value, known).is_some_and(|before| before.mask == known.mask) {
                continue;
            }
            let onward = &steps[steps.partition_point(|step| step.0 < value)..];
            for &(_, to, facts, flipped) in onward.iter().take_while(|step| step.0 == value) {
                if known.agrees(facts) {
                    let mask = (known.mask | facts.mask) & !untracked;
                    let values = (known.values & known.mask | facts.values) ^ flipped;
                    match open.last_mut().filter(|last| last.0 == to) {
                        Some((_, last)) => *last = last.or(Known { mask, values }),
                        None => open.push((to, Known { mask, values })),
                    }
                }
            }
        }
        Some(reached)
    }
}

/// Some bits of a state's first two words, and their values.
#[derive(Clone, Copy)]
struct Known {
    mask: u128,
    values: u128,
}

impl Known {
    /// The facts of a leaf.
    fn by(chart: &Chart, leaf: &Leaf) -> Self {
        chart.fields(leaf).fold(Self { mask: 0, values: 0 }, |all, (bits, value, _)| Self {
            mask: all.mask | widened(bits.word, bits.mask),
            values: all.values | widened(bits.word, value << bits.shift),
        })
    }

    fn agrees(self, other: Self) -> bool {
        (self.values ^ other.values) & self.mask & other.mask == 0
    }

    /// What is known if either holds.
    fn or(self, other: Self) -> Self {
        Self { mask: self.mask & other.mask & !(self.values ^ other.values), ..self }
    }
}

fn widened(word: usize, bits: u64) -> u128 {
    if word < 2 { u128::from(bits) << (64 * word) } else { 0 }
}
