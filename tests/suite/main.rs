//! The tests that meet gridwise as a user does. They share one binary, so they are linked once.

mod analyze;
mod commands;
mod docs;
mod drawing;
mod errors;
mod explain;
mod fmt;
mod generate;
mod level_faults;
mod library;
mod lsp;
mod mechanisms;
#[cfg(unix)]
mod play;
mod puzzles;
mod reading;
mod render;
mod replay;
mod spellings;
mod stress;
mod support;
