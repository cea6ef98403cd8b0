//! Finds variables that only keep count of where the pieces of one class are.
//!
//! If each place has a weight, and every move changes a variable by just what it changes the sum of
//! the pieces' weights, then a goal about the variable is a goal about the pieces.

use std::ops::RangeInclusive;

use super::assumptions::{ClassId, MAX_FORKS};
use super::chart::{Chart, Effect, Leaf};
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
            let domain = &layout.level.domains.variables[variable];
            if !(2..=MAX_FORKS).contains(&domain.len()) {
                continue;
            }
            let value = |state: &State| domain.index_of(state.variables[variable][0]);
            let classes = layout.fixtures_and_movers().0.len()..layout.groups.len();
            tallies.extend(classes.into_iter().find_map(|class| {
                let narrowing = Weights::fit(layout, chart, bits, class)?.narrowing();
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
        chart.fields(leaf).find(|(bits, ..)| *bits == self.bits).is_none_or(|(_, value, _)| {
            let pieces = focus.into_iter().chain(chart.present(leaf));
            self.range(layout, chart, pieces).contains(&(value as i64))
        })
    }
}

/// Places joined into regions by the moves between them. Each has a place that it leads to, towards
/// its region's leader, and how much more it weighs than that one.
struct Weights(Vec<(usize, i64)>);

impl Weights {
    /// `None` unless there are weights that account for every change of the field.
    fn fit(layout: &Layout, chart: &Chart, bits: Bits, class: ClassId) -> Option<Self> {
        let mut weights = Self((0..chart.places[class].len()).map(|place| (place, 0)).collect());
        let is_move =
            |leaf: &&Leaf| leaf.effect == Effect::Changes && chart.is_possible(layout, leaf);
        let number = |pose| chart.number(layout, class, pose);
        for leaf in chart.leaves.iter().filter(is_move) {
            let field = chart.fields(leaf).find(|(other, ..)| *other == bits);
            let change = field.map_or(0, |(_, before, after)| after as i64 - before as i64);
            let mut shifts =
                chart.shifts[leaf.shifts.clone()].iter().filter(|it| it.class == class);
            let is_explained = match (shifts.next(), shifts.next()) {
                (None, _) => change == 0,
                (Some(shift), None) => weights.join(number(shift.from)?, number(shift.to)?, change),
                _ => false,
            };
            is_explained.then_some(())?;
        }
        let unseen = chart.unseen_flips(layout, chart.leaves.iter().filter(is_move));
        (bits.get(&unseen) == 0).then_some(weights)
    }

    /// A place's leader, and how much more it weighs than that.
    fn weigh(&mut self, mut place: usize) -> (usize, i64) {
        let mut total = 0;
        while self.0[place].0 != place {
            let (next, more) = self.0[place];
            self.0[place] = (self.0[next].0, more + self.0[next].1);
            (place, total) = (self.0[place].0, total + self.0[place].1);
        }
        (place, total)
    }

    /// Makes `to` weigh so much more than `from`, and says whether that agrees with all before.
    fn join(&mut self, from: usize, to: usize, more: i64) -> bool {
        let ((leader, from), (other, to)) = (self.weigh(from), self.weigh(to));
        if leader != other {
            self.0[other] = (leader, from + more - to);
        }
        leader != other || to - from == more
    }

    /// How far each place's weight is above the least of its region, and below the greatest.
    fn narrowing(mut self) -> Vec<(i64, i64)> {
        let weighed: Vec<_> = (0..self.0.len()).map(|place| self.weigh(place)).collect();
        let mut extremes = vec![(0, 0); weighed.len()];
        for &(leader, weight) in &weighed {
            extremes[leader] = (weight.min(extremes[leader].0), weight.max(extremes[leader].1));
        }
        let margins = |&(leader, weight): &(usize, i64)| {
            (weight - extremes[leader].0, extremes[leader].1 - weight)
        };
        weighed.iter().map(margins).collect()
    }
}
