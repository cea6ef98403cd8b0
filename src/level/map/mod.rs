//! Turns the text of a map into terrain and pieces.
//!
//! `rows` and `literal` decide which lines are the map, `sheet` how they divide into cells, and
//! `grid` what the cells mean. Only when that fails does `faults` go back to find out why.

mod faults;
mod grid;
mod literal;
mod rows;
mod sheet;
mod spot;

pub use literal::{read_literal, wide_margin};
pub use rows::{Ending, read_input};
pub use spot::{Spot, spot};

use crate::diagnostic::Span;
use crate::rules::Rules;
use crate::world::{Piece, Terrain};

use super::legend::Legend;

/// The most cells of pieces that one map may draw.
const MAX_PIECE_CELLS: usize = 1_000_000;

/// What stays the same from one map to the next.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub rules: &'a Rules,
    pub legend: &'a Legend,
}

impl Style<'_> {
    /// How many lines or characters it takes to draw so many rows or columns of cells.
    fn drawn(&self, cells: usize) -> usize {
        if self.rules.topology.fenced { 2 * cells + 1 } else { cells }
    }
}

#[derive(Debug)]
pub struct Map {
    pub terrain: Terrain,
    /// In reading order, each with the place of its first cell.
    pub pieces: Vec<(Piece, Span)>,
    /// Its first row.
    pub span: Span,
}
