//! Works a quantifier out just once for all the options at a choice, if it is the same for each.
//!
//! The first option that needs it does so, and thus a fault in it is met just where it would be.

use super::{Const, Lowering, Operand, Reg, Temp};
use crate::rules::{Binding, Expr, ExprKind, ListKind, LocalId, Node, Sight, Stmt, StmtKind};

#[derive(Clone, Copy)]
pub struct Invariant<'a> {
    expr: &'a Expr,
    is_known: Reg,
    value: Reg,
}

impl<'a> Lowering<'_, 'a> {
    /// Gets ready those of the first name in a binder. If another came `before` it, those that do not
    /// use that one are ready already.
    pub(super) fn note_invariants(
        &mut self,
        (before, binder): (Option<LocalId>, &'a [Binding]),
        following: &'a [Stmt],
    ) {
        let mut varying: Vec<_> = binder.iter().map(|binding| binding.local).collect();
        let mut found = Vec::new();
        for filter in binder.iter().flat_map(|binding| &binding.filter) {
            find(filter, &mut varying, &mut found);
        }
        // These change nothing, so each option meets them in the same state.
        for statement in following {
            match &statement.kind {
                StmtKind::Let { local, value } => {
                    find(value, &mut varying, &mut found);
                    varying.push(*local);
                }
                StmtKind::LetList { local, .. } => varying.push(*local),
                StmtKind::Require(condition) => find(condition, &mut varying, &mut found),
                StmtKind::Afresh => {}
                _ => break,
            }
        }
        for expr in found {
            // The clock may start in between.
            let is_timed = !Sight::of(self.rules, vec![Node::Expr(expr)]).meters.is_empty();
            if !is_timed && before.is_none_or(|local| Node::Expr(expr).uses(local)) {
                let (is_known, value) = (self.copied(Const(0)), self.temp());
                self.invariants.push(Invariant { expr, is_known, value });
            }
        }
    }

    /// Under a script, this may be a later pass of a loop, which has offered its choice in another way.
    pub(super) fn invariant(&self, expr: &Expr) -> Option<Invariant<'a>> {
        let latest = self.invariants.iter().rfind(|it| std::ptr::eq(it.expr, expr))?;
        (!self.is_scripted).then_some(*latest)
    }

    pub(super) fn recall(&mut self, Invariant { expr, is_known, value }: Invariant<'a>) -> Operand {
        self.only_if(
            |this, yes, no| this.is_true(Temp(is_known), no, yes),
            |this| {
                let all = std::mem::take(&mut this.invariants);
                let result = this.value(expr);
                this.invariants = all;
                this.copy(value, result);
                this.copy(is_known, Const(1));
            },
        );
        Temp(value)
    }
}

/// The outermost quantifiers that use no local which is `varying`.
fn find<'a>(expr: &'a Expr, varying: &mut Vec<LocalId>, found: &mut Vec<&'a Expr>) {
    let is_quantifier = match &expr.kind {
        ExprKind::Fold { .. } => true,
        ExprKind::Count(list) | ExprKind::IsEmpty(list) => {
            matches!(list.kind, ListKind::Comprehension(_))
        }
        ExprKind::Bind { local, .. } => {
            varying.push(*local);
            false
        }
        ExprKind::Memo { .. } | ExprKind::Old(_) | ExprKind::Shortcut { .. } => return,
        _ => false,
    };
    if is_quantifier {
        return found.extend((!Node::Expr(expr).uses_any(varying)).then_some(expr));
    }
    for child in Node::Expr(expr).children() {
        if let Node::Expr(child) = child {
            find(child, varying, found);
        }
    }
}
