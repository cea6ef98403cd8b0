//! Tells which part of the board one glyph of a level's `map` draws, for an editor.

use super::Style;
use super::literal::sheet;
use crate::diagnostic::Span;
use crate::rules::Point;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Cell(Point),
    /// Between two cells, one of which may be off the board.
    Fence(Point, Point),
}

/// What the glyph at `offset` draws in the map at `span`. `None` for margins and corners.
pub fn spot(style: Style, source: &str, span: Span, offset: usize) -> Option<Spot> {
    let sheet = sheet(style, source, span).ok()?;
    let holds = |text: &str| sheet.scanner.span(text).range().contains(&offset);
    let line = sheet.rows.iter().position(|row| holds(row))?;
    let place = sheet.cells(sheet.rows[line]).position(holds)?;
    let height = sheet.rows.len() / sheet.board.floors;
    let [floor, row, col] = [line / height, line % height, place].map(|it| it as i64);
    if !sheet.board.topology.fenced {
        return Some(Spot::Cell(Point::new(floor, row, col)));
    }
    let before = Point::new(floor, (row - 1).div_euclid(2), (col - 1).div_euclid(2));
    let after = Point::new(floor, row / 2, col / 2);
    let spot = if before == after { Spot::Cell(after) } else { Spot::Fence(before, after) };
    (!sheet.is_corner(line, place)).then_some(spot)
}
