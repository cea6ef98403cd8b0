//! The distances that one `distance` has needed so far.

use std::rc::Rc;

use crate::eval::{Field, Floods};
use crate::rules::Value;
use crate::world::Board;

pub enum Atlas<'a> {
    /// From sources that are fixed for the level.
    Fixed(Rc<Field>),
    Open(Floods<'a>),
}

impl Atlas<'_> {
    /// `Fixed` has its own sources.
    #[inline(never)]
    pub fn distance(&mut self, board: &Board, source: Value, target: Value) -> Value {
        match self {
            Self::Fixed(field) => field.at(board, target),
            Self::Open(floods) => floods.distance([source, target]),
        }
    }
}
