//! What a machine remembers of the pieces with which its level begins.

use super::{Fault, Machine, Observer, Run};
use crate::rules::{Expr, Id, KindSet, Point, RosterQuestion, Rules, Scalar, Value};
use crate::world::{Board, Piece, State};

pub struct Roster {
    /// For each kind, how many pieces there are, and the cell of one of them.
    kinds: Vec<(usize, Point)>,
    /// Whether there can never be a second solid piece.
    pub has_one_solid: bool,
    /// For each cell, whether a piece that never moves begins on it. Empty if there is none.
    posts: Vec<bool>,
}

impl Roster {
    pub fn of(rules: &Rules, state: &State) -> Self {
        let (survey, board) = (&rules.survey, state.terrain.board());
        let in_play = || state.pieces.iter().filter(|piece| piece.in_play());
        let mut kinds = vec![(0, Point::GONE); rules.kinds.len()];
        for piece in in_play() {
            kinds[piece.kind.index()] = (kinds[piece.kind.index()].0 + 1, piece.at);
        }
        let solids = rules.kinds_where(|kind| !kind.passable);
        let has_one_solid = (survey.added & solids).is_empty()
            && state.pieces.iter().filter(|piece| solids.contains(piece.kind)).count() == 1;
        let is_posted = |piece: &&Piece| survey.fixtures.contains(piece.kind);
        let mut posts = Vec::new();
        for cell in in_play().filter(is_posted).flat_map(|piece| piece.cells(board)) {
            posts.resize(board.cell_count(), false);
            board.cell_site(cell).into_iter().for_each(|site| posts[site] = true);
        }
        Self { kinds, has_one_solid, posts }
    }

    #[inline]
    pub fn count(&self, kinds: KindSet) -> usize {
        kinds.iter().map(|kind| self.kinds[kind.index()].0).sum()
    }

    /// Whether a piece that never moves may be on a cell.
    #[inline(always)]
    pub fn is_posted(&self, board: &Board, cell: Point) -> bool {
        !self.posts.is_empty() && board.cell_site(cell).is_some_and(|site| self.posts[site])
    }
}

impl<'a, O: Observer> Machine<'a, O> {
    /// Gives what `written` would, with no look at the state.
    #[cold]
    pub(super) fn ask_roster(&mut self, question: RosterQuestion, written: &'a Expr) -> Run<Value> {
        match question {
            _ if O::SETS_UP => self.eval(written),
            RosterQuestion::Count(kinds) => Ok(self.roster.count(kinds) as Value),
            RosterQuestion::Cell(kinds, span) => {
                let mut entries = kinds.iter().map(|kind| self.roster.kinds[kind.index()]);
                match (self.roster.count(kinds), entries.find(|entry| entry.0 == 1)) {
                    (1, Some((_, cell))) => Ok(cell.0),
                    (found, _) => {
                        let element = Scalar::Piece(kinds);
                        self.raise(span, Fault::NotOne { found, element })
                    }
                }
            }
        }
    }
}
