//! What all the seeds agree on about the board's outline: its border and the sizes it may take.

use std::ops::RangeInclusive;

use super::sketch::{AXES, SIDES, Sketch, axis_of, coordinate, is_edge};
use crate::level::{Loader, statements};
use crate::rules::{Axis, Binary, ExprKind, Id, Node, Point, Rules, Setup, StmtKind, TileId};
use crate::world::{Board, Look};

/// How many rows or columns a new level may have beyond those of the largest seed, up to a side
/// that is short enough for nearly any judge.
const GROWTH: usize = 2;
const SHORT_SIDE: usize = 7;
/// A border with an entrance and an exit is still a border.
const MAX_GAPS: usize = 2;

#[derive(Debug)]
pub struct Frame {
    /// The sides whose cells or fences are kept as they are in the seed.
    fixed_sides: Vec<Point>,
    /// The ordinary look of a fixed cell.
    pub wall: Option<Look>,
    /// For floors, rows and columns.
    sizes: [RangeInclusive<usize>; 3],
    /// The length of each axis, if the `input` block dictates it.
    dictated: [Option<usize>; 3],
    is_square: bool,
    /// Whether lengths must be odd, as when the rules speak of the middle of the board.
    is_odd: bool,
    /// Whether pieces cover most of every seed, so that each set of pieces belongs with its own size.
    pub is_crowded: bool,
}

impl Frame {
    /// Walls up whatever lies outside the seeds' walls, if all of them are enclosed.
    pub fn of(loader: &Loader, seeds: &mut [Sketch]) -> Self {
        let rules = loader.rules();
        let wall = commonest(
            seeds
                .iter()
                .flat_map(|seed| edge(seed, &SIDES))
                .filter(|look| blocks(rules, look.tile)),
        );
        let outsides: Option<Vec<_>> = seeds.iter().map(|seed| outside(rules, seed)).collect();
        if let (Some(wall), Some(outsides)) = (wall, outsides) {
            for (seed, cells) in seeds.iter_mut().zip(outsides) {
                cells.into_iter().for_each(|cell| seed.paint(cell, wall));
            }
        }
        let fixed_sides = fixed_sides(rules, seeds);
        let (dictated, is_square) = dictated(loader);
        let lengths = |axis| seeds.iter().map(move |seed| seed.board().size(axis));
        let is_uniform = AXES.into_iter().all(|axis| lengths(axis).min() == lengths(axis).max());
        let is_size_read = loader.gives_size(Axis::Row) || loader.gives_size(Axis::Col);
        let is_rigid = is_uniform && !is_size_read && rules.input.is_some();
        let sizes = AXES.map(|axis| {
            let (least, most) =
                (lengths(axis).min().unwrap_or(1), lengths(axis).max().unwrap_or(1));
            let walls = fixed_sides
                .iter()
                .filter(|&&side| axis_of(side) == axis && !rules.topology.fenced)
                .count();
            match axis {
                _ if is_rigid => least..=most,
                Axis::Floor => 1..=most,
                _ => least.min(2 + walls)..=most.max(SHORT_SIDE.min(most + GROWTH)),
            }
        });
        let is_odd = halves_a_size(rules)
            && lengths(Axis::Row).chain(lengths(Axis::Col)).all(|it| it % 2 == 1);
        Self {
            fixed_sides,
            wall,
            sizes,
            dictated,
            is_square,
            is_odd,
            is_crowded: seeds.iter().all(is_crowded),
        }
    }

    pub fn is_fixed(&self, board: &Board, cell: Point) -> bool {
        !board.topology.fenced && self.fixed_sides.iter().any(|&side| is_edge(board, cell, side))
    }

    pub fn is_fixed_fence(&self, board: &Board, cell: Point, side: Point) -> bool {
        is_edge(board, cell, side) && self.fixed_sides.contains(&side)
    }

    /// The lines that can be copied or dropped without changing what the border is like.
    pub fn plain_lines(&self, sketch: &Sketch, axis: Axis) -> Vec<usize> {
        let board = sketch.board();
        let mut is_plain = vec![true; board.size(axis)];
        for cell in board.cells().filter(|&cell| self.is_fixed(&board, cell)) {
            let is_side = self
                .fixed_sides
                .iter()
                .any(|&side| axis_of(side) == axis && is_edge(&board, cell, side));
            if is_side || Some(sketch.look(cell).tile) != self.wall.map(|wall| wall.tile) {
                is_plain[coordinate(cell, axis)] = false;
            }
        }
        (0..is_plain.len()).filter(|&line| is_plain[line]).collect()
    }

    pub fn lengths(&self, axis: Axis) -> RangeInclusive<usize> {
        match self.dictated[axis as usize] {
            Some(length) => length..=length,
            None => self.sizes[axis as usize].clone(),
        }
    }

    pub fn is_square(&self) -> bool {
        self.is_square
    }

    /// Whether the `input` block can describe a board of so many rows and columns.
    pub fn can_be_input(&self, rows: usize, cols: usize) -> bool {
        let fits = |axis: Axis, length| {
            self.dictated[axis as usize].is_none_or(|dictated| dictated == length)
        };
        fits(Axis::Row, rows) && fits(Axis::Col, cols) && (rows == cols || !self.is_square)
    }

