//! Traces: what each run of the evaluator looked at and what it did, kept for the next state that
//! looks the same there.
//!
//! Unlike the tables, they hold only what the search has met, so they serve moves that can go too
//! many ways to list. The `recorder` notes the parts of a `view` that a run depends on, the `trie`
//! keeps those as tests, and `space` follows them, calling the `learner` where they give out.

mod learner;
mod recorder;
mod space;
mod trie;
mod view;

pub use space::{Meanwhile, Traced};

use super::hubs::Hubs;
use super::{Layout, Mechanisms, Obstacle, Opening};

/// Why they are of no use on a level, if that can be told beforehand.
pub fn obstacle(layout: &Layout, opening: &Opening, mechanisms: Mechanisms) -> Option<Obstacle> {
    if let Some(obstacle) = Obstacle::to_keeping_moves(layout, opening) {
        Some(obstacle)
    } else if !view::View::can_show(layout) {
        Some(Obstacle::TOO_LARGE)
    } else {
        let jumps = if mechanisms.hubs { Hubs::new(layout).jumps } else { Vec::new() };
        jumps.first().map(|jump| Obstacle::at(jump.rule.span, "Hubs are faster for this move."))
    }
}
