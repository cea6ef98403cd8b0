//! Narrows ranges that are chosen together by what the level alone rules out.
//!
//! Of `r in -rows..=rows, c in -cols..=cols where r * r + c * c == 25`, each keeps the seven numbers
//! that go with some number of the other. Those sets read nothing that changes, and so are made once.

use super::binders::leading_requirements;
use super::memos::Reads;
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binding, Expr, ExprKind, Fold, List, ListKind, Move, Node, Scalar, Survey, Value,
};

/// A range with no more numbers than this is left as it is.
const FEW: Value = 8;

/// Gives the condition that it has used.
pub fn narrow(rule: &mut Move, survey: &Survey) -> Option<Span> {
    let [.., first, second] = &rule.binder[..] else { return None };
    let is_fixed = |it: &Binding| {
        it.set.range().is_some()
            && it.set.element == Scalar::Int
            && Reads::of(Node::List(&it.set), survey).nothing()
    };
    if !(is_fixed(first) && is_fixed(second) && first.filter.is_none())
        || [first, second].into_iter().all(is_short)
    {
        return None;
    }
    let (pair, mut conditions) = ([first.local, second.local], conditions_of(rule));
    conditions.retain(|condition| {
        let reads = Reads::of(Node::Expr(condition), survey);
        !(reads.position || reads.meters) && reads.locals == pair
    });
    let test = *conditions.first()?;
    let sets = [projection(first, second, test), projection(second, first, test)];
    let (span, first_place, own_locals) = (test.span, rule.binder.len() - 2, rule.locals);
    for (binding, mut set) in rule.binder[first_place..].iter_mut().zip(sets) {
        // It is worked out while the move's own names are bound.
        NodeMut::List(&mut set).renumber_locals(rule.locals);
        (binding.set, rule.locals) = (set, rule.locals + own_locals);
    }
    Some(span)
}

fn is_short(binding: &Binding) -> bool {
    let width =
        binding.set.range().and_then(|(low, high)| high.constant()?.checked_sub(low.constant()?));
    width.is_some_and(|width| width < FEW)
}

/// What must hold of the last choice, as far as none of that can be a fault.
fn conditions_of(rule: &Move) -> Vec<&Expr> {
    let required = leading_requirements(if rule.has_plain_cost() { &rule.body } else { &[] });
    let all = rule.binder.last().and_then(|last| last.filter.as_ref()).into_iter().chain(required);
    all.flat_map(Expr::conjuncts).take_while(|it| !Node::Expr(it).has_partial()).collect()
}

/// `(own in its set where any other in its set: test)`
fn projection(own: &Binding, other: &Binding, test: &Expr) -> List {
    let binder = vec![Binding { filter: None, ..other.clone() }];
    let any = Expr {
        kind: ExprKind::Fold { fold: Fold::Any, binder, body: test.clone().into() },
        span: test.span,
    };
    List {
        kind: ListKind::Comprehension(vec![Binding { filter: Some(any), ..own.clone() }]),
        ..own.set
    }
}
