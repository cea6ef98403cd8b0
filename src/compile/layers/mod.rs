//! Bit-parallel layers: a search for one piece, a layer for each cost and 64 cells at a time.
//!
//! Each [context](surroundings) has a bitboard of the cells seen, and *edges*: from these cells, the
//! piece moves by this much, into that context, at this cost. Edges are learned from the evaluator
//! when the wave first meets new surroundings. What depends on more is evaluated cell by cell.

mod boards;
mod landing;
mod wave;

use super::surroundings::{self, Body, Walker};
use super::{Demands, Layout, Obstacle, Opening};
use crate::world::Piece;
pub use wave::flood;

/// With many more contexts than this, each holds too few states to repay its boards.
const MAX_CONTEXT_BITS: usize = 14;

/// The piece to flood the board with, or why there is none.
pub fn walker(layout: &Layout, opening: &Opening, demands: &Demands) -> Result<Walker, Obstacle> {
    let (rules, walker) =
        (&layout.level.rules, surroundings::walker(layout, opening, MAX_CONTEXT_BITS)?);
    let is_walking = |piece: &Piece| piece.in_play() && !rules.survey.fixtures.contains(piece.kind);
    let always_there = matches!(walker.body, Body::Variable(_))
        || opening.starts.iter().all(|(state, _)| state.pieces.iter().any(is_walking));
    if rules.minimize.len() > 1 || !opening.is_free() {
        Err(Obstacle::plain("They need one minimised meter, and a start that costs nothing."))
    } else if let Some(span) = rules.survey.slide {
        Err(Obstacle::at(span, "A slide looks too far ahead for its surroundings to repeat."))
    } else if let Some(obstacle) = demands.no_layers {
        Err(obstacle)
    } else if rules.topology != Default::default() {
        Err(Obstacle::plain("They need a plain square board."))
    } else if demands.freedom || !always_there {
        Err(Obstacle::plain("Play can go on without the piece."))
    } else {
        Ok(walker)
    }
}
