//! Turns a path of packed states back into actions, by playing it on the plain evaluator.
//!
//! This is also the check on every answer: the full rules, with whole meters and each piece its own
//! self, must get from the start to a win at the cost that the search claims.

use std::sync::Arc;

use super::{Cause, Failure, Setback, Solution};
use crate::compile::{Layout, Objective};
use crate::diagnostic::Diagnostic;
use crate::eval::game::{Action, Attempt, Game, Mishap};
use crate::eval::{Change, Ending, Machine, Outcome, Plain, Run};
use crate::rules::{Id, MoveId, Scalar, Value};
use crate::search::{Clock, Cost, Limit};
use crate::world::{PieceId, State};

pub(super) const DISAGREES: &str =
    "the search found a path that the rules do not allow; please report this puzzle";

const MAX_STRIDES: usize = 16;
/// A guess at the piece that has moved compares at most so many.
const MAX_DIFFERING: usize = 256;

pub struct Replay<'a> {
    layout: &'a Layout<'a>,
    objective: Objective<'a>,
    machine: Machine<'a, Plain>,
    started: bool,
    /// Whether it takes the first move that reaches a state, and not the cheapest.
    is_hasty: bool,
    route: Vec<Action>,
    packed: Vec<u64>,
    /// Room to unpack the state that is to be reached.
    target: Option<State>,
    /// Each with the step of the route that first moved a piece so far.
    strides: Vec<(Stride, usize)>,
    estimates: Estimates,
    /// For each of the layout's stored sites, whether only the leader of its gang has been changed.
    is_stale: Vec<bool>,
}

/// For each state passed: the first minimised meter, and the file's estimate of what remains.
pub type Estimates = Vec<(Value, Value)>;

/// What a piece seems to do in a turn.
#[derive(Clone, Copy)]
struct Stride {
    piece: PieceId,
    by: Value,
    to: Value,
}

#[derive(Clone, Copy)]
enum Target<'t> {
    State(&'t [u64]),
    Win(Cost),
}

impl<'a> Replay<'a> {
    fn new(layout: &'a Layout<'a>, from: Option<&State>, risks_cost: bool) -> Self {
        let objective = Objective::new(&layout.level.rules);
        let mut machine = Machine::new(layout.level, Plain::default());
        if let Some(first) = from {
            machine.state.clone_from(first);
            machine.gangs = layout.gangs();
        }
        Self {
            layout,
            objective,
            machine,
            started: from.is_some(),
            is_hasty: risks_cost || objective.is_unit(),
            route: Vec::new(),
            packed: vec![0; layout.words()],
            target: None,
            strides: Vec::new(),
            estimates: Vec::new(),
            is_stale: vec![false; layout.terrain.len()],
        }
    }

    /// Plays a path, from its first state if that is given and else from `start`, and then wins.
    pub fn to_a_win(
        layout: &'a Layout<'a>,
        from: Option<&State>,
        (path, cost): (&[u64], Cost),
        clock: Clock,
    ) -> Result<(Solution, Estimates), Setback> {
        let play = |risks_cost| {
            let mut replay = Self::new(layout, from, risks_cost);
            let has_arrived = replay.follow(path, clock).map_err(Setback::Limited)?;
            Ok((has_arrived && replay.advance(Target::Win(cost)), replay))
        };
        // Two actions seldom make the same change at different costs, and the total shows if they did.
        // With an `estimate`, it may not.
        let (mut has_won, mut replay) = play(layout.level.rules.estimate.is_none())?;
        if !has_won {
            (has_won, replay) = play(false)?;
        }
        if !has_won {
            return Err(replay.setback());
        }
        replay.catch_up();
        let Self { route, machine, objective, estimates, .. } = replay;
        let answer = machine.state.meters[objective.first_meter().index()];
        Ok((Solution { answer, route, end: machine.state }, estimates))
    }

    /// Says whether it got to the path's last state.
    fn follow(&mut self, path: &[u64], clock: Clock) -> Result<bool, Limit> {
        let is_at_first = self.started;
        for (index, state) in path.chunks_exact(self.layout.words()).enumerate() {
            clock.check()?;
            if !(is_at_first && index == 0 || self.advance(Target::State(state))) {
                return Ok(false);
            }
            if let Some(estimate) = &self.layout.level.rules.estimate {
                let spent = self.machine.state.meters[self.objective.first_meter().index()];
                let remaining = self.machine.evaluate(estimate, &[]);
                self.estimates.extend(remaining.map(|remaining| (spent, remaining)));
            }
        }
        Ok(true)
    }

    /// Why it could go no further. A search does not evaluate a condition whose answer it knows, so a
    /// fault in one may first show here.
    fn setback(mut self) -> Setback {
        self.catch_up();
        Setback::Failed(Failure::of(
            self.mishap().expect(DISAGREES),
            self.route,
            self.machine.state,
        ))
    }

