//! The part of a board that a picture shows.

use std::ops::Range;

use crate::rules::Point;
use crate::world::Board;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub floors: Range<i64>,
    pub rows: Range<i64>,
    pub cols: Range<i64>,
}

/// How many floors, rows and columns there is room for.
pub type Room = [usize; 3];

impl Window {
    pub fn whole(board: &Board) -> Self {
        let all = |size: usize| 0..size as i64;
        Self { floors: all(board.floors), rows: all(board.rows), cols: all(board.cols) }
    }

    /// The smallest window that holds some cells, or `None` if there are none.
    pub fn holding(cells: impl IntoIterator<Item = Point>) -> Option<Self> {
        let one = |at: i64| at..at + 1;
        let both = |a: Range<i64>, b: Range<i64>| a.start.min(b.start)..a.end.max(b.end);
        let each = cells.into_iter().map(|at| Self {
            floors: one(at.floor()),
            rows: one(at.row()),
            cols: one(at.col()),
        });
        each.reduce(|a, b| Self {
            floors: both(a.floors, b.floors),
            rows: both(a.rows, b.rows),
            cols: both(a.cols, b.cols),
        })
    }

    pub fn size(&self) -> Room {
        [&self.floors, &self.rows, &self.cols].map(|range| (range.end - range.start) as usize)
    }

    pub fn fits(&self, room: Room) -> bool {
        self.size().into_iter().zip(room).all(|(size, room)| size <= room)
    }

    /// A window with the same middle, as near to this size as the board allows.
    pub fn resized(&self, board: &Board, [floors, rows, cols]: Room) -> Self {
        let resize = |range: &Range<i64>, length: usize, all: usize| {
            let length = length.max(1).min(all) as i64;
            let start = ((range.start + range.end - length) / 2).clamp(0, all as i64 - length);
            start..start + length
        };
        Self {
            floors: resize(&self.floors, floors, board.floors),
            rows: resize(&self.rows, rows, board.rows),
            cols: resize(&self.cols, cols, board.cols),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Point> {
        let lines =
            self.floors.clone().flat_map(|floor| self.rows.clone().map(move |row| (floor, row)));
        lines.flat_map(|(floor, row)| self.cols.clone().map(move |col| Point::new(floor, row, col)))
    }

    /// Says which part of the board this is, unless it is all of every floor that it shows.
    pub fn caption(&self, board: &Board) -> Option<String> {
        let Self { rows, cols, .. } = self;
        (self.size()[1..] != [board.rows, board.cols]).then(|| {
            format!("rows {}-{}, columns {}-{}", rows.start, rows.end - 1, cols.start, cols.end - 1)
        })
    }
}
