//! The distances that one `distance` has needed so far.

use foldhash::HashMap;

use crate::eval::{Field, Flood, Maze};
use crate::rules::Value;
use crate::world::Board;

pub enum Atlas<'a> {
    /// From sources that are fixed for the level.
    Fixed(Field),
    /// From each cell that has been a source, as far as its targets have lain.
    Open(Maze<'a>, HashMap<Value, Flood>),
}

impl Atlas<'_> {
    /// `Fixed` has its own sources.
    #[inline(never)]
    pub fn distance(&mut self, board: &Board, source: Value, target: Value) -> Value {
        match self {
            Self::Fixed(field) => field.at(board, target),
            Self::Open(maze, floods) => {
                if floods.len() * board.cell_count() > Field::MAX_KEPT {
                    floods.clear();
                }
                maze.measure(floods.entry(source).or_insert_with(|| maze.begin(&[source])), target)
            }
        }
    }
}
