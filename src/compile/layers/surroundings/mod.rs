//! Learns the moves of the piece that the player walks about.
//!
//! A state is the piece's cell and a *context*, which is all the rest. A run that looks only at
//! cells that never change, and names them only by their direction from the piece, goes the same
//! way from every cell of its context with the same surroundings.
//!
//! That holds on a board that wraps too. A look across the edge has a long offset, which stays on the
//! board only from cells whose look would also cross it.

mod anchors;
mod families;
mod learner;
mod lesson;
#[cfg(test)]
mod tests;
mod walker;
mod zoning;

pub use families::{Families, Standing};
pub use learner::{Gambit, Learner};
pub use lesson::{Lesson, Sighting};
pub use walker::{Body, Walker};
pub use zoning::Zoning;

use crate::compile::{Group, Layout, Obstacle};

/// A packed state.
pub type Words = smallvec::SmallVec<[u64; 2]>;

pub fn too_many_movers(layout: &Layout) -> Obstacle {
    let (rules, movers) = (&layout.level.rules, layout.fixtures_and_movers().1);
    let is_surplus = |group: &&Group| group.lone().is_none() || !group.class.shape.is_single();
    let surplus = movers.iter().find(is_surplus).or(movers.last());
    Obstacle {
        why: "They need one piece, of one cell, that the player moves. Any other must move unbidden.",
        span: surplus.map(|group| rules[group.class.kind].span),
    }
}
