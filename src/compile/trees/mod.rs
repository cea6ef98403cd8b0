//! Decision trees: the moves of one piece, at any cost and on any board, without the evaluator.
//!
//! Each gambit has a tree in each context. A branch asks what lies in some direction from the
//! piece, and a leaf says where the piece goes, into which context and at what cost. A tree grows
//! by one path whenever the search meets new surroundings.

mod forest;
mod scenery;
mod space;

pub use space::Decided;

use super::{Layout, Obstacle, Opening, Walker, surroundings};

/// With many more contexts than this, each holds too few states to repay its trees.
const MAX_CONTEXT_BITS: usize = 16;

/// The piece to grow them for, or why there is none.
pub fn walker(layout: &Layout, opening: &Opening) -> Result<Walker, Obstacle> {
    let (topology, walker) =
        (layout.level.rules.topology, surroundings::walker(layout, opening, MAX_CONTEXT_BITS)?);
    (!(topology.wraps && topology.fenced))
        .then_some(walker)
        .ok_or(Obstacle::plain("They do not apply to a board that has fences and wraps."))
}
