//! Whether two pieces can come to share a cell where the chart takes one to be alone.
//!
//! It takes that of all solid pieces together, and of each class of passable ones. If that holds at
//! the start, and no move ends it without losing the game, it always holds.

use smallvec::SmallVec;

use super::assumptions::{Assumptions, Subject};
use super::chart::{Chart, Leaf, Shift};
use super::fact::{ClassId, Fact};
use super::probe::Probe;
use crate::compile::{Group, Layout, Obstacle, Opening, Pose};
use crate::rules::Point;
use crate::world::{State, has_repeat};

/// What a run has done to that.
#[derive(PartialEq, Eq)]
pub enum Collision {
    None,
    /// Two pieces share a cell, and a `lose when` holds.
    Fatal,
    Possible,
}

/// A cell with room for one solid piece or, with a class, for the first cell of one of its pieces.
type Berth = (Option<ClassId>, Point);

/// Whether it is worth asking after each run.
pub fn is_conceivable(layout: &Layout) -> bool {
    layout.level.rules.survey.may_stack() || passable_crowds(layout).next().is_some()
}

pub fn passable_crowds<'l>(layout: &'l Layout) -> impl Iterator<Item = (ClassId, &'l Group)> {
    layout.groups.iter().enumerate().filter(|(_, Group { class, .. })| {
        class.members.len() > 1 && layout.level.rules[class.kind].passable
    })
}

/// Judges the latest run, which has left the known pieces at `ends`. Where an unknown piece in the
/// way would lose the game, the run is taken to have found that there is none.
pub fn collision(probe: &mut Probe, ends: &[Pose]) -> Collision {
    let assumed = &probe.machine.observer;
    // Pieces that overlap already are left to the evaluator.
    let Some(before) = berths(assumed, probe.known().iter().copied()) else {
        return Collision::None;
    };
    let classes = probe.known().iter().map(|&(class, _)| class);
    let Some(after) = berths(assumed, classes.zip(ends.iter().copied())) else {
        return if probe.is_lost(None) == Some(true) {
            Collision::Fatal
        } else {
            Collision::Possible
        };
    };
    for berth in after.into_iter().filter(|berth| !before.contains(berth)) {
        while let Some((class, at)) = rival(&probe.machine.observer, berth) {
            let mut variants = 0..probe.machine.observer.layout.groups[class].class.variants();
            if !variants
                .all(|variant| probe.is_lost(Some((class, Pose { at, variant }))) == Some(true))
            {
                return Collision::Possible;
            }
            let absent = Fact::Piece { class, pose: Pose::first_at(at), present: false };
            probe.machine.observer.fork(absent, Subject::Stated, 1);
        }
    }
    Collision::None
}

/// Whether a leaf that moves one piece would put it on no solid piece, whatever others a level had.
pub fn is_clear(
    layout: &Layout,
    chart: &Chart,
    leaf: &Leaf,
    Shift { class, from, to }: Shift,
) -> bool {
    let (class, level) = (&layout.groups[class].class, layout.level);
    let is_free = |cell| {
        class.shape.covers(level.board(), from.at, cell)
            || chart.facts[leaf.facts.clone()].contains(&Fact::Solid { cell, covered: false })
    };
    !level.rules.survey.may_stack()
        || level.rules[class.kind].passable
        || class.shape.cells(level.board(), to.at).all(is_free)
}

/// `None` if two of the pieces have the same one.
fn berths(
    assumed: &Assumptions,
    pieces: impl Iterator<Item = (ClassId, Pose)>,
) -> Option<SmallVec<[Berth; 8]>> {
    let mut berths = SmallVec::<[Berth; 8]>::new();
    for (class, pose) in pieces.filter(|&(_, pose)| pose != Pose::GONE) {
        if assumed.is_solid(class) {
            let cells = assumed.layout.groups[class].class.shape.cells(&assumed.board, pose.at);
            berths.extend(cells.map(|cell| (None, cell)));
        } else {
            berths.push((Some(class), pose.at));
        }
    }
    berths.sort_unstable();
    berths.windows(2).all(|pair| pair[0] != pair[1]).then_some(berths)
}

/// The class and first cell of a piece that is not known, and could have a berth already.
fn rival(assumed: &Assumptions, (owner, cell): Berth) -> Option<(ClassId, Point)> {
    let is_open =
        |&(class, at): &_| assumed.unknown.of_class(class) > 0 && assumed.may_be_at(class, at);
    if let Some(class) = owner {
        return Some((class, cell)).filter(is_open);
    }
    let covering = |class: ClassId| {
        let offsets = assumed.layout.groups[class].class.shape.offsets().iter();
        offsets.map(move |offset| (class, assumed.board.shift(cell, Point(-offset.0))))
    };
    let solids = (0..assumed.layout.groups.len()).filter(|&class| assumed.is_solid(class));
    solids.flat_map(covering).find(is_open)
}

/// Why pieces may come to share a cell.
pub fn obstacle(layout: &Layout, opening: &Opening, chart: &Chart) -> Option<Obstacle> {
    let overlap = || {
        opening
            .has_overlap(layout.level)
            .then_some(Obstacle::plain("Two pieces begin on one cell."))
    };
    meeting(layout, opening, chart).or_else(|| intrusion(layout, chart)).or_else(overlap)
}

/// Of alike pieces that are passable.
fn meeting(layout: &Layout, opening: &Opening, chart: &Chart) -> Option<Obstacle> {
    let rules = &layout.level.rules;
    let begins_stacked = |group: &Group| {
        opening.starts.iter().any(|(start, _): &(State, _)| {
            let poses = group.class.poses_in(layout.level, start);
            has_repeat(poses.map(|it| it.at).filter(|&at| at != Point::GONE))
        })
    };
    // Those that a reply moves may meet at any time. That matters if a move or a goal looks for them.
    let is_sought = |class: ClassId, group: &Group| {
        chart.assumes_apart[class] || group.class.is_among(layout.level, rules.kinds_in_goals())
    };
    let (_, group) = passable_crowds(layout).find(|&(class, group)| {
        chart.stacks.is_some()
            || chart.uncharted.is_some()
            || chart.is_roaming(layout, class) && is_sought(class, group)
            || begins_stacked(group)
    })?;
    Some(Obstacle::at(rules[group.class.kind].span, "Several of these can share a cell."))
}

/// Of solid pieces.
fn intrusion(layout: &Layout, chart: &Chart) -> Option<Obstacle> {
    let rules = &layout.level.rules;
    let solids = layout.template.pieces.iter().filter(|it| !rules[it.kind].passable).count();
    let uncharted = chart.uncharted.filter(|_| rules.survey.may_stack()).map(|(rule, _)| rule);
    let by_move =
        chart.stacks.or(uncharted).map(|rule| rules.survey.intrusion.unwrap_or(rules[rule].span));
    let roams = |class: ClassId| {
        chart.is_roaming(layout, class) && !rules[layout.groups[class].class.kind].passable
    };
    let by_reply = rules.survey.intrusion.filter(|_| (0..layout.groups.len()).any(roams));
    let span = by_move.or(by_reply).filter(|_| solids > 1)?;
    Some(Obstacle::at(span, "This can put one piece on top of another."))
}
