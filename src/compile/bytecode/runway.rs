//! How far some ground reaches from each cell, in each direction that has been asked about.

use super::registers::site_of;
use crate::compile::Layout;
use crate::rules::{Point, TileSet, Value};
use crate::world::Site;

pub struct Runway {
    pub tiles: TileSet,
    /// For each direction to a neighbour and each cell, 1 more than the cells from there on that are
    /// always of those tiles, or 0 until that is known. A longer stretch is crossed in several goes.
    lengths: [Vec<u8>; 9],
}

impl Runway {
    pub fn new(tiles: TileSet) -> Self {
        Self { tiles, lengths: Default::default() }
    }

    /// The first cell of a line that is off the board or not of the tiles. `is_now` is asked about
    /// those that can change. `None` unless the line leads from each cell to a neighbour.
    #[inline(always)]
    pub fn end(
        &mut self,
        layout: &Layout,
        (mut at, heading): (Value, Value),
        is_now: impl Fn(Site) -> bool,
    ) -> Option<Value> {
        let (board, way) = (layout.level.board(), number_of(Point(heading))?);
        while let Some(site) = site_of(board, Point(at)) {
            match self.lengths[way].get(site).copied().unwrap_or(0) {
                0 => self.measure(layout, (at, heading), way),
                1 if layout.site_number(site).is_some() && is_now(site) => at += heading,
                1 => break,
                length => at += Value::from(length - 1) * heading,
            }
        }
        Some(at)
    }

    /// Fills in the lengths from a cell on, as far as one that is known or ends the stretch.
    #[inline(never)]
    fn measure(&mut self, layout: &Layout, (from, heading): (Value, Value), way: usize) {
        let (board, lengths) = (layout.level.board(), &mut self.lengths[way]);
        lengths.resize(board.cell_count(), 0);
        let (tiles, mut at, mut length) = (layout.template.terrain.tiles(), from, 1);
        while let Some(site) = site_of(board, Point(at)) {
            if !self.tiles.contains(tiles[site]) || layout.site_number(site).is_some() {
                lengths[site] = 1;
            }
            if lengths[site] != 0 {
                length = lengths[site];
                break;
            }
            at += heading;
        }
        while at != from {
            (at, length) = (at - heading, length.saturating_add(1));
            site_of(board, Point(at)).into_iter().for_each(|site| lengths[site] = length);
        }
    }
}

#[inline(always)]
fn number_of(way: Point) -> Option<usize> {
    let (row, col) = ((way.row() + 1) as usize, (way.col() + 1) as usize);
    (row < 3 && col < 3 && way.floor() == 0 && way != Point::STILL).then(|| 3 * row + col)
}
