//! Decision trees: the moves of one piece, at any cost and on any board, without the evaluator.
//!
//! Each gambit has a tree in each context. A branch asks what lies in some direction from the
//! piece, and a leaf says where the piece goes, into which context and at what cost. A tree grows
//! by one path whenever the search meets new surroundings.

mod forest;
mod scenery;
mod space;

pub use space::Decided;

use super::{Layout, Obstacle, Opening, surroundings};

/// With many more contexts than this, each holds too few states to repay its trees.
const MAX_CONTEXT_BITS: usize = 16;

pub fn obstacle(layout: &Layout, opening: &Opening) -> Option<Obstacle> {
    let topology = layout.level.rules.topology;
    surroundings::obstacle(layout, opening, MAX_CONTEXT_BITS)
        .or((topology.wraps && topology.fenced)
            .then_some(Obstacle::plain("They do not apply to a board that has fences and wraps.")))
}
