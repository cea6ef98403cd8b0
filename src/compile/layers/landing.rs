//! The inner loops: moving the blocks of a front along edges.

use super::grid::{COLUMN, Grid, Spill};

/// The cells of one context that have been reached, in the layer being made or before.
pub struct Landing {
    pub cells: Vec<u64>,
    /// Every block that may hold new ones, perhaps more than once.
    pub touched: Vec<u32>,
}

impl Landing {
    pub fn new(grid: &Grid) -> Self {
        Self { cells: vec![0; grid.blocks], touched: Vec::new() }
    }

    /// Moves those cells that are on the board `from`.
    pub fn shift(&mut self, blocks: &[(u32, u64)], from: &[u64], spills: &[Spill]) {
        let landed = self.cells.as_mut_slice();
        for spill in spills {
            self.touched.extend(blocks.iter().map(|&(block, cells)| {
                let to = (block as usize).wrapping_add_signed(spill.block_offset);
                landed[to] |=
                    (cells & from[block as usize] & spill.from).rotate_left(spill.rotation);
                to as u32
            }));
        }
    }

    /// Moves cells to each of their [neighbours](super::grid::NEIGHBOURS), if they are on the board for that direction.
    #[inline(never)]
    pub fn spread(&mut self, blocks: &[(u32, u64)], from: [&[u64]; 4], grid: &Grid) {
        const LAST_COLUMN: u64 = COLUMN << 7;
        let (from, landed) =
            (from.map(|board| &board[..grid.blocks]), &mut self.cells[..grid.blocks]);
        let (mut first, mut last) = (usize::MAX, 0);
        for &(block, cells) in blocks {
            let block = block as usize;
            let [up, down, left, right] = std::array::from_fn(|step| cells & from[step][block]);
            landed[block] |=
                up >> 8 | down << 8 | (left & !COLUMN) >> 1 | (right & !LAST_COLUMN) << 1;
            landed[block - grid.stride] |= up << 56;
            landed[block + grid.stride] |= down >> 56;
            landed[block - 1] |= (left & COLUMN) << 7;
            landed[block + 1] |= (right & LAST_COLUMN) >> 7;
            (first, last) = (first.min(block), last.max(block));
        }
        // Where the front is dense, the whole span is a shorter list, and has no repeats.
        let stride = grid.stride as u32;
        if last - first + 2 * grid.stride <= 8 * blocks.len() {
            self.touched.extend(first as u32 - stride..last as u32 + stride + 1);
        } else {
            self.touched.extend(blocks.iter().flat_map(|&(block, _)| {
                [block - stride, block - 1, block, block + 1, block + stride]
            }));
        }
    }
}
