//! A lower bound that needs no tables: what it costs the piece that the goal is about to step
//! there, were nothing in its way but walls that never go, and tiles that shut by the [`Clock`].
//!
//! It falls by no more than a turn costs.

mod clock;
mod effort;
mod fares;
mod interior;
mod spread;

use super::bits::Bits;
use super::hubs::Hubs;
use super::landmarks::{Quarry, goal_cells};
use super::{Layout, Obstacle, Opening};
use crate::rules::{
    Expr, ExprKind, Gait, Gaitless, Id, KindId, KindSet, MeterId, MeterSet, Node, Point, Rules,
    Sight,
};
use crate::world::PieceId;
use clock::Clock;
use effort::Effort;
use fares::Fares;

/// From nearer than this, a search is over before a bound can save much. The tests' boards are small.
const MIN_TURNS: u64 = if cfg!(test) { 1 } else { 8 };
const HOPELESS: u32 = u32::MAX;

pub struct Compass {
    pub kind: KindId,
    /// The meter by whose phases it tells when tiles are shut.
    pub meter: Option<MeterId>,
    /// The effort that a better one would take at least, if it has had to do without phases or fares.
    pub wants: Option<u64>,
    /// The fields that hold the site of the piece and that phase.
    place: Bits,
    phase: Bits,
    phases: usize,
    /// For each site and then phase, the least that it costs from there.
    costs: Vec<u32>,
}

impl Compass {
    /// Phases and fares are left out if they would take more than so much [`Effort`].
    pub fn new(layout: &Layout, opening: &Opening, effort: u64) -> Result<Self, Obstacle> {
        let rules = &layout.level.rules;
        let gait = rules.survey.gait.as_ref().ok_or(Obstacle::TURNED_OFF)?;
        let gait = gait.as_ref().map_err(|&why| obstacle(why))?;
        if let Some(jump) = Hubs::new(layout).jumps.first() {
            let why = "This move goes through a hub, which saves more, and which A* cannot use.";
            return Err(Obstacle::at(jump.rule.span, why));
        }
        let (id, place, goals) = find_piece_and_goals(layout, gait).ok_or_else(|| {
            obstacle(Gaitless::Goal(rules.win_when.first().map(|goal| goal.code.span)))
        })?;
        let mut effort = Effort::new(effort);
        let clock = Clock::find(layout, gait, &mut effort);
        // Where a turn may take several steps, those are counted first.
        let fares = match gait.steps {
            1 => Fares::new(layout, gait, id, &mut effort),
            _ => Fares::flat(rules),
        };
        if let Some(span) = gait.free.filter(|_| !fares.has_takes()) {
            return Err(obstacle(Gaitless::Cost(span)));
        }
        let mut costs = spread::costs_to(&goals, layout.level, gait, &fares, clock.as_ref());
        for steps in costs.iter_mut().filter(|it| gait.steps > 1 && **it != HOPELESS) {
            *steps = capped(u64::from(*steps).div_ceil(gait.steps).saturating_mul(gait.cost));
        }
        let compass = Self {
            kind: gait.kind,
            meter: clock.as_ref().map(|it| it.meter),
            wants: effort.wanted,
            place,
            phase: clock.as_ref().map_or(Bits { mask: 0, ..place }, |it| it.bits),
            phases: clock.as_ref().map_or(1, |it| it.earlier.len()),
            costs,
        };
        let is_far = opening.starts.iter().any(|(start, _)| {
            let site = layout.level.board().cell_site(start.pieces[id].at);
            let in_any_phase = |site| &compass.costs[site * compass.phases..][..compass.phases];
            site.into_iter()
                .flat_map(in_any_phase)
                .any(|&it| it == HOPELESS || u64::from(it) / gait.cost.max(1) >= MIN_TURNS)
        });
        is_far.then_some(compass).ok_or(Obstacle::plain("The goal is too near for them to pay."))
    }

    /// The [`Effort`] that it takes for so many cells, each in one phase.
    pub fn effort_for(moments: u64) -> u64 {
        Effort::of_moments(moments)
    }

    /// On the first minimised meter. `None` if no win can follow.
    #[inline(always)]
    pub fn remaining(&self, state: &[u64]) -> Option<u64> {
        let (site, phase) = (self.place.get(state) as usize, self.phase.get(state) as usize);
        let cost = self.costs[site * self.phases + phase];
        (cost != HOPELESS).then_some(cost.into())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.costs)
    }
}

/// The only piece of a kind, the field that holds its site, and the cells at which it may win.
fn find_piece_and_goals(layout: &Layout, gait: &Gait) -> Option<(PieceId, Bits, Vec<Point>)> {
    let (rules, kind) = (&layout.level.rules, gait.kind);
    let mut pieces = layout.template.pieces.iter().enumerate().filter(|it| it.1.kind == kind);
    let (id, piece) = pieces.next().filter(|_| pieces.next().is_none())?;
    let is_fit = piece.shape.is_single()
        && layout.steady.without(rules.survey.fixtures).contains(kind)
        && rules.turn_conditions().goals.is_empty();
    let slot = layout.groups[layout.group_number(id)?].lone().filter(|_| is_fit)?;
    let others = KindSet::ALL.without(KindSet::of(kind));
    let mut goals = goal_cells(layout.level, Quarry { others, variable: None })?;
    goals.extend(layout.level.initial.terrain.cells_among(rules.survey.sources_of(gait.exits)));
    Some((id, slot.place, goals))
}

fn capped(cost: u64) -> u32 {
    cost.min(u64::from(HOPELESS - 1)) as u32
}

/// Whether an expression reads nothing that changes, but where some kinds' pieces are and some meters.
fn is_steady(rules: &Rules, expr: &Expr, (kinds, meters): (KindSet, MeterSet)) -> bool {
    let (sight, survey) = (Sight::of(rules, vec![Node::Expr(expr)]), &rules.survey);
    let changing = survey.changing() | survey.repainted;
    let looks_further = |node| {
        use ExprKind::{Blocked, Distance, Field, Old};
        matches!(
            node,
            Node::Expr(Expr { kind: Old(_) | Distance(_) | Field(_) | Blocked { .. }, .. })
        )
    };
    sight.meters.without(meters).is_empty()
        && sight.kinds.without(kinds).is_empty()
        && sight.variables.iter().all(|it| survey.assigned[it.index()].is_none())
        && (changing.is_empty()
            || sight.tiles.is_some_and(|all| all.iter().all(|&it| (it & changing).is_empty())))
        && !Node::Expr(expr).descendants().any(looks_further)
}

fn obstacle(why: Gaitless) -> Obstacle {
    match why {
        Gaitless::Goal(span) => Obstacle {
            why: "Without transition tables, they need a goal that only says where one piece is to be.",
            span,
        },
        Gaitless::Motion(span) => Obstacle::at(
            span,
            "Without transition tables, they need a piece that stays in play and only takes a few plain steps in a turn.",
        ),
        Gaitless::Cost(span) => Obstacle::at(
            span,
            "Without transition tables, they need each step to cost something, and that to be known beforehand.",
        ),
    }
}
