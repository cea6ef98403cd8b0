//! Follows one pass of a loop that takes a piece along, knowing only the tiles at both ends of its step.

use std::ops::RangeInclusive;

use crate::rules::{
    Axis, Binary, Binding, Comparison, Expr, ExprKind, Fold, Glyph, Id, KindSet, List, ListKind,
};
use crate::rules::{LocalId, Rules, Stmt, StmtKind, Survey, Target, TileId, Unary, Value};

/// What holds of every pass of every loop.
pub struct Setting {
    /// The glyphs that cells of each tile can have.
    glyphs: Vec<Vec<RangeInclusive<Glyph>>>,
    /// A glide stops short of these.
    fixtures: KindSet,
    /// Whether a step adds its direction's row and column to the cell's.
    is_flat: bool,
}

impl Setting {
    pub fn of(rules: &Rules, survey: &Survey) -> Self {
        let of_tile = |tile: TileId| {
            let drawn = rules.legend.iter().filter(move |it| it.tile == tile && it.piece.is_none());
            drawn.map(|entry| entry.glyphs.clone()).chain([rules[tile].glyph..=rules[tile].glyph])
        };
        let glyphs = (0..rules.tiles.len()).map(TileId::from_index).map(|tile| {
            // One that no map draws may be paving, which leaves the glyph of the ground.
            let is_drawn = rules.legend.iter().any(|entry| entry.tile == tile);
            of_tile(tile).chain(of_tile(TileId::GROUND).filter(|_| !is_drawn)).collect()
        });
        Self {
            glyphs: glyphs.collect(),
            fixtures: survey.fixtures,
            is_flat: rules.topology.is_flat(),
        }
    }
}

/// What a loop seems to move, and which way. A pass tells whether it does.
pub struct Stepper {
    pub pieces: List,
    pub direction: Expr,
}

impl Stepper {
    /// The direction that goes so many rows and columns.
    pub fn direction_of(rows: &Expr, cols: &Expr) -> Expr {
        let expr = |kind| Expr { kind, span: rows.span };
        let zero = || expr(ExprKind::Const(0));
        let cell = expr(ExprKind::Cell([zero(), rows.clone(), cols.clone()].into()));
        expr(ExprKind::Binary(Binary::Between, cell.into(), zero().into()))
    }

    /// One of those numbers, if that is how the direction is made.
    fn stride(&self, axis: Axis) -> Option<&Expr> {
        match &self.direction.kind {
            ExprKind::Binary(Binary::Between, cell, origin)
                if let ExprKind::Cell(numbers) = &cell.kind =>
            {
                (origin.constant() == Some(0)).then(|| &numbers[axis as usize])
            }
            _ => None,
        }
    }

    /// Whether a pass from one tile to another is just that step, if the loop's flags let it go on.
    pub fn only_steps(
        &self,
        condition: &Expr,
        body: &[Stmt],
        setting: &Setting,
        (from, to): (TileId, TileId),
    ) -> bool {
        let mut pass =
            Pass { stepper: self, setting, from, to, here: End::From, locals: Vec::new() };
        condition.conjuncts().into_iter().all(|it| is_flag(it) || pass.holds(it) == Some(true))
            && pass.run(body).is_some()
            && pass.here == End::To
    }
}

/// Whether a condition only compares locals, variables and how many there are of some tiles or
/// pieces. A plain step leaves those as they were.
pub fn is_flag(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Const(_) | ExprKind::Local(_) | ExprKind::Variable(_) => true,
        ExprKind::Unary(Unary::Not, inner) => is_flag(inner),
        ExprKind::IsEmpty(list) | ExprKind::Count(list) => {
            matches!(list.kind, ListKind::Pieces(_) | ListKind::Tiles(_))
        }
        ExprKind::Binary(Binary::Compare(_), a, b) | ExprKind::Or(a, b) => is_flag(a) && is_flag(b),
        _ => false,
    }
}

/// One of the two cells of a step.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    From,
    To,
}

/// A value that a pass can follow.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Cell(End),
    Glyph(End),
    /// A row or a column, plus a constant.
    Number(End, Axis, Value),
}

