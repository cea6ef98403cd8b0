//! A level under its rules' stand-in, which is searched in place of the real one. Its `start` may have
//! been run, its unchanging pieces made into tiles, its types narrowed, and a position made a pawn.

use std::borrow::Cow;
use std::sync::Arc;

use super::route::DISAGREES;
use super::{Report, Solution, Status, narrowing};
use crate::eval::game::Action;
use crate::eval::{Ending, Machine, Outcome, Plain};
use crate::rules::{Belonging, Confine, Dig, KindId, Rewrite, TileId, TileSet, Value, VarId};
use crate::rules::{Id, NO_GLYPH, Paving, Pawn, Point, Position, Rules, Scalar, StandIn};
use crate::search::Clock;
use crate::world::{Domains, Level, Look, Piece, Shape, State, has_repeat};

/// A level of so few cells and pieces is mostly solved sooner than its rules are culled of what it lacks.
/// The tests' are all small.
const TINY: (usize, usize) = if cfg!(test) { (1, 1) } else { (64, 2) };

pub struct Substitute<'a> {
    real: &'a Level,
    /// The real number of each piece that it has, and then of the first to be added in play.
    numbers: Vec<usize>,
    digs: Vec<Dig>,
    /// Whether it leaves out faults, which a replay must then look for.
    pub is_unchecked: bool,
    /// Whether those are of a variable of few values, on a board of few cells.
    pub may_run_out: bool,
    pub level: Level,
    /// The counterpart of the state that play has reached, if it has begun.
    pub from: Option<State>,
}

/// Why a level is searched under its own rules.
#[derive(Clone, Copy)]
pub enum Unfit {
    Needless,
    Start,
    Paving,
    Position,
    Order,
    Crowd,
    Company,
    Period,
    Stride,
    Losses,
}

impl<'a> Substitute<'a> {
    /// A level that has no piece to pave is paved all the same, since what is kept from level to level
    /// holds for one set of rules.
    pub fn of(real: &'a Level, from: Option<&State>) -> Result<Self, Unfit> {
        let stand_in = &*stand_in_for(real);
        Self::by(stand_in, real, from).or_else(|unfit| {
            stand_in.fallbacks.iter().find_map(|it| Self::by(it, real, from).ok()).ok_or(unfit)
        })
    }

    pub fn by(stand_in: &StandIn, real: &'a Level, from: Option<&State>) -> Result<Self, Unfit> {
        let StandIn { paved, unpaved, paving, .. } = stand_in;
        let none = Paving::default();
        let under = |rules: &Option<_>, paving| {
            Self::under(rules.clone().ok_or(Unfit::Needless)?, (stand_in, paving), real, from)
        };
        under(paved, paving).or_else(|_| under(unpaved, &none))
    }

