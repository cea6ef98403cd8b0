//! Tells which of the two cells of a step some code means.

use crate::rules::{Binary, Expr, ExprKind, List, ListKind, LocalId, TileSet, Unary};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spot {
    Left,
    Entered,
}

/// What is known at some point of a turn.
#[derive(Clone, Default)]
pub struct Moment {
    /// The cell that the piece is on, if that is plain.
    pub own: Option<Spot>,
    /// That of the step which is still to come.
    pub way: Option<Expr>,
    /// The locals that hold one of the two cells.
    pub names: Vec<(LocalId, Spot)>,
    /// The tiles that one of them had when it was tested.
    pub tiles: Option<(Spot, TileSet)>,
}

impl Moment {
    pub fn spot_of(&self, cell: &Expr) -> Option<Spot> {
        match &cell.kind {
            ExprKind::Local(local) => self.named(*local),
            ExprKind::Only(cells) => self.spot_in(cells),
            ExprKind::Unary(Unary::CellOf, piece) => match &piece.kind {
                ExprKind::Only(all) => self.own.filter(|_| matches!(all.kind, ListKind::Pieces(_))),
                _ => self.own.filter(|_| matches!(piece.kind, ExprKind::Local(_))),
            },
            ExprKind::Binary(Binary::Shift, from, way) => self.ahead(self.spot_of(from)?, way),
            _ => None,
        }
    }

    pub fn spot_in(&self, cells: &List) -> Option<Spot> {
        match &cells.kind {
            ListKind::Set(one) if let [cell] = &one[..] => self.spot_of(cell),
            ListKind::CellsOf(pieces) if matches!(pieces.kind, ListKind::Pieces(_)) => self.own,
            ListKind::Local(local) => self.named(*local),
            ListKind::Shifted(from, way) => self.ahead(self.spot_in(from)?, way),
            _ => None,
        }
    }

    fn named(&self, local: LocalId) -> Option<Spot> {
        self.names.iter().find(|it| it.0 == local).map(|it| it.1)
    }

    fn ahead(&self, from: Spot, way: &Expr) -> Option<Spot> {
        (from == Spot::Left && self.way.as_ref()?.is_plainly(way)).then_some(Spot::Entered)
    }

    /// The cell of which a test only asks whether it has one of some tiles, and those.
    pub fn tested_by(&self, test: &Expr) -> Option<(Spot, TileSet)> {
        match &test.kind {
            ExprKind::Contains { list, member } => self.spot_of(member).zip(list.tiles()),
            ExprKind::Meets(a, b) => {
                self.spot_in(a).zip(b.tiles()).or(self.spot_in(b).zip(a.tiles()))
            }
            _ => None,
        }
    }

    pub fn given(&self, condition: &Expr) -> Self {
        let tested = condition.conjuncts().into_iter().find_map(|it| self.tested_by(it));
        Self { tiles: tested.or(self.tiles), ..self.clone() }
    }
}
