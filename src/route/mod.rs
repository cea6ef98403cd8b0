//! Sequences of moves: played through the evaluator, written as text, and read back.

pub mod code;
mod follow;
mod read;
mod spell;

pub use follow::{Followed, follow, place, refused};
pub use read::read;
pub use spell::Spelling;

use crate::eval::game::{Action, Attempt, Game, Turn};
use crate::world::{Level, State};

/// Plays a route, whose first action is that of `start`, showing `visit` each turn and the state
/// before it. Returns the last state. The walk ends early at an action that cannot be played.
pub fn walk(level: &Level, route: &[Action], mut visit: impl FnMut(&State, &Turn)) -> State {
    let mut game = Game::new(level);
    let mut state = level.initial.clone();
    for action in route {
        let Ok(Attempt::Legal(turn)) = game.play(&state, action) else { break };
        visit(&state, &turn);
        state = turn.state;
    }
    state
}
