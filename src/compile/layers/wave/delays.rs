//! Holds what the costlier moves reach, until the wave gets to their layer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::{Edge, Link, Visit, Wave};
use crate::diagnostic::Span;
use crate::search::Cost;

/// A link has taken a run of the evaluator, which is as slow as this many shifts.
const SHIFTS_PER_LINK: usize = 32;
/// So many emptied lists are kept, each with room for so many blocks.
const MAX_SPARE: usize = 32;
const KEPT_ROOM: usize = 256;

#[derive(Default)]
pub struct Delays {
    /// By their total cost, and those totals.
    due: HashMap<Cost, Arrivals>,
    totals: BinaryHeap<Reverse<Cost>>,
    /// Emptied ones, kept for their room.
    spare: Vec<Arrivals>,
    /// Room for the blocks that one edge reaches.
    found: Vec<(u32, u32, u64)>,
    /// The first front of the latest total, and room to merge such.
    first_front: usize,
    merged: Vec<u64>,
    /// How many blocks and links are due.
    held: usize,
    /// The cost of the cheapest win, and the state from which it is made.
    pub win: Option<(Cost, Visit)>,
    /// How many times a block has been tried along an edge.
    pub shifts: usize,
    /// The latest move to be delayed.
    pub costly: Option<Span>,
}

#[derive(Default)]
struct Arrivals {
    /// Each with its context.
    blocks: Vec<(u32, u32, u64)>,
    links: Vec<Link>,
}

impl Delays {
    fn at(&mut self, total: Cost) -> &mut Arrivals {
        self.due.entry(total).or_insert_with(|| {
            self.totals.push(Reverse(total));
            self.spare.pop().unwrap_or_default()
        })
    }

    pub fn hold_link(&mut self, total: Cost, link: Link, is_seen: bool) {
        self.shifts += SHIFTS_PER_LINK;
        if !is_seen {
            self.held += 1;
            self.at(total).links.push(link);
        }
    }

    /// Moves those cells that are on the edge's board, which is `from`, to any not yet `seen`.
    pub fn hold_blocks(
        &mut self,
        total: Cost,
        blocks: &[(u32, u64)],
        edge: &Edge,
        [from, seen]: [&[u64]; 2],
    ) {
        self.shifts += blocks.len();
        let mut found = std::mem::take(&mut self.found);
        found.resize(found.len().max(edge.spills.len() * blocks.len()), (0, 0, 0));
        let mut count = 0;
        for spill in &edge.spills {
            // Whether any cell is new cannot be predicted, so there is no branch on it.
            for &(block, cells) in blocks {
                let to = block.wrapping_add_signed(spill.block_offset as i32);
                let moving = cells & from[block as usize] & spill.from;
                let new = moving.rotate_left(spill.rotation) & !seen[to as usize];
                found[count] = (edge.to as u32, to, new);
                count += usize::from(new != 0);
            }
        }
        if count > 0 {
            self.held += count;
            self.at(total).blocks.extend_from_slice(&found[..count]);
        }
        self.found = found;
    }

    /// The least total at which anything arrives or wins.
    pub fn next(&self) -> Option<Cost> {
        self.totals.peek().map(|it| it.0).into_iter().chain(self.win.map(|(cost, _)| cost)).min()
    }

    pub fn bytes(&self) -> usize {
        2 * size_of::<Link>() * self.held + 256 * self.due.len() + 16 * KEPT_ROOM * self.spare.len()
    }
}

impl Wave<'_> {
    /// Where moves may be free, the others are made once for all the layers of a total. Together
    /// those fill their blocks far better, and less of what they lead to is still unseen.
    pub(super) fn follow_costly_edges(&mut self) {
        let (cost, first) =
            (self.cost(), std::mem::replace(&mut self.delays.first_front, self.fronts.len()));
        if self.least_cost > 0 {
            return;
        }
        let (mut fronts, mut merged): (Vec<_>, _) =
            (self.fronts[first..].iter().collect(), Vec::new());
        fronts.sort_by_key(|front| front.context);
        for alike in fronts.chunk_by(|a, b| a.context == b.context) {
            let blocks = if let [only] = alike {
                &self.blocks[only.blocks.clone()]
            } else {
                let board = &mut self.delays.merged;
                let all = || alike.iter().flat_map(|front| &self.blocks[front.blocks.clone()]);
                board.resize(self.grid.blocks, 0);
                all().for_each(|&(block, cells)| board[block as usize] |= cells);
                let taken =
                    all().map(|&(block, _)| (block, std::mem::take(&mut board[block as usize])));
                merged.clear();
                merged.extend(taken.filter(|&(_, cells)| cells != 0));
                &merged
            };
            for edge in self.contexts[alike[0].context].edges.iter().filter(|edge| edge.cost > 0) {
                let boards = [self.boards.get(edge.from), &self.contexts[edge.to].seen];
                self.delays.hold_blocks(cost + edge.cost, blocks, edge, boards);
            }
        }
    }

    /// Puts what is due into the layer that has just been begun.
    pub(super) fn release_delayed(&mut self) {
        let cost = self.cost();
        let Some(mut due) = self.delays.due.remove(&cost) else { return };
        self.delays.totals.pop();
        self.delays.held -= due.blocks.len() + due.links.len();
        for (context, block, cells) in due.blocks.drain(..) {
            self.land(context as usize, block, cells);
        }
        std::mem::take(&mut due.links).into_iter().for_each(|link| self.follow_link(link));
        due.blocks.shrink_to(KEPT_ROOM);
        if self.delays.spare.len() < MAX_SPARE {
            self.delays.spare.push(due);
        }
    }
}
