//! Works out for each member what depends only on it and the level, and finds what might be a fault.

use super::Lowering;
use super::translation::Translator;
use crate::rules::{Binary, Expr, ExprKind, INFINITE, Id, ListKind, Node, Unary, Value, VarId};

impl<'a> Translator<'_, '_, 'a> {
    /// A part that might be a fault for a member that the sieve would pass over.
    pub(super) fn risk_in(&mut self, expr: &'a Expr) -> Option<&'a Expr> {
        if !self.lowering.may_fault(Node::Expr(expr)) || self.for_each_member(expr).is_some() {
            return None;
        }
        let is_safe = match &expr.kind {
            ExprKind::Binary(
                Binary::Divide | Binary::Remainder | Binary::RemainderAlong(_),
                _,
                by,
            ) => self.is_positive(by),
            ExprKind::Periodic(periodic) => self.is_positive(&periodic.modulus),
            ExprKind::Contains { list, .. } => !self.lowering.may_fault(Node::List(list)),
            ExprKind::Bind { .. } | ExprKind::Aside(_) | ExprKind::Threshold(_) => true,
            _ => is_operation(expr) && !expr.is_partial(),
        };
        if is_safe { operands(expr).find_map(|it| self.risk_in(it)) } else { Some(expr) }
    }

    fn is_positive(&mut self, number: &'a Expr) -> bool {
        self.for_each_member(number)
            .is_some_and(|values| values.iter().all(|it| (1..INFINITE).contains(it)))
    }

    /// `None` unless it depends only on the member and the level, and is no fault for any.
    pub(super) fn for_each_member(&mut self, expr: &'a Expr) -> Option<Vec<Value>> {
        self.is_settled(expr).then_some(())?;
        let (local, size) = (self.question.binding.local, self.lowering.locals.bound.len());
        let (folder, mut locals) = (&mut self.lowering.shared.folder, vec![0; local.index() + 1]);
        let members = if Node::Expr(expr).uses(local) { self.members } else { &self.members[..1] };
        let value_for = |&member: &Value| {
            locals[local.index()] = member;
            folder.refresh();
            folder.evaluate_in(size as u32, &locals, expr).ok()
        };
        members.iter().map(value_for).collect()
    }

    fn is_settled(&self, expr: &Expr) -> bool {
        let (binding, Lowering { layout, rules, .. }) = (self.question.binding, &*self.lowering);
        let (survey, is_member) = (&rules.survey, |it: &Expr| it.is_local(binding.local));
        let is_param = |id: VarId| layout.variables[id.index()].is_none();
        let is_fixture =
            |it: &Expr| is_member(it) && matches!(binding.set.kind, ListKind::Pieces(_));
        match &expr.kind {
            ExprKind::Const(_)
            | ExprKind::Size(_)
            | ExprKind::Memo { .. }
            | ExprKind::Roster { .. } => true,
            ExprKind::Local(_) => is_member(expr),
            ExprKind::Variable(id) => is_param(*id),
            ExprKind::Element { array, index } => {
                let is_fixed = match array.kind {
                    ListKind::Variable(id) => is_param(id),
                    _ => matches!(array.kind, ListKind::Memo(..)),
                };
                is_fixed && self.is_settled(index)
            }
            ExprKind::Field(field) => is_fixture(&field.piece),
            ExprKind::Unary(Unary::CellOf | Unary::PieceGlyph(_), piece) => is_fixture(piece),
            ExprKind::Unary(Unary::CellGlyph, cell) => {
                let tiles = binding.set.tiles().filter(|_| is_member(cell));
                self.is_settled(cell)
                    && tiles.map_or(survey.repainted, |it| it & survey.repainted).is_empty()
            }
            _ => is_operation(expr) && operands(expr).all(|it| self.is_settled(it)),
        }
    }
}

/// Whether it looks at nothing but its operands.
fn is_operation(expr: &Expr) -> bool {
    use ExprKind::{And, Cell, If, Or, RelativeCell};
    match expr.kind {
        ExprKind::Unary(operator, _) => {
            !matches!(operator, Unary::CellOf | Unary::CellGlyph | Unary::PieceGlyph(_))
        }
        _ => matches!(
            expr.kind,
            ExprKind::Binary(..) | And(..) | Or(..) | If { .. } | Cell(_) | RelativeCell(_)
        ),
    }
}

fn operands(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let children = Node::Expr(expr).children().into_iter();
    children.filter_map(|child| if let Node::Expr(operand) = child { Some(operand) } else { None })
}
