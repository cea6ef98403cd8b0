//! What a machine remembers of the pieces with which its level begins.

use super::{Fault, Machine, Observer, Run};
use crate::diagnostic::Span;
use crate::rules::{Expr, Id, KindSet, Point, RosterQuestion, Rules, Scalar, Value};
use crate::world::{Piece, PieceId, Site, State};

pub struct Roster {
    /// For each kind, how many pieces there are, and the cell of one of them.
    kinds: Vec<(usize, Point)>,
    /// Whether there can never be a second solid piece.
    pub has_one_solid: bool,
    /// For each cell, whether a piece that never moves begins on it. Empty if there is none.
    posts: Vec<bool>,
    /// `None` unless those are many.
    directory: Option<Directory>,
}

/// Finds pieces with no look at all those that never move.
struct Directory {
    fixtures: KindSet,
    /// How many pieces it knows, and those of them that may move.
    known: usize,
    movers: Vec<PieceId>,
    /// Each cell of each of the others, in order, and beside it the piece.
    cells: Vec<Point>,
    posted: Vec<PieceId>,
    /// The most of them on one cell.
    deepest: usize,
}

impl Directory {
    fn of(fixtures: KindSet, state: &State) -> Option<Self> {
        /// The tests' levels are small.
        const MANY: usize = if cfg!(test) { 1 } else { 32 };
        let (known, board) =
            (Some(state.pieces.len()).filter(|&it| it > MANY)?, state.terrain.board());
        let (still, movers): (Vec<_>, _) =
            (0..known).partition(|&id| fixtures.contains(state.pieces[id].kind));
        let posts =
            still.iter().flat_map(|&id| state.pieces[id].cells(board).map(move |it| (it, id)));
        let mut posts: Vec<_> = (still.len() >= MANY).then(|| posts.collect())?;
        posts.sort_unstable();
        let deepest = posts.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).max()?;
        let (cells, posted) = posts.into_iter().unzip();
        Some(Self { fixtures, known, movers, cells, posted, deepest })
    }

    #[inline(never)]
    fn posted_on(&self, cell: Point) -> &[PieceId] {
        let first = self.cells.partition_point(|&it| it < cell);
        &self.posted[first..][..self.cells[first..].iter().take_while(|&&it| it == cell).count()]
    }
}

impl Roster {
    /// Unless pieces keep their numbers in all the states that it is asked about, it has no directory.
    pub fn of(rules: &Rules, state: &State, keeps_numbers: bool) -> Self {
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
        let directory = keeps_numbers.then(|| Directory::of(survey.fixtures, state)).flatten();
        Self { kinds, has_one_solid, posts, directory }
    }

    /// About how many pieces [`Roster::each_likely`] visits, if it is given a cell or if not.
    #[inline]
    pub fn breadth(&self, pieces: &[Piece], kinds: KindSet, has_cell: bool) -> usize {
        self.directory_for(kinds, has_cell).map_or(pieces.len(), |directory| {
            let posted = if has_cell {
                directory.deepest + directory.cells.len().ilog2() as usize
            } else {
                0
            };
            directory.movers.len() + posted + pieces.len().saturating_sub(directory.known)
        })
    }

    #[inline(always)]
    fn directory_for(&self, kinds: KindSet, has_cell: bool) -> Option<&Directory> {
        self.directory.as_ref().filter(|it| has_cell || (kinds & it.fixtures).is_empty())
    }

    /// Visits at least those of a state's pieces that are of some kinds and, if a cell is given,
    /// cover it. They come in no order.
    #[inline(always)]
    pub fn each_likely(
        &self,
        pieces: &[Piece],
        (kinds, cell): (KindSet, Option<Point>),
        mut visit: impl FnMut(PieceId, &Piece),
    ) {
        let Some(directory) = self.directory_for(kinds, cell.is_some()) else {
            return pieces.iter().enumerate().for_each(|(id, piece)| visit(id, piece));
        };
        let is_there = |(&id, &cell): (&PieceId, &Point)| {
            !pieces[id].in_play() || !pieces[id].shape.is_single() || pieces[id].at == cell
        };
        debug_assert!(directory.posted.iter().zip(&directory.cells).all(is_there));
        let posted = cell.map_or(&[][..], |cell| directory.posted_on(cell));
        let listed = directory.movers.iter().chain(posted).copied();
        listed.chain(directory.known..pieces.len()).for_each(|id| visit(id, &pieces[id]));
    }

    #[inline]
    pub fn count(&self, kinds: KindSet) -> usize {
        kinds.iter().map(|kind| self.kinds[kind.index()].0).sum()
    }

    /// Whether a piece that never moves may be on a cell.
    #[inline(always)]
    pub fn is_posted(&self, site: Site) -> bool {
        self.posts.get(site) == Some(&true)
    }
}

impl<'a, O: Observer> Machine<'a, O> {
    /// Counts the work of one look for pieces, on a cell or anywhere.
    #[inline]
    pub(super) fn spend_on_pieces(
        &mut self,
        kinds: KindSet,
        has_cell: bool,
        span: Span,
    ) -> Run<()> {
        self.spend(self.roster.breadth(&self.state.pieces, kinds, has_cell), span)
    }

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
