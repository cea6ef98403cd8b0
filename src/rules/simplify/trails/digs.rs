//! Joins a move that only clears the next cell, as by a shot or a bomb, to the step into that cell.
//!
//! A cell is cleared to be entered, and the same step would enter it from where it was cleared. Nothing is
//! gained by waiting, so a best route takes that step at once.

use super::eraser::has_change;
use crate::rules::{
    Binding, Expr, ExprKind, Id, ListKind, MeterId, Move, MoveId, Node, Rules, Stmt, StmtKind,
    Value,
};

/// A move that stands for two: itself, and then a `walk` in the direction that it chose.
#[derive(Clone, Copy, Debug)]
pub struct Dig {
    pub rule: MoveId,
    pub walk: MoveId,
}

pub fn join(rules: &mut Rules) -> Vec<Dig> {
    // These would run between the two.
    let looks_at_piece = |loss| !Node::Expr(loss).kinds_sought().is_empty();
    let is_watched = !rules.after_move.code.is_empty()
        || rules.lose_when.iter().any(|loss| looks_at_piece(&loss.code));
    // A route could not tell which of the two such a choice belongs to.
    let chooses = |it: &Stmt| matches!(it.kind, StmtKind::Choose(_));
    let is_forked = rules.triggers().flat_map(|it| Stmt::all_in(&it.body.code)).any(chooses);
    let steps = |id: &MoveId| Stmt::all_in(&rules[*id].body).any(|it| it.driven().is_some());
    let (walks, others): (Vec<_>, Vec<_>) = rules.move_ids().partition(steps);
    let (&[walk], false) = (&walks[..], is_watched || is_forked) else { return Vec::new() };
    let joined = |rule: MoveId| {
        let sequel = sequel(&rules[rule], &rules[walk])?;
        rules.moves[rule.index()].body.extend(sequel);
        Some(Dig { rule, walk })
    };
    others.into_iter().filter_map(joined).collect()
}

/// What a walk does after a move that changes a cell, if it is a plain step that can go wherever that aims.
fn sequel(dig: &Move, walk: &Move) -> Option<[Stmt; 3]> {
    let ([aim], [way @ Binding { filter: None, .. }]) = (&dig.binder[..], &walk.binder[..]) else {
        return None;
    };
    let [Stmt { kind: StmtKind::Step { pieces, direction }, span }] = &walk.body[..] else {
        return None;
    };
    let (aims, ways) = (options(aim)?, options(way)?);
    let wins = Stmt::all_in(&dig.body).any(|it| matches!(it.kind, StmtKind::Win));
    let is_fit = has_change(&dig.body)
        && !wins
        && walk.has_plain_cost()
        && direction.is_local(way.local)
        && aims.iter().all(|it| ways.contains(it));
    let expr = |kind| Expr { kind, span: *span };
    let statements = [
        StmtKind::Advance { meter: MeterId::TIME, by: walk.takes.clone() },
        StmtKind::Advance { meter: MeterId::MOVES, by: expr(ExprKind::Const(1)) },
        StmtKind::Step { pieces: pieces.clone(), direction: expr(ExprKind::Local(aim.local)) },
    ];
    (is_fit && aim.set.element == way.set.element)
        .then(|| statements.map(|kind| Stmt { kind, span: *span }))
}

fn options(binding: &Binding) -> Option<Vec<Value>> {
    let ListKind::Set(members) = &binding.set.kind else { return None };
    members.iter().map(Expr::constant).collect()
}
