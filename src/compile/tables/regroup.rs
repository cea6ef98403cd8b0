//! Lays the pieces out again, now that the chart shows where each can go.
//!
//! Only places from which a win is possible are numbered, and alike pieces that can never meet,
//! such as cars in different lanes, are parted, since each then needs only its own few places.

use super::bounds::{Bounds, HOPELESS};
use super::chart::Chart;
use super::fact::ClassId;
use super::regions::Regions;
use super::rows::QUICK_WORDS;
use crate::compile::class::Class;
use crate::compile::{Layout, Opening, Places, Pose};

/// So many alike pieces are put in order without a branch.
const FEW_SLOTS: usize = 3;

/// A group of the new layout, and a place's number in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spot {
    pub group: usize,
    pub place: u64,
}

pub struct Regrouped<'a> {
    pub layout: Layout<'a>,
    /// For each class and each of its charted places; `None` for a place that was dropped.
    spots: Vec<Vec<Option<Spot>>>,
    /// For each group, the class that it came from.
    pub classes: Vec<ClassId>,
}

impl Regrouped<'_> {
    /// Where a place has gone, of a chart that was drawn on the `whole` layout.
    #[inline]
    pub fn spot(
        &self,
        (whole, chart): (&Layout, &Chart),
        class: ClassId,
        pose: Pose,
    ) -> Option<Spot> {
        self.spots[class][chart.number(whole, class, pose)?]
    }
}

pub fn regroup<'a>(
    layout: &Layout<'a>,
    opening: &Opening,
    chart: &Chart,
    bounds: &Bounds,
    stacking: bool,
) -> Regrouped<'a> {
    let (mut groups, mut spots, mut classes) = (Vec::new(), Vec::new(), Vec::new());
    for (class, group) in layout.groups.iter().enumerate() {
        let places = &chart.places[class];
        let starts =
            opening.starts.iter().flat_map(|(state, _)| group.class.poses_in(layout.level, state));
        let mut kept: Vec<_> = places
            .iter()
            .map(|&pose| bounds.distance(layout, chart, class, pose) != HOPELESS)
            .collect();
        let begins = starts.chain(group.class.takes_added.then_some(Pose::GONE));
        begins
            .filter_map(|pose| chart.number(layout, class, pose))
            .for_each(|number| kept[number] = true);

        let mut own_spots = vec![None; places.len()];
        for (members, mut numbers) in parts(layout, opening, chart, class, stacking) {
            numbers.retain(|&number| kept[number]);
            numbers.sort_unstable_by_key(|&number| places[number]);
            (0..).zip(&numbers).for_each(|(place, &number)| {
                own_spots[number] = Some(Spot { group: groups.len(), place })
            });
            // Machine code can number the place of a piece that may be anywhere.
            let is_anywhere =
                chart.is_roaming(layout, class) && numbers.len() as u64 == group.places.len();
            debug_assert!(
                !is_anywhere || numbers.iter().map(|&it| places[it]).eq(group.places.poses())
            );
            let listed =
                || Places::Listed(numbers.into_iter().map(|number| places[number]).collect());
            let places = if is_anywhere { group.places.clone() } else { listed() };
            groups.push((places, Class { members, ..group.class.clone() }));
            classes.push(class);
        }
        spots.push(own_spots);
    }
    // Sorting many slots again in most moves is slower than a second word of state.
    let sizes = groups.iter().map(|(_, class)| class.members.len());
    let is_alike = |class: ClassId| layout.groups[class].class.members.len() > 1;
    let sorts_often = sizes.filter(|&size| size > 1).sum::<usize>() > FEW_SLOTS
        && 2 * chart.shifts.iter().filter(|it| is_alike(it.class)).count() > chart.leaves.len();
    let free_words = if sorts_often { QUICK_WORDS } else { 1 };
    let mut layout = layout.clone();
    layout.set_groups(groups, stacking, free_words);
    Regrouped { layout, spots, classes }
}

/// Parts a class into sets of members, each with the numbers of the places that are theirs alone.
fn parts(
    layout: &Layout,
    opening: &Opening,
    chart: &Chart,
    class: ClassId,
    stacking: bool,
) -> Vec<(Vec<usize>, Vec<usize>)> {
    let (whole, count) = (&layout.groups[class].class, chart.places[class].len());
    let is_charted = chart.uncharted.is_none() && !chart.is_roaming(layout, class);
    let divisible = whole.members.len() > 1 && !whole.takes_added && !stacking && is_charted;
    let ([(start, _)], true) = (opening.starts.as_slice(), divisible) else {
        return vec![(whole.members.clone(), (0..count).collect())];
    };
    let number = |pose| chart.number(layout, class, pose);
    let mut regions = Regions::new(count);
    for shift in chart.shifts.iter().filter(|shift| shift.class == class) {
        if let (Some(from), Some(to)) = (number(shift.from), number(shift.to)) {
            regions.join(from, to, 0);
        }
    }
    let mut parts: Vec<(usize, Vec<usize>, Vec<usize>)> = Vec::new();
    for (&id, place) in
        whole.members.iter().filter_map(|id| Some((id, number(whole.pose_of(&start.pieces[*id]))?)))
    {
        let region = regions.leader(place);
        match parts.iter_mut().find(|part| part.0 == region) {
            Some(part) => part.1.push(id),
            None => parts.push((
                region,
                vec![id],
                (0..count).filter(|&place| regions.leader(place) == region).collect(),
            )),
        }
    }
    parts.into_iter().map(|(_, members, places)| (members, places)).collect()
}
