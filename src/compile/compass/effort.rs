//! Bounds what is spent on phases and fares, which may be far more than a whole search takes.

/// A unit is an evaluation, or a pass of a loop in one, or so many cells in one phase.
const MOMENTS_PER_UNIT: u64 = if cfg!(test) { 1 } else { 5 };
/// Of units, and also of moments, since those take room.
const MOST: u64 = 1 << 22;

pub struct Effort {
    allowed: u64,
    /// A greater allowance that might do, if this has fallen short.
    pub wanted: Option<u64>,
}

impl Effort {
    pub fn new(allowed: u64) -> Self {
        Self { allowed: allowed.min(MOST), wanted: None }
    }

    pub fn of_moments(moments: u64) -> u64 {
        moments / MOMENTS_PER_UNIT
    }

    pub fn covers_moments(&mut self, moments: u64) -> Option<()> {
        (moments <= MOST).then_some(())?;
        self.covers(Self::of_moments(moments))
    }

    /// `None` if one part of the work may not take so many units.
    pub fn covers(&mut self, units: u64) -> Option<()> {
        if (self.allowed + 1..=MOST).contains(&units) {
            self.wanted = self.wanted.max(Some(units));
        }
        (units <= self.allowed).then_some(())
    }
}
