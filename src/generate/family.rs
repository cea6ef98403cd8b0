//! All the levels that are like some seeds, and the edits that keep a sketch among them.

use std::ops::RangeInclusive;

use super::drawing::{glyph_over, home_tile};
use super::frame::Frame;
use super::inverse::added_kinds;
use super::palette::Palette;
use super::sketch::{Sketch, coordinate};
use crate::level::{Loader, statements};
use crate::rules::{
    Axis, Block, ExprKind, Id, KindId, KindSet, NO_GLYPH, Node, Point, ReadTarget, Rules,
};
use crate::rules::{Scalar, Setup, StmtKind, Target, TileId, Value, VarId};
use crate::world::{Board, Domain, Level, Look, Piece};

/// A number that is below this in every seed may grow a little, up to this.
const SMALL: Value = 10;

pub struct Family<'a> {
    pub loader: &'a Loader,
    pub rules: &'a Rules,
    /// Never empty.
    pub seeds: Vec<Sketch>,
    pub frame: Frame,
    pub palette: Palette,
    /// The kinds whose pieces are added, not drawn.
    pub added: KindSet,
    /// The values that each variable may be given, if it may be varied.
    pub choices: Vec<Option<Domain>>,
    /// Lines that a piece stays on, as a car that must face the exit does.
    lanes: Vec<(KindId, Axis, usize)>,
    /// Whether the rules put something on a cell of their own choosing, so corners stay clear.
    clear_corners: bool,
}

