//! Leaves out the changes that a lone walker makes to the cells on its way, such as mud that dries or
//! walls that it breaks, where it has no reason ever to come back to one.
//!
//! Take any solution, and keep only its last turn, the turn that first reached the cell where that
//! began, and so on back. Each of those enters a cell that is still as it was drawn, or is a last
//! turn that stays on a goal which never changes. The turns in between can only have spent
//! something. So what is kept is a solution too, and a cheaper one, with the changes or without.
//! Hence a best solution never comes back under either set of rules, and on such a route the two
//! agree. Where a turn may be free, that holds only of some best solution. But if the cell is then all
//! of the state, no search gives a route that comes back.

mod digs;
mod eraser;
mod moment;

use super::{Miss, Rewrite};
use crate::diagnostic::Span;
use crate::rules::reserves::{self, Better};
use crate::rules::{
    Binary, Expr, ExprKind, Gait, Holder, Node, Rules, Scalar, Stmt, StmtKind, Survey, Target,
    Unary,
};
pub use digs::Dig;
use eraser::Eraser;

/// Gives the first change that it has left out, and the moves that now stand for two. A level must have just one piece.
pub fn take_out(
    rules: &mut Rules,
    survey: &Survey,
    misses: &mut Vec<Miss>,
) -> Option<(Span, Vec<Dig>)> {
    let is_change = |it: &&Stmt| matches!(it.kind, StmtKind::SetTile { .. });
    let first = Stmt::of_play(rules).find(is_change)?.span;
    let is_plain = matches!(&rules.kinds[..], [only] if !only.rigid)
        && rules.start.code.is_empty()
        && survey.reassigned.is_empty()
        && survey.old.is_none()
        && !rules.topology.fenced;
    let gait =
        is_plain.then(|| Gait::at_any_cost(rules, survey))?.ok().filter(|it| it.steps == 1)?;
    let spent = spent_holders(rules).filter(|it| it.is_empty() || !survey.has_free_turns)?;
    let are_reserves = |rules: &Rules, survey: &Survey| {
        let check = reserves::checker(rules, survey);
        spent.iter().all(|&(holder, better)| check(holder, better).is_ok())
    };
    let mut erased = rules.clone();
    let digs = digs::join(&mut erased);
    if let Err(span) = Eraser::new(rules, survey.inert).erase(&mut erased, gait.exits) {
        let why = "Changes to the cells on the piece's way need no room if each turn is one plain step, \
                   and changes or tells apart only the cell that it enters. This may do more.";
        let miss = Miss { rewrite: Rewrite::Trail, why: why.into(), span };
        misses.extend(are_reserves(rules, survey).then_some(miss));
        return None;
    }
    are_reserves(&erased, &Survey::of(&erased)).then_some(())?;
    // A piece that is placed has no compass, and a search keeps the best of only one reserve.
    let is_placed = Stmt::of_play(&erased).any(|it| matches!(it.kind, StmtKind::Place { .. }));
    let amounts = spent
        .iter()
        .filter_map(|it| it.0.declaration(rules))
        .filter(|it| it.element == Scalar::Int);
    (!is_placed || amounts.count() <= 1).then_some(())?;
    *rules = erased;
    Some((first, digs))
}

/// The variables that are assigned and the meters that are read, each with the way that it never goes.
/// `None` if one may go either way.
fn spent_holders(rules: &Rules) -> Option<Vec<(Holder, Better)>> {
    let mut spent = Vec::new();
    for node in Node::of_play(rules).into_iter().flat_map(Node::descendants) {
        let (holder, better) = match node {
            Node::Expr(&Expr { kind: ExprKind::Meter(id), .. }) => {
                (Holder::Meter(id), Better::Less)
            }
            Node::Stmt(statement) if statement.assigned().is_some() => spending(rules, statement)?,
            _ => continue,
        };
        match spent.iter().find(|&&(own, _)| own == holder) {
            Some(&(_, earlier)) => (earlier == better).then_some(())?,
            None => spent.push((holder, better)),
        }
    }
    Some(spent)
}

fn spending(rules: &Rules, assignment: &Stmt) -> Option<(Holder, Better)> {
    let StmtKind::Assign { target: Target::Variable(id), value } = &assignment.kind else {
        return None;
    };
    let holder = Holder::Variable(*id);
    let is_digit = |it: &Expr| matches!(it.kind, ExprKind::Unary(Unary::Digit, _));
    let rises = match (rules[*id].element, &value.kind) {
        (Scalar::Bool, &ExprKind::Const(truth)) => truth != 0,
        (Scalar::Int, ExprKind::Binary(operator @ (Binary::Add | Binary::Subtract), own, by))
            if holder.is(own) && by.is_never_negative(&is_digit) =>
        {
            *operator == Binary::Add
        }
        _ => return None,
    };
    Some((holder, if rises { Better::Less } else { Better::More }))
}
