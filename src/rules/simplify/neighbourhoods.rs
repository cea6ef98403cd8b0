//! Reads from some conditions the few cells around another at which a bound piece or cell could meet them.
//!
//! `manhattan(it, you) == 2 and it.row == you.row` leaves two cells, and `abs(it.row - you.row) <= 1 and
//! abs(it.col - you.col) <= 1` nine. The conditions are worked out on intervals, first for all that is
//! far from the centre, and then for each cell near it.

use super::whereabouts::{MAX_RADIUS, Whereabouts, cells};
use crate::rules::{Axis, Binary, Expr, ExprKind, Interval, List, Node, Point, Unary, Value};

const AXES: [Axis; 3] = [Axis::Floor, Axis::Row, Axis::Col];
/// No two cells are further apart along an axis.
const FAR: Value = 2 * Point::MAX_COORDINATE;
const MAX_CENTRES: usize = 4;
/// As many as are within [`MAX_RADIUS`] steps, on a flat board and on one with floors.
const MAX_CELLS: [usize; 2] = [25, 63];

/// For each of the [`AXES`], how much further along it the bound cell is than the centre.
type Offsets = [Interval; 3];

/// A number: each of the centre's coordinates so many times, plus the rest.
#[derive(Clone, Copy)]
struct Sum {
    coordinates: [Value; 3],
    rest: Interval,
}

impl From<Interval> for Sum {
    fn from(rest: Interval) -> Self {
        Self { coordinates: [0; 3], rest }
    }
}

impl Sum {
    fn coordinate(axis: Axis, offset: Interval) -> Self {
        Self { coordinates: AXES.map(|it| (it == axis).into()), rest: offset }
    }

    fn interval(self) -> Interval {
        if self.coordinates == [0; 3] { self.rest } else { Interval::ANY }
    }

    fn combine(self, operator: Binary, other: Self) -> Self {
        let rest = self.rest.combine(operator, other.rest);
        let with = |sign| [0, 1, 2].map(|it| self.coordinates[it] + sign * other.coordinates[it]);
        match operator {
            Binary::Add => Self { coordinates: with(1), rest },
            Binary::Subtract => Self { coordinates: with(-1), rest },
            Binary::Compare(_) if self.coordinates == other.coordinates => rest.into(),
            _ => self.interval().combine(operator, other.interval()).into(),
        }
    }
}

impl Whereabouts<'_> {
    /// One set of cells for each centre from which the conditions allow no great distance.
    pub(super) fn neighbourhoods(&self, conditions: &[&Expr]) -> Vec<List> {
        let mut centres: Vec<&Expr> = Vec::new();
        for node in conditions.iter().flat_map(|it| Node::Expr(it).descendants()) {
            let measured: &[&Expr] = match node {
                Node::Expr(Expr { kind: ExprKind::Unary(Unary::Coordinate(_), a), .. }) => &[a],
                Node::Expr(Expr { kind: ExprKind::Binary(Binary::Manhattan, a, b), .. }) => &[a, b],
                _ => &[],
            };
            for cell in measured.iter().filter(|it| !Node::Expr(it).uses(self.binding.local)) {
                if centres.len() < MAX_CENTRES && !centres.iter().any(|it| it.is_same_as(cell)) {
                    centres.push(cell);
                }
            }
        }
        let around = |centre| Around { whereabouts: self, centre }.cells(conditions);
        centres.into_iter().filter(|_| !self.topology.hex).filter_map(around).collect()
    }
}

struct Around<'a> {
    whereabouts: &'a Whereabouts<'a>,
    centre: &'a Expr,
}

