//! Integer arithmetic, and the proof that a rule needs only a finite part of each meter.
//!
//! A meter grows for ever, so no state can hold it whole. A value built from one must end under
//! `%`, where only its remainder matters, or in a comparison, a `min` or a `max` that stops
//! changing past its bound.

use crate::check::checker::Checker;
use crate::check::findings::{Lowered, Reported};
use crate::check::place::Reading;
use crate::check::term::{Growth, Single, Term, Trend};
use crate::check::{code, node};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Binary, Comparison, Expr, ExprKind, INFINITE, Id, MeterId, MeterSet};
use crate::rules::{Periodic, Scalar, Threshold, Unary};

/// Each division stretches the period, so more than this could never be searched.
const MAX_DIVISORS: usize = 32;

impl Trend {
    fn reversed(self) -> Self {
        match self {
            Self::Rising => Self::Falling,
            Self::Falling => Self::Rising,
            Self::Mixed => Self::Mixed,
        }
    }
}

impl Single {
    pub fn negated(mut self, span: Span) -> Self {
        self.growth = reversed(self.growth);
        Self { expr: node::unary(Unary::Negate, self.expr, span), ..self }
    }
}

fn reversed(growth: Option<Box<Growth>>) -> Option<Box<Growth>> {
    growth.map(|growth| Box::new(Growth { trend: growth.trend.reversed(), ..*growth }))
}

fn sum(left: Option<Box<Growth>>, right: Option<Box<Growth>>) -> Option<Box<Growth>> {
    let (mut left, right) = match (left, right) {
        (Some(left), Some(right)) => (left, right),
        (left, right) => return left.or(right),
    };
    left.meters |= right.meters;
    left.divisors.extend(right.divisors);
    if left.trend != right.trend {
        left.trend = Trend::Mixed;
    }
    Some(left)
}

/// The comparison with its sides exchanged.
fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        Comparison::Equal | Comparison::NotEqual => comparison,
    }
}

