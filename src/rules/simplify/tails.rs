//! Makes an `after move` of the end of a puzzle's only move, where that is the world's reply to it.

use super::{Miss, Rewrite};
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{KindSet, Move, Node, Rules, Stmt, StmtKind, Target};

/// Gives the first statement that it has moved.
pub fn lift(rules: &mut Rules, misses: &mut Vec<Miss>) -> Option<Span> {
    let start_of_tail =
        |rule: &Move| (1..rule.body.len()).find(|&it| is_reply(rule.body.split_at(it)));
    let starts: Vec<_> = rules.moves.iter().map(start_of_tail).collect::<Option<_>>()?;
    let (first, rule) = (*starts.first()?, &mut rules.moves[0]);
    if starts.len() > 1 {
        let why = "This ends only one of several moves, so the tables cannot leave it out. If they all end alike, write it once in `after move`.";
        misses.push(Miss { rewrite: Rewrite::Tail, why: why.into(), span: rule.body[first].span });
        return None;
    }
    let (mut tail, after) = (rule.body.split_off(first), &mut rules.after_move);
    NodeMut::of_block(&mut tail).into_iter().for_each(|it| it.renumber_locals(after.locals));
    after.code.splice(..0, tail);
    after.locals += rule.locals;
    Some(after.code[0].span)
}

/// Whether a tail moves only other pieces than the head does, and needs nothing from it but the state.
fn is_reply((head, tail): (&[Stmt], &[Stmt])) -> bool {
    let driven = |block| {
        Stmt::all_in(block).filter_map(Stmt::driven).fold(KindSet::EMPTY, |all, it| all | it)
    };
    let is_tied = |it: &Stmt| matches!(it.kind, StmtKind::Choose(_) | StmtKind::Advance { .. });
    let assigns = |it: &Stmt| {
        it.assigned().is_some()
            || matches!(it.kind, StmtKind::Assign { target: Target::Field(_), .. })
    };
    let (led, following) = (driven(head), driven(tail));
    !led.is_empty()
        && (led & following).is_empty()
        && (!following.is_empty() || Stmt::all_in(tail).any(assigns))
        && !Stmt::all_in(tail).any(is_tied)
        && is_closed(tail)
}

/// Whether it binds every local that it uses.
fn is_closed(block: &[Stmt]) -> bool {
    let nodes = || block.iter().map(Node::Stmt).flat_map(Node::descendants);
    let bound: Vec<_> = nodes().flat_map(Node::bound_locals).collect();
    nodes().filter_map(Node::local_used).all(|local| bound.contains(&&local))
}
