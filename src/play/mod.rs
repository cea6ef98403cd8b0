//! One level being played by a person: the history, the moves on offer, and what is known of the
//! way to win. Nothing here knows of keys, screens or threads.

mod menu;

pub use menu::{Entry, Menu, Pick};

use std::sync::Arc;

use crate::eval::Outcome;
use crate::eval::game::{Action, Attempt, Game, Turn};
use crate::rules::Value;
use crate::search::Limit;
use crate::solve::{Failure, Options, Status, solve, solve_from};
use crate::world::{Level, State};

/// Whether a position can still be won.
#[derive(Clone, Debug)]
pub enum Outlook {
    /// The best way on, and the meters at its end.
    Winnable {
        route: Vec<Action>,
        meters: Vec<Value>,
    },
    Hopeless,
    Unknown(Limit),
    /// The search met a rule that fails.
    Faulty(Box<Failure>),
}

impl Outlook {
    /// Searches from a state, or from before `start`.
    pub fn of(level: &Level, state: Option<&State>, options: &Options) -> Self {
        let report =
            state.map_or_else(|| solve(level, options), |state| solve_from(level, state, options));
        match report.map(|report| report.status) {
            Ok(Status::Solved(solution)) => {
                Self::Winnable { route: solution.route, meters: solution.end.meters }
            }
            Ok(Status::Unsolvable) => Self::Hopeless,
            Ok(Status::GaveUp { limit, .. }) => Self::Unknown(limit),
            Err(failure) => Self::Faulty(failure),
        }
    }

    /// What is still known after an action, with no new search.
    fn after(&self, action: &Action) -> Option<Self> {
        match self {
            Self::Winnable { route, meters } if route.first() == Some(action) => {
                Some(Self::Winnable { route: route[1..].to_vec(), meters: meters.clone() })
            }
            Self::Hopeless => Some(Self::Hopeless),
            _ => None,
        }
    }
}

pub struct Session {
    pub level: Arc<Level>,
    /// The turn of `start`, then each move. It is empty while the start is still to be chosen.
    history: Vec<Turn>,
    /// Of the position before `start`, and after each turn, where it has been worked out.
    outlooks: Vec<Option<Outlook>>,
    /// How many turns cannot be undone: 1 if `start` offers no choice.
    forced: usize,
    /// The moves of the present position, or the rule that fails in it.
    pub menu: Result<Menu, Box<Failure>>,
}

impl Session {
    pub fn new(level: Arc<Level>) -> Self {
        let mut session = Self {
            level,
            history: Vec::new(),
            outlooks: vec![None],
            forced: 0,
            menu: Ok(Menu::default()),
        };
        session.survey();
        if let Some(only) = session.menu.as_ref().ok().and_then(Menu::only_turn) {
            session.play(only.clone());
            session.forced = 1;
        }
        session
    }

    pub fn last_turn(&self) -> Option<&Turn> {
        self.history.last()
    }

    pub fn state(&self) -> &State {
        self.last_turn().map_or(&self.level.initial, |turn| &turn.state)
    }

    pub fn outcome(&self) -> Outcome {
        self.last_turn().map_or(Outcome::Playing, |turn| turn.outcome)
    }

    pub fn is_at_start(&self) -> bool {
        self.history.len() == self.forced
    }

    pub fn route(&self) -> Vec<Action> {
        self.history.iter().map(|turn| turn.action.clone()).collect()
    }

    pub fn outlook(&self) -> Option<&Outlook> {
        self.outlooks[self.history.len()].as_ref()
    }

    /// The meters at the end of a best solution of the whole level, if one has been found.
    pub fn best(&self) -> Option<&[Value]> {
        match &self.outlooks[self.forced] {
            Some(Outlook::Winnable { meters, .. }) => Some(meters),
            _ => None,
        }
    }

    /// The next position that is worth a search: the present one, or else the first. It is given
    /// by its count of turns, and its state unless it comes before `start`.
    pub fn question(&self) -> Option<(usize, Option<&State>)> {
        let is_open = |turns: &usize| {
            self.outlooks[*turns].is_none()
                && self.history[..*turns].last().is_none_or(|it| it.outcome == Outcome::Playing)
        };
        let turns = [self.history.len(), self.forced].into_iter().find(is_open)?;
        Some((turns, self.history[..turns].last().map(|turn| &turn.state)))
    }

    /// Records the answer to a question. No turn may have been played or undone since it was asked.
    pub fn learn(&mut self, turns: usize, outlook: Outlook) {
        self.outlooks[turns] = Some(outlook);
    }

    /// The first move of a best way on.
    pub fn hint(&self) -> Option<&Action> {
        match self.outlook()? {
            Outlook::Winnable { route, .. } => route.first(),
            _ => None,
        }
    }

    /// Plays a turn from the menu.
    pub fn play(&mut self, turn: Turn) {
        self.outlooks.push(self.outlook().and_then(|outlook| outlook.after(&turn.action)));
        self.history.push(turn);
        self.survey();
    }

    /// Takes back up to this many turns.
    pub fn undo(&mut self, turns: usize) {
        self.history.truncate(self.history.len().saturating_sub(turns).max(self.forced));
        self.outlooks.truncate(self.history.len() + 1);
        self.survey();
    }

    /// Plays the moves of a session on an earlier version of the level, for as long as they are
    /// legal. Says whether all were.
    pub fn repeat(&mut self, earlier: &Self) -> bool {
        let states = std::iter::once(&earlier.level.initial)
            .chain(earlier.history.iter().map(|turn| &turn.state));
        earlier.history.iter().zip(states).skip(self.forced.min(earlier.forced)).all(
            |(turn, before)| {
                let label = turn.action.label(&earlier.level, before);
                let same = self
                    .menu
                    .iter()
                    .flat_map(Menu::turns)
                    .find(|turn| turn.action.label(&self.level, self.state()) == label)
                    .cloned();
                same.map(|turn| self.play(turn)).is_some()
            },
        )
    }

    fn survey(&mut self) {
        let mut game = Game::new(&self.level);
        let attempts: Result<Vec<Attempt>, _> = match self.last_turn() {
            None => game.starts(),
            Some(turn) if turn.outcome == Outcome::Playing => game.attempts(&turn.state),
            Some(_) => Ok(Vec::new()),
        };
        self.menu = match attempts {
            Ok(attempts) => Ok(Menu::new(attempts, self.menu.as_ref().ok())),
            Err(mishap) => Err(Failure::of(*mishap, self.route(), self.state().clone())),
        };
    }
}
