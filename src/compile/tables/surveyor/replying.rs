//! Whether `after move` is charted with each move, or run apart on the results.

use crate::compile::tables::assumptions::{Abandoned, Assumptions};
use crate::compile::{Group, Layout};
use crate::eval::{Ending, Halt, Run};
use crate::rules::Reply;

/// One that goes so many ways after a move is sooner run apart.
const MANY_WAYS: u64 = if cfg!(test) { 3 } else { 4 };
/// It takes more if it moves a piece that the goal is about, since that piece then has no bounds.
const TOO_MANY_WAYS: u64 = if cfg!(test) { 4 } else { 128 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replying {
    Charted,
    /// With the number of runs in which it has gone `many` ways.
    OnTrial {
        many: u64,
        costly_runs: usize,
    },
    LeftOut,
}

impl Replying {
    /// How a chart begins, where there is bytecode to run `after move`.
    pub fn with_bytecode(layout: &Layout) -> Self {
        let rules = &layout.level.rules;
        let Some(Ok(reply)) = &rules.survey.reply else { return Self::Charted };
        if loses_track(layout, reply) || is_chase(layout, reply) {
            return Self::Charted;
        }
        let keeps_bounds = (rules.kinds_in_goals() & reply.effects.shifted).is_empty();
        Self::OnTrial { many: if keeps_bounds { MANY_WAYS } else { TOO_MANY_WAYS }, costly_runs: 0 }
    }

    /// Takes note of the latest run, which is one of so many. Says whether the trial has failed, so that
    /// the chart should begin again without `after move`.
    pub(super) fn weigh(
        &mut self,
        assumed: &mut Assumptions,
        ran: Run<Ending>,
        runs: usize,
    ) -> bool {
        let Self::OnTrial { many, costly_runs } = self else { return false };
        let forks = assumed.forks.iter().filter(|fork| fork.is_of_reply);
        let is_costly = forks.map(|fork| fork.options).fold(1, u64::saturating_mul) >= *many;
        // The choice must not depend on which entries another level has left to recall.
        assumed.glimpse.take_if(|_| is_costly);
        *costly_runs += usize::from(is_costly);
        let is_too_curious = matches!(assumed.abandoned, Abandoned::TooCurious(_));
        is_costly && 2 * *costly_runs > runs
            || ran == Err(Halt::Abandon) && assumed.is_replying && is_too_curious
    }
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
