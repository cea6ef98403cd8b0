//! The tests that meet gridwise as a user does. They share one binary, so they are linked once.

mod fmt;
mod lsp;
mod render;
mod support;
