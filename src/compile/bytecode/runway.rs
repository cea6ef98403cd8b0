//! How far some ground reaches from each cell, in each direction that has been asked about.

use super::registers::site_of;
use crate::compile::Layout;
use crate::rules::{Point, TileSet, Value};
use crate::world::Site;

pub struct Runway {
    pub tiles: TileSet,
    /// For each direction to a neighbour and each cell, 1 more than its steps, or 0 until that is known.
    lengths: [Vec<u8>; 9],
}

impl Runway {
    pub fn new(tiles: TileSet) -> Self {
        Self { tiles, lengths: Default::default() }
    }

    pub fn bytes(&self) -> usize {
        self.lengths.iter().map(Vec::len).sum()
    }

    /// Some steps that can be taken along a line, from and onto cells that are always of the tiles and
    /// across such fences. They are all that can, unless those are hundreds, or the line skips cells
    /// or changes floors.
    #[inline(always)]
    pub fn steps(&mut self, layout: &Layout, from: Value, heading: Value) -> Value {
        let site = site_of(layout.level.board(), Point(from));
        let Some((site, way)) = site.zip(number_of(Point(heading))) else { return 0 };
        match self.lengths[way].get(site) {
            None | Some(0) => self.measure(layout, (from, heading), (site, way)),
            Some(&length) => Value::from(length - 1),
        }
    }

    /// Fills in the lengths from a cell on, as far as one that is known or ends the stretch.
    #[inline(never)]
    fn measure(
        &mut self,
        layout: &Layout,
        (from, heading): (Value, Value),
        (first, way): (Site, usize),
    ) -> Value {
        let (board, lengths) = (layout.level.board(), &mut self.lengths[way]);
        lengths.resize(board.cell_count(), 0);
        let tiles = layout.template.terrain.tiles();
        let is_clear =
            |site: Site| self.tiles.contains(tiles[site]) && layout.site_number(site).is_none();
        let is_unfenced = |at| {
            let fence = board.fence(Point(at), Point(heading));
            fence.is_none_or(|fence| board.site(fence).is_some_and(is_clear))
        };
        let stride =
            Point(heading).row() as isize * board.cols as isize + Point(heading).col() as isize;
        let (mut at, mut site, mut length) = (from, first, 1);
        while is_clear(first)
            && let Some(next) = site_of(board, Point(at + heading))
            && is_clear(next)
            && is_unfenced(at)
        {
            (at, site) = (at + heading, next);
            if lengths[next] != 0 {
                length = lengths[next];
                break;
            }
        }
        while site != first {
            lengths[site] = length;
            (site, length) = (site.wrapping_add_signed(-stride), length.saturating_add(1));
        }
        lengths[first] = length;
        Value::from(length - 1)
    }
}

#[inline(always)]
fn number_of(way: Point) -> Option<usize> {
    let (row, col) = ((way.row() + 1) as usize, (way.col() + 1) as usize);
    (row < 3 && col < 3 && way.floor() == 0 && way != Point::STILL).then(|| 3 * row + col)
}
