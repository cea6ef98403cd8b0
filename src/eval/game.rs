//! A level played turn by turn on full states, with a name and a story for every turn.
//!
//! This is how solutions are replayed and how people play.

use super::{Change, Choice, Happening, Machine, Observer, Outcome, Refusal, Run};
use crate::diagnostic::Diagnostic;
use crate::rules::MoveId;
use crate::world::{Level, State, describe};

/// What the player does in one turn.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    /// `None` for `start`.
    pub rule: Option<MoveId>,
    /// The values of the move's binder, then of each `choose`.
    pub choices: Vec<Choice>,
}

impl Action {
    /// Such as `walk(up)` or `drive(B,left,2)`. It holds no white space, and tells apart all the
    /// actions of the state in which the turn begins.
    pub fn label(&self, level: &Level, before: &State) -> String {
        let name = self.rule.map_or("start", |id| &level.rules[id].name);
        let values: Vec<_> = self
            .choices
            .iter()
            .map(|choice| describe::value(&level.rules, before, choice.ty, choice.value))
            .collect();
        if values.is_empty() { name.into() } else { format!("{name}({})", values.join(",")) }
    }
}

/// A legal turn.
#[derive(Clone, Debug)]
pub struct Turn {
    pub action: Action,
    pub outcome: Outcome,
    /// The state after it.
    pub state: State,
    /// In order, without what a failure undid.
    pub happenings: Vec<Happening>,
}

#[derive(Clone, Debug)]
pub enum Attempt {
    Legal(Turn),
    /// The choices go as far as the turn got.
    Illegal(Action, Refusal),
}

impl Attempt {
    pub fn turn(&self) -> Option<&Turn> {
        match self {
            Self::Legal(turn) => Some(turn),
            Self::Illegal(..) => None,
        }
    }

    pub fn legal(self) -> Option<Turn> {
        match self {
            Self::Legal(turn) => Some(turn),
            Self::Illegal(..) => None,
        }
    }
}

/// A run-time error, and the action during which it came.
#[derive(Clone, Debug)]
pub struct Mishap {
    pub fault: Diagnostic,
    pub action: Action,
}

struct Recorder;

impl Observer for Recorder {
    const IS_BLIND: bool = true;
    const RECORDS: bool = true;
}

pub struct Game<'a> {
    level: &'a Level,
    machine: Machine<'a, Recorder>,
}

impl<'a> Game<'a> {
    pub fn new(level: &'a Level) -> Self {
        Self { level, machine: Machine::new(level, Recorder) }
    }

    /// Every way in which `start` can go. There is one, unless it chooses.
    pub fn starts(&mut self) -> Result<Vec<Attempt>, Box<Mishap>> {
        self.attempts_of(&self.level.initial, [None])
    }

    /// Every action in a state that is still being played, legal or not, in a fixed order.
    pub fn attempts(&mut self, state: &State) -> Result<Vec<Attempt>, Box<Mishap>> {
        self.attempts_of(state, self.level.rules.move_ids().map(Some))
    }

    /// Plays one action, as listed by `starts` (from the level's initial state) or `attempts`.
    pub fn play(&mut self, state: &State, action: &Action) -> Result<Attempt, Box<Mishap>> {
        self.load(state);
        self.machine.force(&action.choices);
        self.attempt(action.rule)
    }

    fn load(&mut self, state: &State) {
        self.machine.commit();
        self.machine.refresh();
        self.machine.state.clone_from(state);
    }

    fn attempts_of(
        &mut self,
        state: &State,
        rules: impl IntoIterator<Item = Option<MoveId>>,
    ) -> Result<Vec<Attempt>, Box<Mishap>> {
        self.load(state);
        let mut attempts = Vec::new();
        for rule in rules {
            loop {
                attempts.push(self.attempt(rule)?);
                if !self.machine.next_choices(0) {
                    break;
                }
            }
        }
        Ok(attempts)
    }

    fn attempt(&mut self, rule: Option<MoveId>) -> Result<Attempt, Box<Mishap>> {
        let ran = self.run(rule);
        let action = Action { rule, choices: self.machine.choices().collect() };
        let attempt = match ran {
            Ok(Some(outcome)) => {
                let happenings = self.machine.trail().iter().filter_map(Change::happening);
                let (happenings, state) = (happenings.collect(), self.machine.state.clone());
                Ok(Attempt::Legal(Turn { action, outcome, state, happenings }))
            }
            Ok(None) => Ok(Attempt::Illegal(action, self.machine.refusal())),
            Err(_) => Err(Box::new(Mishap { fault: *self.machine.take_fault(), action })),
        };
        self.machine.rewind();
        attempt
    }

    fn run(&mut self, rule: Option<MoveId>) -> Run<Option<Outcome>> {
        let machine = &mut self.machine;
        // Every attempt is kept with a copy of its state, so the limit on work must bound those too.
        let kept = 64
            + 8 * machine.state.pieces.len()
            + machine.state.variables.iter().map(Vec::len).sum::<usize>();
        machine.spend(kept, rule.map_or(self.level.span, |id| self.level.rules[id].span))?;
        machine.take_turn(rule)
    }
}