/// One pass, of which all that is known is two tiles, and that the second is clear of solid pieces and
/// fixtures. Its methods give `None` for anything that this does not settle.
struct Pass<'a> {
    stepper: &'a Stepper,
    setting: &'a Setting,
    from: TileId,
    to: TileId,
    /// Where the piece is by now.
    here: End,
    locals: Vec<(LocalId, Known)>,
}

impl Pass<'_> {
    fn run(&mut self, block: &[Stmt]) -> Option<()> {
        block.iter().try_for_each(|statement| match &statement.kind {
            StmtKind::Step { pieces, direction } => {
                (self.is_piece_in(pieces) && self.is_ahead(direction)).then(|| self.here = End::To)
            }
            StmtKind::Place { piece, at, .. } => {
                (self.is_piece(piece) && self.cell(at)? == End::To).then(|| self.here = End::To)
            }
            StmtKind::If { condition, then, otherwise } => {
                self.run(if self.holds(condition)? { then } else { otherwise })
            }
            StmtKind::Let { local, value } => {
                self.value(value).map(|known| self.locals.push((*local, known)))
            }
            StmtKind::Assign { target: Target::Local(local), value } => {
                (self.stepper.direction.is_local(*local) && self.is_direction(value)).then_some(())
            }
            StmtKind::Require(condition) => self.holds(condition)?.then_some(()),
            StmtKind::Try { body, .. } => self.run(body),
            StmtKind::For { binder, .. } => self.binds_nothing(binder).then_some(()),
            StmtKind::Remove(pieces) => self.is_empty(pieces).then_some(()),
            _ => None,
        })
    }

    fn holds(&self, condition: &Expr) -> Option<bool> {
        match &condition.kind {
            ExprKind::Const(value) => Some(*value != 0),
            ExprKind::Unary(Unary::Not, inner) => Some(!self.holds(inner)?),
            ExprKind::IsEmpty(pieces) if self.is_empty(pieces) => Some(true),
            ExprKind::Fold { fold: fold @ (Fold::Any | Fold::All), binder, .. } => {
                self.binds_nothing(binder).then_some(*fold == Fold::All)
            }
            ExprKind::IsEmpty(pieces) => self.is_piece_in(pieces).then_some(false),
            ExprKind::And(left, right) if is_flag(left) && self.holds(right) == Some(false) => {
                Some(false)
            }
            ExprKind::Or(left, right) if is_flag(left) && self.holds(right) == Some(true) => {
                Some(true)
            }
            ExprKind::And(left, right) => Some(self.holds(left)? && self.holds(right)?),
            ExprKind::Or(left, right) => Some(self.holds(left)? || self.holds(right)?),
            ExprKind::Blocked { piece, direction } => {
                (self.is_piece(piece) && self.is_ahead(direction)).then_some(false)
            }
            ExprKind::Bind { local, value, body } => self.with(*local, value)?.holds(body),
            ExprKind::Contains { list, member } => match &list.kind {
                ListKind::Range(low, high) => Some(
                    self.compares(member, Comparison::GreaterOrEqual, low)?
                        & self.compares(member, Comparison::LessOrEqual, high)?,
                ),
                _ => self.has(list, self.cell(member)?),
            },
            ExprKind::Meets(a, b) => {
                [(a, b), (b, a)].iter().find_map(|(own, all)| self.has(all, self.only_cell(own)?))
            }
            ExprKind::Binary(Binary::Compare(comparison), a, b) => self
                .compares(a, *comparison, b)
                .or_else(|| self.compares(b, comparison.mirrored(), a)),
            _ => None,
        }
    }

    /// Of a coordinate, all that is known is that it is on the board.
    fn compares(&self, own: &Expr, comparison: Comparison, other: &Expr) -> Option<bool> {
        use Comparison::*;
        let Known::Number(_, axis, least) = self.value(own)? else {
            return match comparison {
                Equal | NotEqual => Some(self.has_glyph(own, other)? == (comparison == Equal)),
                _ => None,
            };
        };
        let (fixed, beyond) = (other.constant(), beyond_size(other, axis));
        match comparison {
            GreaterOrEqual | Less if fixed.is_some_and(|it| it <= least) => {
                Some(comparison != Less)
            }
            LessOrEqual | Greater if beyond.is_some_and(|it| it >= least - 1) => {
                Some(comparison != Greater)
            }
            _ if fixed.is_some_and(|it| it < least) => {
                Some(matches!(comparison, Greater | NotEqual))
            }
            _ if beyond.is_some_and(|it| it >= least) => {
                Some(matches!(comparison, Less | NotEqual))
            }
            _ => None,
        }
    }

    fn has(&self, cells: &List, end: End) -> Option<bool> {
        match &cells.kind {
            ListKind::CellsOf(pieces) if let ListKind::Pieces(kinds) = pieces.kind => {
                self.is_clear_of(kinds, end).then_some(false)
            }
            _ => Some(cells.tiles()?.contains(self.tile(end))),
        }
    }

    fn is_clear_of(&self, kinds: KindSet, end: End) -> bool {
        end == End::To && kinds.without(self.setting.fixtures).is_empty()
    }

    fn is_empty(&self, pieces: &List) -> bool {
        matches!(&pieces.kind, ListKind::Comprehension(binder) if self.binds_nothing(binder))
    }

    fn binds_nothing(&self, binder: &[Binding]) -> bool {
        let Some(ListKind::PiecesOn(kinds, cells)) = binder.first().map(|it| &it.set.kind) else {
            return false;
        };
        self.only_cell(cells).is_some_and(|end| self.is_clear_of(*kinds, end))
    }

    fn has_glyph(&self, glyph: &Expr, wanted: &Expr) -> Option<bool> {
        let (Known::Glyph(end), wanted) = (self.value(glyph)?, wanted.constant()?) else {
            return None;
        };
        let wanted = Glyph::try_from(wanted).ok()?;
        let own = || self.setting.glyphs[self.tile(end).index()].iter();
        let is_sure = own().all(|range| *range == (wanted..=wanted));
        (is_sure || !own().any(|range| range.contains(&wanted))).then_some(is_sure)
    }

    fn with(&self, local: LocalId, value: &Expr) -> Option<Self> {
        let locals = [&self.locals[..], &[(local, self.value(value)?)]].concat();
        Some(Self { locals, ..*self })
    }

    fn tile(&self, end: End) -> TileId {
        if end == End::From { self.from } else { self.to }
    }

    fn value(&self, value: &Expr) -> Option<Known> {
        match &value.kind {
            ExprKind::Local(local) => Some(self.locals.iter().rfind(|it| it.0 == *local)?.1),
            ExprKind::Unary(Unary::CellOf, piece) => {
                self.is_piece(piece).then_some(Known::Cell(self.here))
            }
            ExprKind::Unary(Unary::CellGlyph, cell) => self.cell(cell).map(Known::Glyph),
            ExprKind::Binary(Binary::Shift, from, way) => (self.cell(from)? == End::From
                && self.is_direction(way))
            .then_some(Known::Cell(End::To)),
            _ if !self.setting.is_flat => None,
            ExprKind::Unary(Unary::Coordinate(axis), cell) => {
                Some(Known::Number(self.cell(cell)?, *axis, 0))
            }
            ExprKind::Binary(Binary::Add, a, b) if self.is_term(b) => self.sum(a, b),
            ExprKind::Binary(Binary::Add, a, b) => self.sum(b, a),
            ExprKind::Binary(Binary::Subtract, a, b) => {
                let Known::Number(end, axis, more) = self.value(a)? else { return None };
                Some(Known::Number(end, axis, more - small(b)?))
            }
            ExprKind::Cell(numbers) => match (self.value(&numbers[1])?, self.value(&numbers[2])?) {
                (Known::Number(end, Axis::Row, 0), Known::Number(same, Axis::Col, 0)) => {
                    (end == same).then_some(Known::Cell(end))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn is_term(&self, term: &Expr) -> bool {
        small(term).is_some() || self.is_stride(term, Axis::Row) || self.is_stride(term, Axis::Col)
    }

    /// Whether it is what the step adds along an axis.
    fn is_stride(&self, term: &Expr, axis: Axis) -> bool {
        match &term.kind {
            ExprKind::Unary(Unary::Component(own), way) => {
                *own == axis && self.is_same(way, &self.stepper.direction)
            }
            _ => self.stepper.stride(axis).is_some_and(|stride| self.is_same(stride, term)),
        }
    }

    fn sum(&self, number: &Expr, term: &Expr) -> Option<Known> {
        let Known::Number(end, axis, more) = self.value(number)? else { return None };
        match small(term) {
            Some(term) => Some(Known::Number(end, axis, more + term)),
            None => (end == End::From && self.is_stride(term, axis)).then_some(Known::Number(
                End::To,
                axis,
                more,
            )),
        }
    }

    fn cell(&self, cell: &Expr) -> Option<End> {
        if let Known::Cell(end) = self.value(cell)? { Some(end) } else { None }
    }

    fn only_cell(&self, cells: &List) -> Option<End> {
        match &cells.kind {
            ListKind::Shifted(from, way) => {
                (self.only_cell(from)? == End::From && self.is_direction(way)).then_some(End::To)
            }
            ListKind::Set(one) if one.len() == 1 => self.cell(&one[0]),
            ListKind::CellsOf(pieces) => self.is_piece_in(pieces).then_some(self.here),
            _ => None,
        }
    }

    /// Whether a step this way is the one that has yet to be taken.
    fn is_ahead(&self, direction: &Expr) -> bool {
        self.here == End::From && self.is_direction(direction)
    }

    /// A glide is made only where the stepped set is one piece.
    fn is_piece_in(&self, pieces: &List) -> bool {
        match (&pieces.kind, &self.stepper.pieces.kind) {
            (ListKind::Pieces(kinds), ListKind::Pieces(own)) => kinds == own,
            (ListKind::Set(one), _) => matches!(one.as_slice(), [piece] if self.is_piece(piece)),
            _ => false,
        }
    }

    fn is_piece(&self, piece: &Expr) -> bool {
        match &piece.kind {
            ExprKind::Local(local) => self.stepper.pieces.is_just(*local),
            ExprKind::Only(pieces) => self.is_piece_in(pieces),
            _ => false,
        }
    }

    fn is_direction(&self, direction: &Expr) -> bool {
        match &direction.kind {
            ExprKind::Bind { local, value, body } => {
                self.with(*local, value).is_some_and(|pass| pass.is_direction(body))
            }
            ExprKind::If { condition, then, otherwise } => self
                .holds(condition)
                .is_some_and(|holds| self.is_direction(if holds { then } else { otherwise })),
            _ => self.is_same(direction, &self.stepper.direction),
        }
    }

    /// Whether both are the same constant, variable or element, or a local from outside the pass.
    fn is_same(&self, a: &Expr, b: &Expr) -> bool {
        use ExprKind::{Const, Element, Local, Variable};
        match (&a.kind, &b.kind) {
            (Const(a), Const(b)) => a == b,
            (Local(a), Local(b)) => a == b && self.locals.iter().all(|it| it.0 != *a),
            (Variable(a), Variable(b)) => a == b,
            (ExprKind::Unary(Unary::Negate, a), ExprKind::Unary(Unary::Negate, b)) => {
                self.is_same(a, b)
            }
            (Element { array, index }, Element { array: other, index: place }) => {
                let is_same_array = match (&array.kind, &other.kind) {
                    (ListKind::Variable(a), ListKind::Variable(b)) => a == b,
                    (ListKind::Array(a), ListKind::Array(b)) => {
                        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.is_same(a, b))
                    }
                    _ => false,
                };
                is_same_array && self.is_same(index, place)
            }
            _ => false,
        }
    }
}

/// What a number is beyond the size of the board along an axis.
fn beyond_size(number: &Expr, axis: Axis) -> Option<Value> {
    match &number.kind {
        ExprKind::Size(own) => (*own == axis).then_some(0),
        ExprKind::Binary(Binary::Add, a, b) => beyond_size(a, axis)?.checked_add(small(b)?),
        ExprKind::Binary(Binary::Subtract, a, b) => beyond_size(a, axis)?.checked_sub(small(b)?),
        _ => None,
    }
}

/// A constant that cannot make a coordinate overflow.
fn small(number: &Expr) -> Option<Value> {
    number.constant().filter(|&it| i16::try_from(it).is_ok())
}
