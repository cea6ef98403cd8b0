//! Bit-parallel layers: breadth-first search for one piece, 64 cells at a time.
//!
//! A state is the piece's cell and a *context*, which is all the rest. Each context has a bitboard
//! of the cells seen, and *edges*: from these cells, the piece moves by this much, into that
//! context. Edges are learned from the evaluator when the wave first meets new surroundings. What
//! depends on more than its surroundings is evaluated cell by cell.

mod boards;
mod landing;
mod landmarks;
mod learner;
mod wave;

use super::{Layout, Objective, Obstacle, Opening};
pub use wave::flood;

/// With many more contexts than this, each holds too few states to repay its boards.
const MAX_CONTEXT_BITS: usize = 14;

pub fn obstacle(layout: &Layout, opening: &Opening, demands: &super::Demands) -> Option<Obstacle> {
    let rules = &layout.level.rules;
    let pieces = layout.template.pieces.as_slice();
    let always_there =
        opening.starts.iter().all(|(state, _)| state.pieces.iter().any(|piece| piece.in_play()));
    if !matches!(pieces, [piece] if piece.shape.is_single()) {
        Some(Obstacle::plain("They need exactly one piece, of one cell."))
    } else if !Objective::new(rules).is_unit() || !opening.is_free() {
        Some(Obstacle::plain("They need every move to cost 1."))
    } else if let Some(span) = rules.survey.slide {
        Some(Obstacle::at(span, "A slide looks too far ahead for its surroundings to repeat."))
    } else if rules.topology != Default::default() {
        Some(Obstacle::plain("They need a plain square board."))
    } else if layout.context_bits > MAX_CONTEXT_BITS {
        Some(Obstacle::plain("The state holds too much besides the piece."))
    } else if demands.freedom || !always_there {
        Some(Obstacle::plain("Play can go on without the piece."))
    } else {
        Obstacle::to_judging_states(layout.level, opening)
    }
}
