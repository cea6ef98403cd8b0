//! Pictures of levels and their solutions: an SVG image, or an HTML page that plays the moves.
//!
//! Both are self-contained and the same on every run. All text from a puzzle goes through
//! [`markup::Text`], and none of it reaches a script or a style.

mod layout;
mod markup;
mod page;
mod palette;
mod picture;
mod sprites;
mod trail;

pub use page::page;
pub use picture::picture;

use crate::eval::game::Action;
use crate::world::Level;

/// The most cells and moves that one file may draw. A browser is already slow to show this many.
pub const MAX_CELLS: usize = 1 << 18;

/// One level, and what is known of it.
pub struct Figure {
    pub level: Level,
    pub title: String,
    /// Such as `7 moves` or `unsolvable`.
    pub verdict: String,
    /// The solution, beginning with the action of `start`. With no solution, at most that action.
    pub route: Vec<Action>,
}