impl<'a> Family<'a> {
    /// There must be at least one level. `bodies` are the blocks that made them.
    pub fn new<'b>(
        loader: &'a Loader,
        levels: &[Level],
        bodies: impl Iterator<Item = Option<&'b Block>>,
    ) -> Self {
        let rules = &**loader.rules();
        let sketch = |(level, body)| Sketch::of(level, &given(loader, body));
        let mut seeds: Vec<_> = levels.iter().zip(bodies).map(sketch).collect();
        let frame = Frame::of(loader, &mut seeds);
        let kinds = || (0..rules.kinds.len()).map(KindId::from_index);
        let variables = (0..rules.variables.len()).map(VarId::from_index);
        let mut family = Self {
            palette: Palette::of(rules, &frame, &seeds),
            added: added_kinds(loader.input())
                | kinds().filter(|&kind| rules[kind].glyph == NO_GLYPH).collect(),
            choices: variables.map(|variable| choices(loader, levels, variable)).collect(),
            lanes: kinds()
                .filter(|_| frame.has_one_size())
                .flat_map(|kind| lanes(&seeds, kind))
                .collect(),
            clear_corners: names_a_cell(rules),
            loader,
            rules,
            seeds,
            frame,
        };
        let is_clear = |seed: &Sketch| {
            let board = seed.board();
            let mut corners = board.cells().filter(|&cell| family.is_corner(&board, cell));
            corners.all(|cell| seed.look(cell).tile == family.ground().tile)
        };
        family.clear_corners &=
            family.palette.ground.len() == 1 && family.seeds.iter().all(is_clear);
        family
    }

    /// The variables that some seed sets, but to which an input gives no value.
    pub fn unwritten(&self) -> Vec<VarId> {
        let written = given(self.loader, None);
        let is_lost = |variable: &VarId| {
            !written.contains(variable) && self.seeds.iter().any(|it| it.value(*variable).is_some())
        };
        (0..self.rules.variables.len()).map(VarId::from_index).filter(is_lost).collect()
    }

    pub fn ground(&self) -> Look {
        self.palette.ground[0]
    }

    /// Whether a cell is the first or the last of the board.
    fn is_corner(&self, board: &Board, cell: Point) -> bool {
        board.cell_site(cell).is_some_and(|site| site == 0 || site + 1 == board.cell_count())
    }

    /// Restores the corners that must stay clear, after lines have come or gone.
    pub fn clear_corners(&self, sketch: &mut Sketch) {
        let board = sketch.board();
        for site in [0, board.cell_count() - 1].into_iter().filter(|_| self.clear_corners) {
            sketch.terrain.set(site, self.ground());
        }
    }

    /// Whether a cell is on the board, and its tile may be changed.
    pub fn is_free(&self, board: &Board, cell: Point) -> bool {
        board.cell_site(cell).is_some()
            && !self.frame.is_fixed(board, cell)
            && !(self.clear_corners && self.is_corner(board, cell))
    }

    pub fn free_cells(&self, board: &Board) -> Vec<Point> {
        board.cells().filter(|&cell| self.is_free(board, cell)).collect()
    }

    pub fn landmarks(&self, sketch: &Sketch) -> Vec<Look> {
        self.palette.landmarks_in(self.rules, &self.frame, sketch)
    }

    /// Whether a piece can be shown on a tile at the start.
    fn can_stand(&self, piece: &Piece, tile: TileId) -> bool {
        if self.added.contains(piece.kind) {
            tile == self.ground().tile
                || self.palette.landmarks.contains(tile) && self.rules[tile].blocks.is_none()
        } else {
            glyph_over(self.rules, piece, tile).is_some()
        }
    }

    /// Changes a cell's look, unless the cell is not free or the piece on it could not stand there.
    pub fn repaint(&self, sketch: &mut Sketch, cell: Point, look: Look) -> Option<()> {
        let is_allowed = self.is_free(&sketch.board(), cell)
            && sketch.piece_at(cell).is_none_or(|piece| self.can_stand(piece, look.tile));
        is_allowed.then(|| sketch.paint(cell, look))
    }

    /// Takes a piece off the board, with any tile that only came with it.
    pub fn lift(&self, sketch: &mut Sketch, index: usize) -> Piece {
        let (board, piece) = (sketch.board(), sketch.pieces.remove(index));
        for cell in piece.cells(&board).filter(|&cell| self.is_free(&board, cell)) {
            if sketch.look(cell).tile == home_tile(self.rules, &piece) {
                sketch.paint(cell, self.ground());
            }
        }
        piece
    }

    /// Whether a piece can be put where it says it is, if need be in place of some scenery.
    pub fn fits(&self, sketch: &Sketch, piece: &Piece) -> bool {
        let board = sketch.board();
        let is_open = |cell: Point| {
            self.is_free(&board, cell) && sketch.piece_at(cell).is_none() && {
                let tile = sketch.look(cell).tile;
                !self.palette.landmarks.contains(tile) || self.can_stand(piece, tile)
            }
        };
        let mut lanes = self.lanes.iter().filter(|lane| lane.0 == piece.kind);
        piece.cells(&board).all(is_open)
            && lanes.all(|&(_, axis, line)| coordinate(piece.at, axis) == line)
    }

    /// Puts down a piece that fits.
    pub fn put(&self, sketch: &mut Sketch, piece: Piece) {
        for cell in piece.cells(&sketch.board()) {
            let tile = sketch.look(cell).tile;
            if !self.can_stand(&piece, tile) {
                sketch.paint(cell, Look::plain(self.rules, home_tile(self.rules, &piece)));
            }
        }
        sketch.pieces.push(piece);
    }

    /// Whether a piece is set into the border, and stays there.
    pub fn is_anchored(&self, board: &Board, piece: &Piece) -> bool {
        !self.is_free(board, piece.at)
    }

    /// Whether the pieces of a kind are the parts of one body, which move only together.
    pub fn is_body(&self, kind: KindId) -> bool {
        let is_joined = |seed: &Sketch| {
            let parts = || seed.pieces.iter().filter(|piece| piece.kind == kind);
            let touches = |one: &Piece| {
                parts().filter(|it| seed.board().manhattan(one.at, it.at) <= 1).count() > 1
            };
            parts().count() == 1 || parts().all(touches)
        };
        self.rules[kind].passable && self.seeds.iter().all(is_joined)
    }
}

