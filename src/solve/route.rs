//! Turns a path of packed states back into actions, by playing it on the plain evaluator.
//!
//! This is also the check on every answer: the full rules, with whole meters and each piece its own
//! self, must get from the start to a win at the cost that the search claims.

use super::{Failure, Solution};
use crate::compile::{Layout, Objective};
use crate::diagnostic::Diagnostic;
use crate::eval::game::{Action, Game, Mishap};
use crate::eval::{Ending, Machine, Outcome, Plain, Run};
use crate::rules::{Id, MoveId, Scalar, Value};
use crate::search::Cost;
use crate::world::{PieceId, State};

pub(super) const DISAGREES: &str =
    "the search found a path that the rules do not allow; please report this puzzle";

const MAX_STRIDES: usize = 16;

pub struct Replay<'a> {
    layout: &'a Layout<'a>,
    objective: Objective<'a>,
    machine: Machine<'a, Plain>,
    started: bool,
    route: Vec<Action>,
    packed: Vec<u64>,
    /// Room to unpack the state that is to be reached.
    target: Option<State>,
    /// How far a piece has moved, and the step of the route that first moved one so.
    strides: Vec<(Value, usize)>,
    /// For each state passed: the first minimised meter, and the file's estimate of what remains.
    pub estimates: Vec<(Value, Value)>,
}

#[derive(Clone, Copy)]
enum Target<'t> {
    State(&'t [u64]),
    Win(Cost),
}

impl<'a> Replay<'a> {
    /// Plays as far as the path's last state, from its first if that is given and else from `start`.
    pub fn along(
        layout: &'a Layout<'a>,
        from: Option<&State>,
        path: &[u64],
    ) -> Result<Self, Box<Failure>> {
        let mut replay = Self {
            layout,
            objective: Objective::new(&layout.level.rules),
            machine: Machine::new(layout.level, Plain::default()),
            started: from.is_some(),
            route: Vec::with_capacity(path.len() / layout.words() + 1),
            packed: vec![0; layout.words()],
            target: None,
            strides: Vec::new(),
            estimates: Vec::new(),
        };
        for (index, state) in path.chunks_exact(layout.words()).enumerate() {
            match from {
                Some(first) if index == 0 => replay.machine.state.clone_from(first),
                _ => replay.advance(Target::State(state))?,
            }
            if let Some(estimate) = &layout.level.rules.estimate {
                let spent = replay.machine.state.meters[replay.objective.first_meter().index()];
                replay.estimates.extend(
                    replay.machine.evaluate(estimate, &[]).map(|remaining| (spent, remaining)),
                );
            }
        }
        Ok(replay)
    }

    /// Makes the winning move.
    pub fn win(mut self, cost: Cost) -> Result<Solution, Box<Failure>> {
        self.advance(Target::Win(cost))?;
        let answer = self.machine.state.meters[self.objective.first_meter().index()];
        Ok(Solution { answer, route: self.route, end: self.machine.state })
    }

    /// Finds the turn at the end of a path that fails. If none does, the fault came from the `estimate`.
    pub fn failure(
        layout: &'a Layout<'a>,
        from: Option<&State>,
        path: &[u64],
        fault: Diagnostic,
    ) -> Box<Failure> {
        let replay = match Self::along(layout, from, path) {
            Ok(replay) => replay,
            Err(earlier) => return earlier,
        };
        let is_same = |found: &Mishap| {
            found.fault.code == fault.code && found.fault.labels[0].span == fault.labels[0].span
        };
        let (mishap, route, state) =
            (replay.mishap().filter(is_same), replay.route, replay.machine.state);
        match mishap {
            Some(mishap) => Failure::of(mishap, route, state),
            None => Box::new(Failure { fault, route, state, action: None }),
        }
    }

    /// The first turn from here that is a fault.
    fn mishap(&self) -> Option<Mishap> {
        let mut game = Game::new(self.layout.level);
        let attempts =
            if self.started { game.attempts(&self.machine.state) } else { game.starts() };
        attempts.err().map(|mishap| *mishap)
    }

