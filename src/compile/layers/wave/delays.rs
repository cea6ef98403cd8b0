//! Holds what moves that cost more than 1 reach, until the wave gets to their layer.

use std::collections::VecDeque;

use super::{Edge, Link, Visit, Wave};
use crate::compile::{Demand, Obstacle};
use crate::diagnostic::Span;
use crate::search::Cost;

/// A move that costs more leaves too many layers nearly empty.
const MAX_COST: Cost = 32;
/// Dijkstra's search is faster than this many steps of a block along an edge for each state.
const MAX_SHIFTS_PER_STATE: u64 = 6;

#[derive(Default)]
pub struct Delays {
    /// For each layer after the one being made.
    layers: VecDeque<Arrivals>,
    /// The cost of the cheapest win, and the state from which it is made.
    pub win: Option<(usize, Visit)>,
    shifts: u64,
    /// The latest move to cost more than 1.
    costly: Option<Span>,
}

#[derive(Default)]
struct Arrivals {
    /// Each with its context.
    blocks: Vec<(u32, u32, u64)>,
    links: Vec<Link>,
}

impl Delays {
    /// The cost of the move at `span`, if layers can deal with it.
    pub fn layers_for(&mut self, cost: Cost, span: Span) -> Result<usize, Demand> {
        let refusal = |why| Err(Demand::NoLayers(Obstacle::at(span, why)));
        match cost {
            0 => return refusal("This move can cost nothing."),
            1 => {}
            2..=MAX_COST => self.costly = Some(span),
            _ => return refusal("This move costs too much for a layer to hold many states."),
        }
        Ok(cost as usize)
    }

    /// Where a move of some cost, above 1, arrives.
    fn after(&mut self, cost: usize) -> &mut Arrivals {
        self.layers.resize_with(self.layers.len().max(cost - 1), Arrivals::default);
        &mut self.layers[cost - 2]
    }

    pub fn hold_link(&mut self, link: Link) {
        self.after(link.cost as usize).links.push(link);
    }

    /// Moves those cells that are on the edge's board, which is `from`.
    pub fn hold_blocks(&mut self, blocks: &[(u32, u64)], from: &[u64], edge: &Edge) {
        self.shifts += blocks.len() as u64;
        let held = &mut self.after(edge.cost).blocks;
        for &(block, cells) in blocks {
            let moving = cells & from[block as usize];
            for spill in edge.spills.iter().filter(|spill| moving & spill.from != 0) {
                let to = block.wrapping_add_signed(spill.block_offset as i32);
                held.push((edge.to as u32, to, (moving & spill.from).rotate_left(spill.rotation)));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        let is_bare = |layer: &Arrivals| layer.blocks.is_empty() && layer.links.is_empty();
        self.win.is_none() && self.layers.iter().all(is_bare)
    }

    /// Refuses to go on if the costs break the wave up so finely that layers do not pay.
    pub fn check_thrift(&self, states: u64) -> Result<(), Demand> {
        let why = "The cost of this move varies too much for a layer to hold many states.";
        (self.shifts <= 4096 + MAX_SHIFTS_PER_STATE * states)
            .then_some(())
            .ok_or(Demand::NoLayers(Obstacle { why, span: self.costly }))
    }

    pub fn bytes(&self) -> usize {
        let held = |layer: &Arrivals| size_of_val(&*layer.blocks) + size_of_val(&*layer.links);
        2 * self.layers.iter().map(held).sum::<usize>()
    }
}

impl Wave<'_> {
    /// Puts what is due into the layer that has just been begun.
    pub(super) fn release_delayed(&mut self) {
        let Some(mut due) = self.delays.layers.pop_front() else { return };
        for (context, block, cells) in due.blocks.drain(..) {
            self.land(context as usize, block, cells);
        }
        due.links.drain(..).for_each(|link| self.follow_link(link));
        self.delays.layers.push_back(due);
    }
}
