//! Text to a tree with spans. pest's types stop here, and nothing here knows what a name means.

pub mod tree;
