//! Finds variables that only keep count of where the pieces of one class are.
//!
//! If each place has a weight, and every move changes a variable by just what it changes the sum of
//! the pieces' weights, then a goal about the variable is a goal about the pieces.

use std::ops::RangeInclusive;

use super::chart::{Chart, Effect, Leaf};
use super::fact::ClassId;
use super::inquiry::MAX_FORKS;
use super::regions::Regions;
use crate::compile::bits::Bits;
use crate::compile::{Layout, Opening, Pose, StoredVariable};
use crate::world::State;

pub struct Tally {
    pub bits: Bits,
    class: ClassId,
    /// The values that the field can have.
    range: RangeInclusive<i64>,
    /// For each charted place, how much a piece there raises the least value and lowers the greatest.
    narrowing: Vec<(i64, i64)>,
}

impl Tally {
    /// The chart must list every move.
    pub fn find_all(layout: &Layout, opening: &Opening, chart: &Chart) -> Vec<Self> {
        let mut tallies = Vec::new();
        for (variable, stored) in layout.variables.iter().enumerate() {
            let Some(StoredVariable::Values(fields)) = stored else { continue };
            let [bits] = fields[..] else { continue };
            let domain = &layout.domains[variable];
            if !(2..=MAX_FORKS).contains(&domain.len()) {
                continue;
            }
            let value = |state: &State| domain.index_of(state.variables[variable][0]);
            let classes = layout.fixtures_and_movers().0.len()..layout.groups.len();
            tallies.extend(classes.into_iter().find_map(|class| {
                let narrowing = narrowing(layout, chart, bits, class)?;
                let ranges = opening.starts.iter().map(|(start, _)| {
                    let value = value(start)? as i64;
                    let mut poses = layout.groups[class].class.poses_in(layout.level, start);
                    poses.try_fold((value, value), |(least, most), pose| {
                        let (raises, lowers) = narrowing[chart.number(layout, class, pose)?];
                        Some((least - raises, most + lowers))
                    })
                });
                let (least, most): (Vec<_>, Vec<_>) = ranges.collect::<Option<_>>()?;
                let range = least.into_iter().min()?..=most.into_iter().max()?;
                Some(Self { bits, class, range, narrowing })
            }));
        }
        tallies
    }

    /// The values that the field can have while there are pieces with these poses.
    pub fn range(
        &self,
        layout: &Layout,
        chart: &Chart,
        pieces: impl IntoIterator<Item = (ClassId, Pose)>,
    ) -> RangeInclusive<i64> {
        let own = pieces.into_iter().filter(|&(class, _)| class == self.class);
        let places = own.filter_map(|(class, pose)| chart.number(layout, class, pose));
        places
            .map(|place| self.narrowing[place])
            .fold(self.range.clone(), |range, (raises, lowers)| {
                range.start() + raises..=range.end() - lowers
            })
    }

    /// Whether the value that a leaf assumes is possible with the pieces that it assumes.
    pub fn admits(
        &self,
        layout: &Layout,
        chart: &Chart,
        focus: Option<(ClassId, Pose)>,
        leaf: &Leaf,
    ) -> bool {
        chart.field(leaf, self.bits).is_none_or(|(value, _)| {
            let pieces = focus.into_iter().chain(chart.present(leaf));
            self.range(layout, chart, pieces).contains(&(value as i64))
        })
    }
}

/// For each place, how far its weight is above the least of its region, and below the greatest.
/// `None` unless there are weights that account for every change of the field.
fn narrowing(
    layout: &Layout,
    chart: &Chart,
    bits: Bits,
    class: ClassId,
) -> Option<Vec<(i64, i64)>> {
    let count = chart.places[class].len();
    let mut regions = Regions::new(count);
    let is_move = |leaf: &&Leaf| leaf.effect == Effect::Changes;
    let number = |pose| chart.number(layout, class, pose);
    for leaf in chart.leaves.iter().filter(is_move) {
        let change =
            chart.field(leaf, bits).map_or(0, |(before, after)| after as i64 - before as i64);
        let mut shifts = chart.shifts[leaf.shifts.clone()].iter().filter(|it| it.class == class);
        let is_explained = match (shifts.next(), shifts.next()) {
            (None, _) => change == 0,
            (Some(shift), None) => regions.join(number(shift.from)?, number(shift.to)?, change),
            _ => false,
        };
        is_explained.then_some(())?;
    }
    if bits.get(&chart.unseen_flips(layout, chart.leaves.iter().filter(is_move))) != 0 {
        return None;
    }
    let weighed: Vec<_> = (0..count).map(|place| regions.weigh(place)).collect();
    let mut extremes = vec![(0, 0); count];
    for &(leader, weight) in &weighed {
        extremes[leader] = (weight.min(extremes[leader].0), weight.max(extremes[leader].1));
    }
    let margins =
        |(leader, weight): (usize, i64)| (weight - extremes[leader].0, extremes[leader].1 - weight);
    Some(weighed.into_iter().map(margins).collect())
}
