//! Builds the arithmetic that rewrites put in, without adding or subtracting a zero.

use crate::diagnostic::Span;
use crate::rules::{Binary, Expr, ExprKind, Value};

pub fn number(value: Value, span: Span) -> Expr {
    Expr { kind: ExprKind::Const(value), span }
}

pub fn join(operator: Binary, a: Expr, b: Expr) -> Expr {
    match (operator, b.constant()) {
        (Binary::Add | Binary::Subtract, Some(0)) => a,
        _ => Expr { span: a.span, kind: ExprKind::Binary(operator, a.into(), b.into()) },
    }
}

pub fn apply(operator: Binary, a: Expr, b: Value) -> Expr {
    let b = number(b, a.span);
    join(operator, a, b)
}
