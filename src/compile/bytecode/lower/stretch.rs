//! Finds moves whose length the player chooses, like `move run(n in 1..=k) { repeat n { … } }`.
//!
//! To make each length from the beginning would take the square of their number.

use crate::rules::{
    Binding, Expr, List, ListKind, LocalId, Move, Node, Scalar, Stmt, StmtKind, Value,
};

pub struct Stretch<'a> {
    pub length: LocalId,
    pub shortest: Value,
    pub longest: &'a Expr,
    /// The other choices. Nothing but the `rest` depends on the length.
    pub before: &'a [Binding],
    pub after: &'a [Binding],
    /// What precedes the `repeat`.
    pub prologue: &'a [Stmt],
    pub pass: &'a [Stmt],
    /// What follows the `repeat`.
    pub rest: &'a [Stmt],
}

impl<'a> Stretch<'a> {
    pub fn of(rule: &'a Move) -> Option<Self> {
        let first = rule.body.iter().position(|it| matches!(it.kind, StmtKind::Repeat { .. }))?;
        let StmtKind::Repeat { times, body } = &rule.body[first].kind else { return None };
        let index =
            rule.binder.iter().position(|it| times.is_local(it.local) && it.filter.is_none())?;
        let (length, after) = (rule.binder[index].local, &rule.binder[index + 1..]);
        let (low, longest) = ends_of(&rule.binder[index].set)?;
        let of_choices = after
            .iter()
            .flat_map(|it| it.filter.iter().map(Node::Expr).chain([Node::List(&it.set)]));
        let statements = rule.body[..first].iter().chain(body).map(Node::Stmt);
        let independent = of_choices.chain([Node::Expr(&rule.takes)]).chain(statements);
        let is_length = |node: Node| node.local_used() == Some(length);
        (!independent.flat_map(Node::descendants).any(is_length)).then_some(Self {
            length,
            shortest: low.constant().filter(|&low| low >= 1)?,
            longest,
            before: &rule.binder[..index],
            after,
            prologue: &rule.body[..first],
            pass: body,
            rest: &rule.body[first + 1..],
        })
    }

    /// Whether it is only its passes, of which there may be just one, with the same choices in every state.
    pub fn is_bare(&self) -> bool {
        let is_fixed = |it: &Binding| {
            it.filter.is_none()
                && matches!(it.set.kind, ListKind::Memo(..))
                && !matches!(it.set.element, Scalar::Piece(_))
        };
        self.shortest == 1
            && self.prologue.iter().all(|it| matches!(it.kind, StmtKind::Afresh))
            && self.rest.is_empty()
            && self.before.iter().chain(self.after).all(is_fixed)
    }
}

fn ends_of(list: &List) -> Option<(&Expr, &Expr)> {
    match &list.kind {
        ListKind::Range(low, high) => Some((low, high)),
        ListKind::Memo(_, inner) => ends_of(inner),
        _ => None,
    }
}
