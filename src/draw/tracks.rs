//! Where the pieces went during a route, step by step, so that a slide keeps its bends.

use std::collections::BTreeMap;

use crate::eval::Happening;
use crate::eval::game::{Action, Turn};
use crate::route;
use crate::rules::Point;
use crate::world::{Level, PieceId, State};

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The move that it belongs to, from 1.
    pub turn: usize,
    /// `None` if the piece was placed or added.
    pub from: Option<Point>,
    pub to: Point,
}

pub struct Tracks {
    /// The state once `start` has run.
    pub first: State,
    pub last: State,
    /// For each piece that moved.
    pub steps: BTreeMap<PieceId, Vec<Step>>,
}

impl Tracks {
    pub fn of(level: &Level, route: &[Action]) -> Self {
        let mut first = level.initial.clone();
        let mut steps: BTreeMap<PieceId, Vec<Step>> = BTreeMap::new();
        let mut turn = 0;
        let last = route::walk(level, route, |_, played| {
            if played.action.rule.is_none() {
                return first.clone_from(&played.state);
            }
            turn += 1;
            record(&mut steps, turn, played);
        });
        Self { first, last, steps }
    }

    /// The pieces whose tracks tell the story without making a tangle: the player's own if there
    /// seems to be one, or else those of a few small pieces on a roomy board.
    pub fn worth_drawing(&self) -> Vec<PieceId> {
        const FEW: usize = 5;
        let pieces = &self.last.pieces;
        let movers: Vec<_> = self.steps.keys().copied().collect();
        let is_small = |id: &PieceId| pieces[*id].shape.is_single();
        let turns = |id: &PieceId| self.steps[id].iter().map(|step| step.turn);
        let mut busy: Vec<_> = movers.iter().flat_map(turns).collect();
        busy.sort_unstable();
        busy.dedup();
        let is_always_busy = |id: &PieceId| {
            self.steps[id].chunk_by(|a, b| a.turn == b.turn).count() == busy.len() && is_small(id)
        };
        let is_unique =
            |id: &PieceId| pieces.iter().filter(|it| it.kind == pieces[*id].kind).count() == 1;
        let heroes: Vec<_> =
            movers.iter().copied().filter(is_always_busy).filter(is_unique).collect();
        let is_roomy = pieces.len() * 3 <= self.last.terrain.board().cell_count();
        if !heroes.is_empty() {
            heroes
        } else if movers.len() <= FEW && movers.iter().all(is_small) && is_roomy {
            movers
        } else {
            Vec::new()
        }
    }
}

/// Adds the steps of the move with this number.
pub(super) fn record(steps: &mut BTreeMap<PieceId, Vec<Step>>, turn: usize, played: &Turn) {
    for happening in &played.happenings {
        let (piece, from, to) = match *happening {
            Happening::Stepped { piece, from, to } => (piece, Some(from), to),
            Happening::Placed { piece, to } => (piece, None, to),
            _ => continue,
        };
        steps.entry(piece as PieceId).or_default().push(Step { turn, from, to });
    }
}

/// The cell to keep in view after a turn: where the last step ended, or else the first piece.
pub fn focus(state: &State, turn: Option<&Turn>) -> Point {
    let happenings = turn.map_or(&[][..], |turn| &turn.happenings);
    let moved = happenings.iter().rev().find_map(|happening| match *happening {
        Happening::Stepped { to, .. } | Happening::Placed { to, .. } => Some(to),
        _ => None,
    });
    let first =
        || state.pieces.iter().filter(|piece| piece.in_play()).min_by_key(|piece| piece.kind);
    moved.or_else(|| first().map(|piece| piece.at)).unwrap_or_default()
}
