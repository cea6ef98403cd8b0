//! Lower bounds derived from the chart: how far each piece is from a place where the game can be
//! won, were no other piece in its way.
//!
//! One idea gives dead squares, Manhattan distance and a sliding piece's distance alike. It is
//! sound because the chart lists every way in which a piece can move, and the probe rules out a
//! place only if the goal is false there whatever the rest of the state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::chart::{Chart, Effect, Leaf, Shift};
use super::fact::ClassId;
use super::goal::Goal;
use super::needs::Needs;
use super::pairs;
use super::probe::Probe;
use super::tally::Tally;
use super::tokens::Tokens;
use crate::compile::{Layout, Objective, Opening, Pose};

/// The distance from a place where the game is as good as lost.
pub const HOPELESS: u64 = u64::MAX;

pub struct Bounds {
    /// For each class that the goal constrains, the distance from each of its places.
    pub distances: Vec<Option<Vec<u64>>>,
    /// The most of the constrained pieces that one move shifts, and at least 1.
    pub carried: u64,
    /// What every state on the way to a win needs of its other fields.
    pub needs: Needs,
    pub tokens: Option<Tokens>,
}

impl Bounds {
    pub fn none(chart: &Chart) -> Self {
        let distances = vec![None; chart.places.len()];
        Self { distances, carried: 1, needs: Needs::default(), tokens: None }
    }

    /// The chart must list every change.
    pub fn derive<'a>(
        probe: &mut Probe<'a>,
        layout: &Layout,
        opening: &Opening,
        chart: &Chart,
        goals: &[Goal<'a>],
        tallies: &[Tally],
    ) -> Self {
        let win = Needs::at_the_end(goals.iter().map(|goal| goal.needs.clone()), chart);
        let tokens = Tokens::find(layout, opening, chart, &win);
        let needs = win.on_the_way(layout, chart);
        Self { needs, tokens, ..Self::of_places(probe, layout, chart, goals, tallies) }
    }

    /// Only the distances, of the classes whose every shift the chart lists.
    pub fn of_places<'a>(
        probe: &mut Probe<'a>,
        layout: &Layout,
        chart: &Chart,
        goals: &[Goal<'a>],
        tallies: &[Tally],
    ) -> Self {
        let of_class = |class| {
            let is_listed = !chart.is_roaming(layout, class);
            is_listed.then(|| winning_places(probe, layout, chart, class, goals, tallies))?
        };
        let mut winning: Vec<_> = (0..chart.places.len()).map(of_class).collect();
        if let [goal] = goals
            && chart.leaves.iter().all(|leaf| leaf.effect == Effect::Changes)
        {
            pairs::narrow(probe, (layout, chart), goal, &mut winning);
        }
        let measure = |(class, winning): (_, Option<Vec<_>>)| {
            winning.map(|winning| distances(arrivals(layout, chart, class), &winning))
        };
        let distances: Vec<_> = winning.into_iter().enumerate().map(measure).collect();
        let carried = chart.leaves.iter().fold(1, |most, leaf| {
            let shifts = chart.shifts[leaf.shifts.clone()].iter();
            most.max(shifts.filter(|shift| distances[shift.class].is_some()).count() as u64)
        });
        Self { distances, carried, needs: Needs::default(), tokens: None }
    }

    /// Whether the distances fall often enough along a route to tell states apart. The greatest of
    /// several mostly belongs to a piece that is only ever pushed, if there is such a piece.
    pub fn notice_progress(&self, chart: &Chart) -> bool {
        let mut moves_itself = vec![false; self.distances.len()];
        for entry in &chart.entries {
            let is_alone = |leaf| chart.present(leaf).next().is_none();
            if let Some((class, _)) = entry.focus.filter(|it| !moves_itself[it.0]) {
                moves_itself[class] = chart.leaves[entry.leaves.clone()].iter().any(is_alone);
            }
        }
        let measured = || self.distances.iter().zip(&moves_itself).filter(|it| it.0.is_some());
        match (measured().any(|it| *it.1), measured().all(|it| *it.1)) {
            (true, all) => all || self.carried == 1,
            (false, _) => self.notice_most_moves(chart),
        }
    }

