//! The states in which play can begin, and the pieces in them that are alike.

use super::class::Class;
use super::{Objective, Trouble};
use crate::eval::{Ending, Machine, Outcome, Plain};
use crate::rules::{Id, Point, Value};
use crate::search::{Cost, Progress, Watch};
use crate::world::{Level, Piece, Shape, State, has_repeat};

pub struct Opening {
    /// The states that are still being played after `start`, each with its cost.
    pub starts: Vec<(State, Cost)>,
    /// The cost of the cheapest start that is already won.
    pub won: Option<Cost>,
    /// For each variable, the highest value that it has after any start, won and lost ones too.
    pub highest: Vec<Value>,
}

impl Opening {
    pub fn of(level: &Level, watch: &mut Watch) -> Result<Self, Trouble> {
        let objective = Objective::new(&level.rules);
        let mut machine = Machine::new(level, Plain::default());
        let highest = vec![Value::MIN; level.rules.variables.len()];
        let (mut opening, mut bytes) = (Self { starts: Vec::new(), won: None, highest }, 0);
        loop {
            let outcome = machine.attempt_start().and_then(|ending| match ending {
                Ending::Illegal => Ok(Outcome::Lost),
                ending => machine.judge_start(ending),
            });
            let cost = objective.between(&level.initial.meters, &machine.state.meters);
            objective.check(cost)?;
            match outcome.map_err(|_| Trouble::Fault(machine.take_fault()))? {
                Outcome::Playing => opening.starts.push((machine.state.clone(), cost)),
                Outcome::Won => opening.won = Some(opening.won.map_or(cost, |best| best.min(cost))),
                Outcome::Lost => {}
            }
            let raised = opening.highest.iter_mut().zip(highest_in(&machine.state));
            raised.for_each(|(most, own)| *most = own.max(*most));
            bytes += machine.state.bytes_beyond(&level.initial);
            machine.rewind();
            if !machine.next_choices(0) {
                return Ok(opening);
            }
            watch.hold(bytes)?;
            watch.tick(Progress { states: opening.starts.len() as u64, lower_bound: 0 })?;
        }
    }

    /// Play that goes on from a state.
    pub fn at(level: &Level, state: &State) -> Self {
        let cost = Objective::new(&level.rules).between(&level.initial.meters, &state.meters);
        Self {
            starts: vec![(state.clone(), cost)],
            won: None,
            highest: highest_in(state).collect(),
        }
    }

    /// Whether beginning costs nothing, whichever way it goes.
    pub fn is_free(&self) -> bool {
        self.starts.iter().map(|(_, cost)| *cost).chain(self.won).all(|cost| cost == 0)
    }

    /// Whether two solid pieces begin on one cell.
    pub fn has_overlap(&self, level: &Level) -> bool {
        self.starts.iter().any(|(state, _)| {
            let solids = state.pieces.iter().filter(|piece| !level.rules[piece.kind].passable);
            has_repeat(solids.flat_map(|piece| piece.cells(level.board())))
        })
    }

    /// Sorts the level's pieces, and those that rules may add, into classes. Fixtures come first,
    /// each in a class of its own.
    pub fn classes(&self, level: &Level, spare: &[usize]) -> Vec<Class> {
        let (rules, drawn) = (&*level.rules, &level.initial.pieces);
        let mut classes: Vec<Class> = Vec::new();
        let may_stack = rules.survey.may_stack()
            || rules.survey.open_edge
            || (rules.survey.has_twins() || !rules.survey.glyph_read.is_empty())
                && self.has_overlap(level);
        for (id, piece) in drawn.iter().enumerate() {
            let stands_alone = (rules.survey.held | rules.survey.fixtures).contains(piece.kind);
            let peers = if stands_alone { &mut [] } else { classes.as_mut_slice() };
            // Removed pieces are all in one place.
            let may_meet = may_stack
                || rules[piece.kind].passable
                || rules.survey.removed.contains(piece.kind);
            match peers.iter_mut().find(|class| class.admits(rules, piece, may_meet)) {
                Some(class) => class.members.push(id),
                None => classes.push(Class { members: vec![id], ..Class::like(rules, piece) }),
            }
        }
        let mut next_id = drawn.len();
        for kind in rules.survey.added.iter() {
            let added = |state: &State| {
                state.pieces[drawn.len()..].iter().filter(|piece| piece.kind == kind).count()
            };
            let room = self.starts.iter().map(|(state, _)| added(state)).max().unwrap_or(0)
                + spare[kind.index()];
            let new = Piece {
                kind,
                glyph: rules[kind].glyph,
                at: Point::GONE,
                shape: Shape::SINGLE,
                fields: Vec::new(),
            };
            let index = classes
                .iter()
                .position(|class| class.admits(rules, &new, true))
                .unwrap_or_else(|| {
                    classes.push(Class::like(rules, &new));
                    classes.len() - 1
                });
            classes[index].takes_added = true;
            classes[index].members.extend(next_id..next_id + room);
            next_id += room;
        }
        classes.retain(|class| !class.members.is_empty());
        classes.iter_mut().for_each(|class| class.take_variables_into_poses(level));
        // Levels with the same shapes can then share more of their charts.
        let shape = |it: &Class| rules[it.kind].rigid.then(|| (it.kind, it.shape.clone()));
        classes.sort_by_key(|class| (!class.is_fixture(rules), shape(class)));
        classes
    }
}

fn highest_in(state: &State) -> impl Iterator<Item = Value> {
    state.variables.iter().map(|values| values.iter().copied().fold(Value::MIN, Value::max))
}
