//! Lowers expressions to terms.

mod collection;
mod comparison;
mod field;
mod function;
mod meter;
mod name;
mod operator;
mod unknown;

pub use name::{Builtin, builtin_names};

use super::checker::Checker;
use super::findings::{Lowered, Reported};
use super::node;
use super::term::{Term, common};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Expr, ExprKind, INFINITE, ListKind, Scalar, Value};
use crate::syntax::code::BAD_NUMBER;
use crate::syntax::tree::{self, ExprKind as Syntax};

impl<'a> Checker<'a> {
    pub fn term(&mut self, expr: &'a tree::Expr) -> Lowered<Term> {
        let span = expr.span;
        self.descend(span, |this| match &expr.kind {
            Syntax::Number(INFINITE) => Err(this.infinite_literal(span)),
            Syntax::Number(number) => Ok(Term::single(ExprKind::Const(*number), Scalar::Int, span)),
            Syntax::Character(character) => {
                Ok(Term::single(ExprKind::Const(*character as Value), Scalar::Glyph, span))
            }
            Syntax::Text(text) => this.text(text, span),
            Syntax::Name(name) => this.name(name, span),
            Syntax::Call { function, arguments } => this.call(function, arguments, span),
            Syntax::Field { owner, field } => this.field(owner, field, span),
            Syntax::Index { array, index } => this.element(array, index, span),
            Syntax::Unary { operator, operand } => this.unary(*operator, operand, span),
            Syntax::Binary { operator, left, right, .. } => {
                this.binary(*operator, left, right, span)
            }
            Syntax::If { condition, then, otherwise } => {
                this.conditional(condition, then, otherwise, span)
            }
            Syntax::Set(members) => this.set_literal(members, span),
            Syntax::Array(elements) => this.array_literal(elements, span),
            Syntax::Filled { value, length } => this.filled(value, length, span),
            Syntax::Comprehension(binder) => this.comprehension(binder, span),
            Syntax::Quantified { quantifier, binder, body } => {
                this.quantified(*quantifier, binder, body.as_deref(), span)
            }
            Syntax::QuantifiedOn { quantifier, members, place } => {
                this.quantified_on(*quantifier, members, place, span)
            }
        })
    }

    pub fn condition(&mut self, expr: &'a tree::Expr) -> Lowered<Expr> {
        self.lint_literal_condition(expr);
        self.value(expr, Scalar::Bool)
    }

    fn infinite_literal(&mut self, span: Span) -> Reported {
        self.error(
            Diagnostic::error(BAD_NUMBER, "this number is too large")
                .label(span, "this value is kept for an infinite `distance`")
                .help(format!("the largest is {}", INFINITE - 1)),
        )
    }

    fn text(&mut self, text: &str, span: Span) -> Lowered<Term> {
        self.charge(text.len(), span)?;
        let characters = node::constants(text.chars().map(|it| it as Value), span);
        Ok(Term::array(ListKind::Array(characters), Scalar::Glyph, span))
    }

    fn conditional(
        &mut self,
        condition: &'a tree::Expr,
        then: &'a tree::Expr,
        otherwise: &'a tree::Expr,
        span: Span,
    ) -> Lowered<Term> {
        let (condition, then, otherwise) =
            (self.condition(condition), self.term(then), self.term(otherwise));
        self.either(condition, then?, otherwise?, span)
    }

    fn either(
        &mut self,
        condition: Lowered<Expr>,
        then: Term,
        otherwise: Term,
        span: Span,
    ) -> Lowered<Term> {
        let Some(scalar) = self.common_type(&then, &otherwise, "the two sides of `else`")? else {
            return condition.map(|_| Term::Empty(span));
        };
        let is_array = then.is_array();
        if !is_array && !then.is_set() && !otherwise.is_set() {
            let (then, otherwise) = (self.as_value(then, scalar), self.as_value(otherwise, scalar));
            return Ok(Term::of(node::either(condition?, then?, otherwise?, span), scalar));
        }
        let [then, otherwise] = [then, otherwise].map(|term| {
            let list =
                if is_array { self.as_array(term, scalar) } else { self.as_set(term, scalar) };
            list.map(Box::new)
        });
        let kind =
            ListKind::If { condition: Box::new(condition?), then: then?, otherwise: otherwise? };
        Ok(if is_array { Term::array(kind, scalar, span) } else { Term::set(kind, scalar, span) })
    }

    /// The type that the values or members of both terms fit, or `None` if both are `{}`.
    fn common_type(&mut self, left: &Term, right: &Term, what: &str) -> Lowered<Option<Scalar>> {
        let (Some(a), Some(b)) = (left.scalar(), right.scalar()) else {
            return Ok(left.scalar().or(right.scalar()));
        };
        match common(a, b) {
            Some(scalar) if left.is_array() == right.is_array() => Ok(Some(scalar)),
            _ => Err(self.clash(
                left,
                right,
                |left, right| format!("{what} must be of one type, not {left} and {right}"),
                "change one of them to match the other",
            )),
        }
    }
}
