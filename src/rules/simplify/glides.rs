//! Lets a `while` that takes a piece along skip the passes in which it would do nothing else.

use std::ops::RangeInclusive;

use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Comparison, Expr, ExprKind, Id, List, ListKind, LocalId, Node, Rules, Scalar, Stmt,
    StmtKind, Survey, Target, TileId, TileSet, Unary, Value,
};

/// The glyphs that cells of each tile can have.
type Glyphs = Vec<(TileId, RangeInclusive<Value>)>;

pub fn insert(rules: &mut Rules, survey: &mut Survey) {
    let drawn = rules.legend.iter().filter(|entry| entry.piece.is_none());
    let drawn = drawn.map(|entry| (entry.tile, *entry.glyphs.start(), *entry.glyphs.end()));
    let plain = rules.tiles.iter().enumerate();
    let plain = plain.map(|(index, tile)| (TileId::from_index(index), tile.glyph, tile.glyph));
    let glyphs = drawn.chain(plain).map(|(tile, low, high)| (tile, low.into()..=high.into()));
    let glyphs = glyphs.collect();
    NodeMut::of_play(rules).into_iter().for_each(|root| insert_below(root, &glyphs, survey));
}

fn insert_below(node: NodeMut, glyphs: &Glyphs, survey: &mut Survey) {
    node.visit(&mut |node| {
        if let NodeMut::Stmt(Stmt { kind: StmtKind::While { condition, body }, span }) = node
            && let Some(stepper) = Stepper::of(body)
            && let Some(over) = quiet_tiles(condition, body, &stepper, glyphs, survey.inert)
        {
            // The first tile is the usual ground, so this is a slide in all but name.
            if over.contains(TileId::GROUND) {
                survey.slide = survey.slide.or(Some(*span));
            }
            let Stepper { pieces, direction } = stepper;
            let glide = Stmt { kind: StmtKind::Glide { pieces, direction, over }, span: *span };
            let flags = condition.conjuncts().into_iter().filter(|part| is_flag(part));
            body.push(flags.fold(glide, |inner, flag| {
                let (condition, then, otherwise) = (flag.clone(), vec![inner], Vec::new());
                Stmt { kind: StmtKind::If { condition, then, otherwise }, span: *span }
            }));
        }
    });
}

/// Whether a condition only compares locals, variables and how many there are of some tiles or
/// pieces. A plain step leaves those as they were.
fn is_flag(condition: &Expr) -> bool {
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

/// Tiles between any two of which a pass is just one step, if the loop's flags let it go on.
fn quiet_tiles(
    condition: &Expr,
    body: &[Stmt],
    stepper: &Stepper,
    glyphs: &Glyphs,
    inert: TileSet,
) -> Option<TileSet> {
    let is_quiet = |from, to| {
        let mut pass = Pass { stepper, glyphs, from, to, here: End::From, locals: Vec::new() };
        condition.conjuncts().into_iter().all(|it| is_flag(it) || pass.holds(it) == Some(true))
            && pass.run(body).is_some()
            && pass.here == End::To
    };
    let over = inert.iter().fold(TileSet::EMPTY, |over, tile| {
        let more = over | TileSet::of(tile);
        if more.iter().all(|it| is_quiet(it, tile) && is_quiet(tile, it)) { more } else { over }
    });
    (!over.is_empty()).then_some(over)
}

/// What a loop seems to move, and which way. A [`Pass`] tells whether it does.
struct Stepper {
    pieces: List,
    direction: Expr,
}

impl Stepper {
    /// By its first `step`, or else its first `place` and the first cell beside a piece.
    fn of(body: &[Stmt]) -> Option<Self> {
        let nodes = || body.iter().map(Node::Stmt).flat_map(Node::descendants);
        let stepped = nodes().find_map(|node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Step { pieces, direction }, .. }) => {
                Some(Self { pieces: pieces.clone(), direction: direction.clone() })
            }
            _ => None,
        });
        let placed = |node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Place { piece, kinds, .. }, .. }) => {
                match &piece.kind {
                    ExprKind::Only(pieces) => Some((**pieces).clone()),
                    &ExprKind::Local(local) => {
                        Some(List::just(local, Scalar::Piece(*kinds), piece.span))
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        let way = |node| match node {
            Node::Expr(Expr { kind: ExprKind::Binary(Binary::Shift, from, way), .. }) => {
                matches!(from.kind, ExprKind::Unary(Unary::CellOf, _)).then(|| (**way).clone())
            }
            _ => None,
        };
        stepped.or_else(|| {
            Some(Self { pieces: nodes().find_map(placed)?, direction: nodes().find_map(way)? })
        })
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
}

/// One pass, of which all that is known is two tiles and that the way between them is clear.
/// Its methods give `None` for anything that this does not settle.
struct Pass<'a> {
    stepper: &'a Stepper,
    glyphs: &'a Glyphs,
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
            _ => None,
        })
    }

    fn holds(&self, condition: &Expr) -> Option<bool> {
        match &condition.kind {
            ExprKind::Const(value) => Some(*value != 0),
            ExprKind::Unary(Unary::Not, inner) => Some(!self.holds(inner)?),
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
            ExprKind::Contains { list, member } => has_tile(list, self.tile(self.cell(member)?)),
            ExprKind::Meets(a, b) => [(a, b), (b, a)]
                .iter()
                .find_map(|(own, all)| has_tile(all, self.tile(self.only_cell(own)?))),
            ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) => self.has_glyph(a, b),
            ExprKind::Binary(Binary::Compare(Comparison::NotEqual), a, b) => {
                Some(!self.has_glyph(a, b)?)
            }
            _ => None,
        }
    }

    fn has_glyph(&self, glyph: &Expr, wanted: &Expr) -> Option<bool> {
        let (Known::Glyph(end), wanted) = (self.value(glyph)?, wanted.constant()?) else {
            return None;
        };
        let own = || self.glyphs.iter().filter(|it| it.0 == self.tile(end)).map(|it| &it.1);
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
            _ => None,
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
        match (&direction.kind, &self.stepper.direction.kind) {
            (ExprKind::Const(a), ExprKind::Const(b)) => a == b,
            (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
            (ExprKind::Variable(a), ExprKind::Variable(b)) => a == b,
            (ExprKind::Bind { local, value, body }, _) => {
                self.with(*local, value).is_some_and(|pass| pass.is_direction(body))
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
