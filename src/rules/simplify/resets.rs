//! Gives one value, as each turn ends, to a variable that the next assigns before anything reads it.
//!
//! This is for those that triggers use, and that therefore cannot be [locals](super::scratch). They are
//! still stored, but tell no two states apart.

use crate::diagnostic::Span;
use crate::rules::survey::is_old;
use crate::rules::{Block, Form, Holder, KindSet, ListKind, Node, Rules};
use crate::rules::{Stmt, StmtKind, Survey, Target};

/// Gives the declaration of each variable that it resets.
pub fn insert(rules: &mut Rules, survey: &Survey) -> Vec<Span> {
    let mut declarations = Vec::new();
    for holder in Holder::variables(rules, survey, KindSet::EMPTY) {
        let Some(reset) = reset_of(holder, rules, survey) else { continue };
        let add_to = |block: &mut Block| {
            let may_use = |it: &Stmt| holder.is_in(Node::Stmt(it)) || may_set_off(it);
            block.iter().rposition(may_use).map(|last| block.insert(last + 1, reset.clone()))
        };
        if add_to(&mut rules.after_move.code).is_none() {
            rules.moves.iter_mut().for_each(|rule| _ = add_to(&mut rule.body));
        }
        declarations.extend(holder.declaration(rules).map(|it| it.span));
    }
    declarations
}

/// An assignment of the first value of its type, if nothing that is left in it at the end of a turn is ever read.
fn reset_of(holder: Holder, rules: &Rules, survey: &Survey) -> Option<Stmt> {
    let declared = holder.declaration(rules).filter(|it| matches!(it.form, Form::Single))?;
    let first = match &declared.values.as_ref()?.code.kind {
        ListKind::Set(members) => members.first()?,
        ListKind::Range(least, _) => least,
        _ => return None,
    };
    let bodies = rules.moves.iter().map(|rule| &rule.body).chain([&rules.after_move.code]);
    let blocks = bodies.chain(rules.triggers().map(|it| &it.body.code)).chain([&rules.start.code]);
    let roots: Vec<_> = blocks.flat_map(Node::of_block).collect();
    let own = || roots.iter().copied();
    let everywhere = holder.uses(Node::of_play_with(rules, survey.added)).count();
    let looks_back = own().flat_map(Node::descendants).any(|it| is_old(it) && holder.is_in(it));
    (first.constant().is_some() && holder.uses(own()).count() == everywhere && !looks_back)
        .then_some(())?;
    let targets = rules.moves.iter().map(|rule| first_assignment(holder, &rule.body));
    let target = targets.collect::<Option<Vec<_>>>()?.pop()?.clone();
    Some(Stmt { kind: StmtKind::Assign { target, value: first.clone() }, span: declared.span })
}

/// What a move assigns, if it does so before anything can read that.
fn first_assignment(holder: Holder, body: &Block) -> Option<&Target> {
    let first = body.iter().find(|it| holder.is_in(Node::Stmt(it)) || may_set_off(it))?;
    let StmtKind::Assign { target, value } = &first.kind else { return None };
    (holder.is_set_by(target) && !holder.is_in(Node::Expr(value))).then_some(target)
}

fn may_set_off(statement: &Stmt) -> bool {
    let steps = |it: &Stmt| matches!(it.kind, StmtKind::Step { .. } | StmtKind::Slide { .. });
    Stmt::all_in(std::slice::from_ref(statement)).any(steps)
}
