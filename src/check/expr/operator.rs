//! Lowers operators. What `+`, `-` and `*` mean depends on the types of their operands.

use crate::check::checker::Checker;
use crate::check::findings::{Lowered, Reported};
use crate::check::mismatch::Wanted;
use crate::check::term::{Single, Term};
use crate::check::{code, node};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Binary, Comparison, Expr, ExprKind, ListKind, Scalar, Unary};
use crate::syntax::tree;

impl<'a> Checker<'a> {
    pub(super) fn unary(
        &mut self,
        operator: tree::Unary,
        operand: &'a tree::Expr,
        span: Span,
    ) -> Lowered<Term> {
        let operand = self.term(operand)?;
        Ok(match operator {
            tree::Unary::Not => {
                let operand = self.as_value(operand, Scalar::Bool)?;
                Term::of(node::unary(Unary::Not, operand, span), Scalar::Bool)
            }
            tree::Unary::Negate if operand.scalar() == Some(Scalar::Direction) => {
                let operand = self.as_value(operand, Scalar::Direction)?;
                Term::of(node::unary(Unary::Reverse, operand, span), Scalar::Direction)
            }
            tree::Unary::Negate => {
                Term::Single(self.as_single(operand, Scalar::Int)?.negated(span))
            }
            tree::Unary::No => {
                let members = Box::new(self.as_members(operand)?);
                Term::single(ExprKind::IsEmpty(members), Scalar::Bool, span)
            }
            tree::Unary::Count => {
                let members = Box::new(self.as_members(operand)?);
                Term::single(ExprKind::Count(members), Scalar::Int, span)
            }
        })
    }

    pub(super) fn binary(
        &mut self,
        operator: tree::Binary,
        left: &'a tree::Expr,
        right: &'a tree::Expr,
        span: Span,
    ) -> Lowered<Term> {
        let (left, right) = (self.term(left), self.term(right));
        self.operate(operator, left?, right?, span)
    }

    /// Kept apart from the recursion, so that its locals take no room on the stack meanwhile.
    #[inline(never)]
    pub fn operate(
        &mut self,
        operator: tree::Binary,
        left: Term,
        right: Term,
        span: Span,
    ) -> Lowered<Term> {
        use tree::Binary as Op;
        match operator {
            Op::And | Op::Or if left.is_set() && right.is_set() => {
                Err(self.logic_on_sets(operator, span))
            }
            Op::And => self.logic(ExprKind::And, left, right, span),
            Op::Or => self.logic(ExprKind::Or, left, right, span),
            Op::Equal => self.compare(Comparison::Equal, left, right, span),
            Op::NotEqual => self.compare(Comparison::NotEqual, left, right, span),
            Op::Less => self.compare(Comparison::Less, left, right, span),
            Op::LessOrEqual => self.compare(Comparison::LessOrEqual, left, right, span),
            Op::Greater => self.compare(Comparison::Greater, left, right, span),
            Op::GreaterOrEqual => self.compare(Comparison::GreaterOrEqual, left, right, span),
            Op::In => self.membership(left, right, span),
            Op::On => Ok(Term::of(self.meeting(left, right, span)?, Scalar::Bool)),
            Op::Union => self.combine_sets(ListKind::Union, left, right, span),
            Op::Through | Op::Until => self.range(left, right, operator == Op::Until, span),
            Op::Add => self.add(left, right, span),
            Op::Subtract => self.subtract(left, right, span),
            Op::Multiply => self.multiply(left, right, span),
            Op::Divide => self.arithmetic(Binary::Divide, left, right, span),
            Op::Remainder => self.arithmetic(Binary::Remainder, left, right, span),
        }
    }

    fn logic(
        &mut self,
        join: fn(Box<Expr>, Box<Expr>) -> ExprKind,
        left: Term,
        right: Term,
        span: Span,
    ) -> Lowered<Term> {
        let [left, right] = [left, right].map(|it| self.as_value(it, Scalar::Bool).map(Box::new));
        Ok(Term::single(join(left?, right?), Scalar::Bool, span))
    }

    fn logic_on_sets(&mut self, operator: tree::Binary, span: Span) -> Reported {
        let (word, spelling) = match operator {
            tree::Binary::And => ("and", "`(c in A where c in B)` for what two sets share"),
            _ => ("or", "`A | B` for what is in either set"),
        };
        self.error(
            Diagnostic::error(code::WRONG_TYPE, format!("`{word}` joins conditions, not sets"))
                .label(span, "both sides are sets")
                .help(format!("write {spelling}, or `any A {word} any B` to test for members")),
        )
    }

    fn add(&mut self, left: Term, right: Term, span: Span) -> Lowered<Term> {
        use Scalar::{Cell, Direction, Glyph, Int, Piece};
        match (left.scalar(), right.scalar()) {
            (Some(Int), Some(Int)) => self.arithmetic(Binary::Add, left, right, span),
            (Some(Glyph), Some(Int)) => self.plain(Binary::Add, left, right, Glyph, span),
            (Some(Direction), Some(Direction)) => {
                self.plain(Binary::Combine, left, right, Direction, span)
            }
            (Some(Cell | Piece(_)), Some(Direction)) => self.shift(left, right, span),
            (Some(Direction), Some(Cell | Piece(_))) => self.shift(right, left, span),
            _ => Err(self.clash(
                &left,
                &right,
                |left, right| format!("cannot add {right} to {left}"),
                "`+` adds numbers, or moves a cell by a direction, \
                 as in `c + 2 * right`; `|` joins sets",
            )),
        }
    }

