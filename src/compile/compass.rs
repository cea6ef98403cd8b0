//! A lower bound that needs no tables: how many turns the piece that the goal is about needs to step
//! there, were nothing in its way but walls that never go.
//!
//! It falls by no more than a turn costs.

use std::collections::VecDeque;

use super::bits::Bits;
use super::hubs::Hubs;
use super::landmarks::{Quarry, goal_cells};
use super::{Layout, Obstacle, Opening};
use crate::rules::{Gait, Gaitless, Id, KindId, KindSet, Point, TileId, TileSet};
use crate::world::PieceId;

/// From nearer than this, a search is over before a bound can save much. The tests' boards are small.
const MIN_TURNS: u64 = if cfg!(test) { 1 } else { 8 };
const HOPELESS: u32 = u32::MAX;

pub struct Compass {
    pub kind: KindId,
    /// The field that holds the site of the piece, and for each site the turns that it needs.
    place: Bits,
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
        let turns = turns_to(&goals, layout, gait);
        let is_far = opening.starts.iter().any(|(start, _)| {
            let site = layout.level.board().cell_site(start.pieces[id].at);
            site.is_some_and(|site| u64::from(turns[site]) >= MIN_TURNS)
        });
        let compass = Self { kind: gait.kind, place, turns, cost: gait.cost };
        is_far.then_some(compass).ok_or(Obstacle::plain("The goal is too near for them to pay."))
    }

    /// On the first minimised meter. `None` if no win can follow.
    #[inline(always)]
    pub fn remaining(&self, state: &[u64]) -> Option<u64> {
        let turns = self.turns[self.place.get(state) as usize];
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

fn turns_to(goals: &[Point], layout: &Layout, gait: &Gait) -> Vec<u32> {
    let (rules, board) = (&layout.level.rules, layout.level.board());
    let tiles = layout.level.initial.terrain.tiles();
    let open =
        (0..rules.tiles.len()).map(TileId::from_index).filter(|&it| !rules[it].always_blocks());
    let open = rules.survey.sources_of(open.collect::<TileSet>());
    let (mut steps, mut front) = (vec![HOPELESS; board.cell_count()], VecDeque::new());
    let mut reach = |cell, so_many, front: &mut VecDeque<_>| {
        if let Some(site) = board.cell_site(cell).filter(|&site| steps[site] == HOPELESS) {
            steps[site] = so_many;
            // A piece may stand on a wall, but cannot step onto one.
            front.extend(open.contains(tiles[site]).then_some((cell, so_many)));
        }
    };
    goals.iter().for_each(|&goal| reach(goal, 0, &mut front));
    while let Some((cell, so_many)) = front.pop_front() {
        for way in &gait.ways {
            reach(board.shift(cell, Point(way.0.wrapping_neg())), so_many + 1, &mut front);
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