    fn under(
        rules: Arc<Rules>,
        (stand_in @ StandIn { index, pawn, .. }, paving): (&StandIn, &Paving),
        real: &'a Level,
        from: Option<&State>,
    ) -> Result<Self, Unfit> {
        if stand_in.unordered.iter().any(|kind| may_meet(real, kind)) {
            return Err(Unfit::Order);
        }
        let has_prelude = stand_in.has(Rewrite::Prelude);
        let first = match has_prelude {
            true => Cow::Owned(
                after_start(real)
                    .filter(|it| it.meters == real.initial.meters)
                    .ok_or(Unfit::Start)?,
            ),
            false => Cow::Borrowed(&real.initial),
        };
        // Removed pieces may be left out only where no variable holds a piece, as is so with a prelude.
        let is_left_out = |piece: &Piece| has_prelude && !piece.in_play();
        let has_same_pieces = || {
            first.pieces.len() == real.initial.pieces.len() && !first.pieces.iter().any(is_left_out)
        };
        (from.is_none() || has_same_pieces()).then_some(()).ok_or(Unfit::Start)?;
        let is_alone = || first.pieces.iter().filter(|it| it.in_play()).count() == 1;
        if (stand_in.has(Rewrite::Spread) || stand_in.has(Rewrite::Trail))
            && !(from.is_none() && is_alone())
        {
            return Err(Unfit::Company);
        }
        let mut initial = pave(paving, &first).ok_or(Unfit::Paving)?;
        initial.pieces.retain(|piece| !is_left_out(piece));
        let is_kept = |piece: &Piece| !is_left_out(piece) && paving.tile(piece.kind).is_none();
        let kept = (0..first.pieces.len()).filter(|&id| is_kept(&first.pieces[id]));
        let numbers = kept.chain([first.pieces.len()]).collect();
        let is_paved = |cell| {
            let tile = real.board().cell_site(cell).map(|site| initial.terrain.tiles()[site]);
            tile.is_some_and(|tile| tile.index() >= real.rules.tiles.len())
        };
        if initial.pieces.iter().any(|piece| piece.cells(real.board()).any(is_paved)) {
            return Err(Unfit::Paving);
        }
        let mut from = from.map(|state| {
            pave(paving, state).expect("neither those pieces nor the ground under them can change")
        });
        let mut domains = real.domains.clone();
        for &Belonging { kind, field } in &stand_in.belongings {
            domains.variables.push(domains.fields[kind.index()][field.index()].clone());
            for state in from.iter_mut().chain([&mut initial]) {
                let mut own = state.pieces.iter().filter(|it| it.kind == kind);
                let only = own.next().filter(|it| it.in_play() && own.next().is_none());
                let value = only.ok_or(Unfit::Crowd)?.fields[field.index()];
                state.variables.push(vec![value]);
            }
        }
        for stopwatch in &stand_in.stopwatches {
            narrowing::rewind(stopwatch, real, (&initial, from.as_mut())).ok_or(Unfit::Stride)?;
        }
        let may_run_out = narrowing::may_run_out(&stand_in.unchecked, &domains, real.board());
        for counter in &stand_in.counters {
            let states = (&mut initial, from.as_mut());
            narrowing::wrap(counter, real, &mut domains, states).ok_or(Unfit::Period)?;
        }
        for &Confine { variable, tiles } in &stand_in.confines {
            let first = initial.variables[variable.index()].iter().copied();
            domains.variables[variable.index()] = narrowing::confined(real, tiles, first);
        }
        if let Some(index) = index {
            let states = from.iter_mut().chain([&mut initial]);
            narrowing::split(*index, real.board(), &mut domains, states).ok_or(Unfit::Position)?;
        }
        // A pawn needs its numbers to have room for any cell.
        for cap in stand_in.caps.iter().filter(|_| pawn.is_none()) {
            narrowing::cap(cap, real, &mut domains, &initial);
        }
        if let Some(pawn) = pawn {
            for state in from.iter_mut().chain([&mut initial]) {
                state.pieces.push(piece_for(pawn, &domains, state).ok_or(Unfit::Position)?);
            }
            domains.fields.push(Vec::new());
        }
        let name = real.name.clone();
        let level = Level {
            rules,
            name,
            domains,
            given: real.given.clone(),
            expectations: Vec::new(),
            initial,
            ..*real
        };
        let (digs, is_unchecked) = (stand_in.digs.clone(), !stand_in.unchecked.is_empty());
        let substitute = Self { real, numbers, digs, is_unchecked, may_run_out, level, from };
        (!stand_in.has(Rewrite::Losses) || substitute.begins_unlost())
            .then_some(substitute)
            .ok_or(Unfit::Losses)
    }

    /// Whether play has one beginning, at which no `lose when` holds.
    fn begins_unlost(&self) -> bool {
        let Some(state) = self.from.clone().or_else(|| after_start(&self.level)) else {
            return false;
        };
        let mut machine = Machine::new(&self.level, Plain::default());
        machine.state = state;
        machine.any_holds(&self.level.rules.lose_when) == Ok(false)
    }

    fn spelled_out(&self, action: &Action) -> impl Iterator<Item = Action> {
        let dig = self.digs.iter().find(|dig| Some(dig.rule) == action.rule);
        let walk = dig.map(|dig| Action { rule: Some(dig.walk), choices: vec![action.choices[0]] });
        [action.clone()].into_iter().chain(walk)
    }

