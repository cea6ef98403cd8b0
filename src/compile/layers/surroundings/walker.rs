//! The one thing on a level that the player takes from cell to cell.

use crate::compile::bits::Bits;
use crate::compile::{Group, Layout, StoredVariable};
use crate::rules::{Axis, Expr, ExprKind, Form, Id, KindId, KindSet, ListKind, Point, Unary};
use crate::rules::{Sight, Value, VarId};
use crate::world::{Board, Domain, PieceId, State};

/// Elsewhere it is called the piece, which it mostly is.
#[derive(Clone, Copy)]
pub struct Walker {
    pub body: Body,
    board: Board,
    /// The kinds of the level's other pieces, and of those among them that move.
    pub others: KindSet,
    pub company: KindSet,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    /// The field holds the site of its cell, or the number of cells if it has been removed.
    Piece(PieceId, KindId, Bits),
    /// A variable of type `cell`, on a level where no piece moves.
    Variable(VarId, Bits),
    /// A row and a column, likewise.
    Numbers([Coordinate; 2]),
}

/// A variable that holds a row or a column, perhaps counted from 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Coordinate {
    pub variable: VarId,
    pub axis: Axis,
    /// Its least and greatest values.
    pub range: (Value, Value),
    /// The value that stands for the first row or column. Any would be right, since moves are
    /// learned as offsets, but only states that it puts on the board are dealt with quickly.
    first: Value,
    bits: Bits,
}

impl Walker {
    pub fn of(layout: &Layout) -> Option<Self> {
        let (fixtures, movers) = layout.fixtures_and_movers();
        let kinds = |groups: &[Group]| {
            groups.iter().flat_map(|it| it.class.kinds(layout.level).iter()).collect::<KindSet>()
        };
        let survey = &layout.level.rules.survey;
        let (body, company) = match movers {
            [] => (Self::in_variables(layout)?, KindSet::EMPTY),
            [only] => (Self::in_piece(only)?, KindSet::EMPTY),
            _ => {
                let lead = survey.lead.filter(|_| !(kinds(movers) & survey.company).is_empty())?;
                let mut leads = movers.iter().filter(|group| group.class.kind == lead);
                let only = leads.next().filter(|_| leads.next().is_none())?;
                (Self::in_piece(only)?, kinds(movers).without(KindSet::of(lead)))
            }
        };
        Some(Self {
            body,
            board: *layout.level.board(),
            others: kinds(fixtures) | company,
            company,
        })
    }

    fn in_piece(group: &Group) -> Option<Body> {
        let (class, place) = (&group.class, group.lone()?.place);
        class.shape.is_single().then_some(Body::Piece(class.members[0], class.kind, place))
    }

    fn in_variables(layout: &Layout) -> Option<Body> {
        let level = layout.level;
        let single = |id: VarId| match (&layout.variables[id.index()], &level.rules[id].form) {
            (Some(StoredVariable::Values(fields)), Form::Single) => {
                Some((fields[0], &level.domains.variables[id.index()]))
            }
            _ => None,
        };
        let coordinate = |variable, axis| {
            let (bits, &Domain::Range(low, high)) = single(variable)? else { return None };
            let holds_all = low <= 0 && high >= level.board().size(axis) as Value - 1;
            let first = if holds_all { 0 } else { low };
            let is_modest = i32::try_from(low).and(i32::try_from(high)).is_ok();
            is_modest.then_some(Coordinate { variable, axis, range: (low, high), first, bits })
        };
        if let Some([row, col]) = level.rules.survey.coordinates {
            return Some(Body::Numbers([coordinate(row, Axis::Row)?, coordinate(col, Axis::Col)?]));
        }
        (0..layout.variables.len()).map(VarId::from_index).find_map(|id| match single(id)? {
            (bits, Domain::Cells(_)) => Some(Body::Variable(id, bits)),
            _ => None,
        })
    }

