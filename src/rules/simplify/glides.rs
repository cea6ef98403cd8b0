//! Lets a `while` that steps a piece along skip the passes in which it would do nothing else.

use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Expr, ExprKind, Id, List, ListKind, LocalId, Node, Stmt, StmtKind, Survey, Target,
    TileId, TileSet, Unary,
};

pub fn insert(node: NodeMut, survey: &mut Survey) {
    node.visit(&mut |node| {
        if let NodeMut::Stmt(Stmt { kind: StmtKind::While { condition, body }, span }) = node
            && let Some((stepper, over)) = quiet_tiles(condition, body, survey.inert)
        {
            // The first tile is the usual ground, so this is a slide in all but name.
            if over.contains(TileId::from_index(0)) {
                survey.slide = survey.slide.or(Some(*span));
            }
            let (pieces, direction) = (stepper.pieces.clone(), stepper.direction.clone());
            let glide = Stmt { kind: StmtKind::Glide { pieces, direction, over }, span: *span };
            let flags = condition.conjuncts().into_iter().filter(|part| is_flag(part));
            body.push(flags.fold(glide, |inner, flag| {
                let (condition, then, otherwise) = (flag.clone(), vec![inner], Vec::new());
                Stmt { kind: StmtKind::If { condition, then, otherwise }, span: *span }
            }));
        }
    });
}

/// Whether a condition only compares locals and variables. A step leaves those as they were.
fn is_flag(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Const(_) | ExprKind::Local(_) | ExprKind::Variable(_) => true,
        ExprKind::Unary(Unary::Not, inner) => is_flag(inner),
        ExprKind::Binary(Binary::Compare(_), a, b) | ExprKind::Or(a, b) => is_flag(a) && is_flag(b),
        _ => false,
    }
}

/// A loop's first `step`, and tiles between any two of which a pass is just that step, if the loop's
/// flags let it go on.
fn quiet_tiles<'a>(
    condition: &Expr,
    body: &'a [Stmt],
    inert: TileSet,
) -> Option<(Stepper<'a>, TileSet)> {
    let mut nodes = body.iter().map(Node::Stmt).flat_map(Node::descendants);
    let stepper = nodes.find_map(|node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Step { pieces, direction }, .. }) => {
            Some(Stepper { pieces, direction })
        }
        _ => None,
    })?;
    let is_quiet = |here, ahead| {
        let mut pass = Pass { stepper, here, ahead: Some(ahead), cells: Vec::new() };
        condition.conjuncts().into_iter().all(|it| is_flag(it) || pass.holds(it) == Some(true))
            && pass.run(body).is_some()
            && pass.ahead.is_none()
    };
    let over = inert.iter().fold(TileSet::EMPTY, |over, tile| {
        let more = over | TileSet::of(tile);
        if more.iter().all(|it| is_quiet(it, tile) && is_quiet(tile, it)) { more } else { over }
    });
    (!over.is_empty()).then_some((stepper, over))
}

#[derive(Clone, Copy)]
struct Stepper<'a> {
    pieces: &'a List,
    direction: &'a Expr,
}

/// One pass, of which all that is known is two tiles and that the way between them is clear.
/// Its methods give `None` for anything that this does not settle.
struct Pass<'a> {
    stepper: Stepper<'a>,
    here: TileId,
    /// `None` once the step is taken.
    ahead: Option<TileId>,
    /// The locals that the pass has given one of the two cells, each with its tile.
    cells: Vec<(LocalId, TileId)>,
}

impl Pass<'_> {
    fn run(&mut self, block: &[Stmt]) -> Option<()> {
        block.iter().try_for_each(|statement| match &statement.kind {
            StmtKind::Step { pieces, direction } => {
                let is_own = self.is_piece_in(pieces) && self.is_direction(direction);
                self.ahead.take().filter(|_| is_own).map(|ahead| self.here = ahead)
            }
            StmtKind::If { condition, then, otherwise } => {
                self.run(if self.holds(condition)? { then } else { otherwise })
            }
            StmtKind::Let { local, value } => {
                self.tile_at(value).map(|tile| self.cells.push((*local, tile)))
            }
            StmtKind::Assign { target: Target::Local(local), value } => {
                (self.stepper.direction.is_local(*local) && self.is_direction(value)).then_some(())
            }
            StmtKind::Require(condition) => self.holds(condition)?.then_some(()),
            StmtKind::Try { body, .. } => self.run(body),
            _ => None,
        })
    }

    fn holds(&self, condition: &Expr) -> Option<bool> {
        match &condition.kind {
            ExprKind::Const(value) => Some(*value != 0),
            ExprKind::Unary(Unary::Not, inner) => Some(!self.holds(inner)?),
            ExprKind::And(left, right) => Some(self.holds(left)? && self.holds(right)?),
            ExprKind::Or(left, right) => Some(self.holds(left)? || self.holds(right)?),
            ExprKind::Blocked { piece, direction } => {
                let is_own = self.is_piece(piece) && self.is_direction(direction);
                (is_own && self.ahead.is_some()).then_some(false)
            }
            ExprKind::Bind { local, value, body } => self.with_cell(*local, value)?.holds(body),
            ExprKind::Contains { list, member } => has_tile(list, self.tile_at(member)?),
            ExprKind::Meets(a, b) => {
                [(a, b), (b, a)].iter().find_map(|(own, all)| has_tile(all, self.tile_under(own)?))
            }
            _ => None,
        }
    }

    fn with_cell(&self, local: LocalId, cell: &Expr) -> Option<Self> {
        let cells = [&self.cells[..], &[(local, self.tile_at(cell)?)]].concat();
        Some(Self { cells, ..*self })
    }

    fn tile_at(&self, cell: &Expr) -> Option<TileId> {
        let is_here = |cell: &Expr| matches!(&cell.kind, ExprKind::Unary(Unary::CellOf, piece) if self.is_piece(piece));
        match &cell.kind {
            ExprKind::Binary(Binary::Shift, from, way) => {
                self.ahead.filter(|_| is_here(from) && self.is_direction(way))
            }
            ExprKind::Local(local) => Some(self.cells.iter().rfind(|it| it.0 == *local)?.1),
            _ => is_here(cell).then_some(self.here),
        }
    }

    fn tile_under(&self, cells: &List) -> Option<TileId> {
        let is_here = |cells: &List| matches!(&cells.kind, ListKind::CellsOf(pieces) if self.is_piece_in(pieces));
        match &cells.kind {
            ListKind::Shifted(from, way) => {
                self.ahead.filter(|_| is_here(from) && self.is_direction(way))
            }
            _ => is_here(cells).then_some(self.here),
        }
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
        match (&direction.kind, &self.stepper.direction.kind) {
            (ExprKind::Const(a), ExprKind::Const(b)) => a == b,
            (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
            (ExprKind::Variable(a), ExprKind::Variable(b)) => a == b,
            (ExprKind::Bind { local, value, body }, _) => {
                self.with_cell(*local, value).is_some_and(|pass| pass.is_direction(body))
            }
            (ExprKind::If { condition, then, otherwise }, _) => self
                .holds(condition)
                .is_some_and(|holds| self.is_direction(if holds { then } else { otherwise })),
            _ => false,
        }
    }
}

/// Whether a set of cells has those of a tile.
fn has_tile(cells: &List, tile: TileId) -> Option<bool> {
    match &cells.kind {
        ListKind::Cells => Some(true),
        ListKind::Tiles(tiles) => Some(tiles.contains(tile)),
        ListKind::Difference(all, but) => Some(has_tile(all, tile)? && !has_tile(but, tile)?),
        _ => None,
    }
}
