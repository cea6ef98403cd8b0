//! Bit-parallel layers: breadth-first search for one piece, 64 cells at a time.
//!
//! Each [context](surroundings) has a bitboard of the cells seen, and *edges*: from these cells, the
//! piece moves by this much, into that context. Edges are learned from the evaluator when the wave
//! first meets new surroundings. What depends on more than those is evaluated cell by cell.

mod boards;
mod landing;
mod wave;

use super::{Demands, Layout, Objective, Obstacle, Opening, surroundings};
use crate::world::Piece;
pub use wave::flood;

/// With many more contexts than this, each holds too few states to repay its boards.
const MAX_CONTEXT_BITS: usize = 14;

pub fn obstacle(layout: &Layout, opening: &Opening, demands: &Demands) -> Option<Obstacle> {
    let rules = &layout.level.rules;
    let is_walking = |piece: &Piece| piece.in_play() && !rules.survey.fixtures.contains(piece.kind);
    let always_there = opening.starts.iter().all(|(state, _)| state.pieces.iter().any(is_walking));
    if let Some(obstacle) = surroundings::obstacle(layout, opening, MAX_CONTEXT_BITS) {
        Some(obstacle)
    } else if !Objective::new(rules).is_unit() || !opening.is_free() {
        Some(Obstacle::plain("They need every move to cost 1."))
    } else if let Some(span) = rules.survey.slide {
        Some(Obstacle::at(span, "A slide looks too far ahead for its surroundings to repeat."))
    } else if demands.tables {
        Some(Obstacle::plain("Too many moves look beyond the piece's near surroundings."))
    } else if rules.topology != Default::default() {
        Some(Obstacle::plain("They need a plain square board."))
    } else {
        (demands.freedom || !always_there)
            .then_some(Obstacle::plain("Play can go on without the piece."))
    }
}
