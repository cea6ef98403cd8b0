//! Whether a toll and `after move` are charted with each move, or left out for bytecode to run.

use crate::compile::tables::assumptions::{Abandoned, Assumptions};
use crate::compile::{Group, Layout, Obstacle};
use crate::eval::{Ending, Halt, Run};
use crate::rules::toll::{Cause, Untolled};
use crate::rules::{Id, Reply, Tie, VarId};

/// A part of a turn that goes so many ways is sooner run apart.
const MANY_WAYS: u64 = if cfg!(test) { 3 } else { 4 };
/// It takes more if it moves a piece that the goal is about, since that piece then has no bounds.
const TOO_MANY_WAYS: u64 = if cfg!(test) { 4 } else { 128 };

/// Variables alone, with no piece that moves, are looked up by a [cursor](super::super::cursor).
pub fn is_toll_costly(layout: &Layout) -> bool {
    let Some(Ok(toll)) = &layout.level.rules.survey.toll else { return false };
    let is_used = |&index: &usize| {
        layout.variables[index].is_some()
            && toll.sight.variables.contains(&VarId::from_index(index))
    };
    let values = (0..layout.variables.len()).filter(is_used).map(|it| layout.domains[it].len());
    layout.mover_count() > 0 && values.fold(1, u64::saturating_mul) >= MANY_WAYS
}

/// `after move` is charted for as long as it seldom goes `many` ways.
pub struct Trial {
    many: u64,
    costly_runs: usize,
}

impl Trial {
    /// `None` if it is to be charted in any case.
    pub fn of_reply(layout: &Layout) -> Option<Self> {
        let rules = &layout.level.rules;
        let reply = rules.survey.reply.as_ref()?.as_ref().ok()?;
        let keeps_bounds = (rules.kinds_in_goals() & reply.effects.shifted).is_empty();
        let many = if keeps_bounds { MANY_WAYS } else { TOO_MANY_WAYS };
        obstacle_in(layout, reply).is_none().then_some(Self { many, costly_runs: 0 })
    }

    /// Takes note of the latest run, which is one of so many. Says whether the chart should begin
    /// again without `after move`.
    pub fn fails(&mut self, assumed: &mut Assumptions, ran: Run<Ending>, runs: usize) -> bool {
        let forks = assumed.forks.iter().filter(|fork| fork.is_of_reply);
        let is_costly = forks.map(|fork| fork.options).fold(1, u64::saturating_mul) >= self.many;
        // The choice must not depend on which entries another level has left to recall.
        assumed.glimpse.take_if(|_| is_costly);
        self.costly_runs += usize::from(is_costly);
        let is_too_curious = matches!(assumed.abandoned, Abandoned::TooCurious(_));
        is_costly && 2 * self.costly_runs > runs
            || ran == Err(Halt::Abandon) && assumed.is_replying && is_too_curious
    }
}

/// What keeps a toll that is worth leaving out from being one.
pub fn obstacle_to_toll(layout: &Layout) -> Option<Obstacle> {
    let Some(Err(Untolled { count, cause, span })) = layout.level.rules.survey.toll else {
        return None;
    };
    let why = match cause {
        Cause::Unshared => {
            "This move does not begin with the same count as another, so that cannot be run apart from the tables."
        }
        Cause::ReadBeforehand => {
            "This reads a variable as it is before the count that every move begins with, so that cannot be run apart from the tables. Test it in the body instead."
        }
    };
    let is_costly = layout.mover_count() > 0 && layout.domains[count.index()].len() >= MANY_WAYS;
    is_costly.then_some(Obstacle::at(span, why))
}

/// What keeps `after move`, if there is one, in the tables however costly it is.
pub fn obstacle_to_reply(layout: &Layout) -> Option<Obstacle> {
    match layout.level.rules.survey.reply.as_ref()? {
        Ok(reply) => obstacle_in(layout, reply),
        Err(Tie::Clock(span)) => Some(Obstacle::at(
            *span,
            "This reads a meter as it was before the move, or uses `blocked` under `old` where a tile reads one. So `after move` cannot be run apart from the tables.",
        )),
        Err(Tie::Effect(span)) => Some(Obstacle::at(
            *span,
            "This does more than change what a state holds, so `after move` cannot be run apart from the tables.",
        )),
    }
}

fn obstacle_in(layout: &Layout, reply: &Reply) -> Option<Obstacle> {
    if loses_track(layout, reply) {
        let why = "This looks back at alike pieces that a move can change, and a state does not say which was which.";
        return Some(Obstacle { why, span: layout.level.rules.survey.old });
    }
    let why = "This sees every moving piece, so nothing would be saved by running it apart from the tables.";
    is_chase(layout, reply).then_some(Obstacle::at(reply.span, why))
}

/// Whether `old` would go wrong. Alike pieces are stored as a set, so once a move has changed one, a
/// reply cannot tell which was which.
fn loses_track(layout: &Layout, reply: &Reply) -> bool {
    let Some(past) = reply.past else { return false };
    layout.groups.iter().any(|Group { class, .. }| {
        (class.members.len() > 1 || class.takes_added)
            && class.is_among(layout.level, past.kinds())
            && class.is_among(layout.level, reply.sight.kinds)
    })
}

/// Whether the player moves just one piece, and the reply sees them all. It would then seldom be
/// remembered, and bytecode that runs it may as well make the move too.
fn is_chase(layout: &Layout, reply: &Reply) -> bool {
    let (lead, movers) = (layout.level.rules.survey.lead, layout.fixtures_and_movers().1);
    layout.template.pieces.iter().filter(|it| Some(it.kind) == lead).count() == 1
        && movers.iter().all(|group| group.class.is_among(layout.level, reply.sight.kinds))
}
