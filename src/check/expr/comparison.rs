//! Lowers the operators that give a condition: comparisons, `in` and `on`.
//!
//! `==` and `in` mean a piece itself and `on` means its cells, so a mix-up is an error.

use crate::check::checker::Checker;
use crate::check::findings::{Lowered, Reported};
use crate::check::mismatch::Wanted;
use crate::check::node;
use crate::check::term::{Term, common};
use crate::diagnostic::Span;
use crate::rules::{Binary, Comparison, Expr, ExprKind, Scalar, Unary};

impl Checker<'_> {
    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        left: Term,
        right: Term,
        span: Span,
    ) -> Lowered<Term> {
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let negated = comparison == Comparison::NotEqual;
        let scalar = self.compared_type(&left, &right, negated)?;
        self.lint_unlike_pieces(&left, &right, negated, span);
        let both_lists = left.is_array() || left.is_set() && right.is_set();
        if !is_equality && (both_lists || !matches!(scalar, Scalar::Int | Scalar::Glyph)) {
            return Err(self.clash(
                &left,
                &right,
                |left, _| format!("{left} is not greater or less than another"),
                "only numbers and characters have an order; use `==`, \
                 or compare `.row`, `.col` or `count`",
            ));
        }
        if both_lists {
            let same = self.same(left, right, scalar, span)?;
            let expr = if negated { node::unary(Unary::Not, same, span) } else { same };
            return Ok(Term::of(expr, Scalar::Bool));
        }
        let (left, right) = (self.as_single(left, scalar), self.as_single(right, scalar));
        let (left, right) = (left?, right?);
        if left.growth.is_some() || right.growth.is_some() {
            return self.threshold(comparison, left, right, span);
        }
        self.lint_comparison(comparison, &left, &right, span);
        let compared = node::binary(Binary::Compare(comparison), left.expr, right.expr, span);
        Ok(Term::of(compared, Scalar::Bool))
    }

    fn compared_type(&mut self, left: &Term, right: &Term, negated: bool) -> Lowered<Scalar> {
        let (Some(a), Some(b)) = (left.scalar(), right.scalar()) else {
            return left.scalar().or(right.scalar()).ok_or_else(|| self.untyped(left.span()));
        };
        match common(a, b) {
            Some(_) if left.has_pieces() != right.has_pieces() => {
                Err(self.use_on(left, right, negated))
            }
            Some(scalar) if left.is_array() == right.is_array() => Ok(scalar),
            _ => {
                let help = if [a, b].contains(&Scalar::Int) && (left.is_set() || right.is_set()) {
                    "to compare the size of a set, write `count` before it"
                } else {
                    "both sides must be of one type"
                };
                let message =
                    |left: &str, right: &str| format!("cannot compare {left} with {right}");
                Err(self.clash(left, right, message, help))
            }
        }
    }

    fn same(&mut self, left: Term, right: Term, scalar: Scalar, span: Span) -> Lowered<Expr> {
        let ordered = left.is_array();
        let [left, right] = [left, right].map(|term| {
            let list =
                if ordered { self.as_array(term, scalar) } else { self.as_set(term, scalar) };
            list.map(Box::new)
        });
        Ok(Expr { kind: ExprKind::Same { left: left?, right: right?, ordered }, span })
    }

    pub(super) fn membership(&mut self, member: Term, list: Term, span: Span) -> Lowered<Term> {
        let Some(own) = member.scalar() else {
            return Err(self.mismatch(&member, Wanted::Other("one value")));
        };
        let scalar = match common(own, list.scalar().unwrap_or(own)) {
            Some(_) if list.scalar().is_some() && member.has_pieces() != list.has_pieces() => {
                return Err(self.use_on(&member, &list, false));
            }
            Some(scalar) => scalar,
            None => {
                return Err(self.clash(
                    &member,
                    &list,
                    |member, list| format!("{member} is never in {list}"),
                    "the left of `in` must be of the same type as the members on its right",
                ));
            }
        };
        self.lint_unlike_pieces(&member, &list, false, span);
        let list = match list {
            Term::Empty(_) => self.as_set(list, scalar),
            _ => self.as_members(list),
        };
        let (member, list) = (Box::new(self.as_value(member, scalar)?), Box::new(list?));
        Ok(Term::single(ExprKind::Contains { list, member }, Scalar::Bool, span))
    }

    pub(super) fn meeting(&mut self, left: Term, right: Term, span: Span) -> Lowered<Expr> {
        self.note_meeting(&left, &right, span);
        let [left, right] = [left, right].map(|it| self.as_set(it, Scalar::Cell).map(Box::new));
        Ok(Expr { kind: ExprKind::Meets(left?, right?), span })
    }

    fn use_on(&mut self, left: &Term, right: &Term, negated: bool) -> Reported {
        let message = |_: &str, _: &str| "a piece is not a cell, so these never match".to_owned();
        self.clash(left, right, message, &self.on_instead(left, right, negated))
    }

    pub fn on_instead(&self, left: &Term, right: &Term, negated: bool) -> String {
        let [a, b] = [left, right].map(|term| self.snippet(term.span()).unwrap_or("…"));
        let not = if negated { "not " } else { "" };
        format!("write `{not}{a} on {b}`; `on` tests whether two things share a cell")
    }
}
