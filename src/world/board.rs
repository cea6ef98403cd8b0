//! The board's geometry: which points are on it, and where a direction leads.

use crate::rules::{Axis, Point, Topology};

/// A place that holds a tile: the cells in reading order, then the fences of a fenced board.
pub type Site = usize;

/// Fences are points on two floors that no arithmetic can reach, so a trigger's `this` can name one.
const FENCES_ABOVE: i64 = 1 << 14;
const FENCES_LEFT: i64 = FENCES_ABOVE + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board {
    pub topology: Topology,
    pub floors: usize,
    pub rows: usize,
    pub cols: usize,
}

impl Board {
    pub fn size(&self, axis: Axis) -> usize {
        match axis {
            Axis::Floor => self.floors,
            Axis::Row => self.rows,
            Axis::Col => self.cols,
        }
    }

    pub fn cell_count(&self) -> usize {
        self.floors * self.rows * self.cols
    }

    pub fn site_count(&self) -> usize {
        let fences = if self.topology.fenced { 2 * (self.rows + 1) * (self.cols + 1) } else { 0 };
        self.cell_count() + fences
    }

    /// The site of a cell on the board.
    #[inline]
    pub fn cell_site(&self, point: Point) -> Option<Site> {
        // A negative coordinate reads as a huge one here, and so fails its test.
        let bits = point.0 as u64;
        let (floor, row, col) =
            ((bits >> 48) as usize, (bits >> 24 & 0xFF_FFFF) as usize, (bits & 0xFF_FFFF) as usize);
        (col < self.cols && row < self.rows && floor < self.floors)
            .then(|| (floor * self.rows + row) * self.cols + col)
    }

    /// The site of a cell or a fence.
    #[inline]
    pub fn site(&self, point: Point) -> Option<Site> {
        self.cell_site(point).or_else(|| self.fence_site(point))
    }

    pub fn is_fence(&self, point: Point) -> bool {
        self.fence_site(point).is_some()
    }

    fn fence_site(&self, point: Point) -> Option<Site> {
        let layer = usize::try_from(point.floor() - FENCES_ABOVE).ok()?;
        let (row, col) = (point.row() as usize, point.col() as usize);
        (self.topology.fenced && layer < 2 && row <= self.rows && col <= self.cols)
            .then(|| self.cell_count() + (layer * (self.rows + 1) + row) * (self.cols + 1) + col)
    }

    /// The inverse of [`Board::site`].
    #[inline]
    pub fn point(&self, site: Site) -> Point {
        let (first_floor, index, rows, cols) = match site.checked_sub(self.cell_count()) {
            None => (0, site, self.rows, self.cols),
            Some(fence) => (FENCES_ABOVE, fence, self.rows + 1, self.cols + 1),
        };
        // The limit on board size keeps these within 32 bits, where division is faster.
        let (index, rows, cols) = (index as u32, rows as u32, cols as u32);
        let (line, col) = (index / cols, index % cols);
        let (floor, row) = if line < rows { (0, line) } else { (line / rows, line % rows) };
        Point::new(first_floor + i64::from(floor), row.into(), col.into())
    }

    /// Every cell, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Point> + use<> {
        let board = *self;
        (0..board.cell_count()).map(move |site| board.point(site))
    }

    /// The fence that a step from a cell crosses. Only a step to a neighbour crosses one. Where the
    /// edges are joined, the fences on opposite edges are the same.
    #[inline]
    pub fn fence(&self, from: Point, direction: Point) -> Option<Point> {
        if !self.topology.fenced {
            return None;
        }
        let (row, col) = (from.row(), from.col());
        let (floor, row, col) = match direction {
            Point::UP => (FENCES_ABOVE, row, col),
            Point::DOWN => (FENCES_ABOVE, row + 1, col),
            Point::LEFT => (FENCES_LEFT, row, col),
            Point::RIGHT => (FENCES_LEFT, row, col + 1),
            _ => return None,
        };
        let beside = self.wrap(Point::new(0, row, col));
        Some(Point::new(floor, beside.row(), beside.col()))
    }

    /// Brings a point onto a wrapping board. On any other it stays as it is.
    #[inline]
    pub fn wrap(&self, point: Point) -> Point {
        if !self.topology.wraps || self.cell_site(point).is_some() || self.cell_count() == 0 {
            return point;
        }
        let around = |value: i64, size: usize| value.rem_euclid(size as i64);
        Point::new(
            around(point.floor(), self.floors),
            around(point.row(), self.rows),
            around(point.col(), self.cols),
        )
    }

    /// The cell that a direction leads to, which may be off the board.
    #[inline]
    pub fn shift(&self, from: Point, direction: Point) -> Point {
        let mut to = Point(from.0.wrapping_add(direction.0));
        if self.topology.hex {
            to.0 = to.0.wrapping_add((to.row() >> 1) - (from.row() >> 1));
        }
        if self.topology.wraps { self.wrap(to) } else { to }
    }

    /// Of the steps from a cell in a direction that is not `still`, how many stay on the board, and what
    /// each adds to a site. `None` for a board on which those are not alike.
    #[inline]
    pub fn line(&self, from: Point, direction: Point) -> Option<(usize, isize)> {
        let is_even = !(self.topology.hex || self.topology.wraps) && direction.floor() == 0;
        let room = |at: i64, by: i64, size: usize| match by {
            0 => i64::MAX,
            1 => size as i64 - 1 - at,
            -1 => at,
            _ => 0,
        };
        let (down, right) = (direction.row(), direction.col());
        let steps = room(from.row(), down, self.rows).min(room(from.col(), right, self.cols));
        is_even.then_some((steps as usize, (down * self.cols as i64 + right) as isize))
    }

    /// The direction that leads from one cell to another without crossing a wrapping edge.
    pub fn between(&self, from: Point, to: Point) -> Point {
        let skew = if self.topology.hex { (to.row() >> 1) - (from.row() >> 1) } else { 0 };
        Point(to.0.wrapping_sub(from.0).wrapping_sub(skew))
    }

    /// A number that is greater for a cell that lies further in a direction.
    #[inline]
    pub fn lead(&self, cell: Point, d: Point) -> i64 {
        let at = self.between(Point::STILL, cell);
        // A hex board's axes are 60 degrees apart, which adds a cross term.
        let skew = if self.topology.hex { at.row() * d.col() + at.col() * d.row() } else { 0 };
        2 * (at.floor() * d.floor() + at.row() * d.row() + at.col() * d.col()) + skew
    }

    /// The fewest steps between neighbours from one cell to another, were the board empty.
    pub fn manhattan(&self, from: Point, to: Point) -> i64 {
        let length = |to: Point| {
            let d = self.between(from, to);
            let flat = d.row().abs() + d.col().abs();
            d.floor().abs()
                + if self.topology.hex { (flat + (d.row() + d.col()).abs()) / 2 } else { flat }
        };
        if !self.topology.wraps {
            return length(to);
        }
        let image = |index: i64| {
            let lap = |place: i64, size: usize| (index / place % 3 - 1) * size as i64;
            let laps = Point::new(lap(9, self.floors), lap(3, self.rows), lap(1, self.cols));
            Point(to.0.wrapping_add(laps.0))
        };
        (0..27).map(|index| length(image(index))).fold(i64::MAX, i64::min)
    }

    /// A quarter turn of a direction, or a sixth on a hex board.
    pub fn clockwise(&self, d: Point) -> Option<Point> {
        let row = if self.topology.hex { d.col() + d.row() } else { d.col() };
        Point::checked(d.floor(), row, -d.row())
    }
}