    /// A search does not evaluate a condition whose answer it knows, so a fault in one may first
    /// show here.
    fn advance(&mut self, target: Target) -> Result<(), Box<Failure>> {
        // Where every move costs the same, any that reaches the target will do, so guess first.
        let stride = match target {
            Target::State(words) if self.started && self.objective.is_unit() => {
                self.stride_to(words)
            }
            _ => None,
        };
        let like =
            self.strides.iter().find(|(by, _)| stride.is_some_and(|(_, wanted)| wanted == *by));
        let (is_new, choices) =
            (like.is_none(), like.map_or(&[][..], |&(_, step)| &self.route[step].choices));
        let values = choices.iter().map(|choice| {
            if let (Scalar::Piece(_), Some((piece, _))) = (choice.ty, stride) {
                piece as Value
            } else {
                choice.value
            }
        });
        self.machine.wish(values);
        self.machine.observer.favourite = stride.map(|(piece, _)| piece);
        if !self.try_advance(target) {
            self.machine.wish([]);
            self.machine.observer.favourite = None;
            if !self.try_advance(target) {
                let mishap = self.mishap().expect(DISAGREES);
                return Err(Failure::of(mishap, self.route.clone(), self.machine.state.clone()));
            }
        }
        if let Some((_, by)) = stride.filter(|_| is_new && self.strides.len() < MAX_STRIDES) {
            self.strides.push((by, self.route.len() - 1));
        }
        self.started = true;
        Ok(())
    }

    /// A piece that is not where the target has it, and how far it seems to have to go.
    fn stride_to(&mut self, words: &[u64]) -> Option<(PieceId, Value)> {
        let target = self.target.get_or_insert_with(|| self.layout.template.clone());
        self.layout.unpack(words, target);
        let missing = |from: &State, to: &State| {
            from.pieces.iter().position(|piece| {
                to.pieces.iter().all(|other| other.at != piece.at || other.kind != piece.kind)
            })
        };
        let state = &self.machine.state;
        let (left, arrived) = (missing(state, target)?, missing(target, state)?);
        Some((left, target.pieces[arrived].at.0.wrapping_sub(state.pieces[left].at.0)))
    }

    /// Takes the cheapest action that reaches the target; of equals, the first.
    fn try_advance(&mut self, target: Target) -> bool {
        let starting = !self.started;
        let rules = if starting { 1 } else { self.layout.level.rules.moves.len() };
        let any_will_do = self.objective.is_unit() && !starting;
        let mut best: Option<(Cost, Action)> = None;
        for rule in (0..rules).map(|index| (!starting).then(|| MoveId::from_index(index))) {
            self.machine.refresh();
            loop {
                if let Ok(Some(cost)) = self.attempt(rule, target)
                    && best.as_ref().is_none_or(|(least, _)| cost < *least)
                {
                    let action = Action { rule, choices: self.machine.choices().collect() };
                    if any_will_do {
                        self.commit(action);
                        return true;
                    }
                    best = Some((cost, action));
                }
                self.machine.rewind();
                if !self.machine.next_choices(0) {
                    break;
                }
            }
        }
        let Some((_, action)) = best else { return false };
        self.machine.force(&action.choices);
        self.machine.refresh();
        let reached = matches!(self.attempt(action.rule, target), Ok(Some(_)));
        self.commit(action);
        reached
    }

    fn commit(&mut self, action: Action) {
        self.machine.commit();
        self.route.push(action);
    }

    /// The total cost after a turn, if it reaches the target.
    fn attempt(&mut self, rule: Option<MoveId>, target: Target) -> Run<Option<Cost>> {
        let ending = match rule {
            Some(rule) => self.machine.attempt(rule)?,
            None => self.machine.attempt_start()?,
        };
        if ending == Ending::Illegal {
            return Ok(None);
        }
        let cost =
            self.objective.between(&self.layout.level.initial.meters, &self.machine.state.meters);
        let (reached, wanted) = match target {
            Target::State(state) => {
                let packed = self.layout.pack_after(
                    self.machine.trail(),
                    &self.machine.state,
                    &mut self.packed,
                );
                (packed.is_ok() && self.packed == state, Outcome::Playing)
            }
            // An `estimate` that is too high can end a search before it has passed a saving on.
            Target::Win(total) if self.layout.level.rules.estimate.is_some() => {
                (cost <= total, Outcome::Won)
            }
            Target::Win(total) => (cost == total, Outcome::Won),
        };
        if !reached {
            return Ok(None);
        }
        let outcome = if rule.is_some() {
            self.machine.judge(ending)?
        } else {
            self.machine.judge_start(ending)?
        };
        Ok((outcome == wanted).then_some(cost))
    }
}
