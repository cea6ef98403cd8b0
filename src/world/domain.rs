//! The values that a variable may take on one level, numbered from 0.

use super::Board;
use crate::rules::{Point, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Both ends included; empty if they are the wrong way round.
    Range(Value, Value),
    Cells(Board),
    /// In ascending order, with no repeats.
    Listed(Vec<Value>),
}

impl Domain {
    pub const ANY: Self = Self::Range(Value::MIN, Value::MAX);

    pub fn listed(mut values: Vec<Value>) -> Self {
        values.sort_unstable();
        values.dedup();
        Self::Listed(values)
    }

    /// Saturates for the range of all integers.
    pub fn len(&self) -> u64 {
        match self {
            Self::Range(low, high) if low > high => 0,
            Self::Range(low, high) => high.abs_diff(*low).saturating_add(1),
            Self::Cells(board) => board.cell_count() as u64,
            Self::Listed(values) => values.len() as u64,
        }
    }

    #[inline]
    pub fn index_of(&self, value: Value) -> Option<u64> {
        match self {
            Self::Range(low, high) => (*low..=*high).contains(&value).then(|| value.abs_diff(*low)),
            Self::Cells(board) => board.cell_site(Point(value)).map(|site| site as u64),
            Self::Listed(values) => values.binary_search(&value).ok().map(|index| index as u64),
        }
    }

    #[inline]
    pub fn value(&self, index: u64) -> Value {
        match self {
            Self::Range(low, _) => low.wrapping_add_unsigned(index),
            Self::Cells(board) => board.point(index as usize).0,
            Self::Listed(values) => values[index as usize],
        }
    }

    #[inline]
    pub fn contains(&self, value: Value) -> bool {
        self.index_of(value).is_some()
    }
}