    /// A set on the left gives a set, and one cell on the left gives a cell or a direction.
    fn subtract(&mut self, left: Term, right: Term, span: Span) -> Lowered<Term> {
        use Scalar::{Cell, Direction, Glyph, Int, Piece};
        match (left.scalar(), right.scalar()) {
            (Some(Cell | Piece(_)), Some(Direction)) => {
                let at = right.span();
                let back = node::unary(Unary::Reverse, self.as_value(right, Direction)?, at);
                self.shift(left, Term::of(back, Direction), span)
            }
            (Some(Piece(a)), Some(Piece(b))) if left.is_set() && (a & b).is_empty() => {
                Err(self.ambiguous_difference(span))
            }
            (Some(Piece(_)), Some(Cell)) if left.is_set() && !right.is_set() => {
                Err(self.ambiguous_difference(span))
            }
            _ if left.is_set() => self.combine_sets(ListKind::Difference, left, right, span),
            (Some(Int), Some(Int)) => self.arithmetic(Binary::Subtract, left, right, span),
            (Some(Glyph), Some(Int)) => self.plain(Binary::Subtract, left, right, Glyph, span),
            (Some(Glyph), Some(Glyph)) => self.plain(Binary::Subtract, left, right, Int, span),
            (Some(Direction), Some(Direction)) => {
                let at = right.span();
                let back = node::unary(Unary::Reverse, self.as_value(right, Direction)?, at);
                self.plain(Binary::Combine, left, Term::of(back, Direction), Direction, span)
            }
            (Some(Cell | Piece(_)), Some(Cell | Piece(_))) => {
                let [left, right] = [left, right].map(|it| self.as_value(it, Cell));
                Ok(Term::of(node::binary(Binary::Between, left?, right?, span), Direction))
            }
            _ => Err(self.clash(
                &left,
                &right,
                |left, right| format!("cannot subtract {right} from {left}"),
                "`-` takes two numbers, two cells, two sets, \
                 or a cell and a direction, as in `c - left`",
            )),
        }
    }

    pub(super) fn ambiguous_difference(&mut self, span: Span) -> Reported {
        let message = format!("{} could be a direction or a smaller set", self.quote(span));
        self.error(
            Diagnostic::error(code::AMBIGUOUS, message)
                .label(span, "the name of a tile or piece stands for a set")
                .help(
                    "for the direction from one to the other, write `a.cell - b.cell`; \
                     for a set, `(x in a where not x on b)`",
                ),
        )
    }

    fn multiply(&mut self, left: Term, right: Term, span: Span) -> Lowered<Term> {
        use Scalar::{Direction, Int};
        match (left.scalar(), right.scalar()) {
            (Some(Int), Some(Int)) => self.arithmetic(Binary::Multiply, left, right, span),
            (Some(Direction), Some(Int)) => self.plain(Binary::Scale, left, right, Direction, span),
            (Some(Int), Some(Direction)) => self.plain(Binary::Scale, right, left, Direction, span),
            _ => Err(self.clash(
                &left,
                &right,
                |left, right| format!("cannot multiply {left} by {right}"),
                "`*` takes two numbers, or a number and a direction, as in `2 * left`",
            )),
        }
    }

    /// Applies an operator to one value from each side, each of the type that it has.
    fn plain(
        &mut self,
        operator: Binary,
        left: Term,
        right: Term,
        result: Scalar,
        span: Span,
    ) -> Lowered<Term> {
        let (left, right) = (self.as_any_value(left), self.as_any_value(right));
        Ok(Term::of(node::binary(operator, left?.0, right?.0, span), result))
    }

    fn shift(&mut self, from: Term, by: Term, span: Span) -> Lowered<Term> {
        let by = self.as_value(by, Scalar::Direction);
        let is_one_cell = match from {
            Term::Single(Single { scalar: Scalar::Piece(kinds), .. }) => {
                !self.declared.any_rigid(kinds)
            }
            _ => !from.is_set(),
        };
        if is_one_cell {
            let from = self.as_value(from, Scalar::Cell)?;
            return Ok(Term::of(node::binary(Binary::Shift, from, by?, span), Scalar::Cell));
        }
        let from = self.as_set(from, Scalar::Cell)?;
        Ok(Term::set(ListKind::Shifted(Box::new(from), Box::new(by?)), Scalar::Cell, span))
    }

    fn range(&mut self, first: Term, end: Term, leaves_out_end: bool, span: Span) -> Lowered<Term> {
        let element = match first.scalar() {
            Some(scalar @ (Scalar::Int | Scalar::Glyph)) => scalar,
            _ => return Err(self.mismatch(&first, Wanted::Other("a number or a character"))),
        };
        let (first, end) = (self.as_value(first, element), self.as_value(end, element));
        let (first, mut last) = (first?, end?);
        if leaves_out_end {
            let at = last.span;
            last = node::binary(Binary::Subtract, last, node::constant(1, at), at);
        }
        Ok(Term::set(ListKind::Range(Box::new(first), Box::new(last)), element, span))
    }
}
