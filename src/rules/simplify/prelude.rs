//! Takes `start` out of the rules, for a level on which it has been run beforehand.
//!
//! What only `start` changes, such as a table that it fills in, is then fixed for the level.

use crate::diagnostic::Span;
use crate::rules::{Expr, ExprKind, Node, Rules, Stmt, StmtKind, Survey};

/// Gives its first statement, if it has been taken out.
pub fn take_out(rules: &mut Rules, survey: &Survey) -> Option<Span> {
    let span = rules.start.code.first()?.span;
    let is_choice = |node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Choose(_), .. }));
    let chooses =
        Node::of_block(&rules.start.code).into_iter().flat_map(Node::descendants).any(is_choice);
    // `distance` goes by the terrain as it was before, and variables know pieces by their numbers.
    let is_distance = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Distance(_), .. }));
    let roots = [Node::of_play(rules), Node::of_field_starts(rules, survey.added)].concat();
    let measures = roots.into_iter().flat_map(Node::descendants).any(is_distance);
    if chooses || measures && !survey.repainted.is_empty() || !survey.held.is_empty() {
        return None;
    }
    let start = std::mem::take(&mut rules.start);
    let changes = |it: &Survey| {
        let assigned = it.assigned.iter().flatten().count();
        (assigned, it.repainted, [it.reassigned, it.added, it.removed, it.fixtures])
    };
    if changes(&Survey::of(rules)) == changes(survey) {
        rules.start = start;
        return None;
    }
    Some(span)
}
