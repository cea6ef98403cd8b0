//! The rows of one map, trimmed, with how they divide into cells and how many each should have.

use super::{Style, faults};
use crate::level::Faults;
use crate::level::scanner::{Scanner, characters, is_space, words};
use crate::level::size::{Size, check_limits};
use crate::world::Board;

pub struct Sheet<'a> {
    pub style: Style<'a>,
    /// For the spans of the rows.
    pub scanner: Scanner<'a>,
    /// Of all floors. Never empty.
    pub rows: Vec<&'a str>,
    /// Whether white space stands between the cells.
    pub spaced: bool,
    /// The cells, fences and corners in a row.
    pub width: usize,
    pub board: Board,
    /// What was known before the map was read.
    pub size: Size,
}

impl<'a> Sheet<'a> {
    pub fn new(
        style: Style<'a>,
        scanner: Scanner<'a>,
        mut rows: Vec<&'a str>,
        floors: usize,
        size: Size,
    ) -> Result<Self, Faults> {
        for row in &mut rows {
            *row = row.trim_end_matches(is_space);
        }
        if style.legend.space().is_none() {
            unindent(style, &scanner, &mut rows, size)?;
        }
        let board = Board { topology: style.rules.topology, floors, rows: 0, cols: 0 };
        let mut sheet = Self { style, scanner, rows, spaced: false, width: 0, board, size };
        sheet.spaced = style.legend.numeric || sheet.has_spaces_between_glyphs();
        sheet.width = size.cols.map_or_else(|| sheet.usual_width(), |it| style.drawn(it.length));
        (sheet.board.rows, sheet.board.cols) = sheet.rows_and_cols()?;
        check_limits(&sheet.board, scanner.span(sheet.rows[0]))?;
        Ok(sheet)
    }

    pub fn cells(&self, row: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let (spaced, packed) = if self.spaced { (row, "") } else { ("", row) };
        words(spaced).chain(characters(packed))
    }

    /// Whether a place in the drawing lies between four cells, where any glyph will do.
    pub fn is_corner(&self, line: usize, place: usize) -> bool {
        self.board.topology.fenced && line.is_multiple_of(2) && place.is_multiple_of(2)
    }

    /// Whether every row is like `# . #`, and the spaces cannot have been meant as cells.
    fn has_spaces_between_glyphs(&self) -> bool {
        let first = self.rows[0];
        let is_spaced = |row: &&str| words(row).all(|word| characters(word).count() == 1);
        let fits = || match self.size.cols {
            Some(cols) => characters(first).count() != cols.length,
            None => !self.rows.iter().any(|row| row.contains("  ") || row.contains('\t')),
        };
        self.style.legend.space().is_none()
            && !self.board.topology.fenced
            && memchr::memchr2(b' ', b'\t', first.as_bytes()).is_some()
            && self.rows.iter().all(is_spaced)
            && fits()
    }

    /// The longest row if short ones are padded, and otherwise the commonest length, so that the
    /// odd row out is the one blamed.
    fn usual_width(&self) -> usize {
        let mut widths: Vec<_> = self.rows.iter().map(|row| self.cells(row).count()).collect();
        if self.style.legend.space().is_some() {
            let longest = widths.into_iter().max().unwrap_or(0).max(1);
            return longest | usize::from(self.board.topology.fenced);
        }
        let first = widths[0];
        widths.sort_unstable();
        let commonest =
            widths.chunk_by(usize::eq).max_by_key(|same| (same.len(), same[0] == first));
        commonest.map_or(first, |same| same[0])
    }

    fn rows_and_cols(&self) -> Result<(usize, usize), Faults> {
        let height = self.rows.len() / self.board.floors;
        if !self.board.topology.fenced {
            return Ok((height, self.width));
        }
        if [height, self.width].iter().any(|&length| length < 3 || length % 2 == 0) {
            return Err(faults::fenced_size(self, height).into());
        }
        Ok((height / 2, self.width / 2))
    }
}

pub fn indentation(row: &str) -> &str {
    &row[..row.len() - row.trim_start_matches(is_space).len()]
}

/// Drops the indentation wherever it cannot have been meant to move a row sideways.
fn unindent(style: Style, scanner: &Scanner, rows: &mut [&str], size: Size) -> Result<(), Faults> {
    let depth = |row: &str| indentation(row).len();
    let margin = rows.iter().map(|row| depth(row)).min().unwrap_or(0);
    let topology = style.rules.topology;
    if topology.hex
        && !topology.floors
        && let [even, odd, ..] = rows
        && depth(even) > depth(odd)
        && !style.legend.numeric
    {
        return Err(faults::hex_indented(scanner.span(indentation(even))).into());
    }
    let is_harmless = size.cols.is_some() || style.legend.numeric || topology.hex;
    for row in rows {
        *row = &row[if is_harmless { depth(row) } else { margin }..];
    }
    Ok(())
}