    /// The fields that hold its place. One of them may be empty.
    #[inline(always)]
    fn fields(&self) -> [Bits; 2] {
        match self.body {
            Body::Piece(.., place) | Body::Variable(_, place) => [place, Bits::default()],
            Body::Numbers([row, col]) => [row.bits, col.bits],
        }
    }

    /// How many bits of a state are not its place.
    pub fn context_bits(&self, layout: &Layout) -> usize {
        layout.bits - self.fields().map(Bits::width).iter().sum::<usize>()
    }

    /// Its cell in a packed state, if it is on the board.
    #[inline(always)]
    pub fn cell_in(&self, words: &[u64]) -> Option<Point> {
        match &self.body {
            Body::Piece(.., place) | Body::Variable(_, place) => {
                let site = place.get(words) as usize;
                (site < self.board.cell_count()).then(|| self.board.point(site))
            }
            Body::Numbers(coordinates) => {
                let [row, col] = coordinates.map(|it| it.bits.get(words) as Value + it.offset());
                Point::checked(0, row, col).filter(|&cell| self.board.cell_site(cell).is_some())
            }
        }
    }

    /// Of the board's cells, two numbers may be able to name only some.
    #[inline]
    pub fn can_be_at(&self, cell: Point) -> bool {
        let Body::Numbers(coordinates) = &self.body else { return true };
        coordinates
            .iter()
            .all(|it| (it.range.0..=it.range.1).contains(&(cell.along(it.axis) + it.first)))
    }

    /// Gives a packed state one of the cells that it can be at.
    #[inline(always)]
    pub fn put(&self, words: &mut [u64], cell: Point) {
        match &self.body {
            Body::Piece(.., place) | Body::Variable(_, place) => {
                let site = self.board.cell_site(cell).expect("no edge leads off the board");
                place.put(words, site as u64);
            }
            Body::Numbers(coordinates) => coordinates
                .iter()
                .for_each(|it| it.bits.put(words, (cell.along(it.axis) - it.offset()) as u64)),
        }
    }

    /// Leaves only the context of a packed state.
    #[inline]
    pub fn take_out(&self, words: &mut [u64]) {
        self.fields().into_iter().for_each(|bits| bits.put(words, 0));
    }

    #[inline]
    pub fn cell(&self, state: &State) -> Point {
        let value = |variable: VarId| state.variables[variable.index()][0];
        match self.body {
            Body::Piece(id, ..) => state.pieces[id].at,
            Body::Variable(id, _) => Point(value(id)),
            Body::Numbers(coordinates) => {
                let [row, col] = coordinates.map(|it| value(it.variable) - it.first);
                Point::checked(0, row, col).unwrap_or(Point::GONE)
            }
        }
    }

    /// Whether it is, or is one half of, a variable.
    #[inline]
    pub fn is_in(&self, variable: VarId) -> bool {
        match self.body {
            Body::Piece(..) => false,
            Body::Variable(own, _) => own == variable,
            Body::Numbers([row, col]) => row.variable == variable || col.variable == variable,
        }
    }

    #[inline]
    pub fn is_among(&self, kinds: KindSet) -> bool {
        matches!(self.body, Body::Piece(_, kind, _) if kinds.contains(kind))
    }

    pub fn is_seen_by(&self, sight: &Sight) -> bool {
        self.is_among(sight.kinds) || sight.variables.iter().any(|&it| self.is_in(it))
    }

    /// Whether an expression gives its cell, or else a fault.
    pub fn is_given_by(&self, cell: &Expr) -> bool {
        match &cell.kind {
            ExprKind::Variable(id) => self.is_in(*id),
            ExprKind::Unary(Unary::CellOf, piece) => {
                let ExprKind::Only(set) = &piece.kind else { return false };
                matches!(set.kind, ListKind::Pieces(kinds) if self.is_among(kinds) && (kinds & self.others).is_empty())
            }
            _ => false,
        }
    }
}

impl Coordinate {
    /// The row or column for which its field holds 0.
    #[inline(always)]
    fn offset(self) -> Value {
        self.range.0 - self.first
    }
}
