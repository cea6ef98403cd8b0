//! How far some ground reaches from each cell, in each direction that has been asked about.

use bytemuck::cast_slice_mut;

use super::op::ListId;
use super::registers::site_of;
use crate::compile::Layout;
use crate::rules::{Point, TileSet, Value};
use crate::search::Stack;
use crate::world::{Board, Site};

pub struct Runway {
    pub tiles: TileSet,
    /// A list of bytes. For each direction to a neighbour, in reading order, and each cell, it has 1
    /// more than the steps, or 0 until that is known.
    pub lengths: ListId,
}

impl Runway {
    /// What the list begins as.
    pub fn no_lengths(board: &Board) -> Vec<Value> {
        vec![0; (9 * board.cell_count()).div_ceil(size_of::<Value>())]
    }

    /// Some steps that can be taken along a line, from and onto cells that are always of the tiles and
    /// across such fences. They are all that can, unless those are hundreds, or the line skips cells
    /// or changes floors.
    #[inline(always)]
    pub fn steps(
        &self,
        layout: &Layout,
        lists: &mut [Stack<Value>],
        from: Value,
        heading: Value,
    ) -> Value {
        let site = site_of(layout.level.board(), Point(from));
        let Some((site, way)) = site.zip(number_of(Point(heading))) else { return 0 };
        let first = way * layout.level.board().cell_count();
        let lengths: &mut [u8] = &mut cast_slice_mut(&mut lists[self.lengths as usize])[first..];
        match lengths[site] {
            0 => self.measure(layout, lengths, (from, heading), site),
            length => Value::from(length - 1),
        }
    }

    /// Fills in the lengths from a cell on, as far as one that is known or ends the stretch.
    #[inline(never)]
    fn measure(
        &self,
        layout: &Layout,
        lengths: &mut [u8],
        (from, heading): (Value, Value),
        first: Site,
    ) -> Value {
        let (board, tiles) = (layout.level.board(), layout.template.terrain.tiles());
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
