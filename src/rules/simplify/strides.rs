//! Solves `from + n * way == to` for `n`, so that a long beam is not traced cell by cell.

use crate::rules::{Axis, Binary, Binding, Comparison, Expr, ExprKind, KindSet, List, ListKind};
use crate::rules::{LocalId, Node, Scalar, Unary, Value};

/// Layers learn the cells that a beam of up to this length reaches, which is faster still.
const SHORT: Value = 8;
/// Each part is written out several times, and may hold beams itself.
const MAX_COPIED_NODES: usize = 64;

/// A condition that holds only if so many strides lead from one cell to another.
pub struct Beam {
    pub from: Expr,
    pub way: Expr,
    pub to: Expr,
}

/// The kinds whose pieces have one cell, and those of them that seem to have one piece.
#[derive(Clone, Copy)]
pub struct Singles {
    pub small: KindSet,
    pub lone: KindSet,
}

impl Beam {
    pub fn of(condition: &Expr, length: LocalId, singles: Singles) -> Option<Self> {
        let (a, b) = match &condition.kind {
            ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) => {
                ((**a).clone(), (**b).clone())
            }
            ExprKind::Contains { list, member } => (singles.cell(list)?, (**member).clone()),
            ExprKind::Meets(a, b) => (singles.cell(a)?, singles.cell(b)?),
            _ => return None,
        };
        [(&a, &b), (&b, &a)].into_iter().find_map(|(end, to)| match &end.kind {
            ExprKind::Binary(Binary::Shift, from, offset)
                if let ExprKind::Binary(Binary::Scale, way, by) = &offset.kind
                    && by.is_local(length) =>
            {
                Some(Self { from: (**from).clone(), way: (**way).clone(), to: to.clone() })
            }
            _ => None,
        })
    }

    /// The one length of a binding's range that may do. Where that is a fault, as it is for a way that
    /// goes nowhere, the range stays whole.
    pub fn narrow(&self, Binding { local, set, .. }: &Binding) -> Option<ListKind> {
        let ListKind::Range(low, high) = &set.kind else { return None };
        let parts = [&self.from, &self.way, &self.to, low, high].map(Node::Expr);
        let is_small =
            parts.into_iter().flat_map(Node::descendants).nth(MAX_COPIED_NODES).is_none();
        (is_small && high.constant().is_none_or(|high| high > SHORT)).then_some(())?;
        let expr = |kind| Box::new(Expr { kind, span: set.span });
        let binary = |operator, a, b| expr(ExprKind::Binary(operator, a, b));
        let along = |axis, way| expr(ExprKind::Unary(Unary::Component(axis), way));
        // Until the first length is bound, its local is free to hold the way.
        let stride = |axis| along(axis, expr(ExprKind::Local(*local)));
        let whole = binary(Binary::Between, self.to.clone().into(), self.from.clone().into());
        let strides = |axis| binary(Binary::Divide, along(axis, whole.clone()), stride(axis));
        let is_level = Binary::Compare(Comparison::Equal);
        let body = expr(ExprKind::If {
            condition: binary(is_level, stride(Axis::Row), expr(ExprKind::Const(0))),
            then: strides(Axis::Col),
            otherwise: strides(Axis::Row),
        });
        let length = expr(ExprKind::Bind { local: *local, value: self.way.clone().into(), body });
        let [low, high] = [(Binary::Max, low), (Binary::Min, high)].map(|(clamp, end)| {
            let quick = binary(clamp, end.clone(), length.clone());
            expr(ExprKind::Shortcut { quick, written: end.clone() })
        });
        Some(ListKind::Range(low, high))
    }
}

impl Singles {
    /// The cell of a set that is likely to have just one.
    pub fn cell(self, cells: &List) -> Option<Expr> {
        let kind = match &cells.kind {
            ListKind::Shifted(cells, way) => {
                ExprKind::Binary(Binary::Shift, self.cell(cells)?.into(), way.clone())
            }
            ListKind::CellsOf(pieces) => {
                let is_single = match (&pieces.kind, pieces.element) {
                    (ListKind::Pieces(kinds), _) => {
                        kinds.iter().count() == 1 && kinds.without(self.lone).is_empty()
                    }
                    (ListKind::Set(one), Scalar::Piece(kinds)) => {
                        one.len() == 1 && kinds.without(self.small).is_empty()
                    }
                    _ => false,
                };
                is_single.then(|| ExprKind::Only(cells.clone().into()))?
            }
            _ => return None,
        };
        Some(Expr { kind, span: cells.span })
    }
}
