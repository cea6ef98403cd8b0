//! What a run of the probe, and so a leaf of the chart, can depend on.

use crate::compile::Pose;
use crate::compile::bits::Bits;
use crate::rules::Point;

/// A number among the layout's groups, which are still whole classes while they are probed.
pub type ClassId = usize;

/// Something about the state in which the turn began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Field {
        bits: Bits,
        value: u64,
    },
    /// Whether a solid piece covers a cell.
    Solid {
        cell: Point,
        covered: bool,
    },
    /// A piece of a class has a pose, or else none has its first cell at the pose's point.
    Piece {
        class: ClassId,
        pose: Pose,
        present: bool,
    },
}

impl Fact {
    pub fn field(self) -> Option<(Bits, u64)> {
        if let Self::Field { bits, value } = self { Some((bits, value)) } else { None }
    }

    /// Of some fields of a state's first word, the bits that the facts test and the values that they want.
    pub fn tested(facts: impl Iterator<Item = Self>, fields: u64) -> (u64, u64) {
        let own =
            facts.filter_map(Self::field).filter(|it| it.0.word == 0 && it.0.mask & fields != 0);
        own.fold((0, 0), |(mask, all), (bits, value)| (mask | bits.mask, all | value << bits.shift))
    }
}