    /// Finds what meets a fault at the end of a path.
    pub fn failure(
        layout: &'a Layout<'a>,
        from: Option<&State>,
        (path, fault): (&[u64], Diagnostic),
        clock: Clock,
    ) -> Setback {
        let mut replay = Self::new(layout, from, false);
        match replay.follow(path, clock) {
            Ok(true) => {}
            Ok(false) => return replay.setback(),
            Err(limit) => return Setback::Limited(limit),
        }
        replay.catch_up();
        let is_same =
            |it: &Diagnostic| it.code == fault.code && it.labels[0].span == fault.labels[0].span;
        let cause = match replay.mishap().filter(|it| is_same(&it.fault)) {
            Some(mishap) => {
                return Setback::Failed(Failure::of(mishap, replay.route, replay.machine.state));
            }
            None if replay.faults_of_estimate().iter().any(is_same) => Cause::Estimate,
            None => Cause::Search,
        };
        let (route, state) = (replay.route, replay.machine.state);
        Setback::Failed(Box::new(Failure { fault, route, state, cause }))
    }

    /// Those here, and one turn on.
    fn faults_of_estimate(&self) -> Vec<Diagnostic> {
        let Some(estimate) = &self.layout.level.rules.estimate else { return Vec::new() };
        let next = self.attempts().into_iter().flatten().filter_map(Attempt::legal);
        let fault_in = |state| {
            let mut machine = Machine::new(self.layout.level, Plain::default());
            machine.state = state;
            machine.evaluate(estimate, &[]).err().map(|_| *machine.take_fault())
        };
        next.map(|turn| turn.state)
            .chain([self.machine.state.clone()])
            .filter_map(fault_in)
            .collect()
    }

    /// The first turn from here that is a fault.
    fn mishap(&self) -> Option<Mishap> {
        self.attempts().err().map(|mishap| *mishap)
    }

    fn attempts(&self) -> Result<Vec<Attempt>, Box<Mishap>> {
        let mut game = Game::new(self.layout.level);
        if self.started { game.attempts(&self.machine.state) } else { game.starts() }
    }

    /// Says whether an action reaches the target.
    fn advance(&mut self, target: Target) -> bool {
        // Where any that does will do, guess first.
        let stride = match target {
            Target::State(words) if self.started && self.is_hasty => self.stride_to(words),
            _ => None,
        };
        let like = self.strides.iter().find(|it| stride.is_some_and(|own| own.by == it.0.by));
        let is_new = like.is_none();
        // A move that chooses where to go can go any distance.
        let chooses_cell =
            |it: &&(_, usize)| self.route[it.1].choices.iter().any(|it| it.ty == Scalar::Cell);
        let model = like.or_else(|| self.strides.iter().find(chooses_cell));
        let values = model.zip(stride).into_iter().flat_map(|(&(earlier, step), own)| {
            self.route[step].choices.iter().map(move |choice| match choice.ty {
                Scalar::Piece(_) => own.piece as Value,
                Scalar::Cell => choice.value.wrapping_add(own.to.wrapping_sub(earlier.to)),
                _ => choice.value,
            })
        });
        self.machine.wish(values);
        self.machine.observer.favourite = stride.map(|it| it.piece);
        if !self.try_advance(target) {
            self.machine.wish([]);
            self.machine.observer.favourite = None;
            if !self.try_advance(target) {
                return false;
            }
        }
        if let Some(stride) = stride.filter(|_| is_new && self.strides.len() < MAX_STRIDES) {
            self.strides.push((stride, self.route.len() - 1));
        }
        if !std::mem::replace(&mut self.started, true) {
            self.machine.gangs = self.layout.gangs();
        }
        true
    }

    /// That of a piece which is not where the target has it.
    fn stride_to(&mut self, words: &[u64]) -> Option<Stride> {
        let target = self.target.get_or_insert_with(|| self.layout.template.clone());
        self.layout.unpack_pieces(words, target);
        let state = &self.machine.state;
        // Most pieces keep their numbers, and there may be very many.
        let place = |state: &State, id: PieceId| state.pieces.get(id).map(|it| (it.kind, it.at));
        let count = state.pieces.len().max(target.pieces.len());
        let differing = (0..count).filter(|&id| place(state, id) != place(target, id));
        let differing: Vec<_> = differing.take(MAX_DIFFERING).collect();
        let missing = |from: &State, to: &State| {
            let is_in = |own| differing.iter().any(|&id| place(to, id) == Some(own));
            differing.iter().copied().find(|&id| place(from, id).is_some_and(|own| !is_in(own)))
        };
        let (left, arrived) = (missing(state, target)?, missing(target, state)?);
        let to = target.pieces[arrived].at.0;
        Some(Stride { piece: left, by: to.wrapping_sub(state.pieces[left].at.0), to })
    }

    /// Takes the cheapest action that reaches the target; of equals, the first.
    fn try_advance(&mut self, target: Target) -> bool {
        let starting = !self.started;
        let rules = if starting { 1 } else { self.layout.level.rules.moves.len() };
        let any_will_do = self.is_hasty && !starting;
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
        for change in self.machine.trail().iter().filter(|_| self.started) {
            if let Change::Terrain(site, _) = *change
                && let Some(number) = self.layout.site_number(site)
            {
                self.is_stale[number] = self.layout.terrain[number].is_wholesale;
            }
        }
        self.machine.commit();
        self.route.push(action);
    }

    /// Makes the state whole, by giving each site the look of its leader.
    fn catch_up(&mut self) {
        for (stored, _) in self.layout.terrain.iter().zip(&self.is_stale).filter(|it| *it.1) {
            let terrain = Arc::make_mut(&mut self.machine.state.terrain);
            let look = terrain.look(stored.sites[0]);
            stored.sites.iter().for_each(|&site| terrain.set(site, look));
        }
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
