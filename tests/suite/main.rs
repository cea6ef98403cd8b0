//! The tests that meet gridwise as a user does. They share one binary, so they are linked once.

mod docs;
mod fmt;
mod lsp;
mod puzzles;
mod render;
mod support;
