//! What layers and decision trees share: learning the moves of a level's only moving piece.
//!
//! A state is the piece's cell and a *context*, which is all the rest. A run that looks only at
//! cells that never change, and names them only by their direction from the piece, goes the same
//! way from every cell of its context with the same surroundings.

mod landmarks;
mod learner;
mod lesson;
#[cfg(test)]
mod tests;
mod walker;
mod zoning;

pub use landmarks::goal_cells;
pub use learner::{Gambit, Learner};
pub use lesson::Sight;
pub use walker::{Body, Walker};
pub use zoning::Zoning;

use super::{Layout, Obstacle, Opening};
use crate::world::Site;

/// `max_context_bits` is how much besides the piece the mechanism can afford.
pub fn walker(
    layout: &Layout,
    opening: &Opening,
    max_context_bits: usize,
) -> Result<Walker, Obstacle> {
    let last_mover = layout.fixtures_and_movers().1.last();
    let walker = Walker::of(layout).ok_or(Obstacle {
        why: "They need exactly one piece that moves, of one cell.",
        span: last_mover.map(|group| layout.level.rules[group.class.kind].span),
    })?;
    if walker.context_bits(layout) > max_context_bits {
        return Err(Obstacle::plain("The state holds too much besides the piece."));
    }
    Obstacle::to_judging_states(layout.level, opening).map_or(Ok(walker), Err)
}

/// The sites that are like no other, since they can change or hold a fixture.
pub fn special_sites<'l>(layout: &'l Layout) -> impl Iterator<Item = Site> + 'l {
    let board = layout.level.board();
    let fixtures = layout.fixtures_and_movers().0.iter();
    let covered =
        fixtures.flat_map(|group| group.class.shape.cells(board, group.places.pose(0).at));
    let changing = layout.terrain.iter().map(|stored| stored.site);
    changing.chain(covered.filter_map(|cell| board.cell_site(cell)))
}
