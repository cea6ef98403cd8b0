//! A level as plain parts that can be changed freely: terrain, pieces and given values.
//!
//! A sketch need not be a valid level. It becomes one by being written out and read back.

use crate::rules::{Axis, Form, Id, Point, Rules, Scalar, Value, VarId};
use crate::world::{Board, Level, Look, Piece, Terrain};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sketch {
    pub terrain: Terrain,
    /// In reading order, without their `with` variables.
    pub pieces: Vec<Piece>,
    /// The params and vars that do not simply take their defaults.
    pub values: Vec<(VarId, Vec<Value>)>,
}

impl Sketch {
    pub fn of(level: &Level, given: &[VarId]) -> Self {
        let state = &level.initial;
        let pieces = state.pieces.iter().filter(|piece| piece.in_play());
        let mut sketch = Self {
            terrain: Terrain::clone(&state.terrain),
            pieces: pieces.map(|piece| Piece { fields: Vec::new(), ..piece.clone() }).collect(),
            values: given.iter().map(|&id| (id, state.variables[id.index()].clone())).collect(),
        };
        sketch.sort_pieces();
        sketch
    }

    pub fn board(&self) -> Board {
        *self.terrain.board()
    }

    pub fn sort_pieces(&mut self) {
        self.pieces.sort_by_key(|piece| piece.at);
    }

    pub fn value(&self, variable: VarId) -> Option<&[Value]> {
        self.values.iter().find(|(id, _)| *id == variable).map(|(_, values)| values.as_slice())
    }

    /// Of a cell or a fence of the board.
    pub fn look(&self, point: Point) -> Look {
        self.terrain.look(self.board().site(point).expect("the point is on the board"))
    }

    pub fn paint(&mut self, point: Point, look: Look) {
        self.terrain.set(self.board().site(point).expect("the point is on the board"), look);
    }

    pub fn piece_at(&self, cell: Point) -> Option<&Piece> {
        self.pieces.iter().find(|piece| piece.covers(self.terrain.board(), cell))
    }

    /// Rebuilds one axis from the old lines listed, which ascend and may repeat or skip. Each piece
    /// and cell value follows its line, or the next that is kept, so it may need placing again.
    pub fn with_lines(&self, rules: &Rules, axis: Axis, lines: &[usize]) -> Self {
        let (old, mut board) = (self.board(), self.board());
        *match axis {
            Axis::Floor => &mut board.floors,
            Axis::Row => &mut board.rows,
            Axis::Col => &mut board.cols,
        } = lines.len();
        let mut sketch = Self { terrain: Terrain::blank(rules, board), ..self.clone() };
        for cell in board.cells() {
            let line = coordinate(cell, axis);
            let source = with_coordinate(cell, axis, lines[line]);
            sketch.paint(cell, self.look(source));
            for side in SIDES {
                let Some(fence) = board.fence(cell, side) else { continue };
                // The border stays the border, whichever lines go.
                let source =
                    match (side.0 < 0, axis_of(side) == axis && is_edge(&board, cell, side)) {
                        (true, true) => with_coordinate(cell, axis, 0),
                        (false, true) => with_coordinate(cell, axis, old.size(axis) - 1),
                        (_, false) => source,
                    };
                sketch.paint(fence, self.look(old.fence(source, side).unwrap_or(source)));
            }
        }
        let follow = |cell: Point| {
            let line = lines.partition_point(|&line| line < coordinate(cell, axis));
            with_coordinate(cell, axis, line.min(lines.len() - 1))
        };
        sketch.pieces.iter_mut().for_each(|piece| piece.at = follow(piece.at));
        for cell in sketch.cell_values(rules) {
            *cell = follow(Point(*cell)).0;
        }
        sketch
    }

    /// Puts the members of each set in order and drops repeats, as a level must have them.
    pub fn tidy_sets(&mut self, rules: &Rules) {
        for (_, members) in
            self.values.iter_mut().filter(|it| matches!(rules[it.0].form, Form::Set))
        {
            members.sort_unstable();
            members.dedup();
        }
    }

    /// The given values that are cells.
    pub fn cell_values(&mut self, rules: &Rules) -> impl Iterator<Item = &mut Value> {
        let cells = self.values.iter_mut().filter(|(id, _)| rules[*id].element == Scalar::Cell);
        cells.flat_map(|(_, values)| values)
    }
}

pub const SIDES: [Point; 4] = Point::ORTHOGONAL;
pub const AXES: [Axis; 3] = [Axis::Floor, Axis::Row, Axis::Col];

/// Of a cell on the board.
pub fn coordinate(cell: Point, axis: Axis) -> usize {
    cell.along(axis) as usize
}

pub fn axis_of(side: Point) -> Axis {
    if side.row() == 0 { Axis::Col } else { Axis::Row }
}

pub fn with_coordinate(cell: Point, axis: Axis, line: usize) -> Point {
    let [floor, row, col] =
        AXES.map(|it| if it == axis { line } else { coordinate(cell, it) } as i64);
    Point::new(floor, row, col)
}

/// Whether a side of a cell is on the edge of the board.
pub fn is_edge(board: &Board, cell: Point, side: Point) -> bool {
    board.cell_site(Point(cell.0 + side.0)).is_none()
}