/// The variables that a level's own block, the `input` block or `--set` gives a value.
fn given(loader: &Loader, body: Option<&Block>) -> Vec<VarId> {
    let all = statements(&loader.input().body.code)
        .chain(body.into_iter().flat_map(|body| statements(body)));
    let of_target = |target: &Target| match *target {
        Target::Variable(variable) | Target::Element { array: variable, .. } => Some(variable),
        Target::Local(_) | Target::Field(_) => None,
    };
    let assigned = all.filter_map(|statement| match &statement.kind {
        StmtKind::Assign { target, .. } => of_target(target),
        StmtKind::AssignList { variable, .. } | StmtKind::Include { variable, .. } => {
            Some(*variable)
        }
        StmtKind::Setup(Setup::Read { into, .. }) => match into {
            ReadTarget::Number(target) | ReadTarget::Glyph(target) => of_target(target),
            ReadTarget::Array(variable) | ReadTarget::Text { variable, .. } => Some(*variable),
            ReadTarget::Size(_) | ReadTarget::LocalText { .. } => None,
        },
        _ => None,
    });
    let mut given: Vec<_> = assigned.chain(loader.overridden()).collect();
    given.retain(|&variable| !matches!(loader.rules()[variable].element, Scalar::Piece(_)));
    given.sort_unstable();
    given.dedup();
    given
}

fn choices(loader: &Loader, levels: &[Level], variable: VarId) -> Option<Domain> {
    let seen =
        || levels.iter().flat_map(|level| &level.initial.variables[variable.index()]).copied();
    let declared = &levels[0].domains.variables[variable.index()];
    match (loader.rules()[variable].element, declared) {
        _ if loader.overridden().any(|overridden| overridden == variable) => None,
        (Scalar::Int, &Domain::Range(low, high)) => {
            let near = near(seen().min()?..=seen().max()?);
            Some(Domain::Range(low.max(*near.start()), high.min(*near.end())))
        }
        _ if *declared == Domain::ANY => Some(Domain::listed(seen().collect())),
        _ => Some(declared.clone()),
    }
    .filter(|choices| choices.len() > 0)
}

/// The numbers that a judge who allows these surely allows too. 0 and 1 are often excluded.
fn near(seen: RangeInclusive<Value>) -> RangeInclusive<Value> {
    let (least, most) = seen.into_inner();
    least.min(2)..=most.max(most.saturating_add(3).min(SMALL))
}

/// The row or column of a kind's only piece, if it is surely no accident that it is always the same.
fn lanes(seeds: &[Sketch], kind: KindId) -> Vec<(KindId, Axis, usize)> {
    let only = |seed: &'_ Sketch| {
        let mut pieces = seed.pieces.iter().filter(|piece| piece.kind == kind);
        pieces.next().filter(|_| pieces.next().is_none()).cloned()
    };
    let Some(pieces) = seeds.iter().map(only).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let lane = |axis: Axis| {
        let line = coordinate(pieces[0].at, axis);
        let lies_along = |piece: &Piece| {
            !piece.shape.is_single()
                && piece.cells(&seeds[0].board()).all(|cell| coordinate(cell, axis) == line)
        };
        pieces.iter().all(lies_along).then_some((kind, axis, line))
    };
    [Axis::Row, Axis::Col].into_iter().filter_map(lane).collect()
}

/// Whether `start` or a `win when` names a cell outright, as in `cell(0, 0)`.
fn names_a_cell(rules: &Rules) -> bool {
    let conditions = rules.win_when.iter().map(|condition| Node::Expr(&condition.code));
    conditions.chain(Node::of_block(&rules.start.code)).flat_map(Node::descendants).any(|node| match node {
        Node::List(list) if list.element == Scalar::Cell => node.children().into_iter().any(
            |member| matches!(member, Node::Expr(it) if matches!(it.kind, ExprKind::Cell(_) | ExprKind::Const(_))),
        ),
        Node::Expr(expr) => matches!(expr.kind, ExprKind::Cell(_)),
        _ => false,
    })
}