impl Checker<'_> {
    pub(super) fn meter(&mut self, meter: MeterId, span: Span) -> Lowered<Term> {
        self.may_read(Reading::Meter, span)?;
        let growth = self.context.place.bounds_meters().then(|| {
            let meters = MeterSet::of(meter);
            Box::new(Growth { meters, trend: Trend::Rising, divisors: Vec::new(), origin: span })
        });
        let expr = Expr { kind: ExprKind::Meter(meter), span };
        Ok(Term::Single(Single { expr, scalar: Scalar::Int, growth }))
    }

    /// The value, unless it grows with a meter.
    pub fn bounded(&mut self, single: Single) -> Lowered<Expr> {
        match single.growth {
            None => Ok(single.expr),
            Some(growth) => {
                Err(self.unbounded(&growth, single.expr.span, "its whole value is needed here"))
            }
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Binary,
        left: Term,
        right: Term,
        span: Span,
    ) -> Lowered<Term> {
        let (left, right) = (self.as_single(left, Scalar::Int), self.as_single(right, Scalar::Int));
        let (left, right) = (left?, right?);
        let growth = match (operator, left.growth, right.growth) {
            (_, None, None) => None,
            (Binary::Add, a, b) => sum(a, b),
            (Binary::Subtract, a, b) => sum(a, reversed(b)),
            (Binary::Multiply, Some(growth), None) => Some(self.scaled(growth, &right.expr)),
            (Binary::Multiply, None, Some(growth)) => Some(self.scaled(growth, &left.expr)),
            (Binary::Divide, Some(growth), None) => {
                return self.quotient(left.expr, growth, right.expr, span);
            }
            (_, Some(growth), None) => {
                let Growth { divisors, meters, .. } = *growth;
                let periodic = Periodic {
                    value: left.expr,
                    modulus: right.expr,
                    divisors,
                    meters,
                    slope: None,
                };
                return Ok(Term::single(ExprKind::Periodic(Box::new(periodic)), Scalar::Int, span));
            }
            (_, _, Some(growth)) => {
                let why = "a factor or divisor must not grow";
                return Err(self.unbounded(&growth, right.expr.span, why));
            }
        };
        self.growing(node::binary(operator, left.expr, right.expr, span), growth)
    }

    fn growing(&mut self, expr: Expr, growth: Option<Box<Growth>>) -> Lowered<Term> {
        if let Some(growth) = growth.as_ref().filter(|it| it.divisors.len() > MAX_DIVISORS) {
            return Err(self.unbounded(growth, expr.span, "it is divided too many times"));
        }
        Ok(Term::Single(Single { expr, scalar: Scalar::Int, growth }))
    }

    fn scaled(&self, mut growth: Box<Growth>, factor: &Expr) -> Box<Growth> {
        growth.trend = match self.bounds(factor).filter(|_| self.is_fixed(factor)) {
            Some((least, _)) if least > 0 => growth.trend,
            Some((_, most)) if most < 0 => growth.trend.reversed(),
            _ => Trend::Mixed,
        };
        growth
    }

    /// Whether the expression is a number or a param.
    fn is_fixed(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Variable(variable) => self.declared.variables[variable.index()].is_param,
            _ => node::value_of(expr).is_some(),
        }
    }

    /// The divisor is needed again for the period, so one that could change is kept in a local.
    fn quotient(
        &mut self,
        dividend: Expr,
        growth: Box<Growth>,
        divisor: Expr,
        span: Span,
    ) -> Lowered<Term> {
        let mut growth = self.scaled(growth, &divisor);
        if let ExprKind::Const(_) | ExprKind::Variable(_) = divisor.kind
            && self.is_fixed(&divisor)
        {
            growth.divisors.push(divisor.clone());
            return self
                .growing(node::binary(Binary::Divide, dividend, divisor, span), Some(growth));
        }
        let local = self.new_local();
        let kept = node::local(local, divisor.span);
        growth.divisors.push(kept.clone());
        let body = node::binary(Binary::Divide, dividend, kept, span);
        self.growing(node::bind(local, divisor, body), Some(growth))
    }

    /// `min` or `max`. It is a plain number if one side holds back the other's growth.
    pub(super) fn extreme(
        &mut self,
        operator: Binary,
        left: Term,
        right: Term,
        span: Span,
    ) -> Lowered<Expr> {
        let (left, right) = (self.as_single(left, Scalar::Int), self.as_single(right, Scalar::Int));
        let (mut left, mut right) = (left?, right?);
        if left.growth.is_none() && right.growth.is_some() {
            (left, right) = (right, left);
        }
        let growth = left.growth.as_ref().filter(|_| right.growth.is_none());
        match (operator, growth.map(|growth| (growth.trend, growth.meters))) {
            (Binary::Min, Some((Trend::Rising, meters))) => {
                Ok(self.capped(left.expr, right.expr, meters, span))
            }
            (Binary::Max, Some((Trend::Falling, meters))) => {
                let negated = |expr: Expr| {
                    let span = expr.span;
                    node::unary(Unary::Negate, expr, span)
                };
                Ok(negated(self.capped(negated(left.expr), negated(right.expr), meters, span)))
            }
            _ => {
                let (left, right) = (self.bounded(left), self.bounded(right));
                Ok(node::binary(operator, left?, right?, span))
            }
        }
    }

    /// `if rising < cap then rising else cap`. Meters are kept exact while a threshold is
    /// unsettled, so the first branch sees the true value.
    fn capped(&mut self, rising: Expr, cap: Expr, meters: MeterSet, span: Span) -> Expr {
        let (rising_local, cap_local) = (self.new_local(), self.new_local());
        let (value, limit) = (node::local(rising_local, rising.span), node::local(cap_local, span));
        // An infinite bound counts as settled, but under an infinite cap the whole value is needed.
        let threshold = Threshold {
            comparison: Comparison::Less,
            rising: value.clone(),
            bound: finite(limit.clone()),
            meters,
            deadline: false,
        };
        let is_below = Expr { kind: ExprKind::Threshold(Box::new(threshold)), span };
        let least = node::either(is_below, value, limit, span);
        node::bind(rising_local, rising, node::bind(cap_local, cap, least))
    }

    /// A comparison of which at least one side grows.
    pub(super) fn threshold(
        &mut self,
        comparison: Comparison,
        left: Single,
        right: Single,
        span: Span,
    ) -> Lowered<Term> {
        let Some(growth) = &left.growth else {
            return self.threshold(mirrored(comparison), right, left, span);
        };
        if right.growth.is_some() {
            return Err(self.unbounded(growth, span, "both sides of this comparison grow"));
        }
        match growth.trend {
            Trend::Rising => {
                let (meters, rising, bound) = (growth.meters, left.expr, right.expr);
                let threshold = Threshold { comparison, rising, bound, meters, deadline: false };
                Ok(Term::single(ExprKind::Threshold(Box::new(threshold)), Scalar::Bool, span))
            }
            Trend::Falling => {
                let (left_at, right_at) = (left.expr.span, right.expr.span);
                // An infinite distance has no opposite, and the greatest finite one compares alike.
                let right = Single { expr: finite(right.expr), ..right };
                let (left, right) = (left.negated(left_at), right.negated(right_at));
                self.threshold(mirrored(comparison), left, right, span)
            }
            Trend::Mixed => {
                let why = "this may rise or fall, so it might never pass the bound for good";
                Err(self.unbounded(growth, left.expr.span, why))
            }
        }
    }

    fn unbounded(&mut self, growth: &Growth, span: Span, why: &str) -> Reported {
        let meter = self.sources.text(growth.origin);
        let message = format!("`{meter}` grows without limit, so the search could never finish");
        let mut error =
            Diagnostic::error(code::UNBOUNDED_METER, message).label(span, why).help(format!(
                "use it under `%`, as in `{meter} % 4`, or against a bound, as in \
                 `{meter} >= 10` or `min({meter}, 10)`; for anything else, count in a `var` with a range"
            ));
        if growth.origin != span {
            error = error.label(growth.origin, "the meter is read here");
        }
        self.error(error)
    }
}

/// The same number, with the greatest finite one in place of infinity.
fn finite(number: Expr) -> Expr {
    let span = number.span;
    node::binary(Binary::Min, number, node::constant(INFINITE - 1, span), span)
}
