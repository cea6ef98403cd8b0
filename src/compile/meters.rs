//! Meters in a state. A meter grows without limit, but the rules can tell only so much of it.

use super::bits::Bits;
use super::{Demand, Trouble};
use crate::diagnostic::Span;
use crate::eval::{Halt, Machine, Observer, Run};
use crate::rules::{Id, MeterId, MeterSet, Threshold, Value};
use crate::world::State;

/// A meter is kept exactly below `exact`, and from there on only modulo `period`.
#[derive(Clone, Copy, Debug)]
pub struct Precision {
    pub exact: u64,
    pub period: u64,
    /// The first rule that needed some of it kept.
    pub because: Option<Span>,
    extensions: u32,
}

impl Precision {
    pub const NONE: Self = Self { exact: 0, period: 1, because: None, extensions: 0 };
    /// No meter gets this far, so a meter that is exact below it is always exact.
    pub const ALWAYS: u64 = Value::MAX as u64;

    pub fn values(self) -> u64 {
        self.exact + self.period
    }

    /// The least value that the rules cannot tell from this one.
    #[inline]
    pub fn reduce(self, value: Value) -> u64 {
        match (value as u64).checked_sub(self.exact) {
            Some(excess) if excess >= self.period => self.exact + excess % self.period,
            _ => value as u64,
        }
    }

    fn covers(self, period: u64) -> bool {
        self.period == period || self.period.is_multiple_of(period) || self.exact == Self::ALWAYS
    }

    pub(super) fn add_period(&mut self, period: u64, span: Span) {
        match common_period(self.period, period) {
            Some(common) => self.period = common,
            None => (self.exact, self.period) = (Self::ALWAYS, 1),
        }
        self.because = self.because.or(Some(span));
    }

    /// The first few extensions are tight, since a bound is most often one fixed number.
    pub(super) fn extend(&mut self, below: u64, span: Span) {
        self.extensions += 1;
        let least = if self.extensions > 4 { self.exact.saturating_mul(2) } else { self.exact + 1 };
        self.exact = below.max(least).min(Self::ALWAYS);
        self.because = self.because.or(Some(span));
    }
}

/// The least common multiple of two periods, if a value can get so far.
pub fn common_period(a: u64, b: u64) -> Option<u64> {
    (a / common_factor(a, b)).checked_mul(b).filter(|&common| common < Precision::ALWAYS)
}

/// The greatest.
pub fn common_factor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_factor(b, a % b) }
}

#[derive(Clone, Debug)]
pub struct StoredMeter {
    pub meter: MeterId,
    pub precision: Precision,
    pub bits: Bits,
}

/// The part of an observer that notices when the rules read more of a meter than is kept.
pub struct Guard<'a> {
    precisions: &'a [Precision],
    /// Whether the first minimised meter holds its true value, so that deadlines need none kept.
    deadlines_free: bool,
    pub demand: Option<Demand>,
}

impl<'a> Guard<'a> {
    pub fn new(precisions: &'a [Precision], deadlines_free: bool) -> Self {
        Self { precisions, deadlines_free, demand: None }
    }

    #[inline]
    pub fn period(&mut self, meters: MeterSet, period: u64, span: Span) -> Run<()> {
        match meters.iter().find(|meter| !self.precisions[meter.index()].covers(period)) {
            Some(meter) => self.refuse(Demand::Period { meter, period, span }),
            None => Ok(()),
        }
    }

    /// A test that is not settled for good is safe only while its meters are exact.
    #[inline]
    pub fn threshold(&mut self, test: &Threshold, ahead: u64, state: &State) -> Run<()> {
        if ahead == 0 || test.deadline && self.deadlines_free {
            return Ok(());
        }
        let value = |meter: MeterId| state.meters[meter.index()] as u64;
        match test.meters.iter().find(|&meter| value(meter) >= self.precisions[meter.index()].exact)
        {
            Some(meter) => {
                let below = value(meter).saturating_add(ahead);
                self.refuse(Demand::Exactness { meter, below, span: test.rising.span })
            }
            None => Ok(()),
        }
    }

    #[cold]
    pub fn refuse<T>(&mut self, demand: Demand) -> Run<T> {
        self.demand = Some(demand);
        Err(Halt::Abandon)
    }
}

/// An observer with a [`Guard`].
pub trait Guarded<'a>: Observer {
    fn guard(&mut self) -> &mut Guard<'a>;
}

/// What stopped a machine whose observer abandons a run only to make a demand.
#[cold]
pub fn trouble<'a>(machine: &mut Machine<'_, impl Guarded<'a>>) -> Trouble {
    match machine.observer.guard().demand.take() {
        Some(demand) => Trouble::Cramped(demand),
        None => Trouble::Fault(machine.take_fault()),
    }
}
