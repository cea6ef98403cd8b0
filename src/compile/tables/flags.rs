//! Drops the leaves that assume a variable to have a value that it never has with a piece where they
//! assume that.
//!
//! A flag that is set on entering a tile and cleared on leaving it can then be seen to be a
//! [`Tally`](super::tally::Tally).

use foldhash::{HashMap, HashSet};

use super::chart::Chart;
use super::fact::ClassId;
use crate::compile::bits::Bits;
use crate::compile::{Layout, Opening, Pose, StoredVariable};

/// Does so for each wanted variable of two values. The chart must list every move.
pub fn drop_unreached(
    layout: &Layout,
    opening: &Opening,
    chart: &mut Chart,
    is_wanted: impl Fn(Bits) -> bool,
) {
    for (variable, stored) in layout.variables.iter().enumerate() {
        let Some(StoredVariable::Values(fields)) = stored else { continue };
        let &[bits] = &fields[..] else { continue };
        if bits.width() != 1 || !is_wanted(bits) {
            continue;
        }
        let is_lone = |&class: &ClassId| layout.groups[class].class.members.len() == 1;
        for class in (layout.fixtures_and_movers().0.len()..layout.groups.len()).filter(is_lone) {
            let starts = opening.starts.iter().filter_map(|(start, _)| {
                let pose = layout.groups[class].class.poses_in(layout.level, start).next()?;
                Some((pose, layout.domains[variable].index_of(start.variables[variable][0])?))
            });
            let flag = Flag { bits, class };
            let Some(reached) = flag.reached(layout, chart, starts.collect()) else { continue };
            chart.retain(|chart, focus, leaf| {
                let assumed = chart.pose_of(class, focus, leaf).zip(chart.field(leaf, bits));
                assumed.is_none_or(|(pose, (value, _))| reached.contains(&(pose, value)))
            });
        }
    }
}

#[derive(Clone, Copy)]
struct Flag {
    bits: Bits,
    /// It has one piece.
    class: ClassId,
}

impl Flag {
    /// The poses and values that may go together. `None` if the flag can change with the piece unseen.
    fn reached(
        self,
        layout: &Layout,
        chart: &Chart,
        mut pending: Vec<(Pose, u64)>,
    ) -> Option<HashSet<(Pose, u64)>> {
        (self.bits.get(&chart.unseen_flips(layout, chart.leaves.iter())) == 0).then_some(())?;
        let mut ways: HashMap<Pose, Vec<_>> = HashMap::default();
        for entry in &chart.entries {
            for leaf in &chart.leaves[entry.leaves.clone()] {
                let values = chart.field(leaf, self.bits);
                let Some(from) = chart.pose_of(self.class, entry.focus, leaf) else {
                    values.is_none_or(|(before, after)| before == after).then_some(())?;
                    continue;
                };
                let shift =
                    chart.shifts[leaf.shifts.clone()].iter().find(|it| it.class == self.class);
                ways.entry(from).or_default().push((shift.map_or(from, |it| it.to), values));
            }
        }
        let mut reached: HashSet<_> = pending.iter().copied().collect();
        while let Some((pose, value)) = pending.pop() {
            for &(to, values) in ways.get(&pose).into_iter().flatten() {
                let (before, after) = values.unwrap_or((value, value));
                pending.extend(
                    (before == value && reached.insert((to, after))).then_some((to, after)),
                );
            }
        }
        Some(reached)
    }
}
