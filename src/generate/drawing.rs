//! Draws a sketch with the puzzle's own glyphs: the inverse of reading a map.

use super::sketch::Sketch;
use crate::rules::{Glyph, KindSet, LegendEntry, NO_GLYPH, Point, Rules, TileId};
use crate::world::Piece;

/// The rows of each floor, fences and corners included.
pub struct Drawing {
    floors: Vec<Vec<Vec<Glyph>>>,
    numeric: bool,
}

/// How the characters of a map are laid out in an input.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub one_line: bool,
    pub spaced: bool,
}

impl Drawing {
    /// Leaves out the pieces of the `added` kinds. `None` if anything else has no glyph.
    pub fn of(rules: &Rules, sketch: &Sketch, added: KindSet) -> Option<Self> {
        let board = sketch.board();
        let mut glyphs = sketch.terrain.glyphs().to_vec();
        for piece in sketch.pieces.iter().filter(|piece| !added.contains(piece.kind)) {
            for cell in piece.cells(&board) {
                let site = board.cell_site(cell)?;
                glyphs[site] = glyph_over(rules, piece, sketch.look(cell).tile)?;
            }
        }
        let at =
            |point| board.site(point).map(|site| glyphs[site]).filter(|&glyph| glyph != NO_GLYPH);
        let corner = if rules.numeric_map { rules.tiles[0].glyph } else { '+' as Glyph };
        let place = |floor: usize, line: usize, index: usize| {
            let cell = |row: usize, col: usize| Point::new(floor as i64, row as i64, col as i64);
            match (line % 2, index % 2) {
                _ if !board.topology.fenced => at(cell(line, index)),
                (0, 0) => Some(corner),
                (0, _) => at(board.fence(cell(line / 2, index / 2), Point::UP)?),
                (_, 0) => at(board.fence(cell(line / 2, index / 2), Point::LEFT)?),
                _ => at(cell(line / 2, index / 2)),
            }
        };
        let drawn = |cells: usize| if board.topology.fenced { 2 * cells + 1 } else { cells };
        let row =
            |floor, line| (0..drawn(board.cols)).map(|index| place(floor, line, index)).collect();
        let floor = |floor| (0..drawn(board.rows)).map(|line| row(floor, line)).collect();
        Some(Self {
            floors: (0..board.floors).map(floor).collect::<Option<_>>()?,
            numeric: rules.numeric_map,
        })
    }

    /// Every line ends with a newline, and a blank line parts the floors.
    pub fn text(&self, layout: Layout) -> String {
        let gap = if self.numeric || layout.spaced { " " } else { "" };
        let cell = |&glyph: &Glyph| match char::from_u32(glyph as u32) {
            Some(character) if !self.numeric => character.to_string(),
            _ => glyph.to_string(),
        };
        let row = |row: &Vec<Glyph>| row.iter().map(cell).collect::<Vec<_>>().join(gap);
        let (between_rows, between_floors) =
            if layout.one_line { (gap, gap) } else { ("\n", "\n\n") };
        let floors = self
            .floors
            .iter()
            .map(|rows| rows.iter().map(row).collect::<Vec<_>>().join(between_rows));
        floors.collect::<Vec<_>>().join(between_floors) + "\n"
    }
}

fn entries<'a>(
    rules: &'a Rules,
    piece: &Piece,
) -> impl Iterator<Item = &'a LegendEntry> + Clone + use<'a> {
    let kind = piece.kind;
    rules.legend.iter().filter(move |entry| entry.piece == Some(kind))
}

/// The glyph that shows a piece standing on a tile, as `'b'` may show `'B'` on a target.
pub fn glyph_over(rules: &Rules, piece: &Piece, tile: TileId) -> Option<Glyph> {
    let entries = entries(rules, piece);
    let own = entries.clone().find(|entry| entry.glyphs.contains(&piece.glyph))?;
    if own.tile == tile {
        return Some(piece.glyph);
    }
    // Another glyph would make this cell of a rigid piece a piece of its own.
    if !piece.shape.is_single() {
        return None;
    }
    let glyphs_over =
        |tile| entries.clone().filter(move |it| it.tile == tile).flat_map(|it| it.glyphs.clone());
    glyphs_over(tile).nth(glyphs_over(own.tile).position(|glyph| glyph == piece.glyph)?)
}

/// The tile under a piece when its kind's first glyph is drawn.
pub fn home_tile(rules: &Rules, piece: &Piece) -> TileId {
    entries(rules, piece).next().map_or(TileId::default(), |entry| entry.tile)
}
