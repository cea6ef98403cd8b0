//! Operators on values that have already been evaluated.

use std::ops::Range;

use super::{Fault, Machine, Observer, Run};
use crate::diagnostic::Span;
use crate::rules::{Binary, Comparison, INFINITE, NO_GLYPH, Point, Unary, Value, character};
use crate::world::Board;

impl<O: Observer> Machine<'_, O> {
    #[inline]
    pub(super) fn unary(&mut self, operator: Unary, value: Value, span: Span) -> Run<Value> {
        match operator {
            Unary::CellOf => {
                let piece = &self.state.pieces[value as usize];
                if !piece.in_play() {
                    return self.raise(span, Fault::RemovedPiece(piece.kind));
                }
                return Ok(piece.at.0);
            }
            Unary::CellGlyph => {
                let site = self.board.site(Point(value));
                self.observer.glyph(Point(value), site)?;
                let glyph = |site| self.state.terrain.glyphs()[self.gangs.leader(site)];
                return Ok(site.map_or(NO_GLYPH, glyph).into());
            }
            Unary::PieceGlyph(_) => return Ok(self.state.pieces[value as usize].glyph.into()),
            Unary::Coordinate(_) | Unary::Absolute => self.observer.coordinates(),
            Unary::Lap(axis) => {
                let size = self.board.size(axis) as Value;
                match i32::try_from(value).map(|_| value.rem_euclid(size)) {
                    Ok(rest) => self.observer.leeway(axis, -rest..size - rest),
                    Err(_) => self.observer.coordinates(),
                }
            }
            _ => {}
        }
        match unary(&self.board, operator, value) {
            Some(result) => Ok(result),
            None if operator == Unary::Digit => self.raise(span, Fault::NotADigit(value)),
            None => self.raise(span, Fault::Overflow),
        }
    }

    /// The order of two cells, and the direction between them, depend on where a board wraps.
    #[inline]
    pub(super) fn mind_the_seam(&mut self) {
        if self.board.topology.wraps {
            self.observer.coordinates();
        }
    }

    #[inline]
    pub(super) fn binary(
        &mut self,
        operator: Binary,
        a: Value,
        b: Value,
        span: Span,
    ) -> Run<Value> {
        match operator {
            Binary::CompareAlong { comparison, axis, rising } => {
                match leeway(comparison, a, b, rising) {
                    Some(distances) => self.observer.leeway(axis, distances),
                    None => self.observer.coordinates(),
                }
            }
            Binary::RemainderAlong(slope) => self.observer.stripe(slope, b),
            Binary::Between => self.mind_the_seam(),
            Binary::Proximity(reach) => self.observer.proximity(Point(a), Point(b), reach.into()),
            _ => {}
        }
        match (binary(&self.board, operator, a, b), operator) {
            (Some(result), _) => Ok(result),
            (None, Binary::Divide | Binary::Remainder | Binary::RemainderAlong(_)) if b == 0 => {
                self.raise(span, Fault::DivisionByZero)
            }
            (None, Binary::Shift) if self.board.is_fence(Point(a)) => {
                self.raise(span, Fault::FenceAsCell)
            }
            (None, Binary::Between) if [a, b].iter().any(|&it| self.board.is_fence(Point(it))) => {
                self.raise(span, Fault::FenceAsCell)
            }
            (None, _) => self.raise(span, Fault::Overflow),
        }
    }
}

/// `None` for a fault, and for an operator that looks at the state.
#[inline(always)]
pub fn unary(board: &Board, operator: Unary, value: Value) -> Option<Value> {
    match operator {
        Unary::Not => Some(value ^ 1),
        Unary::Negate => value.checked_neg().filter(|_| value != INFINITE),
        Unary::Abs => value.checked_abs(),
        Unary::Sign => Some(value.signum()),
        Unary::Reverse => Some(-value),
        Unary::Clockwise => board.clockwise(Point(value)).map(|turned| turned.0),
        Unary::Absolute | Unary::Lap(_) => Some(value),
        Unary::Coordinate(axis) | Unary::RelativeCoordinate(axis) | Unary::Component(axis) => {
            Some(Point(value).along(axis))
        }
        Unary::Digit => character(value)?.to_digit(10).map(Value::from),
        Unary::Lower => Some(lower(value)),
        Unary::Upper => Some(upper(value)),
        Unary::CellOf | Unary::CellGlyph | Unary::PieceGlyph(_) => None,
    }
}

