//! Values. Each is one machine word, whose meaning is given by a type that the checker has proved.

use super::{Axis, KindSet};

pub type Value = i64;

/// The `distance` to a cell with no route. It compares above every number and absorbs `+` and `-`.
pub const INFINITE: Value = Value::MAX;

/// A character's code point or, in a map of numbers, the number.
pub type Glyph = i32;

/// The glyph off the board, and that of a tile or piece declared without one.
pub const NO_GLYPH: Glyph = Glyph::MIN;

/// The character whose code point a glyph is, if any.
pub fn character(glyph: Value) -> Option<char> {
    char::from_u32(glyph.try_into().ok()?)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int,
    /// 0 or 1.
    Bool,
    /// A character. In a map of numbers, glyphs are of type `Int`.
    Glyph,
    /// A [`Point`].
    Direction,
    /// A [`Point`].
    Cell,
    /// An index into the state's pieces, known to be of one of these kinds.
    Piece(KindSet),
    /// An index into [`Rules::symbols`](super::Rules::symbols).
    Symbol,
}

/// A cell or a direction: floor, row and column, packed so that adding two points adds their
/// coordinates and comparing them gives reading order.
///
/// On a hex board a cell holds the row and column as drawn, while a direction holds axial
/// coordinates, so that it means the same from every row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point(pub Value);

impl Point {
    pub const STILL: Self = Self(0);
    pub const UP: Self = Self::new(0, -1, 0);
    pub const DOWN: Self = Self::new(0, 1, 0);
    pub const LEFT: Self = Self::new(0, 0, -1);
    pub const RIGHT: Self = Self::new(0, 0, 1);
    pub const ORTHOGONAL: [Self; 4] = [Self::UP, Self::DOWN, Self::LEFT, Self::RIGHT];
    /// Towards the floor drawn before this one.
    pub const ABOVE: Self = Self::new(-1, 0, 0);
    pub const BELOW: Self = Self::new(1, 0, 0);
    /// Where a removed piece is. It sorts after every cell.
    pub const GONE: Self = Self(Value::MAX);

    /// Small enough that the sum of two points never carries from one coordinate into the next.
    pub const MAX_COORDINATE: i64 = (1 << 22) - 1;
    pub const MAX_FLOOR: i64 = (1 << 12) - 1;

    pub const fn new(floor: i64, row: i64, col: i64) -> Self {
        Self((floor << 48) + (row << 24) + col)
    }

    /// `None` if a coordinate is too far from the board to be held.
    #[inline]
    pub fn checked(floor: i64, row: i64, col: i64) -> Option<Self> {
        let within = |value: i64, most: i64| (-most..=most).contains(&value);
        (within(floor, Self::MAX_FLOOR)
            && within(row, Self::MAX_COORDINATE)
            && within(col, Self::MAX_COORDINATE))
        .then(|| Self::new(floor, row, col))
    }

    #[inline]
    pub const fn col(self) -> i64 {
        self.0 << 40 >> 40
    }

    #[inline]
    pub const fn row(self) -> i64 {
        self.0.wrapping_add(1 << 23) << 16 >> 40
    }

    #[inline]
    pub const fn floor(self) -> i64 {
        self.0.wrapping_add((1 << 47) + (1 << 23)) >> 48
    }

    #[inline]
    pub const fn along(self, axis: Axis) -> i64 {
        match axis {
            Axis::Floor => self.floor(),
            Axis::Row => self.row(),
            Axis::Col => self.col(),
        }
    }
}

/// The `board` declaration. `fenced` combines with neither `hex` nor `floors`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Topology {
    pub hex: bool,
    pub wraps: bool,
    pub floors: bool,
    pub fenced: bool,
}

impl Topology {
    /// Whether a cell is just a row and a column, to which a step adds those of its direction.
    pub fn is_flat(self) -> bool {
        !(self.hex || self.wraps || self.floors)
    }

    /// The directions that have a name on this board.
    pub fn directions(self) -> Vec<(&'static str, Point)> {
        let mut named = if self.hex {
            vec![
                ("left", Point::LEFT),
                ("right", Point::RIGHT),
                ("up_left", Point::new(0, -1, 0)),
                ("up_right", Point::new(0, -1, 1)),
                ("down_left", Point::new(0, 1, -1)),
                ("down_right", Point::new(0, 1, 0)),
            ]
        } else {
            vec![
                ("up", Point::UP),
                ("down", Point::DOWN),
                ("left", Point::LEFT),
                ("right", Point::RIGHT),
                ("up_left", Point::new(0, -1, -1)),
                ("up_right", Point::new(0, -1, 1)),
                ("down_left", Point::new(0, 1, -1)),
                ("down_right", Point::new(0, 1, 1)),
            ]
        };
        if self.floors {
            named.extend([("above", Point::ABOVE), ("below", Point::BELOW)]);
        }
        named.push(("still", Point::STILL));
        named
    }

    /// The directions to the cells that share a side with a cell.
    pub fn adjacent(self) -> Vec<Point> {
        let shares_side = |d: &Point| *d != Point::STILL && (self.hex || d.row() * d.col() == 0);
        self.directions().into_iter().map(|(_, d)| d).filter(shares_side).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Point;

    #[test]
    fn coordinates_survive_packing_whatever_their_signs() {
        let edge = 2 * Point::MAX_COORDINATE;
        for floor in [-Point::MAX_FLOOR, -1, 0, 1, Point::MAX_FLOOR] {
            for row in [-edge, -1, 0, 1, edge] {
                for col in [-edge, -1, 0, 1, edge] {
                    let point = Point::new(floor, row, col);
                    assert_eq!((point.floor(), point.row(), point.col()), (floor, row, col));
                }
            }
        }
    }
}
