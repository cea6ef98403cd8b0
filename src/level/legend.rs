//! What the glyphs of a map stand for, arranged for looking up millions of them.

use super::scanner::{characters, is_space, words};
use crate::diagnostic::Span;
use crate::rules::{Glyph, KindId, LegendEntry, Rules, TileId};

/// Set in [`Legend::byte_tiles`] for a byte that is anything but a tile's ASCII glyph.
pub const UNUSUAL: u8 = 0x80;

/// The most glyph ranges that a help lists.
const MAX_LISTED: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Meaning {
    pub glyph: Glyph,
    pub tile: TileId,
    pub piece: Option<KindId>,
}

#[derive(Debug)]
pub struct Legend {
    entries: Vec<LegendEntry>,
    small: [Option<Meaning>; 128],
    /// For each byte, its tile's number or [`UNUSUAL`].
    pub byte_tiles: [u8; 256],
    pub numeric: bool,
    fenced: bool,
    /// Where a missing glyph would be declared.
    pub span: Span,
}

impl Legend {
    pub fn new(rules: &Rules) -> Self {
        let entries = rules.legend.clone();
        let small = std::array::from_fn(|glyph| search(&entries, glyph as Glyph));
        let byte_tiles = std::array::from_fn(|byte| match small.get(byte) {
            Some(Some(Meaning { tile, piece: None, .. })) => tile.0,
            _ => UNUSUAL,
        });
        Self {
            entries,
            small,
            byte_tiles,
            numeric: rules.numeric_map,
            fenced: rules.topology.fenced,
            span: rules.tiles[0].span,
        }
    }

    #[inline]
    pub fn meaning(&self, glyph: Glyph) -> Option<Meaning> {
        match self.small.get(glyph as usize) {
            Some(&meaning) => meaning,
            None => search(&self.entries, glyph),
        }
    }

    /// The meaning of one cell as it is written in a map.
    #[inline]
    pub fn read(&self, cell: &str) -> Option<Meaning> {
        self.meaning(if self.numeric { cell.parse().ok()? } else { cell.chars().next()? as Glyph })
    }

    /// What a space stands for, if it is a glyph.
    pub fn space(&self) -> Option<Meaning> {
        self.small[usize::from(b' ')].filter(|_| !self.numeric)
    }

    /// Whether a line holds nothing but glyphs and white space.
    pub fn covers(&self, line: &str) -> bool {
        if self.numeric {
            words(line).all(|cell| self.read(cell).is_some())
        } else {
            characters(line).all(|cell| cell.starts_with(is_space) || self.read(cell).is_some())
                || self.is_line_of_fences(line)
        }
    }

    /// Whether it is like `+-+ +`, on a board whose corners need no glyph.
    pub fn is_line_of_fences(&self, line: &str) -> bool {
        let line = line.trim_matches(is_space);
        let fits =
            |(index, cell)| if index % 2 == 0 { cell == "+" } else { self.read(cell).is_some() };
        self.fenced
            && line.len() > 1
            && line.ends_with('+')
            && characters(line).enumerate().all(fits)
    }

    /// A glyph as it is written in a declaration.
    pub fn literal(&self, glyph: Glyph) -> String {
        match char::from_u32(glyph as u32).filter(|_| !self.numeric) {
            Some(escaped @ ('\'' | '\\')) => format!("'\\{escaped}'"),
            Some(character) => format!("'{character}'"),
            None => glyph.to_string(),
        }
    }

    /// The declared glyphs, for a help. Empty if there are none.
    pub fn listing(&self) -> String {
        let show = |entry: &LegendEntry| match (*entry.glyphs.start(), *entry.glyphs.end()) {
            (first, last) if first == last => self.literal(first),
            (first, last) => format!("{}..={}", self.literal(first), self.literal(last)),
        };
        let mut shown: Vec<_> = self.entries.iter().take(MAX_LISTED).map(show).collect();
        if self.entries.len() > MAX_LISTED {
            shown.push("…".to_owned());
        }
        shown.join(", ")
    }
}

fn search(entries: &[LegendEntry], glyph: Glyph) -> Option<Meaning> {
    let entry = entries.iter().find(|entry| entry.glyphs.contains(&glyph))?;
    Some(Meaning { glyph, tile: entry.tile, piece: entry.piece })
}
