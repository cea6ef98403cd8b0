//! Warns of conditions that are always true or always false.

use crate::check::checker::Checker;
use crate::check::code;
use crate::check::declared::has_glyph;
use crate::check::node;
use crate::check::place::Place;
use crate::check::term::{Single, Term};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Binary, Comparison, Expr, ExprKind, Rules, Scalar, Unary, Value};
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
        if let Comparison::Equal | Comparison::NotEqual = comparison
            && let Some(why) =
                self.never_equal(left, right).or_else(|| self.never_equal(right, left))
        {
            return self.constant_condition(comparison == Comparison::NotEqual, span, why);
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

    /// `you == monster` and `you in monster` were surely meant as `you on monster`.
    pub fn lint_unlike_pieces(&mut self, left: &Term, right: &Term, negated: bool, span: Span) {
        if let (Some(Scalar::Piece(a)), Some(Scalar::Piece(b))) = (left.scalar(), right.scalar())
            && (a & b).is_empty()
            && self.is_judged()
        {
            let help = self.on_instead(left, right, negated);
            self.findings.warn(
                Diagnostic::warning(
                    code::CONSTANT_CONDITION,
                    "pieces of different kinds are never the same",
                )
                .label(span, "this compares the pieces themselves, not their cells")
                .help(help),
            );
        }
    }

    /// Notes `A on B` between pieces, for [`Self::lint_meetings`].
    pub fn note_meeting(&mut self, left: &Term, right: &Term, span: Span) {
        if let (Some(Scalar::Piece(a)), Some(Scalar::Piece(b))) = (left.scalar(), right.scalar())
            && (a & b).is_empty()
            && self.is_judged()
        {
            self.usage.meetings.push((a | b, span));
        }
    }

    /// Pieces that block each other share a cell only if a rule puts them there, or across time.
    pub(super) fn lint_meetings(&mut self, rules: &Rules) {
        for (kinds, span) in std::mem::take(&mut self.usage.meetings) {
            let is_put = !(kinds & (self.usage.placed | self.usage.added)).is_empty()
                || rules.step_on_leaving().is_some();
            if !is_put && !self.usage.looks_back && kinds.iter().all(|kind| !rules[kind].passable) {
                self.findings.warn(
                    Diagnostic::warning(
                        code::CONSTANT_CONDITION,
                        "these pieces can never share a cell",
                    )
                    .label(span, "pieces block each other")
                    .help(
                        "make one of them `passable`, or declare it as a `tile` if it never moves",
                    ),
                );
            }
        }
    }

    /// Why `side` can never be the glyph or named value that `literal` spells out.
    fn never_equal(&self, side: &Single, literal: &Single) -> Option<String> {
        let wanted = literal.expr.constant()?;
        let written = self.sources.text(literal.expr.span);
        let (things, noun) = match side.expr.kind {
            ExprKind::Variable(id) if side.scalar == Scalar::Symbol => {
                let is_named = self.declared.symbols[wanted as usize] == written;
                let is_absent = !self.variables.listed_values(id)?.contains(&wanted);
                let variable = self.quote(side.expr.span);
                return (is_named && is_absent)
                    .then(|| format!("the type of {variable} does not list `{written}`"));
            }
            _ if !self.is_literal(&literal.expr) => return None,
            ExprKind::Unary(Unary::CellGlyph, _) => (&self.declared.tiles, "tile"),
            ExprKind::Unary(Unary::PieceGlyph(_), _) => (&self.declared.kinds, "piece"),
            _ => return None,
        };
        let is_drawn = things.iter().any(|thing| has_glyph(thing, wanted));
        (!is_drawn).then(|| format!("no {noun} has the glyph {written}"))
    }

    /// The values that one side can take. A constant behind a name does not count: it is a
    /// setting, and comparing it is how the rules follow it.
    fn written_range(&self, expr: &Expr) -> Option<(Value, Value)> {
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
            _ if self.is_literal(expr) => self.bounds(expr),
            _ => None,
        }
    }

    fn is_literal(&self, expr: &Expr) -> bool {
        let text = self.sources.text(expr.span);
        text.starts_with('\'') || !text.contains(char::is_alphabetic)
    }

    /// A definition is judged by itself, since one use of it says nothing of the others. A `level`
    /// or `input` is not judged at all, since it may `require` what ought to be certain.
    fn is_judged(&self) -> bool {
        !self.context.copying && !matches!(self.context.place, Place::Level | Place::Input)
    }

    fn constant_condition(&mut self, truth: bool, span: Span, why: String) {
        if self.is_judged() {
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
