//! The colours of a picture. A declared `color` always wins.

use std::fmt::{self, Display};

use crate::draw::Role;
use crate::rules::{Color, Id, Rules, TileId};
use crate::world::Piece;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Paint(u32);

pub const PAPER: Paint = Paint(0xffffff);
pub const INK: Paint = Paint(0x1f2937);
pub const FAINT: Paint = Paint(0x64748b);
pub const GROUND: Paint = Paint(0xedf0f4);

impl Paint {
    pub fn of_tile(rules: &Rules, tile: TileId, role: Role) -> Self {
        const TINTS: [u32; 5] = [0xddd6fe, 0xfde68a, 0xbae6fd, 0xfed7aa, 0xfbcfe8];
        rules[tile].color.map(Self::from).unwrap_or(match role {
            Role::Ground => GROUND,
            Role::Wall => Self(0x3f4b5e),
            Role::Gate => Self(0xb39b86),
            Role::Goal => Self(0xa7e8bd),
            Role::Hazard => Self(0xfcb4b4),
            Role::Arrow => Self(0xd3e3f8),
            Role::Other => Self(TINTS[tile.index() % TINTS.len()]),
        })
    }

    /// Rigid pieces of one kind differ, so that neighbours can be told apart.
    pub fn of_piece(rules: &Rules, piece: &Piece) -> Self {
        const HUES: [u32; 7] =
            [0x2563eb, 0xc2660a, 0x7c3aed, 0x0d8577, 0xbe3b8c, 0x5c8a12, 0x1683ad];
        let kind = &rules[piece.kind];
        let shade = if kind.rigid { piece.glyph.abs_diff(kind.glyph) as usize } else { 0 };
        kind.color.map_or(Self(HUES[(piece.kind.index() + shade) % HUES.len()]), Self::from)
    }

    /// The colour of text that stands on this one.
    pub fn ink(self) -> Self {
        let [_, red, green, blue] = self.0.to_be_bytes().map(u32::from);
        let brightness = (299 * red + 587 * green + 114 * blue) / 1000;
        if brightness > 140 { INK } else { PAPER }
    }

    /// This colour, unless a line in it would be too pale to see.
    pub fn for_lines(self) -> Self {
        if self.ink() == PAPER { self } else { Self(self.0 >> 1 & 0x7f7f7f) }
    }
}

impl From<Color> for Paint {
    fn from(Color(red, green, blue): Color) -> Self {
        Self(u32::from_be_bytes([0, red, green, blue]))
    }
}

impl Display for Paint {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}
