//! Finds the conditions that pick a piece out by something that never changes, such as its glyph.

use crate::rules::{Binary, Comparison, Expr, ExprKind, Glyph, KindSet, ListKind, LocalId};
use crate::rules::{Mark, Unary};

/// A mark of the piece that a local holds, and some values of which a condition says that it has one.
/// The `with` variables of `varying` kinds are no marks.
pub fn wanted(condition: &Expr, piece: LocalId, varying: KindSet) -> Option<(Mark, Vec<Expr>)> {
    let (mark, values) = match &condition.kind {
        ExprKind::Or(a, b) => {
            let (a, b) = (wanted(a, piece, varying)?, wanted(b, piece, varying)?);
            (a.0 == b.0).then(|| (a.0, [a.1, b.1].concat()))?
        }
        ExprKind::Contains { list, member } if let ListKind::Set(values) = &list.kind => {
            (read(member, piece, varying)?, values.clone())
        }
        _ => equated(condition, piece, varying).map(|(mark, value)| (mark, vec![value]))?,
    };
    (1..=Mark::MAX_VALUES).contains(&values.len()).then_some((mark, values))
}

fn equated(condition: &Expr, piece: LocalId, varying: KindSet) -> Option<(Mark, Expr)> {
    let ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) = &condition.kind else {
        return None;
    };
    [(a, b), (b, a)].into_iter().find_map(|(own, value)| {
        let (own, inverse, by) = match &own.kind {
            ExprKind::Binary(Binary::Add, own, by) => (own, Binary::Subtract, by),
            ExprKind::Binary(Binary::Subtract, own, by) => (own, Binary::Add, by),
            _ => return Some((read(own, piece, varying)?, (**value).clone())),
        };
        // The sum must be a fault for no piece, since it is no longer worked out for each.
        let is_safe = |mark: &Mark| {
            !matches!(mark, Mark::Field(_))
                && by.constant().is_some_and(|it| Glyph::try_from(it).is_ok())
        };
        let mark = read(own, piece, varying).filter(is_safe)?;
        Some((
            mark,
            Expr { kind: ExprKind::Binary(inverse, value.clone(), by.clone()), span: value.span },
        ))
    })
}

fn read(expr: &Expr, piece: LocalId, varying: KindSet) -> Option<Mark> {
    let is_glyph = |expr: &Expr| matches!(&expr.kind, ExprKind::Unary(Unary::PieceGlyph(_), of) if of.is_local(piece));
    match &expr.kind {
        ExprKind::Unary(Unary::Lower, glyph) => is_glyph(glyph).then_some(Mark::Lower),
        ExprKind::Unary(Unary::Upper, glyph) => is_glyph(glyph).then_some(Mark::Upper),
        ExprKind::Field(field) if field.piece.is_local(piece) => {
            let &(_, first) = field.ids.first()?;
            let is_mark =
                field.ids.iter().all(|&(kind, id)| id == first && !varying.contains(kind));
            is_mark.then_some(Mark::Field(first))
        }
        _ => is_glyph(expr).then_some(Mark::Glyph),
    }
}
