//! Gives code other numbers for its locals.

use crate::rules::walk::NodeMut;
use crate::rules::{Expr, ExprKind, List, ListKind, LocalId, Stmt, StmtKind, Target};

impl<'a> NodeMut<'a> {
    /// For code that is to go into a frame with so many locals of its own.
    pub(super) fn renumber_locals(self, taken: u32) {
        self.visit(&mut |node| node.locals().into_iter().for_each(|it| it.0 += taken));
    }

    /// Those that the node itself binds, reads or assigns.
    fn locals(self) -> Vec<&'a mut LocalId> {
        match self {
            Self::Expr(Expr { kind: ExprKind::Local(local), .. })
            | Self::List(List { kind: ListKind::Local(local), .. })
            | Self::Stmt(Stmt {
                kind: StmtKind::Assign { target: Target::Local(local), .. },
                ..
            }) => vec![local],
            _ => self.bound_locals(),
        }
    }
}
