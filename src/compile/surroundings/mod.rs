//! What layers and decision trees share: learning the moves of a level's only piece.
//!
//! A state is the piece's cell and a *context*, which is all the rest. A run that looks only at
//! cells that never change, and names them only by their direction from the piece, goes the same
//! way from every cell of its context with the same surroundings.

mod landmarks;
mod learner;
mod lesson;

pub use landmarks::goal_cells;
pub use learner::{Gambit, Learner};
pub use lesson::Sight;

use super::{Layout, Obstacle, Opening};

/// `max_context_bits` is how much besides the piece the mechanism can afford.
pub fn obstacle(layout: &Layout, opening: &Opening, max_context_bits: usize) -> Option<Obstacle> {
    if !matches!(layout.template.pieces.as_slice(), [piece] if piece.shape.is_single()) {
        Some(Obstacle::plain("They need exactly one piece, of one cell."))
    } else if layout.context_bits > max_context_bits {
        Some(Obstacle::plain("The state holds too much besides the piece."))
    } else {
        Obstacle::to_judging_states(layout.level, opening)
    }
}
