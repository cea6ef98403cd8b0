//! Spells out what a goal that counts needs of each piece, since only that rules out places.

use super::memos::Reads;
use crate::rules::{Binary, Binding, Comparison, Expr, ExprKind, Fold, Frame, Id, KindSet};
use crate::rules::{List, ListKind, LocalId, Node, Scalar, Survey};

/// Where a count must reach a number and there are only so many pieces, each must play its part.
pub fn spell_out(goal: &mut Frame<Expr>, rigid: KindSet, lasting: KindSet, survey: &Survey) {
    let spare = LocalId::from_index(goal.locals as usize);
    let implied = |count: &Expr, comparison, number: &Expr| {
        let is_enough = matches!(comparison, Comparison::Equal | Comparison::GreaterOrEqual);
        let (kinds, each) = each_piece(counted(count).filter(|_| is_enough)?, spare, rigid)?;
        let is_fixed = match &number.kind {
            ExprKind::Count(list) if let ListKind::Pieces(own) = list.kind => {
                if own == kinds {
                    return Some(each);
                }
                own.without(lasting).is_empty()
            }
            _ => Reads::of(Node::Expr(number), survey).nothing(),
        };
        (is_fixed && kinds.without(lasting).is_empty())
            .then(|| unless_spare_pieces(kinds, number, each))
    };
    let found = goal.code.conjuncts().into_iter().enumerate().find_map(|(index, part)| {
        let ExprKind::Binary(Binary::Compare(comparison), a, b) = &part.kind else { return None };
        Some((index, implied(a, *comparison, b).or_else(|| implied(b, comparison.mirrored(), a))?))
    });
    if let Some((index, each)) = found {
        let mut parts: Vec<_> = goal.code.conjuncts().into_iter().cloned().collect();
        // The parts before it may be there to keep it from being a fault.
        parts.insert(index, each);
        let and = |a: Expr, b: Expr| Expr { span: a.span, kind: ExprKind::And(a.into(), b.into()) };
        goal.code.kind = parts.into_iter().reduce(and).expect("it has just been given one").kind;
        goal.locals += 1;
    }
}

/// The binding in `count x in S: E`, with `E` as its `where`.
fn counted(count: &Expr) -> Option<&Binding> {
    let ExprKind::Count(list) = &count.kind else { return None };
    let ListKind::Comprehension(binder) = &list.kind else { return None };
    if let [binding] = binder.as_slice() { Some(binding) } else { None }
}

/// Some kinds, and what holds if a count is as large as the number of their pieces.
fn each_piece(counted: &Binding, spare: LocalId, rigid: KindSet) -> Option<(KindSet, Expr)> {
    let (test, span) = (counted.filter.as_ref()?, counted.set.span);
    let (kinds, local, body) = match (&counted.set.kind, &test.kind) {
        (&ListKind::Pieces(kinds), _) => (kinds, counted.local, test.clone()),
        // `count c in CELLS: KINDS on c`.
        (_, ExprKind::Contains { list, member })
            if let ListKind::CellsOf(pieces) = &list.kind
                && let ListKind::Pieces(kinds) = pieces.kind
                && (kinds & rigid).is_empty()
                && member.is_local(counted.local)
                && counted.set.named_tiles().is_some() =>
        {
            let own = List::just(spare, pieces.element, span).cells();
            let kind = ExprKind::Meets(own.into(), counted.set.clone().into());
            (kinds, spare, Expr { kind, span })
        }
        _ => return None,
    };
    let binder = vec![Binding { local, set: all(kinds, test), filter: None }];
    Some((
        kinds,
        Expr { kind: ExprKind::Fold { fold: Fold::All, binder, body: body.into() }, span },
    ))
}

/// `number < count KINDS or each`.
fn unless_spare_pieces(kinds: KindSet, number: &Expr, each: Expr) -> Expr {
    let expr = |kind| Expr { kind, span: number.span };
    let pieces = expr(ExprKind::Count(all(kinds, number).into()));
    let less = Binary::Compare(Comparison::Less);
    let has_spares = expr(ExprKind::Binary(less, number.clone().into(), pieces.into()));
    expr(ExprKind::Or(has_spares.into(), each.into()))
}

fn all(kinds: KindSet, source: &Expr) -> List {
    List { kind: ListKind::Pieces(kinds), element: Scalar::Piece(kinds), span: source.span }
}
