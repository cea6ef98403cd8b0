//! Random members of a family: whole new ones, and ones a small edit away from another.
//!
//! Each function may come to nothing, as when the pieces do not fit; the caller just tries again.

use fastrand::Rng;

use super::family::Family;
use super::sketch::{AXES, SIDES, Sketch, is_edge};
use crate::rules::{Axis, Form, Id, Point, Scalar};
use crate::world::{Board, Look, Piece};

/// The share of the free cells that scenery covers, at least and at most.
const CLUTTER: (f64, f64) = (0.08, 0.6);

const EDIT_ATTEMPTS: usize = 16;

pub struct Varier<'a> {
    pub family: &'a Family<'a>,
    pub rng: Rng,
}

impl Varier<'_> {
    /// A number from 0 up to but not including `limit`, the same on every platform.
    pub fn below(&mut self, limit: usize) -> usize {
        self.rng.u64(..limit as u64) as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())])
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.below(last + 1)));
    }

    /// A size like the seeds'. `scale`, from 0 to 1, is how far up each range it may lie.
    pub fn size(&mut self, scale: f64) -> Option<Board> {
        let frame = &self.family.frame;
        let [floors, rows, cols] = AXES.map(|axis| {
            let (least, most) = frame.lengths(axis).into_inner();
            let reach = ((most - least) as f64 * scale).ceil() as usize;
            // The larger of two, since the smallest boards have little to show.
            least + self.below(reach + 1).max(self.below(reach + 1))
        });
        let cols = if frame.is_square() { rows } else { cols };
        Some(Board { topology: self.family.rules.topology, floors, rows, cols })
            .filter(|board| frame.allows(board))
    }

    /// A seed's border, landmarks and pieces, laid out anew on a board of the size given.
    pub fn fresh(&mut self, seed: &Sketch, board: Board) -> Option<Sketch> {
        let family = self.family;
        let (landmarks, mut sketch) = (family.landmarks(seed), seed.clone());
        let mut loose = Vec::new();
        for index in (0..seed.pieces.len()).rev() {
            if !family.is_anchored(&seed.board(), &seed.pieces[index]) {
                loose.insert(0, family.lift(&mut sketch, index));
            }
        }
        for axis in AXES {
            sketch = self.resized(&sketch, axis, board.size(axis))?;
        }
        family.clear_corners(&mut sketch);
        let mut cells = family.free_cells(&board);
        self.shuffle(&mut cells);
        self.scatter(&mut sketch, &cells, &landmarks)?;
        self.scatter_fences(&mut sketch);
        loose.sort_by_key(|piece| std::cmp::Reverse(piece.shape.offsets().len()));
        while let Some(first) = loose.first() {
            let kind = first.kind;
            let group: Vec<_> = match family.is_body(kind) {
                true => loose.extract_if(.., |piece| piece.kind == kind).collect(),
                false => vec![loose.remove(0)],
            };
            self.put_somewhere(&mut sketch, &seed.board(), group)?;
        }
        for index in 0..sketch.values.len() {
            if self.rng.f64() < 0.8 {
                self.vary_value(&mut sketch, index);
            }
        }
        sketch.sort_pieces();
        Some(sketch)
    }

    fn resized(&mut self, sketch: &Sketch, axis: Axis, length: usize) -> Option<Sketch> {
        let mut lines: Vec<_> = (0..sketch.board().size(axis)).collect();
        let mut plain = self.family.frame.plain_lines(sketch, axis);
        self.shuffle(&mut plain);
        let dropped = plain.get(..lines.len().saturating_sub(length))?;
        lines.retain(|line| !dropped.contains(line));
        while lines.len() < length {
            lines.push(self.pick(&plain)?);
        }
        lines.sort_unstable();
        Some(sketch.with_lines(self.family.rules, axis, &lines))
    }

    /// Paints the free cells, which come in a random order.
    fn scatter(&mut self, sketch: &mut Sketch, cells: &[Point], landmarks: &[Look]) -> Option<()> {
        let palette = &self.family.palette;
        let room = cells.len().checked_sub(landmarks.len())?;
        let mut looks = landmarks.to_vec();
        let clutter = CLUTTER.0 + (CLUTTER.1 - CLUTTER.0) * self.rng.f64();
        // Leaving some tiles out lets the others show what they do.
        let weights: Vec<_> =
            palette.scenery.iter().map(|_| (self.rng.f64() - 0.2).max(0.0)).collect();
        let total: f64 = weights.iter().sum();
        for (scenery, weight) in palette.scenery.iter().zip(weights) {
            let count = match scenery.most {
                Some(most) => self.below(most.min(room / 2) + 1),
                None if weight == 0.0 => 0,
                None => (room as f64 * clutter * weight / total + self.rng.f64()) as usize,
            };
            looks.extend((0..count).filter_map(|_| self.pick(&scenery.looks)));
        }
        for (index, &cell) in cells.iter().enumerate() {
            sketch.paint(cell, looks.get(index).copied().or_else(|| self.pick(&palette.ground))?);
        }
        Some(())
    }

    fn scatter_fences(&mut self, sketch: &mut Sketch) {
        let (board, density) = (sketch.board(), self.rng.f64() / 2.0);
        for cell in board.cells().filter(|_| board.topology.fenced) {
            for side in SIDES.into_iter().filter(|&side| side.0 < 0 || is_edge(&board, cell, side))
            {
                let is_built = self.rng.f64() < density;
                self.set_fence(sketch, cell, side, is_built);
            }
        }
    }

    fn set_fence(
        &mut self,
        sketch: &mut Sketch,
        cell: Point,
        side: Point,
        is_built: bool,
    ) -> Option<()> {
        let board = sketch.board();
        let fence = board
            .fence(cell, side)
            .filter(|_| !self.family.frame.is_fixed_fence(&board, cell, side))?;
        let (&open, built) =
            self.family.palette.fences[usize::from(side.row() == 0)].split_first()?;
        sketch.paint(fence, self.pick(built).filter(|_| is_built).unwrap_or(open));
        Some(())
    }

    /// Puts down pieces that keep their places relative to each other, as they were on `origin`.
    fn put_somewhere(
        &mut self,
        sketch: &mut Sketch,
        origin: &Board,
        group: Vec<Piece>,
    ) -> Option<()> {
        let (family, board) = (self.family, sketch.board());
        let moved = |to: Point| {
            let (first, group) = (group[0].at, &group);
            group.iter().map(move |it| Piece {
                at: board.shift(to, origin.between(first, it.at)),
                ..it.clone()
            })
        };
        let mut cells = family.free_cells(&board);
        self.shuffle(&mut cells);
        let to =
            cells.into_iter().find(|&to| moved(to).all(|piece| family.fits(sketch, &piece)))?;
        moved(to).for_each(|piece| family.put(sketch, piece));
        Some(())
    }

    fn vary_value(&mut self, sketch: &mut Sketch, index: usize) -> Option<()> {
        let family = self.family;
        let variable = sketch.values[index].0;
        let choices = family.choices[variable.index()].as_ref()?;
        let declared = &family.rules[variable];
        let value = if declared.element == Scalar::Cell {
            let mut cells = family.free_cells(&sketch.board());
            cells.retain(|&cell| family.rules[sketch.look(cell).tile].blocks.is_none());
            self.pick(&cells)?.0
        } else {
            choices.value(self.rng.u64(..choices.len()))
        };
        let values = Some(&mut sketch.values[index].1).filter(|values| !values.is_empty())?;
        let (one, other) = (self.below(values.len()), self.below(values.len()));
        match declared.form {
            Form::Single | Form::Text => values[one] = value,
            // An array may have to be a permutation.
            Form::Array(_) => values.swap(one, other),
            Form::Set if values.contains(&value) => {}
            Form::Set => {
                values[one] = value;
                values.sort_unstable();
            }
        }
        Some(())
    }

    /// A sketch of the same size that is one to three edits away.
    pub fn neighbour(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let mut edited = sketch.clone();
        for _ in 0..=self.below(3) {
            let attempt = |_| {
                let mut next = edited.clone();
                self.edit(&mut next).map(|()| next)
            };
            edited = (0..EDIT_ATTEMPTS).find_map(attempt)?;
        }
        edited.sort_pieces();
        (edited != *sketch).then_some(edited)
    }

    /// Leaves the sketch in any state if it fails.
    fn edit(&mut self, sketch: &mut Sketch) -> Option<()> {
        let board = sketch.board();
        let [cell, other] = [(); 2].map(|()| board.point(self.below(board.cell_count())));
        match self.below(10) {
            0..=3 if board.topology.fenced => {
                let (side, is_built) = (self.pick(&SIDES)?, self.rng.bool());
                self.set_fence(sketch, cell, side, is_built)
            }
            0..=3 => self.change_scenery(sketch, cell),
            4 | 5 => self.swap(sketch, cell, other),
            6 => {
                let landmarks = self.family.palette.landmarks;
                let marked: Vec<_> = board
                    .cells()
                    .filter(|&cell| landmarks.contains(sketch.look(cell).tile))
                    .collect();
                let landmark = self.pick(&marked)?;
                self.swap(sketch, landmark, other)
            }
            7 | 8 if !sketch.pieces.is_empty() => self.move_piece(sketch),
            9 if !sketch.values.is_empty() => {
                let index = self.below(sketch.values.len());
                self.vary_value(sketch, index)
            }
            _ => None,
        }
    }

    fn change_scenery(&mut self, sketch: &mut Sketch, cell: Point) -> Option<()> {
        let palette = &self.family.palette;
        let old = sketch.look(cell);
        let looks = match palette.scenery.get(self.below(palette.scenery.len() * 3 / 2 + 1)) {
            Some(scenery) => {
                let count =
                    sketch.terrain.tiles().iter().filter(|&&tile| tile == scenery.tile).count();
                scenery.most.is_none_or(|most| count < most).then_some(&scenery.looks)?
            }
            None => &palette.ground,
        };
        let look = self
            .pick(looks)
            .filter(|&look| look != old && !palette.landmarks.contains(old.tile))?;
        self.family.repaint(sketch, cell, look)
    }

    fn swap(&mut self, sketch: &mut Sketch, one: Point, other: Point) -> Option<()> {
        let looks =
            Some((sketch.look(one), sketch.look(other))).filter(|(one, other)| one != other)?;
        self.family.repaint(sketch, one, looks.1)?;
        self.family.repaint(sketch, other, looks.0)
    }

    /// Moves a piece or a body. Two pieces of one shape may change places, as a full board needs.
    fn move_piece(&mut self, sketch: &mut Sketch) -> Option<()> {
        let (family, board) = (self.family, sketch.board());
        let [one, other] = [(); 2].map(|()| self.below(sketch.pieces.len()));
        let (piece, partner) = (sketch.pieces[one].clone(), sketch.pieces[other].clone());
        if family.is_anchored(&board, &piece) {
            return None;
        }
        let is_body = family.is_body(piece.kind);
        let trades =
            !is_body && !family.is_body(partner.kind) && !family.is_anchored(&board, &partner);
        if trades && piece.glyph != partner.glyph && piece.shape == partner.shape && self.rng.bool()
        {
            family.lift(sketch, one.max(other));
            family.lift(sketch, one.min(other));
            let traded =
                [Piece { at: partner.at, ..piece.clone() }, Piece { at: piece.at, ..partner }];
            return traded
                .into_iter()
                .try_for_each(|it| family.fits(sketch, &it).then(|| family.put(sketch, it)));
        }
        let is_moved =
            |index: &usize| *index == one || is_body && sketch.pieces[*index].kind == piece.kind;
        let moved: Vec<_> = (0..sketch.pieces.len()).rev().filter(is_moved).collect();
        let group = moved.into_iter().map(|index| family.lift(sketch, index)).collect();
        self.put_somewhere(sketch, &board, group)
    }
}
