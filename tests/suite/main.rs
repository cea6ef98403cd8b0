//! The tests that meet gridwise as a user does. They share one binary, so they are linked once.

mod docs;
mod errors;
mod fmt;
mod generate;
mod level_faults;
mod lsp;
mod puzzles;
mod reading;
mod render;
mod stress;
mod support;
