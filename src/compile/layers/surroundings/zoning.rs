//! Ways to part a board into a few zones, by coordinates alone.

use crate::rules::{Axis, Point, Slope, Value};

/// With more stripes than this, each holds too few cells.
const MAX_STRIPES: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Zoning {
    /// Before a floor, a row or a column, and from it on.
    Halves { axis: Axis, line: u32 },
    /// By the remainder of a weighted sum of the coordinates.
    Stripes { weights: Slope, period: u8 },
}

impl Zoning {
    /// On a hex board, a step has one offset in the even rows and another in the odd.
    pub const ALTERNATE_ROWS: Self = Self::Stripes { weights: [0, 1, 0], period: 2 };

    pub fn stripes(weights: Slope, period: Value) -> Option<Self> {
        let period = u8::try_from(period.unsigned_abs()).ok()?;
        (1..=MAX_STRIPES).contains(&period).then_some(Self::Stripes { weights, period })
    }

    #[inline]
    pub fn zone_of(self, cell: Point) -> u8 {
        match self {
            Self::Halves { axis, line } => (cell.along(axis) >= line.into()).into(),
            Self::Stripes { weights, period } => {
                let terms = [cell.floor(), cell.row(), cell.col()].into_iter().zip(weights);
                let sum: Value = terms.map(|(value, weight)| value * Value::from(weight)).sum();
                (sum as i32).rem_euclid(period.into()) as u8
            }
        }
    }
}
