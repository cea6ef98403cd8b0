//! A declarative language for grid puzzles, and its solver.

mod analyze;
mod bundled;
mod check;
mod cli;
mod compile;
mod diagnostic;
mod draw;
mod eval;
mod format;
mod generate;
mod level;
mod lsp;
mod play;
mod render;
mod report;
#[cfg(any(test, fuzzing))]
pub mod robustness;
mod route;
mod rules;
mod search;
mod solve;
mod stress;
mod syntax;
mod world;

#[doc(hidden)]
pub use cli::main;
