//! Shorthand for building nodes of the typed core.

use crate::diagnostic::Span;
use crate::rules::{Binary, Expr, ExprKind, List, ListKind, LocalId, Scalar, Unary, Value};

pub fn constant(value: Value, span: Span) -> Expr {
    Expr { kind: ExprKind::Const(value), span }
}

pub fn local(id: LocalId, span: Span) -> Expr {
    Expr { kind: ExprKind::Local(id), span }
}

pub fn unary(operator: Unary, operand: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::Unary(operator, Box::new(operand)), span }
}

/// Reads something of a piece. Of `old(p)`, it is read as it was.
pub fn of_piece(piece: Expr, read: impl FnOnce(Expr) -> Expr) -> Expr {
    match earlier(&piece) {
        Some(earlier) => Expr { kind: ExprKind::Old(Box::new(read(earlier))), span: piece.span },
        None => read(piece),
    }
}

/// The `p` of `old(p)`.
fn earlier(piece: &Expr) -> Option<Expr> {
    match &piece.kind {
        ExprKind::Old(piece) => Some((**piece).clone()),
        ExprKind::Only(set) if let ListKind::Old(set) = &set.kind => {
            Some(Expr { kind: ExprKind::Only(set.clone()), span: piece.span })
        }
        _ => None,
    }
}

/// The cells that some pieces cover. Of `old(S)`, those that they covered.
pub fn cells_of(pieces: List) -> List {
    let span = pieces.span;
    let kind = match &pieces.kind {
        ListKind::Old(earlier) => ListKind::Old(Box::new(cells_of((**earlier).clone()))),
        ListKind::Set(one)
            if let [piece] = &one[..]
                && let Some(piece) = earlier(piece) =>
        {
            ListKind::Old(Box::new(cells_of(singleton(piece, pieces.element))))
        }
        ListKind::Set(items) if has_old(&pieces) => {
            let (first, rest) = items.split_at(items.len() / 2);
            let part = |items: &[Expr]| List { kind: ListKind::Set(items.to_vec()), ..pieces };
            ListKind::Union(cells_of(part(first)).into(), cells_of(part(rest)).into())
        }
        ListKind::Union(a, b) if has_old(&pieces) => {
            ListKind::Union(cells_of((**a).clone()).into(), cells_of((**b).clone()).into())
        }
        ListKind::If { condition, then, otherwise } if has_old(&pieces) => {
            let [then, otherwise] = [then, otherwise].map(|it| cells_of((**it).clone()).into());
            ListKind::If { condition: condition.clone(), then, otherwise }
        }
        _ => ListKind::CellsOf(Box::new(pieces)),
    };
    List { kind, element: Scalar::Cell, span }
}

/// Whether it is made up of pieces of which some are named under `old`.
fn has_old(pieces: &List) -> bool {
    match &pieces.kind {
        ListKind::Old(_) => true,
        ListKind::Set(items) => items.iter().any(|it| earlier(it).is_some()),
        ListKind::Union(a, b) | ListKind::If { then: a, otherwise: b, .. } => {
            has_old(a) || has_old(b)
        }
        _ => false,
    }
}

pub fn binary(operator: Binary, left: Expr, right: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)), span }
}

pub fn either(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
    let [condition, then, otherwise] = [condition, then, otherwise].map(Box::new);
    Expr { kind: ExprKind::If { condition, then, otherwise }, span }
}

pub fn bind(local: LocalId, value: Expr, body: Expr) -> Expr {
    let span = body.span;
    Expr { kind: ExprKind::Bind { local, value: Box::new(value), body: Box::new(body) }, span }
}

pub fn singleton(member: Expr, element: Scalar) -> List {
    List { span: member.span, kind: ListKind::Set(vec![member]), element }
}

pub fn constants(values: impl IntoIterator<Item = Value>, span: Span) -> Vec<Expr> {
    values.into_iter().map(|value| constant(value, span)).collect()
}

/// The value of a number written out, with any signs and arithmetic.
pub fn value_of(expr: &Expr) -> Option<Value> {
    match &expr.kind {
        ExprKind::Const(value) => Some(*value),
        ExprKind::Unary(Unary::Negate, operand) => value_of(operand)?.checked_neg(),
        ExprKind::Binary(operator, left, right) => {
            let apply = match operator {
                Binary::Add => Value::checked_add,
                Binary::Subtract => Value::checked_sub,
                Binary::Multiply => Value::checked_mul,
                _ => return None,
            };
            apply(value_of(left)?, value_of(right)?)
        }
        _ => None,
    }
}

/// Whether the set is written out in full, like `orthogonal` or `1..=4`.
pub fn is_constant_set(list: &List) -> bool {
    match &list.kind {
        ListKind::Cells => true,
        ListKind::Set(members) => members.iter().all(|member| value_of(member).is_some()),
        ListKind::Range(first, last) => value_of(first).and(value_of(last)).is_some(),
        ListKind::Union(left, right) | ListKind::Difference(left, right) => {
            is_constant_set(left) && is_constant_set(right)
        }
        _ => false,
    }
}
