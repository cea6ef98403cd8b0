//! Bit-parallel layers: a search for one piece, a layer for each cost and 64 cells at a time.
//!
//! Each [context](surroundings) has a bitboard of the cells seen, and *edges*: from these cells, the
//! piece moves by this much, into that context, at this cost. Edges are learned from the evaluator when the wave
//! first meets new surroundings. What depends on more than those is evaluated cell by cell.

mod boards;
mod landing;
mod wave;

use super::{Demands, Layout, Obstacle, Opening, surroundings};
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
    } else if rules.minimize.len() > 1 || !opening.is_free() {
        Some(Obstacle::plain("They need one minimised meter, and a start that costs nothing."))
    } else if let Some(span) = rules.survey.slide {
        Some(Obstacle::at(span, "A slide looks too far ahead for its surroundings to repeat."))
    } else if demands.no_layers {
        Some(Obstacle::plain(
            "The moves here cost nothing, vary too much in cost, or look beyond the piece's near surroundings.",
        ))
    } else if rules.topology != Default::default() {
        Some(Obstacle::plain("They need a plain square board."))
    } else {
        (demands.freedom || !always_there)
            .then_some(Obstacle::plain("Play can go on without the piece."))
    }
}