    /// Whether a board of this size is like the seeds.
    pub fn allows(&self, board: &Board) -> bool {
        AXES.into_iter().all(|axis| self.lengths(axis).contains(&board.size(axis)))
            && self.can_be_input(board.rows, board.cols)
            && (!self.is_odd || board.rows % 2 == 1 && board.cols % 2 == 1)
    }

    pub fn has_one_size(&self) -> bool {
        [Axis::Row, Axis::Col].into_iter().all(|axis| self.lengths(axis).count() == 1)
    }
}

pub fn blocks(rules: &Rules, tile: TileId) -> bool {
    rules[tile].blocks.is_some()
}

/// Of equally common looks, the one whose tile and glyph come first.
pub fn commonest(looks: impl Iterator<Item = Look>) -> Option<Look> {
    let mut looks: Vec<_> = looks.collect();
    looks.sort_unstable_by_key(|look| std::cmp::Reverse((look.tile, look.glyph)));
    looks.chunk_by(Look::eq).max_by_key(|same| same.len()).map(|same| same[0])
}

/// The cells along some sides or, on a fenced board, the fences there.
fn edge(seed: &Sketch, sides: &[Point]) -> Vec<Look> {
    let board = seed.board();
    let mut points: Vec<_> = (board.cells())
        .flat_map(|cell| sides.iter().map(move |&side| (cell, side)))
        .filter(|&(cell, side)| is_edge(&board, cell, side))
        .map(|(cell, side)| board.fence(cell, side).unwrap_or(cell))
        .collect();
    points.dedup();
    points.into_iter().map(|point| seed.look(point)).collect()
}

fn fixed_sides(rules: &Rules, seeds: &[Sketch]) -> Vec<Point> {
    let gaps = |looks: &[Look]| looks.iter().filter(|look| !blocks(rules, look.tile)).count();
    let is_walled = |seed: &Sketch| {
        let border = edge(seed, &SIDES);
        let may_have_gaps = !rules.survey.open_edge && border.len() >= 6 * MAX_GAPS;
        gaps(&border) <= if may_have_gaps { MAX_GAPS } else { 0 }
    };
    if seeds.iter().all(is_walled) {
        return SIDES.to_vec();
    }
    // One side may still be a wall with something set into it, such as a door.
    let is_rim = |side: &Point| {
        let mut sides = seeds.iter().map(|seed| edge(seed, &[*side]));
        sides.clone().all(|looks| gaps(&looks) == 0)
            && sides.any(|looks| looks.iter().any(|look| look.tile != looks[0].tile))
    };
    SIDES.into_iter().filter(is_rim).collect()
}

/// The cells that can be reached from the edge, if there are pieces and all those cells are bare.
fn outside(rules: &Rules, seed: &Sketch) -> Option<Vec<Point>> {
    let board = seed.board();
    if seed.pieces.is_empty() || board.topology.fenced {
        return None;
    }
    let mut pending: Vec<_> =
        board.cells().filter(|&cell| SIDES.iter().any(|&it| is_edge(&board, cell, it))).collect();
    let mut is_outside = vec![false; board.cell_count()];
    while let Some(cell) = pending.pop() {
        let Some(site) = board.cell_site(cell) else { continue };
        let tile = seed.look(cell).tile;
        if !rules[tile].always_blocks() && !std::mem::replace(&mut is_outside[site], true) {
            if tile.index() != 0 {
                return None;
            }
            pending
                .extend(board.topology.adjacent().into_iter().map(|side| board.shift(cell, side)));
        }
    }
    let holds = |cell| board.cell_site(cell).is_some_and(|site| is_outside[site]);
    (!seed.pieces.iter().any(|piece| holds(piece.at)))
        .then(|| board.cells().filter(|&cell| holds(cell)).collect())
}

fn is_crowded(seed: &Sketch) -> bool {
    let covered: usize = seed.pieces.iter().map(|piece| piece.shape.offsets().len()).sum();
    seed.pieces.len() > 2 && 2 * covered > seed.board().cell_count()
}

/// The lengths that `input` assigns outright, and whether it makes one length from another.
fn dictated(loader: &Loader) -> ([Option<usize>; 3], bool) {
    let (mut lengths, mut is_square, mut locals) = ([None; 3], false, Vec::new());
    for statement in statements(&loader.input().body.code) {
        let StmtKind::Setup(Setup::Resize { axis, size }) = &statement.kind else { continue };
        match size.kind {
            ExprKind::Const(length) => lengths[*axis as usize] = length.try_into().ok(),
            ExprKind::Size(_) => is_square = true,
            ExprKind::Local(local) if locals.contains(&local) => is_square = true,
            ExprKind::Local(local) => locals.push(local),
            _ => {}
        }
    }
    (lengths, is_square)
}

fn halves_a_size(rules: &Rules) -> bool {
    let is_size = |node| matches!(node, Node::Expr(expr) if matches!(expr.kind, ExprKind::Size(_)));
    Node::of_play(rules).into_iter().flat_map(Node::descendants).any(|node| match node {
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Binary(Binary::Divide, size, _) => {
                Node::Expr(size).descendants().any(is_size)
            }
            _ => false,
        },
        _ => false,
    })
}
