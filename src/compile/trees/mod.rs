//! Decision trees: the moves of one piece, at any cost and on any board, without the evaluator.
//!
//! Each gambit has a tree in each context. A branch asks what lies in some direction from the
//! piece, and a leaf says where the piece goes, into which context and at what cost. A tree grows
//! by one path whenever the search meets new surroundings.

mod forest;
mod scenery;
mod space;

pub use space::Decided;

use super::{Demands, Layout, Obstacle, Opening, Walker, surroundings};

/// With many more contexts than this, each holds too few states to repay its trees.
const MAX_CONTEXT_BITS: usize = 16;

/// The piece to grow them for, or why there is none.
pub fn walker(layout: &Layout, opening: &Opening, demands: &Demands) -> Result<Walker, Obstacle> {
    demands.no_trees.map_or(Ok(()), Err)?;
    let walker =
        surroundings::walker(layout, opening, |walker| match walker.context_bits(layout) {
            _ if !walker.company.is_empty() => Err(surroundings::too_many_movers(layout)),
            ..=MAX_CONTEXT_BITS if layout.words() == 1 => Ok(()),
            _ => Err(surroundings::TOO_MUCH_CONTEXT),
        })?;
    let topology = layout.level.rules.topology;
    (!(topology.wraps && topology.fenced))
        .then_some(walker)
        .ok_or(Obstacle::plain("They do not apply to a board that has fences and wraps."))
}
