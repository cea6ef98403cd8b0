//! Where a board's cells and fences are on the page. Floors stand side by side.

use super::markup::{Xy, xy};
use crate::rules::Point;
use crate::world::Board;

/// From the centre of a cell to that of its neighbour.
pub const PITCH: f64 = 48.0;
/// Around each floor, so that a track can be seen to leave it.
const MARGIN: f64 = 20.0;
/// From the centre of a hexagon to a corner: `PITCH` over the root of 3.
const HEX_RADIUS: f64 = 27.7;
/// Between two cells.
const GAP: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct Layout {
    pub board: Board,
    floors_abreast: usize,
}

impl Layout {
    pub fn of(board: &Board) -> Self {
        const COLUMNS_ON_A_PAGE: usize = 20;
        let floors_abreast = (COLUMNS_ON_A_PAGE / (board.cols + 1)).max(board.floors.isqrt());
        Self { board: *board, floors_abreast: floors_abreast.min(board.floors) }
    }

    pub fn size(&self) -> Xy {
        let (floor, lines) = (self.floor_size(), self.board.floors.div_ceil(self.floors_abreast));
        xy(floor.x * self.floors_abreast as f64, floor.y * lines as f64)
    }

    fn floor_size(&self) -> Xy {
        let Board { rows, cols, topology, .. } = self.board;
        let shift = if topology.hex && rows > 1 { PITCH / 2.0 } else { 0.0 };
        let span = xy((cols - 1) as f64 * PITCH + shift, (rows - 1) as f64 * self.row_pitch());
        span + self.first_centre() * 2.0
    }

    fn row_pitch(&self) -> f64 {
        if self.board.topology.hex { 1.5 * HEX_RADIUS } else { PITCH }
    }

    fn first_centre(&self) -> Xy {
        xy(MARGIN + PITCH / 2.0, MARGIN + PITCH / 2.0)
    }

    fn floor_corner(&self, floor: i64) -> Xy {
        let floor = floor.clamp(0, self.board.floors as i64 - 1) as usize;
        let (column, line) = (floor % self.floors_abreast, floor / self.floors_abreast);
        xy(column as f64 * self.floor_size().x, line as f64 * self.floor_size().y)
    }

    /// Where a floor's name goes.
    pub fn floor_caption(&self, floor: usize) -> Xy {
        self.floor_corner(floor as i64) + xy(MARGIN, MARGIN / 2.0)
    }

    /// Also of a cell that is off the board.
    pub fn centre(&self, cell: Point) -> Xy {
        let shift = if self.board.topology.hex && cell.row() & 1 == 1 { 0.5 } else { 0.0 };
        let within = xy((cell.col() as f64 + shift) * PITCH, cell.row() as f64 * self.row_pitch());
        self.floor_corner(cell.floor()) + self.first_centre() + within
    }

    /// How far a direction goes within one floor.
    pub fn offset(&self, direction: Point) -> Xy {
        let (rows, cols) = (direction.row() as f64, direction.col() as f64);
        let skew = if self.board.topology.hex { rows / 2.0 } else { 0.0 };
        xy((cols + skew) * PITCH, rows * self.row_pitch())
    }

    /// The outline of a cell, as path data.
    pub fn outline(&self, centre: Xy) -> String {
        let half = (PITCH - GAP) / 2.0;
        if !self.board.topology.hex {
            let side = 2.0 * half;
            return format!("M{}h{side}v{side}h-{side}z", centre - xy(half, half));
        }
        let rise = half * HEX_RADIUS / PITCH;
        let corners = [xy(0.0, 2.0 * rise), xy(half, rise), xy(half, -rise)];
        let [a, b, c] = corners.map(|corner| centre + corner);
        let [d, e, f] = corners.map(|corner| centre - corner);
        format!("M{a} {b} {c} {d} {e} {f}z")
    }

    /// Every fence, with its two ends.
    pub fn fences(&self) -> impl Iterator<Item = (Point, [Xy; 2])> {
        let sides = [Point::UP, Point::LEFT, Point::DOWN, Point::RIGHT];
        let cells = self.board.cells().take_while(|_| self.board.topology.fenced);
        cells.flat_map(move |cell| sides.map(|side| (cell, side))).filter_map(|(cell, side)| {
            let is_last = self.board.cell_site(Point(cell.0 + side.0)).is_none();
            let fence = self.board.fence(cell, side).filter(|_| side < Point::STILL || is_last)?;
            let half = self.offset(side) * 0.5;
            let middle = self.centre(cell) + half;
            Some((fence, [middle - half.turned(), middle + half.turned()]))
        })
    }
}
