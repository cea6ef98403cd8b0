//! A declarative language for grid puzzles, and its solver.

mod bundled;
mod diagnostic;
mod eval;
mod report;
mod level;
mod rules;
mod syntax;
mod world;
