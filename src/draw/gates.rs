//! Which of the tiles that block only at times are open in one position.

use crate::eval::{Machine, Plain};
use crate::rules::{Point, Value};
use crate::world::{Level, Look, State};

pub struct Gates<'a> {
    level: &'a Level,
    state: &'a State,
    /// Made at the first question, since most boards have no gate.
    machine: Option<Machine<'a, Plain>>,
}

impl<'a> Gates<'a> {
    pub fn new(level: &'a Level, state: &'a State) -> Self {
        Self { level, state, machine: None }
    }

    /// Whether a gate would now let the leading piece in from every side.
    pub fn is_open(&mut self, at: Point, look: Look) -> bool {
        let Self { level, state, .. } = *self;
        let in_play = state.pieces.iter().enumerate().filter(|(_, piece)| piece.in_play());
        let (Some(blocks), Some((mover, _))) =
            (&level.rules[look.tile].blocks, in_play.min_by_key(|(_, piece)| piece.kind))
        else {
            return false;
        };
        let machine = self.machine.get_or_insert_with(|| {
            let mut machine = Machine::new(level, Plain::default());
            machine.state.clone_from(state);
            machine
        });
        let mut headings = level.rules.topology.adjacent().into_iter();
        headings
            .all(|heading| machine.evaluate(blocks, &[at.0, mover as Value, heading.0]) == Ok(0))
    }
}
