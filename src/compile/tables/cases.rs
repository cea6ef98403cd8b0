//! Chooses which bits of a state select its rows, along with the places of its pieces.
//!
//! The stored meters always do. A small variable comes next in the state, and joins them if many
//! leaves test it: a power that is used up then costs nothing more. So does the place of a *partner*,
//! a second piece that most leaves need to know of. Each leaf that ignores some of those bits needs a
//! row for every value of them.

use smallvec::SmallVec;

use super::chart::{Chart, Entry, Leaf};
use super::fact::{ClassId, Fact};
use super::regroup::Regrouped;
use crate::compile::Layout;
use crate::compile::bits::Bits;

const MAX_VARIABLE_BITS: usize = 6;
const MAX_ENTRIES: usize = 1 << 19;
/// The rows may be so many times the leaves, and more bits must spare a state a part in so many.
const MAX_GROWTH: usize = 4;
const LEAST_SAVING: usize = 8;

/// A state's *case* is some lowest bits of its first word, with the partner's place above them.
#[derive(Clone, Copy, Default)]
pub struct Cases {
    low: u64,
    partner: u64,
    /// How far down the partner's bits go.
    shift: u32,
}

impl Cases {
    #[inline(always)]
    pub fn of(self, first_word: u64) -> usize {
        (first_word & self.low | (first_word & self.partner) >> self.shift) as usize
    }

    pub fn count(self) -> usize {
        self.of(u64::MAX) + 1
    }

    /// Whether a field has the same value in all the states of one case.
    pub fn settles(self, bits: Bits) -> bool {
        bits.word == 0 && bits.mask & !(self.low | self.partner) == 0
    }
}

/// Sorts the leaves of a chart, which was drawn on the `whole` layout.
pub struct Sorter<'s> {
    pub cases: Cases,
    whole: &'s Layout<'s>,
    chart: &'s Chart,
    regrouped: &'s Regrouped<'s>,
    partner: Option<(ClassId, Bits)>,
}

impl<'s> Sorter<'s> {
    /// For a new layout with so many places.
    pub fn new(
        whole: &'s Layout<'s>,
        chart: &'s Chart,
        regrouped: &'s Regrouped<'s>,
        places: usize,
    ) -> Self {
        let partner = find_partner(chart, regrouped, places * whole.phases() as usize);
        let low =
            low_values(whole, chart, places << partner.map_or(0, |(_, bits)| bits.width())) as u64;
        let mut cases = Cases { low: low - 1, ..Cases::default() };
        if let Some((_, bits)) = partner {
            (cases.partner, cases.shift) = (bits.mask, bits.shift - low.ilog2());
        }
        Self { cases, whole, chart, regrouped, partner }
    }

    /// Each case of the first phase, with those of an entry's leaves that apply in it.
    pub fn sort<'c>(
        &self,
        entry: &Entry,
        leaves: &[&'c Leaf],
    ) -> impl Iterator<Item = (usize, SmallVec<[&'c Leaf; 8]>)> + use<'c> {
        let phases = self.whole.phases() as usize;
        let mut sorted = vec![SmallVec::new(); self.cases.count() / phases];
        for &leaf in leaves {
            let (of_fields, of_partner) = (tested(self.chart, leaf), self.partner_in(entry, leaf));
            let [mask, value] = [of_fields.0 | of_partner.0, of_fields.1 | of_partner.1]
                .map(|bits| self.cases.of(bits) / phases);
            // It applies whatever the bits are that it does not test.
            let untested = !mask % sorted.len();
            let subsets =
                std::iter::successors(Some(untested), |&it| Some(it.checked_sub(1)? & untested));
            subsets.for_each(|subset| sorted[value | subset].push(leaf));
        }
        (0..).step_by(phases).zip(sorted).filter(|(_, own)| !own.is_empty())
    }

    /// The same as [`tested`] for the partner's place.
    fn partner_in(&self, entry: &Entry, leaf: &Leaf) -> (u64, u64) {
        let known = self.partner.and_then(|(class, bits)| {
            let pose = self.chart.pose_of(class, entry.focus, leaf)?;
            let spot = self.regrouped.spot((self.whole, self.chart), class, pose)?;
            Some((bits.mask, spot.place << bits.shift))
        });
        known.unwrap_or_default()
    }
}

/// A lone piece and the field of its place, given how many entries there are without it.
fn find_partner(chart: &Chart, regrouped: &Regrouped, entries: usize) -> Option<(ClassId, Bits)> {
    let (mut beside, mut focused) = (vec![0; chart.places.len()], vec![0; chart.places.len()]);
    for Entry { focus, leaves, .. } in &chart.entries {
        focus.iter().for_each(|&(class, _)| focused[class] += leaves.len());
        let others = chart.leaves[leaves.clone()].iter().flat_map(|leaf| chart.present(leaf));
        others.for_each(|(class, _)| beside[class] += 1);
    }
    let (class, leaves) =
        ((0..beside.len()).max_by_key(|&class| beside[class])?, chart.leaves.len());
    let mut groups =
        regrouped.layout.groups.iter().zip(&regrouped.classes).filter(|it| *it.1 == class);
    let place = groups.next().filter(|_| groups.next().is_none())?.0.lone()?.place;
    let (values, ignoring) =
        (1_usize << place.width(), leaves.checked_sub(beside[class] + focused[class])?);
    let pays = place.word == 0
        && values > 1
        && 2 * beside[class] > leaves
        && ignoring.saturating_mul(values) <= MAX_GROWTH * leaves
        && entries.saturating_mul(values) <= MAX_ENTRIES.min(MAX_GROWTH * MAX_GROWTH * leaves);
    pays.then_some((class, place))
}

/// The number of values of the lowest bits that select rows.
fn low_values(layout: &Layout, chart: &Chart, places: usize) -> usize {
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

/// The bits of a state's first word that a leaf tests, and the values that it wants of them.
fn tested(chart: &Chart, leaf: &Leaf) -> (u64, u64) {
    Fact::tested(chart.facts[leaf.facts.clone()].iter().copied(), u64::MAX)
}
