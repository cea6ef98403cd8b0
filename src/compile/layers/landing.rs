//! The inner loops: moving the blocks of a front along edges.

use super::boards::{COLUMN, Grid, Spill};
use crate::rules::Point;

pub const NEIGHBOURS: [Point; 4] = [Point::UP, Point::DOWN, Point::LEFT, Point::RIGHT];

/// Where moved cells land in one context.
pub struct Landing<'a> {
    /// The first `count` are the blocks with arrivals. There is room for five for each block moved.
    pub touched: &'a mut [u32],
    pub count: usize,
    pub arrivals: &'a mut [u64],
    pub seen: &'a [u64],
}

impl Landing<'_> {
    /// Every block is listed, but the list moves on only past new ones: no branch to mispredict.
    #[inline(always)]
    fn land(&mut self, block: usize, cells: u64) {
        let (new, before) = (cells & !self.seen[block], self.arrivals[block]);
        self.touched[self.count] = block as u32;
        self.count += usize::from((before == 0) & (new != 0));
        self.arrivals[block] = before | new;
    }

    /// Moves those cells that are on the board `from`.
    #[inline(always)]
    pub fn shift(&mut self, blocks: &[(u32, u64)], from: &[u64], spills: &[Spill]) {
        for spill in spills {
            for &(block, cells) in blocks {
                let moved = (cells & from[block as usize] & spill.from).rotate_left(spill.rotation);
                self.land((block as usize).wrapping_add_signed(spill.block_offset), moved);
            }
        }
    }

    /// Moves cells to each of their [`NEIGHBOURS`], if they are on the board for that direction.
    #[inline(always)]
    pub fn spread(&mut self, blocks: &[(u32, u64)], from: [&[u64]; 4], grid: Grid) {
        const LAST_COLUMN: u64 = COLUMN << 7;
        let from = from.map(|board| &board[..grid.blocks]);
        for &(block, cells) in blocks {
            let block = block as usize;
            let [up, down, left, right] = std::array::from_fn(|step| cells & from[step][block]);
            self.land(
                block,
                up >> 8 | down << 8 | (left & !COLUMN) >> 1 | (right & !LAST_COLUMN) << 1,
            );
            self.land(block - grid.stride, up << 56);
            self.land(block + grid.stride, down >> 56);
            self.land(block - 1, (left & COLUMN) << 7);
            self.land(block + 1, (right & LAST_COLUMN) >> 7);
        }
    }
}