    /// Whether at least three in four of the charted moves shift a constrained piece. One that is
    /// listed again for each value of a variable counts once.
    fn notice_most_moves(&self, chart: &Chart) -> bool {
        let is_measured = |shift: &Shift| self.distances[shift.class].is_some();
        let shifts = |leaf: &Leaf| &chart.shifts[leaf.shifts.clone()];
        let moves = chart.leaves.chunk_by(|a, b| shifts(a) == shifts(b));
        let is_noticed = |alike: &&[Leaf]| shifts(&alike[0]).iter().any(is_measured);
        4 * moves.clone().filter(is_noticed).count() >= 3 * moves.count()
    }

    pub fn distance(&self, layout: &Layout, chart: &Chart, class: ClassId, pose: Pose) -> u64 {
        let Some(distances) = &self.distances[class] else { return 0 };
        chart.number(layout, class, pose).map_or(HOPELESS, |number| distances[number])
    }
}

/// Which of a class's places a piece may be at as the game is won; `None` if at any.
fn winning_places<'a>(
    probe: &mut Probe<'a>,
    layout: &Layout,
    chart: &Chart,
    class: ClassId,
    goals: &[Goal<'a>],
    tallies: &[Tally],
) -> Option<Vec<bool>> {
    let is_lone = layout.groups[class].class.members.len() == 1;
    let (kind, places) = (layout.groups[class].class.kind, chart.places[class].iter());
    let adds_up = |goal: &Goal, pose| {
        tallies
            .iter()
            .all(|it| goal.needs.allow_any(it.bits, it.range(layout, chart, [(class, pose)])))
    };
    // Removed pieces of a larger class are not counted, so for them removal must count as arrival.
    let mut winning: Vec<_> = places
        .map(|&pose| {
            pose == Pose::GONE && !is_lone
                || goals
                    .iter()
                    .any(|goal| adds_up(goal, pose) && goal.may_hold(probe, kind, (class, pose)))
        })
        .collect();
    for entry in &chart.entries {
        for leaf in
            chart.leaves[entry.leaves.clone()].iter().filter(|leaf| leaf.effect != Effect::Changes)
        {
            let pose = chart.pose_of(class, entry.focus, leaf).filter(|_| is_lone)?;
            chart.number(layout, class, pose).into_iter().for_each(|number| winning[number] = true);
        }
    }
    winning.contains(&false).then_some(winning)
}

/// A way to get from one place to another.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub to: u32,
    pub from: u32,
    pub cost: u64,
}

fn arrivals(layout: &Layout, chart: &Chart, class: ClassId) -> Vec<Arrival> {
    let objective = Objective::new(&layout.level.rules);
    let mut arrivals = Vec::new();
    for leaf in &chart.leaves {
        for &Shift { from, to, .. } in
            chart.shifts[leaf.shifts.clone()].iter().filter(|shift| shift.class == class)
        {
            if let (Some(from), Some(to)) =
                (chart.number(layout, class, from), chart.number(layout, class, to))
            {
                let cost = objective.first(leaf.cost);
                arrivals.push(Arrival { to: to as u32, from: from as u32, cost });
            }
        }
    }
    arrivals
}

/// From each place to the nearest that wins.
pub fn distances(arrivals: Vec<Arrival>, winning: &[bool]) -> Vec<u64> {
    // The arrivals at each place are chained, from its latest back.
    let mut latest = vec![u32::MAX; winning.len()];
    let earlier: Vec<_> = (0..)
        .zip(&arrivals)
        .map(|(number, it)| std::mem::replace(&mut latest[it.to as usize], number))
        .collect();
    let mut distances: Vec<_> =
        winning.iter().map(|&wins| if wins { 0 } else { HOPELESS }).collect();
    let mut open: BinaryHeap<_> = (0_u32..)
        .zip(winning)
        .filter(|(_, wins)| **wins)
        .map(|(place, _)| Reverse((0, place)))
        .collect();
    while let Some(Reverse((distance, place))) = open.pop() {
        let mut number = latest[place as usize] as usize;
        while let Some(&Arrival { from, cost, .. }) = arrivals.get(number) {
            let through = cost.saturating_add(distance).min(HOPELESS - 1);
            if through < distances[from as usize] {
                distances[from as usize] = through;
                open.push(Reverse((through, from)));
            }
            number = earlier[number] as usize;
        }
    }
    distances
}
