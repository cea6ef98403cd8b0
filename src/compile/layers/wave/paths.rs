//! Finds the way back through the layers.

use super::{Node, Visit, Wave};
use crate::rules::Point;
use crate::search::Cost;

impl Wave<'_> {
    /// An earlier state from which one move leads to this one.
    pub(super) fn predecessor(&self, Visit { node, depth }: Visit) -> Option<Visit> {
        let by_edge = |cost: Cost, first: usize| {
            let before = self.layers[depth].cost.checked_sub(cost)?;
            let end = self.layers[..depth].partition_point(|layer| layer.cost <= before);
            let mut depths = (first..end).rev().take_while(|&it| self.layers[it].cost == before);
            depths.find_map(|depth| Some(Visit { node: self.source(node, depth, cost)?, depth }))
        };
        let by_link = || {
            let end = self.layers.get(depth + 1).map_or(self.links.len(), |it| it.first_link as _);
            let mut links = self.links[self.layers[depth].first_link as usize..end].iter();
            let link = links.find(|link| link.to == (node.0 as u32, node.1))?;
            Some(Visit { node: (link.from.0 as usize, link.from.1), depth: link.depth as usize })
        };
        // A delayed move may come from any of many layers, so it is looked for last.
        let mut delayed = self.costs.iter().filter(|&&cost| cost > self.least_cost);
        by_edge(self.least_cost, depth.checked_sub(1)?)
            .or_else(by_link)
            .or_else(|| delayed.find_map(|&cost| by_edge(cost, 0)))
    }

    /// A state of some depth with an edge of some cost to a node.
    fn source(&self, (context, spot): Node, depth: usize, cost: Cost) -> Option<Node> {
        let cell = self.grid.cell(spot);
        let [first, end] = [depth, depth + 1].map(|depth| self.layers[depth].first_front as usize);
        self.fronts[first..end].iter().find_map(|front| {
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
        let is_between_turns = |it: &Visit| self.contexts[it.node.0].stage.is_none();
        visits
            .into_iter()
            .rev()
            .filter(is_between_turns)
            .flat_map(|visit| self.pack(visit.node))
            .collect()
    }
}
