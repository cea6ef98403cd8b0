//! Makes an `after move` of the end of a puzzle's only move, where that is the world's reply to it. A
//! count that the move begins with goes there too, if nothing tells when in the move it is made.

use crate::diagnostic::Span;
use crate::rules::survey::all_set_off;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Block, Expr, ExprKind, KindSet, List, ListKind, LocalId, Node, Rules, Stmt, StmtKind, Target,
    Unary,
};

/// Gives the first statement that it has moved.
pub fn lift(rules: &mut Rules) -> Option<Span> {
    let [only] = &rules.moves[..] else { return None };
    let (count, rule) = (length_of_count(rules, &only.body), &mut rules.moves[0]);
    rule.body.rotate_left(count);
    let first = (1..rule.body.len()).find(|&it| is_reply(rule.body.split_at(it)))?;
    let (mut tail, after) = (rule.body.split_off(first), &mut rules.after_move);
    renumber_locals(&mut tail, after.locals);
    after.code.splice(..0, tail);
    after.locals += rule.locals;
    Some(after.code[0].span)
}

/// How many of a move's first statements only test and change variables that the rest has no use for.
/// It is 0 unless they would make a reply.
fn length_of_count(rules: &Rules, body: &[Stmt]) -> usize {
    let length = body.iter().take_while(|it| only_counts(it)).count();
    let (count, rest) = body.split_at(length);
    let counted: Vec<_> = Stmt::all_in(count).filter_map(Stmt::assigned).collect();
    let read: Vec<_> = count
        .iter()
        .map(Node::Stmt)
        .flat_map(Node::descendants)
        .filter_map(Node::variable_read)
        .collect();
    // A `win` would end the turn before a `require` of theirs could refuse it.
    let is_in_the_way = |node: Node| match node {
        Node::Stmt(statement) => {
            matches!(statement.kind, StmtKind::Win)
                || statement
                    .assigned()
                    .is_some_and(|it| counted.contains(&it) || read.contains(&it))
        }
        _ => node.variable_read().is_some_and(|it| counted.contains(&it)),
    };
    let set_off = all_set_off(rules, rest.iter().map(Node::Stmt).collect());
    let can_wait = !set_off.into_iter().any(is_in_the_way);
    if can_wait && is_reply((rest, count)) { length } else { 0 }
}

/// Whether it does no more than test and assign variables, by constants and by other variables.
fn only_counts(statement: &Stmt) -> bool {
    use ExprKind::{And, Binary, Const, If, Or, Size, Variable};
    Node::Stmt(statement).descendants().all(|node| match node {
        Node::Stmt(Stmt { kind, .. }) => matches!(
            kind,
            StmtKind::Require(_)
                | StmtKind::If { .. }
                | StmtKind::Assign { target: Target::Variable(_), .. }
        ),
        Node::Expr(Expr { kind, .. }) => matches!(
            kind,
            Const(_)
                | Size(_)
                | Variable(_)
                | Binary(..)
                | And(..)
                | Or(..)
                | If { .. }
                | ExprKind::Unary(Unary::Not | Unary::Negate, _)
        ),
        Node::List(_) => false,
    })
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
        && is_closed(tail.to_vec())
}

/// Whether it binds every local that it uses.
fn is_closed(mut block: Block) -> bool {
    let nodes = block.iter().map(Node::Stmt).flat_map(Node::descendants);
    let mut unbound: Vec<_> = nodes.filter_map(Node::local_used).collect();
    for root in NodeMut::of_block(&mut block) {
        root.visit(&mut |node| {
            let bound = node.bound_locals();
            unbound.retain(|local| !bound.iter().any(|it| **it == *local));
        });
    }
    unbound.is_empty()
}

/// For a block that is to go into a frame with so many locals of its own.
pub fn renumber_locals(block: &mut Block, taken: u32) {
    for root in NodeMut::of_block(block) {
        root.visit(&mut |node| node.locals().into_iter().for_each(|it| it.0 += taken));
    }
}

impl<'a> NodeMut<'a> {
    /// Those that the node itself binds, reads or assigns.
    fn locals(self) -> Vec<&'a mut LocalId> {
        match self {
            Self::Expr(Expr { kind: ExprKind::Local(local), .. })
            | Self::List(List { kind: ListKind::Local(local), .. })
            | Self::Stmt(Stmt {
                kind: StmtKind::Assign { target: Target::Local(local), .. },
                ..
            }) => vec![local],
            _ => self.bound_locals(),
        }
    }

    fn bound_locals(self) -> Vec<&'a mut LocalId> {
        match self {
            Self::Expr(Expr { kind: ExprKind::Bind { local, .. }, .. })
            | Self::List(List { kind: ListKind::Bind { local, .. }, .. })
            | Self::Stmt(Stmt {
                kind: StmtKind::Let { local, .. } | StmtKind::LetList { local, .. },
                ..
            }) => vec![local],
            Self::Expr(Expr { kind: ExprKind::Fold { binder, .. }, .. })
            | Self::List(List { kind: ListKind::Comprehension(binder), .. })
            | Self::Stmt(Stmt {
                kind: StmtKind::Choose(binder) | StmtKind::For { binder, .. },
                ..
            }) => binder.iter_mut().map(|binding| &mut binding.local).collect(),
            _ => Vec::new(),
        }
    }
}
