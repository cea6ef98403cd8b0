//! Which cells and pieces matter, found by taking each away and solving the level again.

use crate::diagnostic::Span;
use crate::eval::setup::{self, Built, Host, Stage, Staged};
use crate::rules::{Frame, Id, Point, Scalar, Setup, Stmt, StmtKind, TileId, Value, VarId};
use crate::search::Limit;
use crate::solve::{Options, Status, solve};
use crate::world::{Level, Look, Piece, PieceId, Site, State};

/// Something that can be taken off the board. A cell or fence becomes the first tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Site(Site),
    Piece(PieceId),
}

impl Part {
    /// The name of its tile or kind, and where it is.
    pub fn identity(self, level: &Level) -> (&str, Point) {
        let (rules, state) = (&level.rules, &level.initial);
        match self {
            Self::Site(site) => {
                (&rules[state.terrain.tiles()[site]].name, level.board().point(site))
            }
            Self::Piece(id) => (&rules[state.pieces[id].kind].name, state.pieces[id].at),
        }
    }
}

#[derive(Debug, Default)]
pub struct Removals {
    /// The parts without any one of which the answer is the same.
    pub idle: Vec<Part>,
    /// Those without which the answer is lower, or the level is no longer unsolvable.
    pub hindering: Vec<Part>,
    /// How many parts there are, and how many of them have no verdict.
    pub total: usize,
    pub untested: usize,
}

impl Removals {
    /// `answer` is the level's own. All the searches together store at most `budget` states, and
    /// take no longer than one may.
    pub fn of(level: &Level, answer: Option<Value>, options: &Options, mut budget: u64) -> Self {
        let parts = parts(level);
        let mut removals = Self { total: parts.len(), untested: parts.len(), ..Self::default() };
        let Some(given) = given_variables(level) else { return removals };
        let (began, mut trial) = (std::time::Instant::now(), options.clone());
        for part in parts {
            budget = budget.saturating_sub(level.board().site_count() as u64);
            trial.limits = options.limits.left_since(began);
            // One part whose removal opens up a vast space must not use up the others' share.
            trial.limits.max_states =
                Some(options.limits.max_states.unwrap_or(u64::MAX).min(budget / 2));
            if budget == 0 {
                break;
            }
            // A level that breaks its rules without the part needs it.
            let report = without(level, &given, part).and_then(|level| solve(&level, &trial).ok());
            budget = budget.saturating_sub(report.as_ref().map_or(0, |report| report.states));
            let found = match report.map(|report| report.status) {
                Some(Status::GaveUp { limit: Limit::Time | Limit::Interrupted, .. }) => break,
                Some(Status::GaveUp { .. }) => continue,
                Some(Status::Solved(solution)) => Some(Some(solution.answer)),
                Some(Status::Unsolvable) => Some(None),
                None => None,
            };
            removals.untested -= 1;
            match found {
                Some(found) if found == answer => removals.idle.push(part),
                Some(Some(found)) if answer.is_none_or(|answer| found < answer) => {
                    removals.hindering.push(part)
                }
                _ => {}
            }
        }
        removals
    }
}

/// Walls come last, the outermost after the others, since they are many and seldom of interest.
fn parts(level: &Level) -> Vec<Part> {
    let (board, terrain) = (level.board(), &level.initial.terrain);
    let mut sites: Vec<_> =
        (0..board.site_count()).filter(|&site| terrain.tiles()[site].index() != 0).collect();
    let sides = board.topology.adjacent();
    sites.sort_by_cached_key(|&site| {
        let is_outermost = || {
            sides
                .iter()
                .any(|&side| board.cell_site(board.shift(board.point(site), side)).is_none())
        };
        level.rules[terrain.tiles()[site]].always_blocks().then(is_outermost)
    });
    (0..level.initial.pieces.len())
        .filter(|&id| level.initial.pieces[id].in_play())
        .map(Part::Piece)
        .chain(sites.into_iter().map(Part::Site))
        .collect()
}

type Given = Vec<(VarId, Vec<Value>)>;

/// The variables that the level sets itself. The others, such as `var left = count(key)`, must be
/// worked out again for each changed map. `None` if the level cannot be made again from its map.
fn given_variables(level: &Level) -> Option<Given> {
    let values = &level.initial.variables;
    let entry = |index: usize| (VarId::from_index(index), values[index].clone());
    let is_given = |&index: &usize| {
        level.rules.variables[index].start.is_none()
            || level.given.contains(&VarId::from_index(index))
    };
    let mut given: Given = (0..values.len()).filter(is_given).map(entry).collect();
    loop {
        let Some(made) = remake(level, &given, &level.initial) else {
            let all: Given = (0..values.len()).map(entry).collect();
            return remake(level, &all, &level.initial)
                .filter(|it| it.initial == level.initial)
                .map(|_| all);
        };
        match (0..values.len()).find(|&index| made.initial.variables[index] != values[index]) {
            Some(index) => given.push(entry(index)),
            None => return (made.initial == level.initial).then_some(given),
        }
    }
}

fn without(level: &Level, given: &Given, part: Part) -> Option<Level> {
    let (mut map, mut given) = (level.initial.clone(), given.clone());
    match part {
        Part::Site(site) => {
            std::sync::Arc::make_mut(&mut map.terrain)
                .set(site, Look::plain(&level.rules, TileId::GROUND));
        }
        Part::Piece(id) => {
            map.pieces.remove(id);
            let holders = given
                .iter_mut()
                .filter(|(it, _)| matches!(level.rules[*it].element, Scalar::Piece(_)));
            for held in holders.flat_map(|(_, values)| values) {
                if *held == id as Value {
                    return None;
                }
                *held -= Value::from(*held > id as Value);
            }
        }
    }
    remake(level, &given, &map)
}

/// Sets a level up from the terrain and the pieces of a state.
fn remake(level: &Level, given: &Given, map: &State) -> Option<Level> {
    let body = Frame {
        locals: 0,
        code: vec![Stmt { kind: StmtKind::Setup(Setup::ReadMap), span: level.span }],
    };
    let Built { initial, domains, .. } =
        setup::build(&level.rules, &body, given, level.span, &mut Drawn(map)).ok()?;
    Some(Level { initial, domains, ..level.clone() })
}

struct Drawn<'s>(&'s State);

impl Host for Drawn<'_> {
    fn perform<'a>(&mut self, stage: &mut Stage<'a, '_, '_>, _: &'a Setup, _: Span) -> Staged<()> {
        stage.set_terrain((*self.0.terrain).clone());
        self.0
            .pieces
            .iter()
            .for_each(|piece| stage.add_piece(Piece { fields: Vec::new(), ..piece.clone() }));
        Ok(())
    }
}
