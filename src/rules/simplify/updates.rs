//! Turns `s = (s - A) | B` into `s -= A; s += B`, which looks only at the members that change.

use crate::rules::walk::NodeMut;
use crate::rules::{Block, Expr, ExprKind, List, ListKind, Node, Scalar, Stmt, StmtKind, VarId};

pub fn split(root: NodeMut) {
    root.visit(&mut |node| {
        if let NodeMut::Stmt(Stmt { kind, span }) = node
            && let StmtKind::AssignList { variable, value } = kind
            && !matches!(value.element, Scalar::Piece(_))
            && let Some(changes) = changes(*variable, value).filter(|all| !all.is_empty())
        {
            let (variable, span) = (*variable, *span);
            let include = |(members, present): (&List, bool)| {
                let kind = StmtKind::Include { variable, members: members.clone(), present };
                Stmt { kind, span }
            };
            let then: Block = changes.into_iter().map(include).collect();
            let condition = Expr { kind: ExprKind::Const(1), span };
            *kind = StmtKind::If { condition, then, otherwise: Block::new() };
        }
    });
}

/// What to take out of the set and what to put in, in order, to make a value of it.
fn changes(set: VarId, value: &List) -> Option<Vec<(&List, bool)>> {
    let after = |base, members, present| {
        let mut all = changes(set, base).filter(|_| !may_read(set, members))?;
        // A member that the set cannot hold is no fault if it is taken out again at once.
        (present || all.iter().all(|change| !change.1)).then_some(())?;
        all.push((members, present));
        Some(all)
    };
    match &value.kind {
        ListKind::Variable(own) => (*own == set).then(Vec::new),
        ListKind::Difference(base, members) if cannot_fault(members) => after(base, members, false),
        ListKind::Union(a, b) if may_read(set, a) => after(a, b, true),
        ListKind::Union(a, b) => after(b, a, true),
        _ => None,
    }
}

/// What is taken from an empty set is never worked out, while `-=` always works it out.
fn cannot_fault(members: &List) -> bool {
    let is_plain = |member: &Expr| {
        matches!(member.kind, ExprKind::Const(_) | ExprKind::Local(_) | ExprKind::Variable(_))
    };
    matches!(&members.kind, ListKind::Set(members) if members.iter().all(is_plain))
}

fn may_read(set: VarId, members: &List) -> bool {
    Node::List(members).descendants().any(|node| match node {
        Node::List(List { kind: ListKind::Variable(own), .. }) => *own == set,
        _ => matches!(node, Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. })),
    })
}
