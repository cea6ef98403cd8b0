//! Arithmetic on numbers of which only the least and greatest possible values are known.

use super::{Binary, Comparison};
use crate::rules::{INFINITE, Value};

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: Value,
    pub high: Value,
}

impl Interval {
    pub const ANY: Self = Self { low: Value::MIN, high: Value::MAX };

    pub fn just(value: Value) -> Self {
        Self { low: value, high: value }
    }

    pub fn of_verdict(must: bool, may: bool) -> Self {
        Self { low: must.into(), high: may.into() }
    }

    pub fn may_hold(self) -> bool {
        self != Self::just(0)
    }

    pub fn must_hold(self) -> bool {
        self.low > 0 || self.high < 0
    }

    pub fn abs(self) -> Self {
        let negated = self.negated();
        Self { low: self.low.max(negated.low).max(0), high: self.high.max(negated.high) }
    }

    pub fn negated(self) -> Self {
        Self { low: self.high.saturating_neg(), high: self.low.saturating_neg() }
    }

    pub fn either(self, then: Self, otherwise: Self) -> Self {
        match (self.must_hold(), self.may_hold()) {
            (true, _) => then,
            (_, false) => otherwise,
            _ => then.hull(otherwise),
        }
    }

    /// The least that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Holds every result that is no fault.
    pub fn combine(self, operator: Binary, other: Self) -> Self {
        let ends = |end: fn(Value, Value) -> Value| Self {
            low: end(self.low, other.low),
            high: end(self.high, other.high),
        };
        match operator {
            Binary::Add if self.high == INFINITE || other.high == INFINITE => {
                Self { high: INFINITE, ..ends(Value::saturating_add) }
            }
            Binary::Add => ends(Value::saturating_add),
            Binary::Subtract => self.combine(Binary::Add, other.negated()),
            Binary::Multiply => {
                let [a, b, c, d] = [
                    [self.low, other.low],
                    [self.low, other.high],
                    [self.high, other.low],
                    [self.high, other.high],
                ]
                .map(|[a, b]| a.saturating_mul(b));
                Self { low: a.min(b).min(c).min(d), high: a.max(b).max(c).max(d) }
            }
            Binary::Min => ends(Value::min),
            Binary::Max => ends(Value::max),
            Binary::Compare(comparison) | Binary::CompareAlong { comparison, .. } => {
                self.compare(comparison, other)
            }
            _ => Self::ANY,
        }
    }

    fn compare(self, comparison: Comparison, other: Self) -> Self {
        let are_same = self == other && self.low == self.high;
        let overlap = self.low <= other.high && other.low <= self.high;
        match comparison {
            Comparison::Equal => Self::of_verdict(are_same, overlap),
            Comparison::NotEqual => Self::of_verdict(!overlap, !are_same),
            Comparison::Less => Self::of_verdict(self.high < other.low, self.low < other.high),
            Comparison::LessOrEqual => {
                Self::of_verdict(self.high <= other.low, self.low <= other.high)
            }
            Comparison::Greater | Comparison::GreaterOrEqual => {
                other.compare(comparison.mirrored(), self)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::operator;
    use crate::world::Board;

    #[test]
    fn an_interval_holds_whatever_the_evaluator_makes_of_numbers_within_its_operands() {
        use Comparison::*;
        const NUMBERS: [Value; 10] =
            [Value::MIN, -1 << 40, -3, -1, 0, 1, 2, 1 << 40, INFINITE - 1, INFINITE];
        let comparisons = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
        let operators = [Binary::Add, Binary::Subtract, Binary::Multiply, Binary::Min, Binary::Max];
        let (mut rng, board) = (fastrand::Rng::with_seed(0), Board::default());
        let mut number = || {
            let mut three = [(); 3].map(|()| NUMBERS[rng.usize(..NUMBERS.len())]);
            three.sort_unstable();
            (three[1], Interval { low: three[0], high: three[2] })
        };
        let holds = |it: Interval, value: Option<Value>| {
            value.is_none_or(|value| (it.low..=it.high).contains(&value))
        };
        for _ in 0..20_000 {
            let [(a, around_a), (b, around_b)] = [number(), number()];
            assert!(holds(around_a.abs(), a.checked_abs()), "{a} in {around_a:?}");
            for it in operators.into_iter().chain(comparisons.map(Binary::Compare)) {
                let (result, interval) =
                    (operator::binary(&board, it, a, b), around_a.combine(it, around_b));
                assert!(
                    holds(interval, result),
                    "{it:?} of {a} in {around_a:?} and {b} in {around_b:?}"
                );
            }
        }
    }
}