    /// Plays its solution again on the real level, from a state or else from the beginning. Gives
    /// `None` if that is a fault, or if an `estimate` has led it where only the stand-in allows.
    pub fn restore(
        &self,
        from: Option<&State>,
        mut report: Report,
        clock: Clock,
    ) -> Option<Report> {
        let Status::Solved(Solution { answer, route, end }) = &mut report.status else {
            return Some(report);
        };
        *route = route.iter().flat_map(|action| self.spelled_out(action)).collect();
        let mut machine = Machine::new(self.real, Plain::default());
        from.into_iter().for_each(|state| machine.state.clone_from(state));
        let mut outcome = Outcome::Playing;
        // A stand-in need only be true to the best routes, which too high an `estimate` can miss.
        let agrees = |holds: bool| {
            assert!(holds || self.real.rules.estimate.is_some(), "{DISAGREES}");
            holds.then_some(())
        };
        for action in route {
            if let Err(limit) = clock.check() {
                report.status = Status::GaveUp { limit, lower_bound: *answer as u64 };
                return Some(report);
            }
            agrees(outcome == Outcome::Playing)?;
            for choice in action.choices.iter_mut().filter(|it| matches!(it.ty, Scalar::Piece(_))) {
                let (own, added) = (choice.value as usize, self.numbers.len() - 1);
                choice.value = (self.numbers[own.min(added)] + own.saturating_sub(added)) as Value;
            }
            machine.force(&action.choices);
            machine.refresh();
            let turn = machine.take_turn(action.rule).ok()?;
            outcome = agrees(turn.is_some()).and(turn)?;
            machine.commit();
        }
        agrees(outcome == Outcome::Won && machine.state.meters == end.meters)?;
        *end = machine.state;
        Some(report)
    }
}

/// The one that leaves out the most of what a level has no use for.
pub fn stand_in_for(level: &Level) -> Arc<StandIn> {
    let State { terrain, pieces, variables, .. } = &level.initial;
    let is_tiny = level.board().cell_count() <= TINY.0 && pieces.len() <= TINY.1;
    let has_tile = |tile| is_tiny || terrain.sites_among(TileSet::of(tile)).next().is_some();
    let kinds = if is_tiny { level.rules.kinds_where(|_| true) } else { level.initial.kinds() };
    let culler = level.rules.culler.as_ref();
    let culled = culler.and_then(|culler| culler.stand_in(kinds, has_tile, variables));
    culled.unwrap_or_else(|| level.rules.stand_in.clone())
}

/// `None` unless `start` offers no choice, and neither fails nor ends the game.
fn after_start(level: &Level) -> Option<State> {
    let mut machine = Machine::new(level, Plain::default());
    (machine.attempt_start() == Ok(Ending::Open) && machine.choice_count() == 0)
        .then_some(machine.state)
}

fn pave(paving: &Paving, real: &State) -> Option<State> {
    let mut terrain = real.terrain.clone();
    let in_play = real.pieces.iter().filter(|it| it.in_play());
    let mut paved = in_play.filter_map(|it| Some((it.at, paving.tile(it.kind)?))).peekable();
    if paved.peek().is_some() {
        let terrain = Arc::make_mut(&mut terrain);
        for (cell, tile) in paved {
            let site = terrain.board().cell_site(cell)?;
            let look = Some(terrain.look(site)).filter(|look| look.tile == TileId::GROUND)?;
            terrain.set(site, Look { tile, ..look });
        }
    }
    let pieces = real.pieces.iter().filter(|it| paving.tile(it.kind).is_none()).cloned().collect();
    Some(State { terrain, pieces, variables: real.variables.clone(), meters: real.meters.clone() })
}

/// Whether two pieces of a kind that is never added might be on one cell.
fn may_meet(level: &Level, kind: KindId) -> bool {
    let pieces = || level.initial.pieces.iter().filter(|it| it.kind == kind);
    pieces().count() > 1
        && (level.rules[kind].passable
            || level.rules.survey.may_stack()
            || has_repeat(pieces().flat_map(|it| it.cells(level.board()))))
}

/// `None` unless the position is on the board, and its variables could hold any other there.
fn piece_for(pawn: &Pawn, domains: &Domains, state: &State) -> Option<Piece> {
    let (board, value) = (state.terrain.board(), |id: VarId| state.variables[id.index()][0]);
    let at = match pawn.position {
        Position::Cell(id) => Point(value(id)),
        Position::Numbers([row, col]) => {
            let coordinate = |(id, least): (VarId, Value), size: usize| {
                let domain = &domains.variables[id.index()];
                let is_roomy = (least..).take(size).all(|number| domain.contains(number));
                value(id).checked_sub(least).filter(|_| is_roomy)
            };
            Point::checked(0, coordinate(row, board.rows)?, coordinate(col, board.cols)?)?
        }
    };
    let (kind, glyph, shape) = (pawn.kind, NO_GLYPH, Shape::SINGLE);
    board.cell_site(at).map(|_| Piece { kind, glyph, at, shape, fields: Vec::new() })
}
