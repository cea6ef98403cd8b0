//! The minimised meters, side by side in one [`Cost`] with the first in the highest place, so that
//! comparing two costs compares the meters in order.

use super::Trouble;
use crate::diagnostic::Diagnostic;
use crate::eval::{Change, code};
use crate::rules::{Id, MeterId, Rules, Value};
use crate::search::{Cost, Parts};

#[derive(Clone, Copy)]
pub struct Objective<'a> {
    rules: &'a Rules,
    lane_bits: u32,
    /// Where the first meter's lane begins.
    first_shift: u32,
    /// The top bit of each lane. It is kept clear, so that a sum never carries into the next lane.
    guards: Cost,
}

impl<'a> Objective<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let lanes = rules.survey.objectives.len() as u32;
        let lane_bits = (Cost::BITS / lanes).min(64);
        let guards = (1..=lanes).map(|lane| 1 << (lane * lane_bits - 1)).sum();
        Self { rules, lane_bits, first_shift: (lanes - 1) * lane_bits, guards }
    }

    pub fn first_meter(self) -> MeterId {
        self.rules.survey.objectives[0]
    }

    /// Whether every move costs exactly 1.
    pub fn is_unit(self) -> bool {
        self.rules.survey.objectives.len() == 1
            && self.rules.survey.counts_moves(self.first_meter())
    }

    /// `None` unless the first meter only counts the moves, and another breaks its ties.
    pub fn parts(self) -> Option<Parts> {
        let survey = &self.rules.survey;
        (survey.objectives.len() > 1 && survey.counts_moves(self.first_meter()))
            .then(|| Parts { one_move: self.of_first(1), overflow: self.guards })
    }

    /// The cost of going from one reading of the meters to a later one. One too large to hold comes
    /// out as a cost that [`Objective::check`] refuses.
    #[inline]
    pub fn between(self, before: &[Value], after: &[Value]) -> Cost {
        self.since(|meter| before[meter.index()], after)
    }

    /// The cost of the turn on a trail, given the meters after it.
    #[inline]
    pub fn of_turn(self, trail: &[Change], after: &[Value]) -> Cost {
        let before = |meter: MeterId| {
            let first = trail.iter().find_map(|change| match *change {
                Change::Meter(changed, value) if changed == meter => Some(value),
                _ => None,
            });
            first.unwrap_or(after[meter.index()])
        };
        self.since(before, after)
    }

    #[inline(always)]
    fn since(self, before: impl Fn(MeterId) -> Value, after: &[Value]) -> Cost {
        let most: u64 = 1 << (self.lane_bits - 1);
        self.rules.survey.objectives.iter().fold(0, |cost, &meter| {
            let spent = after[meter.index()].abs_diff(before(meter));
            cost << self.lane_bits | Cost::from(spent.min(most))
        })
    }

    /// The first meter's part of a cost.
    #[inline]
    pub fn first(self, cost: Cost) -> u64 {
        (cost >> self.first_shift) as u64
    }

    /// The least cost with this much on the first meter.
    #[inline]
    pub fn of_first(self, amount: u64) -> Cost {
        Cost::from(amount.min(u64::MAX >> (65 - self.lane_bits))) << self.first_shift
    }

    #[inline]
    pub fn holds(self, total: Cost) -> bool {
        total & self.guards == 0
    }

    #[inline]
    pub fn check(self, total: Cost) -> Result<(), Trouble> {
        if self.holds(total) { Ok(()) } else { Err(Trouble::Fault(self.overflow().into())) }
    }

    #[cold]
    pub fn overflow(self) -> Diagnostic {
        Diagnostic::error(code::OVERFLOW, "a minimised meter grew too large to hold")
            .label(self.rules.moves[0].span, format!("a total passed {} bits", self.lane_bits - 1))
            .help("use smaller costs, or minimise fewer meters")
    }
}
