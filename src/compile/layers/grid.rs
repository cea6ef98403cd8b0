//! How a board's cells are arranged in blocks of 8 by 8.
//!
//! Blocks suit a wave of any direction: a front of n cells touches about n / 4 words. Empty blocks lie
//! all round each floor, so a near step from any cell needs no test.

use smallvec::SmallVec;

use crate::rules::{Point, Topology};
use crate::world::Board;

pub const NEIGHBOURS: [Point; 4] = Point::ORTHOGONAL;
/// A block's first column.
pub const COLUMN: u64 = 0x0101_0101_0101_0101;
/// No step or look reaches further than the empty blocks.
const MAX_REACH: i64 = 8;

#[derive(Clone, Copy)]
pub struct Grid {
    pub board: Board,
    /// The blocks in a row and on a floor, each with the empty ones that end it.
    pub stride: usize,
    plane: usize,
    /// The empty blocks before the first cell. No near step goes past more.
    pub margin: usize,
    pub blocks: usize,
}

/// A cell, as its block and its bit there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot {
    pub block: u32,
    pub bit: u8,
}

/// The part of a block that a shift takes into one of its neighbours, or leaves in it.
#[derive(Clone, Copy)]
pub struct Spill {
    pub from: u64,
    pub rotation: u32,
    pub block_offset: isize,
}

/// The cell of a bit, given that of the block's first.
#[inline]
pub fn cell_in_block(corner: Point, bit: u8) -> Point {
    Point(corner.0 + Point::new(0, (bit / 8).into(), (bit % 8).into()).0)
}

impl Grid {
    pub fn new(board: Board) -> Self {
        let stride = board.cols.div_ceil(8) + 1;
        let plane = (board.rows.div_ceil(8) + 1) * stride;
        let margin = stride + 1 + if board.topology.floors { plane } else { 0 };
        Self { board, stride, plane, margin, blocks: board.floors * plane - stride + 2 * margin }
    }

    /// Whether a board can be shifted by an offset.
    pub fn is_near(&self, offset: Point) -> bool {
        offset.floor().abs() <= self.board.topology.floors.into()
            && offset.row().abs().max(offset.col().abs()) <= MAX_REACH
    }

    /// `None` off the board.
    #[inline]
    pub fn spot(&self, cell: Point) -> Option<Spot> {
        let [floor, row, col] = [cell.floor(), cell.row(), cell.col()].map(|it| it as usize);
        self.board.cell_site(cell).map(|_| Spot {
            block: (self.first_block(floor, row) + col / 8) as u32,
            bit: (row % 8 * 8 + col % 8) as u8,
        })
    }

    #[inline]
    fn first_block(&self, floor: usize, row: usize) -> usize {
        self.margin + floor * self.plane + row / 8 * self.stride
    }

    #[inline]
    pub fn cell(&self, Spot { block, bit }: Spot) -> Point {
        let (block, plane, stride) =
            (block - self.margin as u32, self.plane as u32, self.stride as u32);
        let (floor, block) =
            if block < plane { (0, block) } else { (block / plane, block % plane) };
        let [row, col] = [block / stride, block % stride].map(|it| i64::from(8 * it));
        cell_in_block(Point::new(floor.into(), row, col), bit)
    }

    /// The up to four parts into which a near shift breaks a block.
    pub fn spills(&self, by: Point) -> SmallVec<[Spill; 4]> {
        let parts = |steps: i64| {
            let (blocks, rest) = (steps.div_euclid(8), steps.rem_euclid(8));
            [(blocks, rest, 0..8 - rest), (blocks + 1, rest - 8, 8 - rest..8)]
                .into_iter()
                .filter(|part| !part.2.is_empty())
        };
        let spills = parts(by.row()).flat_map(|(down, rows_by, rows)| {
            parts(by.col()).map(move |(across, cols_by, cols)| {
                let lines = u64::MAX >> (64 - 8 * (rows.end - rows.start)) << (8 * rows.start);
                let blocks = by.floor() * self.plane as i64 + down * self.stride as i64 + across;
                Spill {
                    from: lines & (COLUMN * (0xFF >> (8 - (cols.end - cols.start)) << cols.start)),
                    rotation: (8 * rows_by + cols_by).rem_euclid(64) as u32,
                    block_offset: blocks as isize,
                }
            })
        });
        spills.collect()
    }

    pub fn all_cells(&self) -> Vec<u64> {
        let (mut cells, Board { floors, rows, cols, .. }) = (vec![0; self.blocks], self.board);
        for (floor, row) in
            (0..floors).flat_map(|it| (0..rows).step_by(8).map(move |row| (it, row)))
        {
            for (block, col) in
                cells[self.first_block(floor, row)..].iter_mut().zip((0..cols).step_by(8))
            {
                let (rows, cols) = ((rows - row).min(8), (cols - col).min(8));
                *block = (COLUMN * (0xFF >> (8 - cols))) >> (64 - 8 * rows);
            }
        }
        cells
    }

    /// Whether a step from a cell may cross the fence at an offset, and no edge that is joined.
    pub fn is_own_fence(&self, offset: Point) -> bool {
        let plain =
            Board { topology: Topology { wraps: false, ..self.board.topology }, ..self.board };
        NEIGHBOURS.iter().any(|&way| plain.fence(Point::STILL, way) == Some(offset))
    }

    /// The cells for which the value at `offset` passes a test. That is their own site, or such a
    /// fence. `values` has one for each site, or none at all.
    pub fn cells_where<T: Copy>(
        &self,
        offset: Point,
        values: &[T],
        test: impl Fn(T) -> bool,
    ) -> Vec<u64> {
        let Board { floors, rows, cols, topology } = self.board;
        if offset == Point::STILL {
            return self.gather(values.chunks_exact(cols).take(floors * rows), test);
        }
        // A fence on a joined edge is known by its place on the first of the two.
        let kept =
            |size: usize, beyond: i64| size - if topology.wraps { beyond as usize } else { 0 };
        let fences =
            self.board.site(offset).and_then(|first| values.get(first..)).unwrap_or_default();
        let lines = fences.chunks(cols + 1).take(kept(rows, offset.row()));
        self.gather(lines.map(|line| &line[..kept(cols, offset.col())]), test)
    }

    /// Takes the values of each row in turn. All rows are of one length.
    fn gather<'v, T: Copy + 'v>(
        &self,
        lines: impl Iterator<Item = &'v [T]>,
        test: impl Fn(T) -> bool,
    ) -> Vec<u64> {
        let (mut cells, Board { rows, cols, .. }) = (vec![0; self.blocks], self.board);
        let (mut flags, mut floor, mut row) = (vec![0_u8; cols.next_multiple_of(8)], 0, 0);
        for line in lines {
            flags.iter_mut().zip(line).for_each(|(flag, &value)| *flag = test(value).into());
            for (word, eight) in
                cells[self.first_block(floor, row)..].iter_mut().zip(flags.as_chunks::<8>().0)
            {
                // The product gathers the low bit of each byte into the top byte.
                *word |= u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
                    << (row % 8 * 8);
            }
            (floor, row) = if row + 1 == rows { (floor + 1, 0) } else { (floor, row + 1) };
        }
        cells
    }
}
