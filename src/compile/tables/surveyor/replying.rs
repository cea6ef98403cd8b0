//! Whether `after move` is charted with each move, or run apart on the results.

use crate::compile::Layout;
use crate::compile::class::Class;
use crate::compile::tables::assumptions::{Abandoned, Assumptions};
use crate::eval::{Ending, Halt, Run};
use crate::rules::Node;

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
        let movers = layout.fixtures_and_movers().1;
        // Bytecode makes one piece's move as soon as an answer to it that must see every piece.
        let leads = layout.template.pieces.iter().filter(|it| Some(it.kind) == rules.survey.lead);
        let is_chase = leads.count() == 1
            && movers.iter().all(|group| group.class.is_among(layout.level, reply.sight.kinds));
        // Alike pieces are stored as a set, so once one has moved, none can be told where it was.
        let is_shuffled = |class: &Class| {
            let among = |kinds| class.is_among(layout.level, kinds);
            (class.members.len() > 1 || class.takes_added)
                && reply.past.is_some_and(|past| among(past.kinds()) && among(reply.sight.kinds))
        };
        if is_chase || movers.iter().any(|group| is_shuffled(&group.class)) {
            return Self::Charted;
        }
        let mut sought = rules.win_when.iter().map(|goal| Node::Expr(&goal.code).kinds_sought());
        let costs_bounds = sought.any(|kinds| !(kinds & reply.effects.shifted).is_empty());
        let many = if costs_bounds { TOO_MANY_WAYS } else { MANY_WAYS };
        Self::OnTrial { many, costly_runs: 0 }
    }

    /// Is shown each run, and told how many have counted so far. Says whether to begin the chart again
    /// without `after move`.
    pub(super) fn is_too_costly(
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