/// `None` for a fault.
#[inline(always)]
pub fn binary(board: &Board, operator: Binary, a: Value, b: Value) -> Option<Value> {
    let finite = a != INFINITE && b != INFINITE;
    let bounded = |p: Point| Point::checked(p.floor(), p.row(), p.col()).map(|p| p.0);
    match operator {
        Binary::Compare(comparison) | Binary::CompareAlong { comparison, .. } => {
            Some(compare(comparison, a, b).into())
        }
        Binary::Remainder | Binary::RemainderAlong(_) => a.checked_rem_euclid(b).filter(|_| finite),
        Binary::Add if finite => a.checked_add(b),
        Binary::Subtract if finite => a.checked_sub(b),
        Binary::Multiply if finite => a.checked_mul(b),
        Binary::Divide if finite => a.checked_div_euclid(b),
        Binary::Add => Some(INFINITE),
        Binary::Multiply => (a > 0 && b > 0).then_some(INFINITE),
        Binary::Subtract => (b != INFINITE).then_some(INFINITE),
        Binary::Divide => (b != INFINITE && b > 0).then_some(INFINITE),
        Binary::Min => Some(a.min(b)),
        Binary::Max => Some(a.max(b)),
        Binary::Shift => bounded(board.shift(Point(a), Point(b))),
        Binary::Combine => bounded(Point(a + b)),
        Binary::Between => bounded(board.between(Point(b), Point(a))),
        Binary::Scale => scale(Point(a), b).map(|scaled| scaled.0),
        Binary::Proximity(0) => Some((a != b).into()),
        Binary::Proximity(reach) => {
            Some(board.manhattan(Point(a), Point(b)).min(Value::from(reach) + 1))
        }
        Binary::Manhattan => Some(board.manhattan(Point(a), Point(b))),
    }
}

#[inline]
pub fn compare(comparison: Comparison, a: Value, b: Value) -> bool {
    match comparison {
        Comparison::Equal => a == b,
        Comparison::NotEqual => a != b,
        Comparison::Less => a < b,
        Comparison::LessOrEqual => a <= b,
        Comparison::Greater => a > b,
        Comparison::GreaterOrEqual => a >= b,
    }
}

/// The amounts by which `a` can gain on `b`, or lose if it is not `rising`, with the same verdict.
/// `None` for numbers so large that they might be infinite, or overflow.
#[inline]
fn leeway(comparison: Comparison, a: Value, b: Value, rising: bool) -> Option<Range<Value>> {
    const FAR: Value = 1 << 40;
    let gap = Value::from(i32::try_from(a).ok()?) - Value::from(i32::try_from(b).ok()?);
    let (gap, comparison) = if rising { (gap, comparison) } else { (-gap, comparison.mirrored()) };
    let as_equal = |gap| compare(comparison, gap, 0) == compare(comparison, 0, 0);
    let gaps = match (gap, as_equal(gap)) {
        (_, true) => (if as_equal(-1) { -FAR } else { 0 })..(if as_equal(1) { FAR } else { 1 }),
        (..0, false) => -FAR..0,
        (_, false) => 1..FAR,
    };
    Some(gaps.start - gap..gaps.end - gap)
}

fn scale(d: Point, by: Value) -> Option<Point> {
    Point::checked(d.floor().checked_mul(by)?, d.row().checked_mul(by)?, d.col().checked_mul(by)?)
}

/// A glyph whose other case is not a single character stays as it is.
fn change_case<I: ExactSizeIterator<Item = char>>(glyph: Value, convert: fn(char) -> I) -> Value {
    let converted = character(glyph).map(convert).filter(|converted| converted.len() == 1);
    converted.and_then(|mut converted| converted.next()).map_or(glyph, |other| other as Value)
}

#[inline]
pub(super) fn lower(glyph: Value) -> Value {
    ascii(glyph)
        .map_or_else(|| change_case(glyph, char::to_lowercase), |it| it.to_ascii_lowercase().into())
}

#[inline]
pub(super) fn upper(glyph: Value) -> Value {
    ascii(glyph)
        .map_or_else(|| change_case(glyph, char::to_uppercase), |it| it.to_ascii_uppercase().into())
}

fn ascii(glyph: Value) -> Option<u8> {
    u8::try_from(glyph).ok().filter(u8::is_ascii)
}
