//! Finds the cells of some tiles that lie beside others, 64 at a time.

use super::{Machine, Observer, Run};
use crate::rules::{List, Point, TileSet};
use crate::world::Site;

impl<'a, O: Observer> Machine<'a, O> {
    /// An observer must hear of every cell that might matter, and so gets the whole set.
    #[inline(never)]
    pub(super) fn gather_fringe(&mut self, set: &'a List, beside: TileSet) -> Run<()> {
        let is_plain = O::IS_BLIND && self.gangs.is_empty() && !self.board.topology.wraps;
        let Some(own) = set.tiles().filter(|_| is_plain) else { return self.gather(set) };
        let (board, terrain) = (self.board, self.state.terrain.clone());
        let others: Vec<_> = terrain.masks_among(beside).collect();
        // Some of these join cells that are not adjacent, as across the end of a row, which does no harm.
        let offset =
            |d: Point| (d.floor() * board.rows as i64 + d.row()) * board.cols as i64 + d.col();
        let ways = board.topology.adjacent().into_iter().map(offset);
        let skews = if board.topology.hex { -1..=1 } else { 0..=0 };
        let offsets: Vec<_> =
            ways.flat_map(|way| skews.clone().map(move |skew| way + skew)).collect();
        for (first, mask) in (0..).step_by(64).zip(terrain.masks_among(own)) {
            let near = offsets.iter().fold(0, |near, by| near | window(&others, first + by));
            let mut left = mask & near;
            while left != 0 {
                let site = first as Site + left.trailing_zeros() as Site;
                self.scratch.extend((site < board.cell_count()).then(|| board.point(site).0));
                left &= left - 1;
            }
        }
        self.spend_on_members(others.len(), set.span)
    }
}

/// The 64 bits from one on. Those out of range are 0.
#[inline]
fn window(words: &[u64], first: i64) -> u64 {
    let word = |index: i64| words.get(index as usize).copied().unwrap_or(0);
    let pair = u128::from(word((first >> 6) + 1)) << 64 | u128::from(word(first >> 6));
    (pair >> (first & 63)) as u64
}
