//! Arranges a flat run of operators and operands by precedence.
//!
//! pest's `PrattParser` gives a prefix one precedence, but `no` has two: it binds tightly in
//! `no key and x`, and takes in the whole of `no box | crate on pit`.

use super::Depth;
use super::expression::{as_binding, operand, quantifier};
use crate::diagnostic::Span;
use crate::syntax::grammar::{Node, Rule};
use crate::syntax::tree::{Binary, Binder, Expr, ExprKind, Unary};
use crate::syntax::{Parsed, mistake};

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    Not,
    Comparison,
    Union,
    Range,
    Sum,
    Product,
    Prefix,
}

pub(super) fn arrange(parts: &[Node], depth: Depth) -> Parsed<Expr> {
    Run { parts, depth }.above(None)
}

/// The parts not yet used.
struct Run<'r, 'a> {
    parts: &'r [Node<'a>],
    depth: Depth,
}

impl<'r, 'a> Run<'r, 'a> {
    fn take(&mut self) -> &'r Node<'a> {
        self.parts.split_off_first().expect("an operand follows every operator")
    }

    /// The longest expression whose operators all bind more tightly than `floor`.
    fn above(&mut self, floor: Option<Level>) -> Parsed<Expr> {
        let start = self.parts[0].span();
        let mut left = self.prefixed()?;
        let mut previous: Option<(Level, Span)> = None;
        while let Some((operator, level)) = self.parts.first().and_then(infix)
            && Some(level) > floor
        {
            let node = self.take();
            let at = node.span();
            if let Some((before, first)) = previous
                && before == level
                && matches!(level, Level::Comparison | Level::Range)
            {
                return Err(mistake::chained(first, at, level == Level::Range).into());
            }
            if operator == Binary::On
                && matches!(left.kind, ExprKind::Unary { operator: Unary::Count, .. })
            {
                return Err(mistake::count_on(left.span.to(at)).into());
            }
            previous = Some((level, at));
            let (right, end) = self.with_end(level)?;
            let span = start.to(end);
            let kind = ExprKind::Binary { operator, left: Box::new(left), right: Box::new(right) };
            left = Expr { kind, span };
            if node.text().starts_with("not") {
                left = unary(Unary::Not, left, span);
            }
        }
        Ok(left)
    }

    /// As `above`, with the span of its last part, which includes a closing parenthesis.
    fn with_end(&mut self, floor: Level) -> Parsed<(Expr, Span)> {
        let before = self.parts;
        let value = self.above(Some(floor))?;
        Ok((value, before[before.len() - self.parts.len() - 1].span()))
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let node = self.take();
        if node.rule() != Rule::prefix {
            return operand(node, self.depth);
        }
        let word = node.text();
        if matches!(word, "all" | "any" | "no") && self.next_relation_is_on() {
            return self.quantified_on(node);
        }
        let (value, end) = self.with_end(if word == "not" { Level::Not } else { Level::Prefix })?;
        let span = node.span().to(end);
        Ok(match word {
            "-" => unary(Unary::Negate, value, span),
            "not" => unary(Unary::Not, value, span),
            "all" => return Err(mistake::missing_body(word, span).into()),
            _ if matches!(value.kind, ExprKind::Binary { operator: Binary::In, .. }) => {
                let binder = Binder { bindings: vec![as_binding(value)?] };
                let quantifier = quantifier(word);
                Expr { kind: ExprKind::Quantified { quantifier, binder, body: None }, span }
            }
            "count" => unary(Unary::Count, value, span),
            "no" => unary(Unary::No, value, span),
            _ => unary(Unary::Not, unary(Unary::No, value, span), span),
        })
    }

    fn next_relation_is_on(&self) -> bool {
        let relation = self.parts.iter().find(|part| part.rule() == Rule::relation);
        relation.is_some_and(|relation| relation.text() == "on")
            && self.parts[0].rule() != Rule::prefix
    }

    /// `all box on goal`, after its first word.
    fn quantified_on(&mut self, word: &Node) -> Parsed<Expr> {
        let members = Box::new(self.above(Some(Level::Comparison))?);
        if self.parts.is_empty() || self.take().text() != "on" {
            return Err(mistake::missing_body(word.text(), word.span()).into());
        }
        let (place, end) = self.with_end(Level::Comparison)?;
        let quantifier = quantifier(word.text());
        let kind = ExprKind::QuantifiedOn { quantifier, members, place: Box::new(place) };
        Ok(Expr { kind, span: word.span().to(end) })
    }
}

fn unary(operator: Unary, operand: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::Unary { operator, operand: Box::new(operand) }, span }
}

fn infix(node: &Node) -> Option<(Binary, Level)> {
    let last_word = node.text().rsplit(|blank: char| !blank.is_ascii_graphic()).next()?;
    Some(match last_word {
        "or" => (Binary::Or, Level::Or),
        "and" => (Binary::And, Level::And),
        "==" => (Binary::Equal, Level::Comparison),
        "!=" => (Binary::NotEqual, Level::Comparison),
        "<" => (Binary::Less, Level::Comparison),
        "<=" => (Binary::LessOrEqual, Level::Comparison),
        ">" => (Binary::Greater, Level::Comparison),
        ">=" => (Binary::GreaterOrEqual, Level::Comparison),
        "in" => (Binary::In, Level::Comparison),
        "on" => (Binary::On, Level::Comparison),
        "|" => (Binary::Union, Level::Union),
        "..=" => (Binary::Through, Level::Range),
        ".." => (Binary::Until, Level::Range),
        "+" => (Binary::Add, Level::Sum),
        "-" => (Binary::Subtract, Level::Sum),
        "*" => (Binary::Multiply, Level::Product),
        "/" => (Binary::Divide, Level::Product),
        "%" => (Binary::Remainder, Level::Product),
        _ => return None,
    })
}
