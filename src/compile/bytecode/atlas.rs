//! The distances that one `distance` has needed so far.

use foldhash::HashMap;

use crate::eval::{Field, Maze};
use crate::rules::Value;
use crate::world::Board;

pub enum Atlas<'a> {
    /// From sources that are fixed for the level.
    Fixed(Field),
    /// From each cell that has been a source.
    Open(Maze<'a>, HashMap<Value, Field>),
}

impl Atlas<'_> {
    /// `Fixed` has its own sources.
    #[inline(never)]
    pub fn distance(&mut self, board: &Board, source: Value, target: Value) -> Value {
        match self {
            Self::Fixed(field) => field.at(board, target),
            Self::Open(maze, fields) => {
                if fields.len() * board.cell_count() > Field::MAX_KEPT {
                    fields.clear();
                }
                fields.entry(source).or_insert_with(|| maze.spread(&[source])).at(board, target)
            }
        }
    }
}
