//! Narrows ranges that are chosen together by what the level alone rules out.
//!
//! Of `r in -rows..=rows, c in -cols..=cols where r * r + c * c == 25`, each keeps the seven numbers
//! that go with some number of the other. Those sets read nothing that changes, and so are made once.

use super::binders::leading_requirements;
use super::memos::Reads;
use super::{Miss, Rewrite};
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binding, Expr, ExprKind, Fold, List, ListKind, Move, Node, Scalar, Survey, Value,
};

/// A range with no more numbers than this is left as it is.
const FEW: Value = 8;

/// Gives the condition that it has used.
pub fn narrow(rule: &mut Move, survey: &Survey, misses: &mut Vec<Miss>) -> Option<Span> {
    let [.., first, second] = &rule.binder[..] else { return None };
    let is_range = |it: &Binding| it.set.range().is_some() && it.set.element == Scalar::Int;
    let pair = [first, second];
    (pair.into_iter().all(is_range) && !pair.into_iter().all(is_short)).then_some(())?;
    let test = match test_of(rule, pair, survey)? {
        Ok(test) => test,
        Err((span, why)) => {
            misses.push(Miss { rewrite: Rewrite::Projection, why: why.into(), span });
            return None;
        }
    };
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

/// The condition that narrows a move's last two choices, or else what prevents that. `None` if no
/// condition reads both.
fn test_of<'r>(
    rule: &'r Move,
    [first, second]: [&'r Binding; 2],
    survey: &Survey,
) -> Option<Result<&'r Expr, (Span, &'static str)>> {
    let required = leading_requirements(if rule.has_plain_cost() { &rule.body } else { &[] });
    let conditions = second.filter.iter().chain(required).flat_map(Expr::conjuncts);
    let conditions: Vec<_> = conditions.collect();
    let (pair, reads) = ([first.local, second.local], |it| Reads::of(it, survey));
    let of_both = conditions.iter().find(|it| pair.iter().all(|&own| Node::Expr(it).uses(own)))?;
    if let Some(it) = [first, second].iter().find(|it| !reads(Node::List(&it.set)).nothing()) {
        return Some(Err((
            it.set.span,
            "This range is not fixed for the level, so every pair of numbers is tried.",
        )));
    }
    if let Some(filter) = &first.filter {
        return Some(Err((
            filter.span,
            "The first of two ranges has this `where`, so every pair of numbers is tried. Put it after the second.",
        )));
    }
    let is_fit = |test| {
        let reads = reads(Node::Expr(test));
        !(reads.position || reads.meters) && reads.locals == pair
    };
    let decisive =
        conditions.iter().copied().find(|&it| Node::Expr(it).has_partial() || is_fit(it));
    Some(match decisive {
        Some(test) if !Node::Expr(test).has_partial() => Ok(test),
        Some(test) if conditions.iter().copied().any(is_fit) => {
            Err((test.span, "This might be an error, so every pair of numbers is tried."))
        }
        _ => Err((
            of_both.span,
            "This reads more than the two numbers and the level, so every pair of numbers is tried.",
        )),
    })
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
