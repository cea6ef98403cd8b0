//! Takes a limit on the cost out of the moves, and gives the `lose when` that allows the same turns.

use super::deadlines::Lateness;
use super::losses::Finder;
use super::memos::Reads;
use crate::rules::{Block, Comparison, Expr, ExprKind, MeterSet, Move, Node, StmtKind};

impl Finder<'_> {
    /// A statement that every move comes to, and that reads nothing that the rest of the turn could change.
    pub(super) fn take_limit_of_bodies(&self, moves: &mut [Move], has_wins: bool) -> Option<Expr> {
        let found = moves.iter().map(|rule| self.find_limit(&rule.body, has_wins));
        let (places, mut losses): (Vec<_>, Vec<_>) =
            found.collect::<Option<Vec<_>>>()?.into_iter().unzip();
        let loss = losses.pop()?;
        let own = Lateness::of(&loss, false, self.survey);
        losses
            .iter()
            .all(|other| own.is_some() && Lateness::of(other, false, self.survey) == own)
            .then_some(())?;
        moves.iter_mut().zip(places).for_each(|(rule, place)| _ = rule.body.remove(place));
        Some(loss)
    }

    fn find_limit(&self, body: &Block, has_wins: bool) -> Option<(usize, Expr)> {
        let mut unsettled = self.survey.advanced;
        for (place, statement) in body.iter().enumerate() {
            if let Some(loss) = self.closed_loss(std::slice::from_ref(statement))
                && !Reads::of(Node::Expr(&loss), self.survey).position
                && Node::Expr(&loss).descendants().any(|node| self.is_bound_on_cost(node))
                && !Node::Expr(&loss).descendants().any(|node| is_among(node, unsettled))
            {
                return Some((place, loss));
            }
            if let StmtKind::Advance { meter, by } = &statement.kind
                && self.survey.counts_moves(*meter)
                && by.constant() == Some(1)
            {
                unsettled = unsettled.without(MeterSet::of(*meter));
            }
            (!has_wins || statement.is_quiet()).then_some(())?;
        }
        None
    }

    /// A `where` that every move has. It sees the count before the turn.
    pub(super) fn take_limit_of_binders(&self, moves: &mut [Move]) -> Option<Expr> {
        let found = moves.iter().map(|rule| {
            let mut filters = rule.binder.iter().map(|binding| binding.filter.as_ref()).enumerate();
            filters.find_map(|(place, filter)| Some((place, self.count_limit(filter?, true)?)))
        });
        let (places, limits): (Vec<_>, Vec<_>) =
            found.collect::<Option<Vec<_>>>()?.into_iter().unzip();
        let first = limits.first().filter(|&first| limits.iter().all(|it| it == first))?;
        let loss = first.against_the_first(Comparison::Greater, 0);
        moves.iter_mut().zip(places).for_each(|(rule, place)| rule.binder[place].filter = None);
        Some(loss)
    }

    /// A last statement that a `win` passes over. If there is no other way to win, it allows one more turn
    /// than a `lose when` would.
    pub(super) fn take_last_limit(&self, block: &mut Block) -> Option<Expr> {
        let late = self.closed_loss(std::slice::from_ref(block.last()?))?;
        let loss = self.count_limit(&late, false)?.against_the_first(Comparison::Greater, 1);
        block.pop();
        Some(loss)
    }

    fn count_limit<'e>(&self, test: &'e Expr, is_negated: bool) -> Option<Lateness<'e>> {
        Lateness::of(test, is_negated, self.survey)
            .filter(|it| self.cost.contains(it.meter) && self.survey.counts_moves(it.meter))
    }
}

fn is_among(node: Node, meters: MeterSet) -> bool {
    matches!(node, Node::Expr(&Expr { kind: ExprKind::Meter(meter), .. }) if meters.contains(meter))
}
