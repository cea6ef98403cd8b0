//! Finds the way back through the layers.

use super::{Node, Visit, Wave};
use crate::rules::Point;

impl Wave<'_> {
    /// An earlier state from which one move leads to this one.
    pub(super) fn predecessor(&self, Visit { node, depth }: Visit) -> Option<Visit> {
        let by_edge = self.costs.iter().find_map(|&cost| {
            let depth = depth.checked_sub(cost)?;
            Some(Visit { node: self.source(node, depth, cost)?, depth })
        });
        by_edge.or_else(|| {
            let mut links = self.links[self.layers[depth].1..].iter();
            let link = links.find(|link| link.to == (node.0 as u32, node.1))?;
            let (context, spot) = link.from;
            Some(Visit { node: (context as usize, spot), depth: depth - link.cost as usize })
        })
    }

    /// A state of some depth with an edge of some cost to a node.
    fn source(&self, (context, spot): Node, depth: usize, cost: usize) -> Option<Node> {
        let cell = self.grid.cell(spot);
        self.fronts[self.layers[depth].0..self.layers[depth + 1].0].iter().find_map(|front| {
            let edges = self.contexts[front.context].edges.iter();
            edges.filter(|edge| (edge.to, edge.cost) == (context, cost)).find_map(|edge| {
                let from = self.grid.spot(Point(cell.0 - edge.by.0))?;
                let holds = |cells: u64| cells >> from.bit & 1 == 1;
                let in_front = || {
                    let mut blocks = self.blocks[front.blocks.clone()].iter();
                    blocks.any(|&(block, cells)| block == from.block && holds(cells))
                };
                (holds(self.boards.get(edge.from)[from.block as usize]) && in_front())
                    .then_some((front.context, from))
            })
        })
    }

    /// The packed states from a start to this one.
    pub(super) fn path_to(&self, last: Option<Visit>) -> Vec<u64> {
        let visits: Vec<_> =
            std::iter::successors(last, |&visit| self.predecessor(visit)).collect();
        visits.into_iter().rev().flat_map(|visit| self.pack(visit.node)).collect()
    }
}
