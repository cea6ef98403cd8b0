//! What the commands share: opening puzzles, limits, parallel work, and the two output streams.

mod batch;
pub mod code;
mod console;
mod exit;
pub mod obstacles;
mod puzzle;
mod selection;
mod solver;
pub mod wording;

pub use batch::Answer;
pub use console::Console;
pub use exit::{Exit, Outcome, Problems, Stop};
pub use puzzle::{LevelArgs, Puzzle, Source, no_such_puzzle, puzzle_files, read_standard_input};
pub use solver::{JobArgs, LimitArgs, Solver};
