//! A lower bound that needs no tables: how many turns the piece that the goal is about needs to step
//! there, were nothing in its way but walls that never go, and tiles that shut by the [`Clock`].
//!
//! It falls by no more than a turn costs.

mod clock;

use std::collections::VecDeque;

use super::bits::Bits;
use super::hubs::Hubs;
use super::landmarks::{Quarry, goal_cells};
use super::{Layout, Obstacle, Opening};
use crate::rules::{Gait, Gaitless, Id, KindId, KindSet, MeterId, Point, TileId, TileSet};
use crate::world::PieceId;
use clock::Clock;

/// From nearer than this, a search is over before a bound can save much. The tests' boards are small.
const MIN_TURNS: u64 = if cfg!(test) { 1 } else { 8 };
const HOPELESS: u32 = u32::MAX;

pub struct Compass {
    pub kind: KindId,
    /// The meter by whose phases it tells when tiles are shut.
    pub meter: Option<MeterId>,
    /// The fields that hold the site of the piece and that phase.
    place: Bits,
    phase: Bits,
    phases: usize,
    /// For each site and then phase, the turns that the piece needs.
    turns: Vec<u32>,
    cost: u64,
}

impl Compass {
    pub fn new(layout: &Layout, opening: &Opening) -> Result<Self, Obstacle> {
        let rules = &layout.level.rules;
        let gait = rules.survey.gait.as_ref().ok_or(Obstacle::TURNED_OFF)?;
        let gait = gait.as_ref().map_err(|&why| obstacle(why))?;
        if let Some(jump) = Hubs::new(layout).jumps.first() {
            let why = "This move goes through a hub, which saves more, and which A* cannot use.";
            return Err(Obstacle::at(jump.rule.span, why));
        }
        let (id, place, goals) = find_piece_and_goals(layout, gait.kind).ok_or_else(|| {
            obstacle(Gaitless::Goal(rules.win_when.first().map(|goal| goal.code.span)))
        })?;
        let clock = Clock::find(layout, gait);
        let compass = Self {
            kind: gait.kind,
            meter: clock.as_ref().map(|it| it.meter),
            place,
            phase: clock.as_ref().map_or(Bits { mask: 0, ..place }, |it| it.bits),
            phases: clock.as_ref().map_or(1, |it| it.earlier.len()),
            turns: turns_to(&goals, layout, gait, clock.as_ref()),
            cost: gait.cost,
        };
        let is_far = opening.starts.iter().any(|(start, _)| {
            let site = layout.level.board().cell_site(start.pieces[id].at);
            let in_any_phase = |site| &compass.turns[site * compass.phases..][..compass.phases];
            site.into_iter().flat_map(in_any_phase).any(|&turns| u64::from(turns) >= MIN_TURNS)
        });
        is_far.then_some(compass).ok_or(Obstacle::plain("The goal is too near for them to pay."))
    }

    /// On the first minimised meter. `None` if no win can follow.
    #[inline(always)]
    pub fn remaining(&self, state: &[u64]) -> Option<u64> {
        let turns = self.turns
            [self.place.get(state) as usize * self.phases + self.phase.get(state) as usize];
        (turns != HOPELESS).then(|| self.cost.saturating_mul(turns.into()))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.turns)
    }
}

/// The only piece of a kind, the field that holds its site, and the cells at which it may win.
fn find_piece_and_goals(layout: &Layout, kind: KindId) -> Option<(PieceId, Bits, Vec<Point>)> {
    let rules = &layout.level.rules;
    let mut pieces = layout.template.pieces.iter().enumerate().filter(|it| it.1.kind == kind);
    let (id, piece) = pieces.next().filter(|_| pieces.next().is_none())?;
    let is_fit = piece.shape.is_single()
        && layout.steady.without(rules.survey.fixtures).contains(kind)
        && rules.turn_conditions().goals.is_empty();
    let slot = layout.groups[layout.group_number(id)?].lone().filter(|_| is_fit)?;
    let others = KindSet::ALL.without(KindSet::of(kind));
    Some((id, slot.place, goal_cells(layout.level, Quarry { others, variable: None })?))
}

fn turns_to(goals: &[Point], layout: &Layout, gait: &Gait, clock: Option<&Clock>) -> Vec<u32> {
    let (rules, board) = (&layout.level.rules, layout.level.board());
    let tiles = layout.level.initial.terrain.tiles();
    let open =
        (0..rules.tiles.len()).map(TileId::from_index).filter(|&it| !rules[it].always_blocks());
    let open = rules.survey.sources_of(open.collect::<TileSet>());
    let timeless = [vec![0]];
    let earlier = clock.map_or(&timeless[..], |it| &it.earlier);
    let phases = earlier.len();
    let (mut steps, mut front) = (vec![HOPELESS; board.cell_count() * phases], VecDeque::new());
    let mut reach = |cell, in_phases: &[u32], so_many, front: &mut VecDeque<_>| {
        let Some(site) = board.cell_site(cell) else { return };
        for &phase in in_phases {
            let own = &mut steps[site * phases + phase as usize];
            if *own == HOPELESS {
                *own = so_many;
                front.push_back((cell, site, phase as usize, so_many));
            }
        }
    };
    let every_phase = Vec::from_iter(0..phases as u32);
    goals.iter().for_each(|&goal| reach(goal, &every_phase, 0, &mut front));
    while let Some((cell, site, phase, so_many)) = front.pop_front() {
        if gait.may_rest {
            reach(cell, &earlier[phase], so_many + 1, &mut front);
        }
        // A piece may stand on a wall, but cannot step onto one.
        if open.contains(tiles[site]) && !clock.is_some_and(|it| it.is_shut(site, phase)) {
            for way in &gait.ways {
                let from = board.shift(cell, Point(way.0.wrapping_neg()));
                reach(from, &earlier[phase], so_many + 1, &mut front);
            }
        }
    }
    for steps in steps.iter_mut().filter(|it| gait.steps > 1 && **it != HOPELESS) {
        *steps = u64::from(*steps).div_ceil(gait.steps) as u32;
    }
    steps
}

fn obstacle(why: Gaitless) -> Obstacle {
    match why {
        Gaitless::Goal(span) => Obstacle {
            why: "Without transition tables, they need a `win when` that only says where one piece is to be.",
            span,
        },
        Gaitless::Motion(span) => Obstacle::at(
            span,
            "Without transition tables, they need a piece that stays in play and only takes a few plain steps in a turn.",
        ),
        Gaitless::Cost(span) => {
            Obstacle::at(span, "Without transition tables, they need each step to cost something.")
        }
    }
}
