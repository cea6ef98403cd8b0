//! The distances between two cells that both move.

use foldhash::HashMap;

use super::distance::{Field, Flood, Maze};
use crate::rules::{INFINITE, Point, Value};

/// From some of the cells that have been asked about, each as far as the other ends have lain.
pub struct Floods<'a> {
    maze: Maze<'a>,
    begun: HashMap<Value, Flood>,
    /// For each cell, how often it has been an end.
    demand: Vec<u32>,
}

impl<'a> Floods<'a> {
    pub fn new(maze: Maze<'a>) -> Self {
        Self { begun: HashMap::default(), demand: vec![0; maze.board.cell_count()], maze }
    }

    /// Whether the distance can be found with no new flood.
    pub(super) fn serve(&self, ends: [Value; 2]) -> bool {
        ends.iter().any(|end| self.begun.contains_key(end))
    }

    /// Routes run both ways, so a flood from either end will do. One from the end that is more in demand
    /// is likelier to be of use again.
    pub fn distance(&mut self, ends: [Value; 2]) -> Value {
        let claim = |end| {
            let demand = &mut self.demand[self.maze.board.cell_site(Point(end))?];
            *demand = demand.saturating_add(1);
            Some((self.begun.contains_key(&end), *demand))
        };
        let [Some(first), Some(second)] = ends.map(claim) else { return INFINITE };
        let [source, target] = if first >= second { ends } else { [ends[1], ends[0]] };
        if self.begun.len() * self.demand.len() > Field::MAX_KEPT {
            self.begun.clear();
        }
        let flood = self.begun.entry(source).or_insert_with(|| self.maze.begin(&[source]));
        self.maze.measure(flood, target)
    }
}
