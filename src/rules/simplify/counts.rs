//! Spells out what a goal that counts needs of each piece, since only that rules out places.

use super::memos::Reads;
use crate::diagnostic::Span;
use crate::rules::{Binary, Binding, Comparison, Expr, ExprKind, Fold, Frame, Id, KindSet};
use crate::rules::{List, ListKind, LocalId, Node, Scalar, Survey};

/// Where a count must reach a number and there are only so many pieces, each must play its part.
pub fn spell_out(goal: &mut Frame<Expr>, rigid: KindSet, survey: &Survey) {
    let spare = LocalId::from_index(goal.locals as usize);
    let mut parts: Vec<_> = goal.code.conjuncts().into_iter().cloned().collect();
    let covering = parts.iter_mut().find_map(|part| {
        let ExprKind::Same { left, right, ordered: false } = &part.kind else { return None };
        let both_ways = |covered, tiles| both_ways(covered, tiles, spare, rigid, part.span);
        let (each_piece, each_tile) = both_ways(left, right).or_else(|| both_ways(right, left))?;
        *part = each_tile;
        Some((0, each_piece))
    });
    let found = parts.iter().enumerate().find_map(|(index, part)| {
        let ExprKind::Binary(Binary::Compare(comparison), a, b) = &part.kind else { return None };
        if let Some(each) = each_at_most(a, *comparison, b, part.span) {
            return Some((index, each));
        }
        let target = Target::of(a, *comparison, b, part.span)
            .or_else(|| Target::of(b, comparison.mirrored(), a, part.span))?;
        let (kinds, each) = of_each_piece(target.counted, spare, rigid, target.span)?;
        let is_fixed = match &target.number.kind {
            ExprKind::Count(list) if let ListKind::Pieces(own) = list.kind => {
                if own == kinds {
                    // Only a test that the file wrote can be a fault, and need the parts before it.
                    let is_written = matches!(target.counted.set.kind, ListKind::Pieces(_));
                    return Some((if is_written { index } else { 0 }, each));
                }
                own.without(survey.lasting).is_empty()
            }
            _ => Reads::of(Node::Expr(target.number), survey).nothing(),
        };
        (is_fixed && kinds.without(survey.lasting).is_empty())
            .then(|| (index, target.unless_some_are_spare(kinds, each)))
    });
    if let Some((index, implied)) = covering.or(found) {
        parts.insert(index, implied);
        let span = goal.code.span;
        let and = |a: Expr, b: Expr| Expr { span, kind: ExprKind::And(a.into(), b.into()) };
        goal.code = parts.into_iter().reduce(and).expect("it has just been given one");
        goal.locals += 1;
    }
}

/// What holds of each member if their `max` is no more than a constant.
fn each_at_most(most: &Expr, comparison: Comparison, bound: &Expr, span: Span) -> Option<Expr> {
    let ExprKind::Fold { fold: Fold::Max, binder, body } = &most.kind else { return None };
    let comparison = match (comparison, bound.constant()?) {
        (Comparison::Equal | Comparison::LessOrEqual, _) => Comparison::LessOrEqual,
        (Comparison::Less, _) => Comparison::Less,
        _ => return None,
    };
    let kind = ExprKind::Binary(Binary::Compare(comparison), body.clone(), bound.clone().into());
    let body = Expr { kind, span }.into();
    Some(Expr { kind: ExprKind::Fold { fold: Fold::All, binder: binder.clone(), body }, span })
}

/// `(c in cells where c on KINDS)` is the same as some tiles if each piece is on one, and each has a piece.
fn both_ways(
    covered: &List,
    tiles: &List,
    spare: LocalId,
    rigid: KindSet,
    span: Span,
) -> Option<(Expr, Expr)> {
    let ListKind::Comprehension(binder) = &covered.kind else { return None };
    let [Binding { local, set: List { kind: ListKind::Cells, .. }, filter: Some(test) }] =
        &binder[..]
    else {
        return None;
    };
    tiles.named_tiles()?;
    let counted = Binding { local: *local, set: tiles.clone(), filter: Some(test.clone()) };
    let (_, each_piece) = of_each_piece(&counted, spare, rigid, span)?;
    Some((each_piece, all(Binding { filter: None, ..counted }, test.clone(), span)))
}

/// Some kinds, and what holds if a binding has as many members as those have pieces.
fn of_each_piece(
    counted: &Binding,
    spare: LocalId,
    rigid: KindSet,
    span: Span,
) -> Option<(KindSet, Expr)> {
    let Binding { local, set, filter } = counted;
    let (kinds, local, body) = match (&set.kind, filter.as_ref()?) {
        (&ListKind::Pieces(kinds), test) => (kinds, *local, test.clone()),
        // `count c in TILES: KINDS on c`.
        (_, Expr { kind: ExprKind::Contains { list, member }, .. })
            if let ListKind::CellsOf(pieces) = &list.kind
                && let ListKind::Pieces(kinds) = pieces.kind
                && (kinds & rigid).is_empty()
                && member.is_local(*local)
                && set.named_tiles().is_some() =>
        {
            let own = List::just(spare, pieces.element, span).cells();
            (kinds, spare, Expr { kind: ExprKind::Meets(own.into(), set.clone().into()), span })
        }
        _ => return None,
    };
    Some((kinds, all(Binding { local, set: pieces_of(kinds, span), filter: None }, body, span)))
}

fn all(binding: Binding, body: Expr, span: Span) -> Expr {
    Expr {
        kind: ExprKind::Fold { fold: Fold::All, binder: vec![binding], body: body.into() },
        span,
    }
}

fn pieces_of(kinds: KindSet, span: Span) -> List {
    List { kind: ListKind::Pieces(kinds), element: Scalar::Piece(kinds), span }
}

/// `(count x in S: E) >= number`, or `==`.
struct Target<'e> {
    /// With `E` as its `where`.
    counted: &'e Binding,
    number: &'e Expr,
    /// Of the whole comparison, which is what a message should quote for all that follows from it.
    span: Span,
}

impl<'e> Target<'e> {
    fn of(count: &'e Expr, comparison: Comparison, number: &'e Expr, span: Span) -> Option<Self> {
        let ExprKind::Count(list) = &count.kind else { return None };
        let ListKind::Comprehension(binder) = &list.kind else { return None };
        let [counted] = binder.as_slice() else { return None };
        matches!(comparison, Comparison::Equal | Comparison::GreaterOrEqual).then_some(Self {
            counted,
            number,
            span,
        })
    }

    /// `number < count KINDS or each`.
    fn unless_some_are_spare(&self, kinds: KindSet, each: Expr) -> Expr {
        let pieces = self.expr(ExprKind::Count(pieces_of(kinds, self.span).into()));
        let less = Binary::Compare(Comparison::Less);
        let are_spare =
            self.expr(ExprKind::Binary(less, self.number.clone().into(), pieces.into()));
        self.expr(ExprKind::Or(are_spare.into(), each.into()))
    }

    fn expr(&self, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span }
    }
}
