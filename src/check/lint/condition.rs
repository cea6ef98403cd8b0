//! Warns of conditions that are always true or always false.

use crate::check::checker::Checker;
use crate::check::code;
use crate::check::node;
use crate::check::place::Place;
use crate::check::term::Single;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Binary, Comparison, Expr, ExprKind, Scalar, Value};
use crate::syntax::tree;

impl Checker<'_> {
    pub fn lint_literal_condition(&mut self, condition: &tree::Expr) {
        if let tree::ExprKind::Name(name) = &condition.kind
            && let Ok(truth) = name.parse()
            && self.is_unshadowed(name)
        {
            self.constant_condition(truth, condition.span, "it depends on nothing".to_owned());
        }
    }

    pub fn lint_comparison(
        &mut self,
        comparison: Comparison,
        left: &Single,
        right: &Single,
        span: Span,
    ) {
        if self.sources.text(left.expr.span) == self.sources.text(right.expr.span) {
            let truth = outcome(comparison, (0, 0), (0, 0)).expect("single values compare");
            return self.constant_condition(truth, span, "both sides are the same".to_owned());
        }
        if !matches!(left.scalar, Scalar::Int | Scalar::Glyph) {
            return;
        }
        if let (Some(a), Some(b)) =
            (self.written_range(&left.expr), self.written_range(&right.expr))
            && let Some(truth) = outcome(comparison, a, b)
        {
            let varying =
                [(left, a), (right, b)].into_iter().find(|(_, (least, most))| least != most);
            let why = match varying {
                Some((side, (least, most))) if side.scalar == Scalar::Int => {
                    let side = self.quote(side.expr.span);
                    match most {
                        Value::MAX => format!("{side} is never below {least}"),
                        _ => format!("{side} is always from {least} to {most}"),
                    }
                }
                Some(_) => "the variable's type rules out anything else".to_owned(),
                None => "both sides are fixed".to_owned(),
            };
            self.constant_condition(truth, span, why);
        }
    }

    /// The values that one side can take. A constant behind a name does not count: it is a
    /// setting, and comparing it is how the rules follow it.
    fn written_range(&self, expr: &Expr) -> Option<(Value, Value)> {
        let text = self.sources.text(expr.span);
        let remainder =
            |modulus| node::value_of(modulus).filter(|&it| it > 0).map(|it| (0, it - 1));
        match &expr.kind {
            ExprKind::Periodic(periodic) if self.is_literal(&periodic.modulus) => {
                remainder(&periodic.modulus)
            }
            ExprKind::Binary(Binary::Remainder, _, modulus) if self.is_literal(modulus) => {
                remainder(modulus)
            }
            ExprKind::Count(_) => Some((0, Value::MAX)),
            ExprKind::Variable(_) => self.bounds(expr),
            _ if text.starts_with('\'') || self.is_literal(expr) => self.bounds(expr),
            _ => None,
        }
    }

    fn is_literal(&self, expr: &Expr) -> bool {
        !self.sources.text(expr.span).contains(char::is_alphabetic)
    }

    /// A definition is judged by itself, since one use of it says nothing of the others.
    fn constant_condition(&mut self, truth: bool, span: Span, why: String) {
        let is_setup = matches!(self.context.place, Place::Level | Place::Input);
        if !self.context.copying && !is_setup {
            self.findings.warn(
                Diagnostic::warning(
                    code::CONSTANT_CONDITION,
                    format!("this condition is always {truth}"),
                )
                .label(span, why)
                .help("correct the condition, or remove it"),
            );
        }
    }
}

/// The result of comparing any value in one range with any in another, if it is always the same.
fn outcome(comparison: Comparison, a: (Value, Value), b: (Value, Value)) -> Option<bool> {
    let (less, greater) = (a.0 < b.1, a.1 > b.0);
    let equal = a.0 <= b.1 && b.0 <= a.1;
    let (can_hold, can_fail) = match comparison {
        Comparison::Equal => (equal, less || greater),
        Comparison::NotEqual => (less || greater, equal),
        Comparison::Less => (less, equal || greater),
        Comparison::LessOrEqual => (less || equal, greater),
        Comparison::Greater => (greater, less || equal),
        Comparison::GreaterOrEqual => (greater || equal, less),
    };
    (can_hold != can_fail).then_some(can_hold)
}
