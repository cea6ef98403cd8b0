//! Takes `start` out of the rules, for a level on which it has been run beforehand.
//!
//! What only `start` changes, such as a table that it fills in, is then fixed for the level.

use super::{Miss, Rewrite};
use crate::diagnostic::Span;
use crate::rules::{Expr, ExprKind, Node, Rules, Stmt, StmtKind, Survey};

/// Gives its first statement, if it has been taken out.
pub fn take_out(rules: &mut Rules, survey: &Survey, misses: &mut Vec<Miss>) -> Option<Span> {
    let span = rules.start.code.first()?.span;
    let (obstacle, start) = (obstacle(rules, survey), std::mem::take(&mut rules.start));
    let changes = |it: &Survey| {
        let assigned = it.assigned.iter().flatten().count();
        (assigned, it.repainted, [it.reassigned, it.added, it.removed, it.fixtures])
    };
    if changes(&Survey::of(rules)) != changes(survey) {
        let Some((why, span)) = obstacle else { return Some(span) };
        let why = format!("What only `start` changes is not fixed for the level, since {why}.");
        misses.push(Miss { rewrite: Rewrite::Prelude, why, span });
    }
    rules.start = start;
    None
}

fn obstacle(rules: &Rules, survey: &Survey) -> Option<(&'static str, Span)> {
    let first = |roots: Vec<Node>, test: fn(&Node) -> bool| {
        roots.into_iter().flat_map(Node::descendants).find(test).map(Node::span)
    };
    let choice = first(Node::of_block(&rules.start.code), |node| {
        matches!(node, Node::Stmt(Stmt { kind: StmtKind::Choose(_), .. }))
    });
    let roots = Node::of_play_with(rules, survey.added);
    let distance =
        first(roots, |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Distance(_), .. })));
    let distance = distance.filter(|_| !survey.repainted.is_empty());
    let holder = survey.holders.first().map(|&id| rules[id].span);
    let causes = [
        ("it offers a choice", choice),
        ("this goes by the terrain as it was before any `set`", distance),
        ("this knows pieces by their numbers, which could change", holder),
    ];
    causes.into_iter().find_map(|(why, span)| Some((why, span?)))
}
