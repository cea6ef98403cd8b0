//! A declarative language for grid puzzles, and its solver.

mod bundled;
mod check;
mod compile;
mod diagnostic;
mod eval;
mod format;
mod level;
mod report;
#[cfg(any(test, fuzzing))]
pub mod robustness;
mod rules;
mod search;
mod solve;
mod syntax;
mod world;
