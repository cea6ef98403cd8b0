//! Rewrites the tests of a cell's tile, for terrain on which nothing has spread.

use super::pattern::{Period, Spread};
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Comparison, Distance, Expr, ExprKind, Frame, List, ListKind, LocalId, MeterId,
    MeterSet, Node, Scalar, Stmt, StmtKind, Threshold, Tile, TileSet, Unary,
};

/// Whether the turn that `moves` counts has had its spread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
}

impl Moment {
    /// That of a statement in a block where so many come before the spread.
    pub fn of(index: usize, earlier: usize) -> Self {
        if index < earlier { Self::Before } else { Self::After }
    }
}

pub struct Reckoner<'a> {
    pub spread: &'a Spread,
    pub span: Span,
    pub moment: Moment,
}

impl Reckoner<'_> {
    /// Fails with a rule that sees the spread other than by asking about one cell.
    pub fn restate(&self, mut node: NodeMut) -> Result<(), Span> {
        let shared = node.shared();
        if let Some((cell, tiles)) = test_in(shared, self.spread) {
            if Node::List(&cell)
                .descendants()
                .any(|it| self.is_seen_by(it) || !it.bound_locals().is_empty())
            {
                return Err(shared.span());
            }
            let NodeMut::Expr(test) = node else { unreachable!("only an expression is a test") };
            let has_caught = self.has_caught(cell);
            test.kind = match tiles.contains(self.spread.fire) {
                true => ExprKind::Or(test.take(), has_caught),
                false => {
                    ExprKind::And(test.take(), self.expr(ExprKind::Unary(Unary::Not, has_caught)))
                }
            };
            return Ok(());
        }
        match shared {
            _ if self.is_seen_by(shared) => Err(shared.span()),
            Node::List(list) if list.tiles().is_some() => Ok(()),
            _ => {
                // `through` sees only the terrain as the level was set up.
                let is_distance =
                    matches!(shared, Node::Expr(Expr { kind: ExprKind::Distance(_), .. }));
                let seeing = if is_distance { 2 } else { usize::MAX };
                node.reborrow()
                    .children()
                    .into_iter()
                    .take(seeing)
                    .try_for_each(|it| self.restate(it))
            }
        }
    }

    fn is_seen_by(&self, node: Node) -> bool {
        match node {
            Node::List(list) => list.tiles().is_some_and(|tiles| self.spread.alters(tiles)),
            _ => {
                matches!(node, Node::Expr(Expr { kind: ExprKind::Unary(Unary::CellGlyph, _), .. }))
            }
        }
    }

    /// Gives a tile with no traits those of the fire, for when it has caught.
    pub fn lend_traits(&self, fire: &Tile, fuel: &mut Tile) {
        let has_caught = || self.has_caught(List::just(LocalId::THIS, Scalar::Cell, self.span));
        fuel.blocks = fire.blocks.clone().map(|Frame { locals, code }| {
            let code = match code.constant() {
                Some(1) => has_caught(),
                _ => self.expr(ExprKind::And(has_caught(), code.into())),
            };
            Frame { locals, code: *code }
        });
        fuel.triggers.clone_from(&fire.triggers);
        for trigger in &mut fuel.triggers {
            let then = std::mem::take(&mut trigger.body.code);
            let kind = StmtKind::If { condition: *has_caught(), then, otherwise: Vec::new() };
            trigger.body.code.push(Stmt { kind, span: trigger.span });
        }
    }

    /// What takes the place of the spread: a test that only meets its fault, if its period may be 0.
    pub fn remnant(&self) -> Option<Stmt> {
        let Period::Param(id) = self.spread.period else { return None };
        let zero = || self.expr(ExprKind::Const(0));
        let phase = ExprKind::Binary(Binary::Remainder, zero(), self.expr(ExprKind::Variable(id)));
        let test = ExprKind::Binary(Binary::Compare(Comparison::Equal), self.expr(phase), zero());
        Some(Stmt { kind: StmtKind::Require(*self.expr(test)), span: self.span })
    }

    /// Of a set of at most one cell.
    fn has_caught(&self, cell: List) -> Box<Expr> {
        let Spread { fire, fuel, period, .. } = self.spread;
        let cells =
            |tiles| List { kind: ListKind::Tiles(tiles), element: Scalar::Cell, span: self.span };
        let binary = |operator, a, b| self.expr(ExprKind::Binary(operator, a, b));
        let mut spreads = self.expr(ExprKind::Meter(MeterId::MOVES));
        if self.moment == Moment::Before {
            spreads = binary(Binary::Subtract, spreads, self.expr(ExprKind::Const(1)));
        }
        let turns = match *period {
            Period::Constant(1) => None,
            Period::Constant(turns) => Some(ExprKind::Const(turns)),
            Period::Param(id) => {
                Some(ExprKind::Unary(Unary::Abs, self.expr(ExprKind::Variable(id))))
            }
        };
        if let Some(turns) = turns {
            spreads = binary(Binary::Divide, spreads, self.expr(turns));
        }
        let is_fuel = self.expr(ExprKind::Meets(cell.clone().into(), cells(*fuel).into()));
        let distance =
            Distance { from: cells(TileSet::of(*fire)), to: cell, through: cells(*fuel) };
        let is_in_reach = Threshold {
            comparison: Comparison::GreaterOrEqual,
            rising: *spreads,
            bound: *self.expr(ExprKind::Distance(distance.into())),
            meters: MeterSet::of(MeterId::MOVES),
            deadline: false,
        };
        self.expr(ExprKind::And(is_fuel, self.expr(ExprKind::Threshold(is_in_reach.into()))))
    }

    fn expr(&self, kind: ExprKind) -> Box<Expr> {
        Box::new(Expr { kind, span: self.span })
    }
}

/// A set of at most one cell and some tiles, if a node asks whether it is among those, and the spread
/// can change that.
pub fn test_in(node: Node, spread: &Spread) -> Option<(List, TileSet)> {
    let Node::Expr(&Expr { ref kind, span }) = node else { return None };
    let altered = |list: &List| list.tiles().filter(|&tiles| spread.alters(tiles));
    match kind {
        ExprKind::Contains { list, member } => {
            let tiles = altered(list)?;
            Some((
                List { kind: ListKind::Set(vec![(**member).clone()]), element: Scalar::Cell, span },
                tiles,
            ))
        }
        ExprKind::Meets(a, b) => [(a, b), (b, a)].into_iter().find_map(|(cell, list)| {
            Some(((**cell).clone(), altered(list).filter(|_| is_one_cell(cell))?))
        }),
        _ => None,
    }
}

/// On a level of one piece.
fn is_one_cell(cells: &List) -> bool {
    match &cells.kind {
        ListKind::Shifted(cells, _) => is_one_cell(cells),
        kind => matches!(kind, ListKind::CellsOf(_)),
    }
}

pub fn is_under_piece(cell: &List) -> bool {
    match &cell.kind {
        ListKind::Set(one) => {
            matches!(one[..], [Expr { kind: ExprKind::Unary(Unary::CellOf, _), .. }])
        }
        kind => matches!(kind, ListKind::CellsOf(_)),
    }
}
