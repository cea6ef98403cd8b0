//! Sets apart the operands that speak of something other than what the rest of a rule follows.
//!
//! `you.cell == guard.cell` and `you.row < guard.row` each name two pieces. With `guard` set apart,
//! an observer can treat it as a place on the board. No value changes here, only what is told.

use super::memos::Reads;
use super::whereabouts::MAX_RADIUS;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Comparison, Expr, ExprKind, Id, List, Node, Rules, Scalar, Survey, Unary, Value, VarId,
};

pub fn set_apart(rules: &mut Rules, survey: &Survey) {
    let holds_cells = |&id: &VarId| rules[id].element == Scalar::Cell;
    let cell_variables = (0..rules.variables.len()).map(VarId::from_index).filter(holds_cells);
    let has_cell_fields =
        rules.kinds.iter().flat_map(|kind| &kind.fields).any(|it| it.element == Scalar::Cell);
    let finder = Finder { survey, cell_variables: cell_variables.collect(), has_cell_fields };
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| {
            if let NodeMut::Expr(expr) = node {
                finder.rewrite(expr);
            }
        });
    }
}

struct Finder<'a> {
    survey: &'a Survey,
    cell_variables: Vec<VarId>,
    has_cell_fields: bool,
}

impl Finder<'_> {
    fn rewrite(&self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Binary(Binary::Compare(Comparison::Equal | Comparison::NotEqual), a, b)
                if self.is_cell(a) || self.is_cell(b) =>
            {
                if let Some(kind) = self.proximity(a, b, 0) {
                    (a.kind, b.kind) = (kind, ExprKind::Const(0));
                }
            }
            ExprKind::Binary(Binary::Compare(_), a, b) => {
                self.limit_distance(a, b);
                self.limit_distance(b, a);
            }
            ExprKind::Unary(Unary::Coordinate(_), inner) if self.is_of_company(inner) => {
                expr.kind = ExprKind::Aside(expr.take())
            }
            ExprKind::Field(field) if !self.has_cell_fields && self.is_of_company(&field.piece) => {
                expr.kind = ExprKind::Aside(expr.take())
            }
            _ => {}
        }
    }

    /// Beside a small bound, all greater distances are alike.
    fn limit_distance(&self, distance: &mut Expr, bound: &Expr) {
        if let ExprKind::Binary(Binary::Manhattan, a, b) = &mut distance.kind
            && let Some(reach @ 0..=MAX_RADIUS) = bound.constant()
            && let Some(kind) = self.proximity(a, b, reach)
        {
            distance.kind = kind;
        }
    }

    /// In a loop over the guards, it is the other cell that can be worked out by itself.
    fn proximity(&self, a: &mut Expr, b: &mut Expr, reach: Value) -> Option<ExprKind> {
        let is_apart = |own: &Expr, other: &Expr| {
            self.is_of_company(own) || self.is_closed(own) && !self.is_closed(other)
        };
        let (cell, apart) =
            if is_apart(b, a) { (a, b) } else { is_apart(a, b).then_some((b, a))? };
        let aside = Expr { span: apart.span, kind: ExprKind::Aside(apart.take()) };
        Some(ExprKind::Binary(Binary::Proximity(reach as u8), cell.take(), aside.into()))
    }

    fn is_cell(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Unary(Unary::CellOf, _) | ExprKind::Binary(Binary::Shift, ..) => true,
            ExprKind::Variable(id) => self.cell_variables.contains(id),
            ExprKind::Old(inner) => self.is_cell(inner),
            _ => false,
        }
    }

    fn is_closed(&self, expr: &Expr) -> bool {
        Reads::of(Node::Expr(expr), self.survey).locals.is_empty()
    }

    fn is_of_company(&self, expr: &Expr) -> bool {
        let is_company = |node| match node {
            Node::List(&List { element: Scalar::Piece(kinds), .. }) => {
                !(kinds & self.survey.company).is_empty()
            }
            Node::Expr(Expr { kind: ExprKind::Variable(id), .. }) => {
                self.cell_variables.contains(id) && self.survey.clockwork.contains(id)
            }
            _ => false,
        };
        Node::Expr(expr).descendants().any(is_company) && self.is_closed(expr)
    }
}