impl Around<'_> {
    fn cells(&self, conditions: &[&Expr]) -> Option<List> {
        let has_floors = self.whereabouts.topology.floors;
        let may_hold = |offsets| conditions.iter().all(|it| self.verdict(it, &offsets).may_hold());
        let reach = |axis, most| if axis == Axis::Floor && !has_floors { 0 } else { most };
        let beyond = Interval { low: MAX_RADIUS + 1, high: FAR };
        let ahead = Interval { low: 1, high: FAR };
        // 0 is taken by itself, since a product of it tells nothing of the other factor.
        let signs = [Interval::just(0), ahead, ahead.negated()];
        for axis in usize::from(!has_floors)..AXES.len() {
            let options = |own: usize| match own {
                _ if own == axis => vec![beyond, beyond.negated()],
                0 if !has_floors => vec![Interval::just(0)],
                _ => signs.to_vec(),
            };
            for floor in options(0) {
                for row in options(1) {
                    options(2).into_iter().all(|col| !may_hold([floor, row, col])).then_some(())?;
                }
            }
        }
        let across = |axis| -reach(axis, MAX_RADIUS)..=reach(axis, MAX_RADIUS);
        let near = across(Axis::Floor)
            .flat_map(|floor| across(Axis::Row).map(move |row| (floor, row)))
            .flat_map(|(floor, row)| across(Axis::Col).map(move |col| [floor, row, col]));
        let expr = |kind| Box::new(Expr { kind, span: self.centre.span });
        let passing =
            near.filter(|it| may_hold(it.map(Interval::just))).map(|[floor, row, col]| {
                let offset = expr(ExprKind::Const(Point::new(floor, row, col).0));
                *expr(ExprKind::Binary(Binary::Shift, self.centre.clone().into(), offset))
            });
        let passing: Vec<_> = passing.collect();
        (passing.len() <= MAX_CELLS[usize::from(has_floors)]).then(|| cells(self.centre, passing))
    }

    /// Within 0 and 1.
    fn verdict(&self, condition: &Expr, offsets: &Offsets) -> Interval {
        let value = self.value(condition, offsets).interval();
        Interval::of_verdict(value.must_hold(), value.may_hold())
    }

    /// Where a board wraps, the offsets are those of the shortest way, and say nothing of coordinates.
    fn value(&self, expr: &Expr, offsets: &Offsets) -> Sum {
        let (whereabouts, zero) = (self.whereabouts, Interval::just(0));
        let (value, verdict) = (|it| self.value(it, offsets), |it| self.verdict(it, offsets));
        let is_centre =
            |cell: &Expr| std::ptr::eq(cell, self.centre) || cell.is_same_as(self.centre);
        let are_ends = |own, other| whereabouts.is_its_cell(own) && is_centre(other);
        let interval = match &expr.kind {
            &ExprKind::Unary(Unary::Coordinate(axis), ref cell) if !whereabouts.topology.wraps => {
                match AXES.iter().zip(offsets).find(|it| *it.0 == axis) {
                    Some((_, &offset)) if whereabouts.is_its_cell(cell) => {
                        return Sum::coordinate(axis, offset);
                    }
                    _ if is_centre(cell) => return Sum::coordinate(axis, zero),
                    _ => Interval::ANY,
                }
            }
            ExprKind::Binary(Binary::Manhattan, a, b) if are_ends(a, b) || are_ends(b, a) => {
                offsets.iter().fold(zero, |sum, it| sum.combine(Binary::Add, it.abs()))
            }
            ExprKind::Binary(Binary::Multiply, a, b) if a.is_same_as(b) => {
                let size = value(a).interval().abs();
                size.combine(Binary::Multiply, size)
            }
            ExprKind::Binary(operator, a, b) => return value(a).combine(*operator, value(b)),
            ExprKind::Const(number) => Interval::just(*number),
            ExprKind::Unary(Unary::Abs, number) => value(number).interval().abs(),
            ExprKind::Unary(Unary::Not, test) => verdict(test).either(zero, Interval::just(1)),
            ExprKind::And(a, b) => verdict(a).combine(Binary::Min, verdict(b)),
            ExprKind::Or(a, b) => verdict(a).combine(Binary::Max, verdict(b)),
            _ => self.drawn_number(expr).unwrap_or(Interval::ANY),
        };
        interval.into()
    }

    /// Of `value(it)`, where the bound cell is one of some tiles.
    fn drawn_number(&self, expr: &Expr) -> Option<Interval> {
        let Whereabouts { binding, legend, .. } = self.whereabouts;
        match &expr.kind {
            ExprKind::Unary(Unary::Digit, glyph) => {
                let (glyphs, zero) = (self.drawn_number(glyph)?, Value::from(b'0'));
                let digits = Interval { low: glyphs.low - zero, high: glyphs.high - zero };
                (digits.low >= 0 && digits.high <= 9).then_some(digits)
            }
            ExprKind::Unary(Unary::CellGlyph, cell) if cell.is_local(binding.local) => {
                let of_tile = |tile| {
                    let own = || legend.iter().filter(|it| it.tile == tile && it.piece.is_none());
                    let low = own().map(|it| *it.glyphs.start()).min()?.into();
                    Some(Interval { low, high: own().map(|it| *it.glyphs.end()).max()?.into() })
                };
                binding.set.named_tiles()?.iter().map(of_tile).reduce(|a, b| Some(a?.hull(b?)))?
            }
            _ => None,
        }
    }
}
