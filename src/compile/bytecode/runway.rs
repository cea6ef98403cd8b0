//! How far some ground reaches from each cell, in each direction that has been asked about.

use bytemuck::cast_slice_mut;

use super::op::ListId;
use super::registers::site_of;
use crate::compile::Layout;
use crate::rules::{Id, Point, TileSet, Topology, Value};
use crate::search::Stack;
use crate::world::{Board, Site};

/// Once a stretch has been measured for each so many cells, it is quicker to measure all at once.
const CELLS_PER_STRETCH: usize = if cfg!(test) { 4 } else { 1 << 8 };

pub struct Runway {
    pub tiles: TileSet,
    /// Cells that are left out whatever their tiles, in order.
    pub posts: Vec<Site>,
    /// A list of bytes. For each direction to a neighbour, in reading order, and each cell, it has 1
    /// more than the steps, or 0 until that is known.
    pub lengths: ListId,
    stretches: usize,
    /// For each cell, all ones if it is always of the tiles. Empty until all are measured at once.
    clear: Vec<u8>,
}

impl Runway {
    pub fn new(tiles: TileSet, posts: Vec<Site>, lengths: ListId) -> Self {
        Self { tiles, posts, lengths, stretches: 0, clear: Vec::new() }
    }

    /// Besides the list.
    pub fn bytes(&self) -> usize {
        self.clear.len()
    }

    #[inline(always)]
    pub fn is_posted(&self, site: Site) -> bool {
        self.posts.binary_search(&site).is_ok()
    }

    /// What the list begins as.
    pub fn no_lengths(board: &Board) -> Vec<Value> {
        vec![0; (9 * board.cell_count()).div_ceil(size_of::<Value>())]
    }

    /// Some steps that can be taken along a line, from and onto cells that are always of the tiles and
    /// across such fences. They are all that can, unless those are hundreds, or the line skips cells
    /// or changes floors.
    #[inline(always)]
    pub fn steps(
        &mut self,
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
        &mut self,
        layout: &Layout,
        lengths: &mut [u8],
        (from, heading): (Value, Value),
        first: Site,
    ) -> Value {
        let (board, tiles) = (layout.level.board(), layout.template.terrain.tiles());
        self.stretches += 1;
        if self.stretches > board.cell_count() / CELLS_PER_STRETCH
            && board.topology == Topology::default()
            && Point::ORTHOGONAL.contains(&Point(heading))
        {
            self.measure_all(layout, &mut lengths[..board.cell_count()], Point(heading));
            return Value::from(lengths[first] - 1);
        }
        // Even a permanent tile may be stored, since the template shows only one way to start.
        let is_clear = |site: Site| {
            self.tiles.contains(tiles[site])
                && layout.site_number(site).is_none()
                && !self.is_posted(site)
        };
        let is_unfenced = |at| {
            let fence = board.fence(Point(at), Point(heading));
            fence.is_none_or(|fence| board.site(fence).is_some_and(is_clear))
        };
        let line = board.line(Point(from), Point(heading)).filter(|_| is_clear(first));
        let ((most, stride), is_fenced) = (line.unwrap_or_default(), board.topology.fenced);
        let (mut at, mut site, mut length) = (from, first, 1);
        for _ in 0..most {
            let next = site.wrapping_add_signed(stride);
            if !is_clear(next) || is_fenced && !is_unfenced(at) {
                break;
            }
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

    /// Fills in every length along the rows or the columns of a plain board.
    fn measure_all(&mut self, layout: &Layout, lengths: &mut [u8], way: Point) {
        if self.clear.is_empty() {
            let mut masks = [0; 256];
            self.tiles.iter().for_each(|tile| masks[tile.index()] = u8::MAX);
            self.clear.extend(layout.template.terrain.tiles().iter().map(|it| masks[it.index()]));
            layout
                .stored_sites()
                .chain(self.posts.iter().copied())
                .for_each(|site| self.clear[site] = 0);
        }
        // `ahead` is the length from the next cell, or 0 if that is not clear.
        let fill = |ahead: &mut u8, (length, &clear): (&mut u8, &u8)| {
            *length = (*ahead & clear).saturating_add(1);
            *ahead = *length & clear;
        };
        let cols = layout.level.board().cols;
        let (rows, mut ahead) =
            (lengths.chunks_mut(cols).zip(self.clear.chunks(cols)), vec![0; cols]);
        let fill_row = |(lengths, clear): (&mut [u8], &[u8])| {
            let (cells, mut beside) = (lengths.iter_mut().zip(clear), 0);
            match way.col() {
                0 => ahead.iter_mut().zip(cells).for_each(|(ahead, cell)| fill(ahead, cell)),
                1 => cells.rev().for_each(|cell| fill(&mut beside, cell)),
                _ => cells.for_each(|cell| fill(&mut beside, cell)),
            }
        };
        if way.row() > 0 { rows.rev().for_each(fill_row) } else { rows.for_each(fill_row) }
    }
}

/// Of a direction to a neighbour, among the lengths.
#[inline(always)]
pub fn number_of(way: Point) -> Option<usize> {
    let (row, col) = ((way.row() + 1) as usize, (way.col() + 1) as usize);
    (row < 3 && col < 3 && way.floor() == 0 && way != Point::STILL).then(|| 3 * row + col)
}
