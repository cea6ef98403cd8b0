//! Holds what the costlier moves reach, until the wave gets to their layer.

use std::collections::BTreeMap;

use super::{Edge, Link, Visit, Wave};
use crate::compile::{Demand, Obstacle};
use crate::diagnostic::Span;
use crate::search::Cost;

/// Each cost needs boards of its own.
const MAX_COSTS: usize = 32;
/// Dijkstra's search is faster than this many steps of a block along an edge for each state.
const MAX_SHIFTS_PER_STATE: u64 = 16;
/// And it takes less room than this.
const MAX_BYTES_PER_STATE: u64 = 20;

#[derive(Default)]
pub struct Delays {
    /// By their total cost.
    due: BTreeMap<Cost, Arrivals>,
    /// Emptied ones, kept for their room.
    spare: Vec<Arrivals>,
    /// Room for the blocks that one edge reaches.
    found: Vec<(u32, u32, u64)>,
    /// How many blocks and links are due.
    held: usize,
    /// The cost of the cheapest win, and the state from which it is made.
    pub win: Option<(Cost, Visit)>,
    shifts: u64,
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
        self.due.entry(total).or_insert_with(|| self.spare.pop().unwrap_or_default())
    }

    pub fn hold_link(&mut self, total: Cost, link: Link) {
        self.held += 1;
        self.at(total).links.push(link);
    }

    /// Moves those cells that are on the edge's board, which is `from`, to any not yet `seen`.
    pub fn hold_blocks(
        &mut self,
        total: Cost,
        blocks: &[(u32, u64)],
        edge: &Edge,
        [from, seen]: [&[u64]; 2],
    ) {
        self.shifts += blocks.len() as u64;
        let arrivals = blocks.iter().flat_map(|&(block, cells)| {
            let moving = cells & from[block as usize];
            edge.spills.iter().filter_map(move |spill| {
                let to = block.wrapping_add_signed(spill.block_offset as i32);
                let new = (moving & spill.from).rotate_left(spill.rotation) & !seen[to as usize];
                (new != 0).then_some((edge.to as u32, to, new))
            })
        });
        let mut found = std::mem::take(&mut self.found);
        arrivals.for_each(|arrival| found.push(arrival));
        if !found.is_empty() {
            self.held += found.len();
            self.at(total).blocks.append(&mut found);
        }
        self.found = found;
    }

    /// The least total at which anything arrives or wins.
    pub fn next(&self) -> Option<Cost> {
        self.due.keys().next().copied().into_iter().chain(self.win.map(|(cost, _)| cost)).min()
    }

    pub fn bytes(&self) -> usize {
        2 * size_of::<Link>() * self.held + 256 * (self.due.len() + self.spare.len())
    }
}

impl Wave<'_> {
    /// Refuses to go on if the costs break the wave up so finely that layers do not pay.
    pub(super) fn check_costs(&self) -> Result<(), Demand> {
        let Delays { shifts, costly, .. } = self.delays;
        let pay = self.costs.len() <= MAX_COSTS
            && shifts <= 4096 + MAX_SHIFTS_PER_STATE * self.states
            && self.history_bytes() as u64 <= (1 << 20) + MAX_BYTES_PER_STATE * self.states;
        let why = "The cost of this move varies too much for a layer to hold many states.";
        let obstacle = Obstacle { why, span: costly };
        (pay || costly.is_none()).then_some(()).ok_or(Demand::NoLayers(obstacle))
    }

    /// Puts what is due into the layer that has just been begun.
    pub(super) fn release_delayed(&mut self) {
        let cost = self.cost();
        let Some(due) = self.delays.due.first_entry().filter(|due| *due.key() == cost) else {
            return;
        };
        let mut due = due.remove();
        self.delays.held -= due.blocks.len() + due.links.len();
        for (context, block, cells) in due.blocks.drain(..) {
            self.land(context as usize, block, cells);
        }
        due.links.drain(..).for_each(|link| self.follow_link(link));
        self.delays.spare.push(due);
    }
}
