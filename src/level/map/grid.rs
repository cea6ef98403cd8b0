//! Looks up every cell of a sheet, and sorts the results into cells, fences and pieces.

use super::sheet::Sheet;
use super::{MAX_PIECE_CELLS, Map, faults};
use crate::diagnostic::Span;
use crate::level::Faults;
use crate::level::legend::{Meaning, UNUSUAL};
use crate::rules::{Glyph, KindId, Point, TileId};
use crate::world::{Look, Piece, Shape, Terrain};

/// Every place of the drawing in reading order, fences and corners included.
struct Grid<'a> {
    tiles: Vec<TileId>,
    glyphs: Vec<Glyph>,
    marks: Vec<Mark<'a>>,
}

/// One cell of a piece.
struct Mark<'a> {
    place: usize,
    kind: KindId,
    glyph: Glyph,
    text: &'a str,
}

impl<'a> Sheet<'a> {
    pub fn decode(&self) -> Result<Map, Faults> {
        let places = self.rows.len() * self.width;
        let (tiles, glyphs) = (Vec::with_capacity(places), Vec::with_capacity(places));
        let mut grid = Grid { tiles, glyphs, marks: Vec::new() };
        for (line, row) in self.rows.iter().enumerate() {
            self.decode_row(&mut grid, line, row).ok_or_else(|| faults::explain(self))?;
            if grid.marks.len() > MAX_PIECE_CELLS {
                return Err(faults::too_many_pieces(self.scanner.span(row)).into());
            }
        }
        let pieces = self.pieces(&grid.marks)?;
        let terrain = if self.board.topology.fenced {
            self.check_seams(&grid)?;
            self.fenced_terrain(&grid)
        } else {
            Terrain::new(self.board, grid.tiles, grid.glyphs)
        };
        Ok(Map { terrain, pieces, span: self.scanner.span(self.rows[0]) })
    }

    fn decode_row(&self, grid: &mut Grid<'a>, line: usize, row: &'a str) -> Option<()> {
        let (start, end) = (line * self.width, (line + 1) * self.width);
        if !self.spaced && row.len() <= self.width && row.is_ascii() {
            // Nearly every cell of a large map is a plain tile, and takes only these three loops.
            let byte_tiles = &self.style.legend.byte_tiles;
            grid.tiles.extend(row.bytes().map(|byte| TileId(byte_tiles[usize::from(byte)])));
            grid.glyphs.extend(row.bytes().map(Glyph::from));
            if grid.tiles[start..].iter().fold(0, |all, tile| all | tile.0) & UNUSUAL != 0 {
                for index in 0..row.len() {
                    if grid.tiles[start + index].0 == UNUSUAL {
                        self.put(grid, line, index, &row[index..=index])?;
                    }
                }
            }
        } else {
            let mut cells = self.cells(row);
            for (index, cell) in cells.by_ref().take(self.width).enumerate() {
                grid.grow();
                self.put(grid, line, index, cell)?;
            }
            if cells.next().is_some() {
                return None;
            }
        }
        for place in grid.tiles.len()..end {
            grid.grow();
            self.put_meaning(grid, place, self.style.legend.space()?, &row[row.len()..]);
        }
        Some(())
    }

    fn put(&self, grid: &mut Grid<'a>, line: usize, index: usize, cell: &'a str) -> Option<()> {
        if self.is_corner(line, index) {
            return (cell != "\t").then_some(());
        }
        self.put_meaning(grid, line * self.width + index, self.style.legend.read(cell)?, cell);
        Some(())
    }

    fn put_meaning(&self, grid: &mut Grid<'a>, place: usize, meaning: Meaning, text: &'a str) {
        let Meaning { mut glyph, tile, piece } = meaning;
        if let Some(kind) = piece {
            grid.marks.push(Mark { place, kind, glyph, text });
            glyph = Look::plain(self.style.rules, tile).glyph;
        }
        (grid.tiles[place], grid.glyphs[place]) = (tile, glyph);
    }

    fn cell_of(&self, mark: &Mark) -> Result<Point, Faults> {
        if !self.board.topology.fenced {
            return Ok(self.board.point(mark.place));
        }
        let (line, index) = (mark.place / self.width, mark.place % self.width);
        if line % 2 == 0 || index % 2 == 0 {
            let name = &self.style.rules[mark.kind].name;
            return Err(faults::piece_on_fence(self.scanner.span(mark.text), name).into());
        }
        Ok(Point::new(0, line as i64 / 2, index as i64 / 2))
    }

    fn pieces(&self, marks: &[Mark]) -> Result<Vec<(Piece, Span)>, Faults> {
        let mut pieces = Vec::with_capacity(marks.len());
        let mut rigid = Vec::new();
        let piece = |mark: &Mark, at, shape| {
            let span = self.scanner.span(mark.text);
            (Piece { kind: mark.kind, glyph: mark.glyph, at, shape, fields: Vec::new() }, span)
        };
        for mark in marks {
            let at = self.cell_of(mark)?;
            if self.style.rules[mark.kind].rigid {
                rigid.push((at, mark));
            } else {
                pieces.push(piece(mark, at, Shape::SINGLE));
            }
        }
        rigid.sort_unstable_by_key(|&(at, mark)| (mark.glyph, at));
        let mut cells = Vec::new();
        for parts in rigid.chunk_by(|(_, one), (_, other)| one.glyph == other.glyph) {
            cells.clear();
            cells.extend(parts.iter().map(|&(at, _)| at));
            pieces.push(piece(parts[0].1, cells[0], Shape::of(&self.board, &cells)));
        }
        pieces.sort_unstable_by_key(|(piece, _)| piece.at);
        Ok(pieces)
    }

    /// A fence on the edge of a wrapping board is drawn twice.
    fn check_seams(&self, grid: &Grid) -> Result<(), Faults> {
        let (last_line, last_index) = (self.rows.len() - 1, self.width - 1);
        let sides = (1..last_line).step_by(2).map(|line| [(line, 0), (line, last_index)]);
        let ends = (1..last_index).step_by(2).map(|index| [(0, index), (last_line, index)]);
        let tile = |(line, index): (usize, usize)| grid.tiles[line * self.width + index];
        let mut seams = sides.chain(ends).filter(|_| self.board.topology.wraps);
        let Some(copies) = seams.find(|&[one, other]| tile(one) != tile(other)) else {
            return Ok(());
        };
        let text = |(line, index): (usize, usize)| {
            let row = self.rows[line];
            self.cells(row).nth(index).unwrap_or(&row[row.len()..])
        };
        Err(faults::uneven_seam(copies.map(|place| self.scanner.span(text(place)))).into())
    }

    fn fenced_terrain(&self, grid: &Grid) -> Terrain {
        let board = self.board;
        let mut terrain = Terrain::blank(self.style.rules, board);
        for cell in board.cells() {
            let place = (2 * cell.row() + 1) * self.width as i64 + 2 * cell.col() + 1;
            for side in [Point::STILL, Point::UP, Point::DOWN, Point::LEFT, Point::RIGHT] {
                let place = (place + side.row() * self.width as i64 + side.col()) as usize;
                if let Some(site) = board.site(board.fence(cell, side).unwrap_or(cell)) {
                    terrain.set(site, Look { tile: grid.tiles[place], glyph: grid.glyphs[place] });
                }
            }
        }
        terrain
    }
}

impl Grid<'_> {
    fn grow(&mut self) {
        self.tiles.push(TileId::default());
        self.glyphs.push(Glyph::default());
    }
}
