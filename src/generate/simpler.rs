//! The members of a family that are one step simpler than a sketch, for shrinking a failing input.
//!
//! Invariant: each is smaller, or has fewer pieces, less scenery or a lower number, so it ends.

use super::family::Family;
use super::sketch::{AXES, SIDES, Sketch, coordinate, with_coordinate};
use crate::rules::{Axis, Form, Id, Point, Scalar, Value};
use crate::world::{Domain, Look};

/// One way to simplify a sketch. It may turn out not to apply.
#[derive(Clone, Debug)]
pub enum Simplification {
    /// Drops some lines of each axis listed.
    DropLines(Vec<(Axis, Vec<usize>)>),
    DropPiece(usize),
    Clear(Vec<Point>),
    Lower {
        index: usize,
        to: Value,
    },
}

impl Family<'_> {
    /// The boldest come first.
    pub fn simplifications(&self, sketch: &Sketch) -> Vec<Simplification> {
        let mut all = if self.frame.is_crowded { Vec::new() } else { self.line_drops(sketch) };
        all.extend((0..sketch.pieces.len()).rev().map(Simplification::DropPiece));
        all.extend(
            runs(&self.scenery_points(sketch)).map(|points| Simplification::Clear(points.to_vec())),
        );
        for (index, (variable, values)) in sketch.values.iter().enumerate() {
            let declared = &self.rules[*variable];
            if let (Form::Single, Scalar::Int, Some(Domain::Range(least, _)), &[value]) = (
                &declared.form,
                declared.element,
                &self.choices[variable.index()],
                values.as_slice(),
            ) {
                let mut lower = vec![*least, least.midpoint(value), value - 1];
                lower.dedup();
                lower.retain(|to| (*least..value).contains(to));
                all.extend(lower.into_iter().map(|to| Simplification::Lower { index, to }));
            }
        }
        all
    }

    fn line_drops(&self, sketch: &Sketch) -> Vec<Simplification> {
        let drops = |axis| {
            let lines = self.frame.plain_lines(sketch, axis);
            // Two lines at once keep the parity of distances, and of the size.
            let pairs = lines.windows(2).skip(1).step_by(2);
            runs(&lines).chain(pairs).map(|lines| (axis, lines.to_vec())).collect::<Vec<_>>()
        };
        let mut all: Vec<Vec<_>> = if self.frame.is_square() {
            let (rows, cols) = (drops(Axis::Row), drops(Axis::Col));
            let with_cols = |row: &(_, Vec<_>)| {
                let alike = cols.iter().filter(|col| col.1.len() == row.1.len());
                alike.map(|col| vec![row.clone(), col.clone()]).collect::<Vec<_>>()
            };
            rows.iter().flat_map(with_cols).collect()
        } else {
            AXES.into_iter().flat_map(drops).map(|drop| vec![drop]).collect()
        };
        all.sort_by_key(|drops| std::cmp::Reverse(drops[0].1.len()));
        all.into_iter().map(Simplification::DropLines).collect()
    }

    /// The cells and fences that could be plainer.
    fn scenery_points(&self, sketch: &Sketch) -> Vec<Point> {
        let board = sketch.board();
        let mut points = self.free_cells(&board);
        points.retain(|&cell| {
            sketch.piece_at(cell).is_none()
                && !self.palette.landmarks.contains(sketch.look(cell).tile)
        });
        for cell in board.cells() {
            let sides =
                SIDES.into_iter().filter(|&side| !self.frame.is_fixed_fence(&board, cell, side));
            points.extend(sides.filter_map(|side| board.fence(cell, side)));
        }
        points.sort_unstable();
        points.dedup();
        points.retain(|&point| {
            self.plain_look(sketch, point).is_some_and(|plain| plain != sketch.look(point))
        });
        points
    }

    fn plain_look(&self, sketch: &Sketch, point: Point) -> Option<Look> {
        let board = sketch.board();
        if board.cell_site(point).is_some() {
            return Some(self.ground());
        }
        let is_above =
            board.fence(Point::new(0, point.row(), point.col()), Point::UP) == Some(point);
        self.palette.fences[usize::from(!is_above)].first().copied()
    }

    pub fn simplified(&self, sketch: &Sketch, how: &Simplification) -> Option<Sketch> {
        let mut simpler = sketch.clone();
        match how {
            Simplification::DropLines(drops) => {
                for (axis, lines) in drops {
                    simpler = self.without_lines(simpler, *axis, lines)?;
                }
                self.frame.allows(&simpler.board()).then_some(())?;
            }
            Simplification::DropPiece(index) => {
                let kind = self.lift(&mut simpler, *index).kind;
                let count = |sketch: &Sketch| {
                    sketch.pieces.iter().filter(|piece| piece.kind == kind).count()
                };
                let is_like = |seed: &Sketch| count(seed) <= count(&simpler);
                // Otherwise the pieces would no longer match their goals.
                let has_goals = self.landmarks(sketch).len() > 1;
                let is_numbered =
                    self.frame.is_crowded && self.rules.survey.glyph_read.contains(kind);
                (self.seeds.iter().any(is_like) && !has_goals && !is_numbered).then_some(())?;
            }
            Simplification::Clear(points) => {
                for &point in points {
                    simpler.paint(point, self.plain_look(sketch, point)?);
                }
            }
            Simplification::Lower { index, to } => simpler.values[*index].1 = vec![*to],
        }
        Some(simpler)
    }

    /// The pieces and landmarks on the lines move to a line that stays.
    fn without_lines(&self, mut sketch: Sketch, axis: Axis, dropped: &[usize]) -> Option<Sketch> {
        let (old, landmarks) = (sketch.board(), self.landmarks(&sketch));
        let mut kept = self.frame.plain_lines(&sketch, axis);
        kept.retain(|line| !dropped.contains(line));
        let nearest = |cell: Point| {
            let line = coordinate(cell, axis);
            let nearest = kept
                .iter()
                .min_by_key(|kept| kept.abs_diff(line))
                .filter(|_| dropped.contains(&line));
            nearest.map_or(cell, |&line| with_coordinate(cell, axis, line))
        };
        let lines: Vec<_> = (0..old.size(axis)).filter(|line| !dropped.contains(line)).collect();
        let is_loose = |index: &usize| !self.is_anchored(&old, &sketch.pieces[*index]);
        let loose: Vec<_> = (0..sketch.pieces.len()).rev().filter(is_loose).collect();
        let pieces: Vec<_> = loose.into_iter().map(|index| self.lift(&mut sketch, index)).collect();
        for cell in old.cells().filter(|&cell| nearest(cell) != cell) {
            if self.palette.landmarks.contains(sketch.look(cell).tile) {
                sketch.paint(nearest(cell), sketch.look(cell));
            }
        }
        let mut smaller =
            (!lines.is_empty()).then(|| sketch.with_lines(self.rules, axis, &lines))?;
        for mut piece in pieces {
            let line = lines.binary_search(&coordinate(nearest(piece.at), axis)).ok()?;
            piece.at = with_coordinate(piece.at, axis, line);
            self.fits(&smaller, &piece).then(|| self.put(&mut smaller, piece))?;
        }
        self.clear_corners(&mut smaller);
        smaller.sort_pieces();
        (self.landmarks(&smaller) == landmarks).then_some(smaller)
    }
}

/// The whole, its halves, its quarters and so on, down to each item alone.
pub fn runs<T>(items: &[T]) -> impl Iterator<Item = &[T]> {
    let lengths = std::iter::successors(Some(items.len().max(1)), |&length| {
        (length > 1).then(|| length.div_ceil(2))
    });
    lengths.flat_map(|length| items.chunks(length))
}
